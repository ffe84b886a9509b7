import json
import shutil
import sys

from hub.doctor.clients import client_diagnoses
from tests.support.chain import EXECUTABLE, Chain


def verdicts(chain):
    return {check.subject: (check.level, check.detail) for check in client_diagnoses(chain.home)}


def test_each_hook_is_called_and_only_a_real_call_counts(chain, project):
    chain.run("setup", "claude", "codex", "gemini", "pi")
    start = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project), "source": "startup"}
    chain.spawn("hook", "claude", stdin=json.dumps(start), env={"CHAIN_NOW": "2026-03-02T09:14:00Z"})
    client_diagnoses(chain.home)

    found = verdicts(chain)

    assert found.pop("Claude Code") == ("ok", "Its hook and MCP server answer. It last called at 2026-03-02 09:14 UTC.")
    assert found.pop("Gemini CLI in ~/shop")[0] == "ok"  # it will ask whether to trust the folder
    silent = "Its hook and MCP server answer, but it has never called."
    no_status = "It reports no exit status, so a step counts as passed once it has run."
    assert list(found.values()) == [("warning", f"{silent} {no_status}"), ("warning", silent), ("warning", silent)]


def test_each_fault_is_named(chain, user_home, monkeypatch):
    assert "was found" in verdicts(chain)["Agent clients"][1]
    (user_home / ".codex").mkdir()
    Chain(user_home, user_home / "other").run("setup", "pi")
    chain.run("setup", "claude")
    settings = user_home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("{", '{"disableAllHooks": true,', 1))
    program = shutil.copy(EXECUTABLE, user_home / "chain")
    monkeypatch.setattr(sys, "argv", [str(program)])
    chain.run("setup", "gemini")
    program.unlink()

    assert verdicts(chain) == {
        "Claude Code": ("warning", "Its setting `disableAllHooks` stops all hooks."),
        "Codex": ("warning", "Installed, and not connected."),
        "Gemini CLI": ("error", f"Its hook cannot start {program}: No such file or directory."),
        "Pi": ("warning", "Connected to another home, ~/other."),
    }
    settings.write_text("{,}")
    assert "not valid JSON" in verdicts(chain)["Claude Code"][1]


def test_hooks_that_were_taken_out_by_hand_are_an_error(chain, user_home):
    chain.run("setup", "claude")
    (user_home / ".claude/settings.json").write_text("{}")
    assert verdicts(chain)["Claude Code"][0] == "error"
    chain.run("setup", "--remove")
    assert verdicts(chain)["Claude Code"] == ("warning", "Installed, and not connected.")
