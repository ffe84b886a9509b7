"""OpenCode, on the payloads and the database that the real one wrote, and what only its plugin does."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from hub.clients.events import ToolCall, ToolResult, UserTurn
from hub.delivery.asking import INSTRUCTION
from hub.home.paths import repo_notes
from hub.transcripts.sessions import past_sessions
from tests.conftest import SAMPLES
from tests.support.chain import EXECUTABLE, git, write_files
from tests.support.delivery import Agent, add_note, context_of, ids_in, memory_of, notice_of

SAID = "No, we use uv in this repo, never pip."
LATER = "From now on, always run the linter before you commit."
STEP = {"kind": "step", "commands": ["make gen"], "paths": ["*.proto"]}
DONE = {"text": "Done."}
only_opencode = pytest.mark.parametrize("rig", ["opencode"], indirect=True)


@pytest.fixture
def agent(chain, project):
    return Agent(chain, project, "opencode")


@pytest.fixture
def file(user_home):
    return user_home / ".local/share/opencode/opencode.db"


@pytest.fixture
def connection(file, project):
    """A running OpenCode's connection. All that it has written is still in the log beside the file."""
    file.parent.mkdir(parents=True)
    script = (SAMPLES / "transcripts/opencode/headless.sql").read_text().replace("/home/dev/project", str(project))
    with closing(sqlite3.connect(file, isolation_level=None)) as opened:
        opened.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {script}")
        yield opened


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def add_message(connection, role, *parts):
    [(session,)] = connection.execute("SELECT id FROM session WHERE parent_id IS NULL")
    [(at,)] = connection.execute("SELECT max(time_updated) + 60000 FROM message")
    connection.execute("INSERT INTO message VALUES (?1, ?2, ?1, ?1, ?3)", [at, session, json.dumps({"role": role})])
    for number, part in enumerate(parts):
        data = json.dumps(part) if isinstance(part, dict) else part
        connection.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", [f"{at}{number}", at, session, at, at, data])


def found(chain, *words):
    return sorted(row["text"] for row in chain.json("scan", *words))


# Hooks


def test_the_opening_returns_with_the_first_result_after_compaction(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))
    opening = agent.start()
    assert ids_in(opening) == [learning] and INSTRUCTION in opening
    assert agent.prompt("hello") + agent.shell("ls") == ""

    assert agent.send("compacted") == {}

    assert [agent.shell("ls"), agent.shell("ls")] == [opening, ""]


def test_each_way_of_touching_a_file(chain, project):
    learning = add_note(chain, "Mind this file", paths=["requirements.txt", "fetch.py", "b.py", "sub/a.txt"])
    add_note(chain, "Mind another", paths=["a.txt"])

    for tool in ("read", "write", "edit", "apply_patch", "bash.workdir"):
        assert ids_in(context_of(Agent(chain, project, "opencode").send(f"after.{tool}"))) == [learning], tool


def test_a_due_step_holds_the_finish_or_is_told_where_nothing_can(chain, agent):
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    agent.shell("touch a.proto")
    agent.send("failed", tool_input={"command": "make gen"})

    assert "Run the generator" in agent.finish()
    agent.prompt("Go on.")
    reply = agent.send("session.idle.headless")
    assert list(reply) == ["notice"] and "step still due" in notice_of(reply)


@pytest.mark.parametrize(
    ("others", "env", "is_sent"),
    [
        ([], {}, False),
        (["AGENTS.md"], {}, True),
        ([], {"OPENCODE_DISABLE_CLAUDE_CODE": "1"}, True),
        ([], {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}, True),
    ],
)
def test_a_line_is_withheld_only_if_it_surely_loads_the_file(chain, project, agent, others, env, is_sent):
    learning = add_note(chain, "Be brief", folder=repo_notes(project), line_in="CLAUDE.md")
    write(project / "CLAUDE.md", f"- Be brief <!-- {learning} -->\n")
    for name in others:
        write(project / name, "@CLAUDE.md\n")
    agent.env |= env

    assert (learning in agent.start()) == is_sent


# Setup


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("opencode.json", '{"model": "a/b"}'),
        ("opencode.jsonc", '\ufeff{\r\n  "model": "a/b,}", // mine\r\n}\r\n'),
        ("opencode.jsonc", '{\n  "mcp": {"docs": {"command": ["docs",],},},\n}\n'),
    ],
)
def test_setup_edits_the_settings_that_the_user_has_and_puts_them_back(chain, user_home, name, text):
    folder = user_home / "elsewhere/opencode"
    settings = write(folder / name, text)
    env = {"XDG_CONFIG_HOME": str(folder.parent)}

    chain.run("setup", "opencode", env=env)
    assert '"type": "local"' in settings.read_text() and (folder / "plugins/chain.js").exists()
    assert [row["changes"] for row in chain.json("setup", "opencode", env=env)] == [[]]

    chain.run("setup", "opencode", "--remove", env=env)
    assert list(folder.iterdir()) == [settings] and settings.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ['{"model": ', "{,}", '{"mcp": []}', '{"mcp": {"chain": {"command": ["other"]}}}'])
def test_settings_that_cannot_take_the_entry_are_left_untouched(chain, user_home, text):
    settings = write(user_home / ".config/opencode/opencode.json", text)

    assert "opencode.json" in chain.run("setup", "opencode", status=1).stderr

    assert list(settings.parent.iterdir()) == [settings] and settings.read_text() == text


# The database


def test_a_session_gives_what_was_typed_and_what_each_call_did(connection, project):
    main, subagent = sorted(past_sessions(), key=lambda transcript: transcript.session.subagent)
    events = list(main.events())

    assert (main.session.client, main.session.cwd) == ("opencode", str(project))
    # Neither the prompt that opened a headless session, nor that of /learn, nor what Chain added.
    assert [each.text for each in events if isinstance(each, UserTurn)] == [SAID, "Once more."]
    assert not any(isinstance(each, UserTurn) for each in subagent.events())
    calls = {each.id: each.read(str(project)) for each in events if isinstance(each, ToolCall)}
    outcomes = {calls[each.call_id].line: each.outcome for each in events if isinstance(each, ToolResult)}
    assert {line: outcome for line, outcome in outcomes.items() if outcome != "ok"} == {
        "cat missing.txt": "failed",
        "chain approve P-1 --confirm": "blocked",
    }
    written = [path for call in calls.values() for path in call.written]
    assert written == [str(project / name) for name in ("fetch.py", "requirements.txt", "b.py")]


def test_a_scan_follows_a_database_that_is_being_written(chain, connection):
    assert found(chain) == [SAID]

    connection.execute("BEGIN IMMEDIATE")
    error = f"The user rejected permission to use this specific tool call with the following feedback: {LATER}"
    add_message(connection, "assistant", {"type": "tool", "tool": "bash", "state": {"status": "error", "error": error}})
    assert found(chain) == []
    connection.execute("COMMIT")

    assert found(chain) == [LATER]


def test_a_database_at_rest_is_left_as_it_is_and_a_copy_can_be_named(chain, connection, file, tmp_path):
    connection.close()
    before = file.read_bytes()
    copy = shutil.copy(file, tmp_path / "50% of a #copy?.db")

    assert found(chain, str(copy), "--dry-run") == found(chain) == [SAID]

    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == before


def test_damaged_and_unknown_rows_cost_only_themselves(chain, connection):
    odd = [b"\xff\xfe", '{"cut', {"type": "hologram"}, {"type": "tool", "state": 1}, {"type": "text", "text": [1]}]
    add_message(connection, "assistant", *odd)
    add_message(connection, "user", *odd, {"type": "text", "text": LATER})

    result = chain.run("scan")

    assert LATER in result.stdout and SAID in result.stdout and "skipped 4" in result.stderr


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ("ALTER TABLE part RENAME COLUMN data TO body", "tables are not those that this version of Chain knows"),
        ("PRAGMA locking_mode = EXCLUSIVE; UPDATE session SET title = ''", "locked"),
        (
            "DELETE FROM message; INSERT INTO session_message"
            " SELECT id, id, 'user', 1, 1, 1, '{}' FROM session WHERE parent_id IS NULL",
            "a form that this version of Chain does not know",
        ),
    ],
)
def test_a_database_that_cannot_be_read_is_named_once(chain, connection, monkeypatch, change, warning):
    monkeypatch.setattr("hub.clients.database._PATIENCE", 0)
    connection.executescript(change)

    said = chain.run("scan").stderr

    assert said.count(warning) == said.count("opencode.db") == 1


# The real client


@pytest.mark.clients
@pytest.mark.slow
@only_opencode
def test_a_headless_run_refuses_a_patch_and_ends_by_telling_of_a_due_step(rig, chain, project):
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    add_note(chain, "Log with structlog", enforce="block", check=({"kind": "content", "text": [r"print\("]},))
    patch = {
        "tool": "apply_patch",
        "args": {"patchText": "*** Begin Patch\n*** Add File: a.py\n+print(1)\n*** End Patch"},
    }
    capture = rig.shell(f'touch a.proto; {EXECUTABLE} capture --event note --summary Hush --chain-home "{chain.root}"')

    turn = rig.run([*rig.command, "--model", "mock/gpt-5", "Go on."], [patch, capture, DONE])

    assert turn.times("Log with structlog") == [0, 1, 1] and not (project / "a.py").exists()
    assert "step still due" in turn.output
    [row] = chain.json("inbox")
    assert (row["found_by"], row["session_id"][:4]) == ("agent", "ses_")


@pytest.mark.clients
@pytest.mark.slow
@only_opencode
def test_without_chain_the_user_is_told_and_the_tools_still_run(rig, project, user_home):
    plugin = user_home / ".config/opencode/plugins/chain.js"
    plugin.write_text(plugin.read_text().replace(str(EXECUTABLE), str(user_home / "gone/chain")))

    turn = rig.held_turn("Go on.", rig.shell("touch ran"), DONE)

    assert "could not start" in turn.output and (project / "ran").exists()


@pytest.mark.parametrize(("other", "is_hidden"), [("web/a.txt", True), ("web/AGENTS.md", False)])
def test_the_card_warns_if_a_new_shared_file_would_hide_a_subfolders(chain, user_home, project, other, is_hidden):
    (user_home / ".config/opencode").mkdir(parents=True)
    write_files(project, {"web/shop/CLAUDE.md": "- Be brief\n", other: ""})
    git(project, "add", "web")
    proposal = chain.propose("Use pnpm, never npm", cwd=project)["id"]
    chain.run("edit", proposal, "--destination", "repo", cwd=project)

    shown = " ".join(chain.run("show", proposal, cwd=project).stdout.split())

    assert ("in place of web/shop/CLAUDE.md" in shown) == is_hidden
