"""`doctor` names the checkouts in which a connected client would run no hook."""

import json

import pytest

from hub.agents.setup.connect import obstacle_in
from hub.clients.setup import all_setups
from tests.support.chain import make_repo

OFF = '{"disableAllHooks": true}'
TRUSTED = {".gemini/trustedFolders.json": '{"ROOT": "TRUST_FOLDER"}'}
CODEX_OFF = {"shop/.codex/config.toml": "[features]\nhooks = false"}


def write(project, files):
    for name, text in files.items():
        (project.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (project.parent / name).write_text(text.replace("ROOT", str(project)).replace("ABOVE", str(project.parent)))


@pytest.mark.parametrize(
    ("client", "files", "variables", "cause"),
    [
        ("claude", {"shop/.claude/settings.json": OFF}, {}, "`disableAllHooks` in .claude/settings.json"),
        ("claude", {"shop/.claude/settings.local.json": f"\ufeff{OFF}\r\n"}, {}, "settings.local.json"),
        (
            "claude",
            {"shop/.claude/settings.json": OFF, "shop/.claude/settings.local.json": OFF.replace("true", "false")},
            {},
            None,
        ),
        ("claude", {"shop/.claude/settings.json": "{,"}, {}, None),
        ("codex", CODEX_OFF, {}, None),
        ("codex", CODEX_OFF | {".codex/config.toml": '[projects."ROOT"]\ntrust_level = "trusted"'}, {}, "features"),
        ("gemini", {}, {}, "not trusted yet"),
        ("gemini", TRUSTED, {}, None),
        ("gemini", TRUSTED, {"GEMINI_CLI_TRUST_WORKSPACE": "false"}, "trusts no folder"),
        ("gemini", {".gemini/trustedFolders.json": '{"ABOVE/blog": "TRUST_PARENT"}'}, {}, None),
        ("gemini", {".gemini/trustedFolders.json": '{"ABOVE": "TRUST_FOLDER", "ROOT": "DO_NOT_TRUST"}'}, {}, "so it"),
        ("gemini", {".gemini/settings.json": '// mine\n{"security": {"folderTrust": {"enabled": false}}}'}, {}, None),
        ("gemini", TRUSTED | {"shop/.gemini/settings.json": '{"hooksConfig": {"enabled": false}}'}, {}, "hooksConfig"),
        ("qwen", {"shop/.qwen/settings.json": OFF}, {}, "`disableAllHooks` in .qwen/settings.json"),
        ("opencode", {}, {"OPENCODE_PURE": "1"}, "loads no plugin"),
    ],
)
def test_each_client_knows_what_stops_its_hooks(user_home, monkeypatch, client, files, variables, cause):
    project = user_home / "shop"
    project.mkdir()
    write(project, files)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    found = obstacle_in(next(setup for setup in all_setups() if setup.name == client), project)

    assert cause in found.cause if cause else found is None


@pytest.mark.slow
def test_doctor_names_the_checkouts_from_anywhere(chain, project, user_home):
    for name in ("blog", "docs"):
        chain.run("memory", "init", cwd=make_repo(user_home / name))
    chain.run("setup", "claude", "gemini")
    trust = json.dumps({"ABOVE": "TRUST_FOLDER", "ROOT": "DO_NOT_TRUST"})
    write(project, {".gemini/trustedFolders.json": trust})
    write(project, {f"{name}/.claude/settings.json": OFF for name in ("blog", "shop")})

    said = " ".join(chain.run("doctor", status=None).stdout.split())

    assert "`disableAllHooks` in .claude/settings.json stops all hooks. The same holds in ~/shop." in said
    assert "Claude Code in ~/blog" in said
    assert "Gemini CLI in ~/shop" in said
    assert "The folder is not trusted" in said
