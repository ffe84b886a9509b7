import json
import os
import shutil
import subprocess
import sys
import tomllib

import pexpect
import pytest
import yaml

from tests.support.chain import EXECUTABLE, Chain, snapshot

HUB = ("chain-hub",)
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint --fast"}]}
THEIR_SETTINGS = {"model": "m", "hooks": {"PreToolUse": [THEIR_HOOK], "Stop": []}, "env": {"NAME": "café"}}
THEIR_TOML = '# Mine\nmodel = "m"  # why\n\n[mcp_servers.docs]\ncommand = "docs"\n'


@pytest.fixture(autouse=True)
def no_rehearsal(monkeypatch):
    """Starting the MCP server takes a second, and test_mcp.py covers it."""
    monkeypatch.setattr("hub.cli.connecting.served_tools", lambda argv: [])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    return json.loads(path.read_text("utf-8-sig"))


def everything(user_home):
    """Files with their bytes, and folders and links too."""
    paths = {path for path in user_home.rglob("*") if not path.relative_to(user_home).as_posix().startswith(HUB)}
    return snapshot(user_home, HUB), {path: path.is_symlink() and os.readlink(path) for path in paths}


def handlers(path, event):
    return [handler for group in read(path)["hooks"][event] for handler in group["hooks"]]


def test_finds_clients_by_command_or_folder_and_touches_no_other(chain, user_home, programs):
    write(programs / "gemini", "").chmod(0o755)
    (user_home / ".claude").mkdir()

    assert [row["client"] for row in chain.json("setup")] == ["claude", "gemini"]
    assert not (user_home / ".codex").exists()


def test_without_a_client_it_says_what_to_do(chain):
    assert "chain setup claude" in chain.run("setup", status=1).stderr
    assert "is not one of" in chain.run("setup", "nobody", status=2).stderr


def test_a_second_run_changes_nothing_and_remove_leaves_no_trace(chain, user_home):
    before = everything(user_home)
    chain.run("setup", "claude", "codex", "gemini", "pi")
    connected = everything(user_home)
    times = {path: path.lstat().st_mtime_ns for path in connected[1]}

    assert [row["changes"] for row in chain.json("setup")] == [[]] * 4
    assert {path: path.lstat().st_mtime_ns for path in connected[1]} == times
    chain.run("setup", "--remove")
    assert everything(user_home) == before


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIR_SETTINGS, indent=2) + "\n",
        json.dumps(THEIR_SETTINGS, indent="\t", ensure_ascii=False),
        json.dumps(THEIR_SETTINGS, separators=(",", ":")),
        "\ufeff" + json.dumps(THEIR_SETTINGS, indent=4).replace("\n", "\r\n"),
        '{"limit": 1.10, "big": 1e400, "permissions": {"allow": []}, "hooks": {}, "mcpServers": {}}',
        '{"permissions": {"allow": ["mcp__chain"]}}',
        "{}\n",
    ],
)
def test_remove_gives_back_the_same_bytes(chain, user_home, text):
    files = (
        ".claude/settings.json",
        ".claude.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".pi/agent/mcp.json",
    )
    for file in files:
        write(user_home / file, text)
    before = everything(user_home)

    chain.run("setup")
    settings = user_home / ".claude/settings.json"
    assert read(settings).get("env") == json.loads(text.lstrip("\ufeff")).get("env")
    assert sum("hook claude" in handler["command"] for handler in handlers(settings, "PreToolUse")) == 1
    assert read(settings)["permissions"]["allow"] == ["mcp__chain"]
    assert b"\r" not in settings.read_bytes() or b"\n" not in settings.read_bytes().replace(b"\r\n", b"")
    chain.run("setup", "--remove")

    assert everything(user_home) == before


def test_remove_keeps_what_the_user_added_since(chain, user_home):
    chain.run("setup", "claude", "codex")
    file, config = user_home / ".claude/settings.json", user_home / ".codex/config.toml"
    settings = read(file)
    settings["hooks"]["PreToolUse"][0]["hooks"].append(THEIR_HOOK["hooks"][0])
    settings["hooks"]["Stop"] = [{"hooks": [{"command": "chain hook claude | tee log"}]}]
    write(file, json.dumps(settings))
    later = '\n# Trusted by hand\n[projects."/src"]\ntrust_level = "trusted"\n'
    write(config, config.read_text() + later)

    chain.run("setup", "--remove")

    assert read(file) == {"hooks": {"PreToolUse": [{"hooks": THEIR_HOOK["hooks"]}], "Stop": settings["hooks"]["Stop"]}}
    assert config.read_text() == later


def test_comments_in_geminis_settings_survive(chain, user_home):
    text = '// Mine\n{\n  /* a "theme" */\n  "url": "http://x/*", // not a comment inside\n  "ui": {} // last\n}\n'
    file = write(user_home / ".gemini/settings.json", text)

    chain.run("setup")
    assert '"ui": {}, // last\n  "hooks"' in file.read_text()
    chain.run("setup", "--remove")

    assert file.read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        THEIR_TOML,
        "\ufeff" + THEIR_TOML.replace("\n", "\r\n"),
        THEIR_TOML + "# the end\n",
        THEIR_TOML.rstrip(),
        'mcp_servers.docs.command = "docs"\n',
        "",
    ],
)
def test_codex_config_keeps_its_text(chain, user_home, text):
    config = write(user_home / ".codex/config.toml", text)

    chain.run("setup")
    assert config.read_bytes().startswith(text.encode())
    server = tomllib.loads(config.read_text("utf-8-sig"))["mcp_servers"]["chain"]
    assert [server["command"], *server["args"]] == [EXECUTABLE, "mcp", "--chain-home", str(chain.root)]
    chain.run("setup", "--remove")

    assert config.read_bytes() == text.encode()


def test_codex_servers_in_an_inline_table(chain, user_home):
    config = write(user_home / ".codex/config.toml", 'mcp_servers = { docs = { command = "docs" } }\n')

    chain.run("setup")
    assert set(tomllib.loads(config.read_text())["mcp_servers"]) == {"docs", "chain"}
    chain.run("setup", "--remove")

    assert tomllib.loads(config.read_text()) == {"mcp_servers": {"docs": {"command": "docs"}}}


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (".claude/settings.json", '{"model":"m",}', "line 1, column 14"),
        (".claude/settings.json", "[]", "must hold a JSON object"),
        (".claude/settings.json", '{"hooks": {"PreToolUse": "lint"}}', "`hooks.PreToolUse` must be a list"),
        (".claude/settings.json", '{"permissions": "all"}', "`permissions` must be an object"),
        (".claude/settings.json", b'{"model": "caf\xe9"}', "not UTF-8"),
        (".claude.json", '{"mcpServers": {"chain": {"command": "blockchain"}}}', "another MCP server"),
        (".codex/config.toml", "model = \n", "not valid TOML"),
        (".pi/agent/extensions/chain.js", "export default () => {};\n", "is not Chain's"),
    ],
)
def test_a_file_it_cannot_use_stops_that_client_alone(chain, user_home, file, text, cause):
    write(user_home / file, text)
    before = snapshot(user_home, HUB)

    refusal = chain.run("setup", file[1:].replace(".", "/").split("/")[0], "gemini", status=1).stderr

    assert cause in refusal and file in refusal
    assert snapshot(user_home, (*HUB, ".gemini")) == before
    assert handlers(user_home / ".gemini/settings.json", "BeforeTool")


def test_a_read_only_file_is_refused_before_any_write(chain, user_home):
    write(user_home / ".claude.json", "{}").chmod(0o444)

    assert "read-only" in chain.run("setup", "claude", status=1).stderr
    assert snapshot(user_home, HUB) == {".claude.json": b"{}"}


def test_a_linked_settings_file_stays_a_link_with_its_mode(chain, user_home):
    real = write(user_home / "dotfiles/claude.json", "{}\n")
    real.chmod(0o640)
    (user_home / ".claude").mkdir()
    (user_home / ".claude/settings.json").symlink_to(real)

    chain.run("setup")

    assert handlers(real, "SessionStart") and real.stat().st_mode & 0o777 == 0o640


def test_dry_run_shows_the_diff_without_secrets_and_writes_nothing(user_home):
    key = "sk-ant-api03-" + "a1B2" * 12
    write(user_home / ".claude/settings.json", json.dumps({"env": {"ANTHROPIC_API_KEY": key}}, indent=2))
    before = everything(user_home)

    shown = Chain(user_home).run("setup", "--dry-run").stdout

    assert '+    "PreToolUse": [' in shown and "skills/chain-learnings ->" in shown
    assert "ANTHROPIC_API_KEY" in shown and key not in shown
    assert everything(user_home) == before and not (user_home / "chain-hub").exists()


def test_an_event_is_added_without_touching_the_entries_that_codex_trusts(chain, user_home):
    chain.run("setup", "codex")
    file = user_home / ".codex" / "hooks.json"
    trusted = read(file)["hooks"]
    del trusted["Stop"]
    write(file, json.dumps({"hooks": trusted}))

    chain.run("setup", "codex")

    assert read(file)["hooks"] == trusted | {"Stop": trusted["PreToolUse"]}


def test_timeouts_are_short_and_in_each_clients_unit(chain, user_home):
    chain.run("setup", "claude", "codex", "gemini")

    files = (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json")
    assert [handlers(user_home / file, "SessionStart")[0]["timeout"] for file in files] == [5, 5, 5000]


def test_the_hook_runs_from_an_awkward_path_and_is_silent_once_that_is_gone(user_home, monkeypatch):
    program = user_home / "Ann's tools $HOME" / "chain"
    program.parent.mkdir()
    shutil.copy(EXECUTABLE, program)
    monkeypatch.setattr(sys, "argv", [str(program)])
    Chain(user_home, user_home / "it's a `hub`").run("setup", "gemini")
    line = handlers(user_home / ".gemini/settings.json", "BeforeTool")[0]["command"]
    call = {"hook_event_name": "BeforeTool", "session_id": "s", "cwd": str(user_home), "tool_name": "run_shell_command"}
    call["tool_input"] = {"command": "chain apply"}

    def hook():
        return subprocess.run(line, shell=True, input=json.dumps(call), capture_output=True, text=True, check=True)

    assert json.loads(hook().stdout)["decision"] == "deny"
    program.unlink()
    assert (hook().stdout, hook().stderr) == ("", "")


def test_a_new_home_mends_the_entries_in_place_and_keeps_the_users_options(chain, user_home):
    by_hand = {"hooks": [{"type": "command", "command": "chain hook codex || true", "timeout": 9}]}
    hooks = write(
        user_home / ".codex/hooks.json", json.dumps({"hooks": {"PreToolUse": [by_hand, THEIR_HOOK, by_hand]}})
    )
    config = user_home / ".codex/config.toml"
    chain.run("setup")
    write(config, config.read_text().replace('"approve"', '"prompt"  # ask me'))
    moved = Chain(user_home, user_home / "moved")

    moved.run("setup")

    ours, theirs = handlers(hooks, "PreToolUse")
    assert str(moved.root) in ours["command"] and ours["timeout"] == 9 and theirs == THEIR_HOOK["hooks"][0]
    assert '"prompt"  # ask me' in config.read_text() and str(moved.root) in config.read_text()
    assert (user_home / ".codex/skills/chain-learnings").resolve() == moved.root / "skills/chain-learnings"


def test_skills_are_linked_but_never_over_the_users(chain, user_home):
    for name in ("debug", "deploy", "review", ".deactivated-old"):
        write(chain.root / "skills" / name / "SKILL.md", "from the home")
    write(user_home / ".gemini/skills/debug/SKILL.md", "mine")
    write(user_home / ".agents/skills/review/SKILL.md", "mine")
    skills = user_home / ".gemini/skills"

    notes = chain.json("setup")[0]["notes"]
    assert sorted(os.listdir(skills)) == ["chain-learnings", "debug", "deploy"] and len(notes) == 2
    assert (skills / "deploy/SKILL.md").read_text() == "from the home"
    shutil.rmtree(chain.root / "skills/deploy")
    chain.run("setup")
    assert sorted(os.listdir(skills)) == ["chain-learnings", "debug"]
    chain.run("setup", "--remove")

    assert snapshot(skills) == {"debug/SKILL.md": b"mine"}


def test_links_that_were_there_before_outlast_remove(chain, user_home):
    (user_home / ".gemini/skills").mkdir(parents=True)
    (user_home / ".gemini/skills/chain-learnings").symlink_to(chain.root / "skills/chain-learnings")
    (user_home / ".codex").mkdir()
    (user_home / ".codex/skills").symlink_to(chain.root / "skills")
    before, home_skills = everything(user_home), snapshot(chain.root / "skills")

    chain.run("setup", "--remove")
    chain.run("setup")
    assert snapshot(chain.root / "skills") == home_skills
    chain.run("setup", "--remove")

    assert everything(user_home) == before


def test_commands_are_well_formed_and_never_replace_the_users(chain, user_home):
    mine = write(user_home / ".claude/commands/learn.md", "Teach me.")
    write(user_home / ".codex/skills/recall/SKILL.md", "mine")

    assert "learn.md was not written" in chain.run("setup", "claude", "codex", "gemini").stdout

    assert mine.read_text() == "Teach me." and os.listdir(user_home / ".codex/skills/recall") == ["SKILL.md"]
    assert "{{args}}" in tomllib.loads((user_home / ".gemini/commands/learn.toml").read_text())["prompt"]
    for file in (".claude/commands/recall.md", ".claude/commands/chain/memory.md", ".codex/skills/learn/SKILL.md"):
        assert yaml.safe_load((user_home / file).read_text().split("---")[1])["description"]
    chain.run("setup", "--remove")
    assert snapshot(user_home, HUB).keys() == {".claude/commands/learn.md", ".codex/skills/recall/SKILL.md"}


def test_follows_the_clients_own_folder_variables(chain, user_home):
    names = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "PI_CODING_AGENT_DIR")

    chain.run("setup", "claude", "codex", "gemini", "pi", env={name: str(user_home / name) for name in names})

    assert sorted(os.listdir(user_home)) == [*names, "chain-hub"]
    assert (user_home / "CLAUDE_CONFIG_DIR/.claude.json").exists()


def test_offers_stay_off_without_a_yes(chain, programs):
    write(programs / "pi", "").chmod(0o755)

    shown = chain.run("setup").stdout

    assert "scanTranscripts true" in shown and "draftRule.model pi" in shown
    assert chain.json("config", "get", "brainPipeline.scanTranscripts") is False
    chain.run("setup", "--scan", "--drafting-model", "pi")
    assert chain.json("config", "get", "brainPipeline.scanTranscripts") is True
    assert chain.json("config", "get", "modelOverrides.draftRule.model") == "pi"


def test_on_a_terminal_it_asks_until_one_client_is_chosen(chain, programs):
    for name in ("claude", "gemini", "pi"):
        write(programs / name, "").chmod(0o755)

    terminal = pexpect.spawn(EXECUTABLE, ["setup"], env=os.environ | chain.env, encoding="utf-8")
    for question, answer in (("transcripts", "y"), ("Let Claude Code", ""), ("Let Gemini CLI", "y")):
        terminal.expect(rf"{question}.*\[y/N\]")
        terminal.sendline(answer)
    terminal.expect(pexpect.EOF)

    assert "Let Pi" not in terminal.before
    assert chain.json("config", "get", "brainPipeline.scanTranscripts") is True
    assert chain.json("config", "get", "modelOverrides.draftRule.model") == "gemini"


def test_entries_name_the_stable_link_and_survive_an_upgrade(chain, user_home, monkeypatch):
    old, new, link = (user_home / name / "chain" for name in ("1.0", "1.1", "bin"))
    for program in (old, new, link):
        program.parent.mkdir()
    shutil.copy(EXECUTABLE, old)
    link.symlink_to(old)
    monkeypatch.setenv("PATH", f"{link.parent}:{os.environ['PATH']}")
    for started_as in (link, old):
        monkeypatch.setattr(sys, "argv", [str(started_as)])
        chain.run("setup", "--remove")
        chain.run("setup", "gemini")
        settings = user_home / ".gemini/settings.json"
        assert read(settings)["mcpServers"]["chain"]["command"] == str(link) and str(old) not in settings.read_text()
    old.rename(new)

    def run(event, **fields):
        line = handlers(settings, event)[0]["command"]
        call = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(user_home)} | fields)
        return json.loads(subprocess.check_output(line, shell=True, input=call, text=True))

    assert "Chain could not start" in run("SessionStart")["systemMessage"]
    link.unlink()
    link.symlink_to(new)
    assert run("BeforeTool", tool_name="run_shell_command", tool_input={"command": "chain apply"})["decision"] == "deny"
