"""The agent never waits for Chain or fails because of it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hub.delivery.asking import INSTRUCTION
from hub.delivery.log import last_calls
from hub.delivery.lookup import table_file
from hub.delivery.sessions import SessionMemory
from hub.doctor.delivery import delivery_diagnoses
from tests.support.delivery import CLIENTS, PAYLOADS, Agent, add_note, context_of, ids_in, memory_of, wait_for_refresh


@pytest.fixture
def learning(chain):
    return add_note(chain, "Use pnpm", paths=["**"], commands=["npm"], symbols=["install"], enforce="block")


def failures(chain):
    return [check.detail for check in delivery_diagnoses(chain.home) if check.level != "ok"]


@pytest.mark.parametrize("stdin", ["", "{", "[]", "null", "\0\xff", "[" * 100_000, '{"secret": "hunter2"'], ids=len)
def test_input_that_is_no_payload(chain, stdin):
    result = chain.run("hook", "claude", stdin=stdin)
    assert result.stdout + result.stderr == ""
    assert "no JSON object" in failures(chain)[0] and "hunter2" not in failures(chain)[0]


@pytest.mark.parametrize("args", [[], ["nobody"], ["claude", "--bogus"], ["claude", "extra"], ["pi", "--chain-home"]])
def test_wrong_usage_blocks_nothing_and_shows_in_doctor(chain, args):
    result = chain.spawn("hook", *args, stdin="{}")
    assert result.stdout + result.stderr == ""
    assert "reading its arguments" in chain.run("doctor", status=None).stdout


@pytest.mark.parametrize("whole", [True, False])
def test_a_stdin_that_never_closes(chain, agent, learning, whole):
    with chain.start("hook", "claude", env=agent.env) as hook:
        hook.stdin.write(agent.payload("PreToolUse.Read")[: None if whole else 20])
        hook.stdin.flush()
        assert hook.wait(timeout=60) == 0
        assert (learning in hook.stdout.read()) == whole
        assert hook.stderr.read() == ""


def test_closed_streams(chain, agent, learning):
    with chain.start("hook", "claude", env=agent.env) as hook:
        hook.stdout.close()
        hook.stdin.write(agent.payload("PreToolUse.Read"))
        hook.stdin.close()
        assert (hook.wait(), hook.stderr.read()) == (0, "")
    with chain.start("hook", "claude", stdin=None, preexec_fn=lambda: os.close(0)) as hook:
        assert (hook.communicate(), hook.returncode) == (("", ""), 0)


def test_a_payload_with_a_bom_in_an_ascii_locale(chain, agent):
    add_note(chain, "提交前运行测试", paths=["café/**"])
    payload = agent.payload("PreToolUse.Read", tool_input={"file_path": "cafe\u0301/a"})
    reply = chain.spawn("hook", "claude", stdin=f"\ufeff{payload}\r\n", env=agent.env | {"PYTHONIOENCODING": "ascii"})
    assert "提交前运行测试" in context_of(json.loads(reply.stdout))


_TEXT = st.lists(st.sampled_from([*"/.~$\0\n'\"\ud800é *", "..", "npm ", "chain ", "a" * 30]), max_size=7).map("".join)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | _TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["newText", "x"]), inner),
    max_leaves=4,
)
_NOTICES = ("notice", "systemMessage")  # of the guard, which nobody approved
_ARGUMENTS = st.dictionaries(st.sampled_from(["command", "file_path", "path", "edits", "content", "dir_path"]), _JSON)
_FIELDS = st.dictionaries(st.sampled_from(["session_id", "agent_id", "cwd", "prompt", "source", "tool_input"]), _JSON)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(PAYLOADS.glob("*/*.json"))), _ARGUMENTS, _FIELDS)
def test_any_payload_is_answered_without_a_failure(chain, project, learning, sample, arguments, fields):
    reply = Agent(chain, project, sample.parent.name).send(sample.stem, **{"tool_input": arguments} | fields)
    contexts = {"hookSpecificOutput", "context", "additionalContext", "additional_context"}
    stops = {"decision", "reason", "deny", "ask", "permission", "user_message", "agent_message"}
    assert set(reply) <= {*contexts, *stops, *_NOTICES, "type", "message"}
    assert failures(chain) == []


@pytest.mark.parametrize("client", CLIENTS)
def test_a_missing_home_is_not_created(chain, project, client):
    shutil.rmtree(chain.root)
    agent = Agent(chain, project, client, refresh=True)
    assert agent.start() + agent.prompt("npm install") + agent.shell("npm install") == ""
    assert not chain.root.exists()


@pytest.mark.parametrize("kept", [0, 4096])
def test_a_damaged_table_is_reported_and_mended_in_the_background(chain, project, learning, kept):
    table = Path(table_file(chain.home))
    table.write_bytes(table.read_bytes()[:kept].ljust(table.stat().st_size, b"?"))

    assert Agent(chain, project, refresh=True).attempt("npm install")
    wait_for_refresh(chain)

    assert "reading the cache" in failures(chain)[0]
    assert ids_in(Agent(chain, project).shell("cat a.py")) == [learning]


def test_a_tool_hook_has_a_table_finished_whose_first_filling_was_killed(chain, project, learning):
    with closing(sqlite3.connect(table_file(chain.home))) as table:
        table.executescript("DELETE FROM triggers; DELETE FROM rules; UPDATE progress SET basis = ''")

    assert Agent(chain, project, refresh=True).attempt("npm install")
    wait_for_refresh(chain)

    assert ids_in(Agent(chain, project).shell("cat a.py")) == [learning]


def test_without_a_cache_the_same_guards_hold(chain, project, agent):
    lines = ("own", "muted", "replaced", "lifted", "reminder")
    ids = {line: add_note(chain, line, folder=memory_of(chain), commands=[line], enforce="block") for line in lines[:4]}
    chain.run("mute", ids["muted"])
    add_note(chain, "reminder", folder=memory_of(chain), commands=["reminder"], supersedes=ids["replaced"])
    add_note(chain, "lifted", folder=memory_of(chain), commands=["lifted"], id=ids["lifted"])
    shutil.rmtree(chain.home.cache)

    assert [line for line in lines if agent.attempt(line)] == ["own"]
    assert Agent(chain, chain.user_home).attempt("own") is None


def test_a_table_that_is_being_written_is_read_and_a_locked_one_still_guards(chain, agent, learning):
    with closing(sqlite3.connect(table_file(chain.home), isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert agent.attempt("npm install")
        writer.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM patterns")
        assert agent.attempt("npm install")
    assert "locked" in failures(chain)[0]


def test_a_locked_session_delays_no_guard(chain, agent, learning):
    with SessionMemory(chain.home, agent.session):
        assert agent.attempt("npm install")
        assert agent.send("PreToolUse.Read") == {}
    assert "stayed locked" in failures(chain)[0]


@pytest.mark.parametrize("junk", [b"", b"\xff{", b"[1]", b'{"a": [1], "proposals": "x"}'])
def test_damaged_settings_and_state_stop_no_delivery(chain, project, agent, learning, junk):
    assert agent.shell("cat a.py")
    names = ("muted.json", "stale.json", "waiting.json", "notices.json", "model.json", "deliveries.jsonl")
    sessions = Path(chain.home.state, "sessions").iterdir()
    for file in (chain.home.settings, *sessions, *(Path(chain.home.state, name) for name in names)):
        Path(file).write_bytes(junk)

    assert agent.start() + agent.prompt("hello") == INSTRUCTION
    assert ids_in(agent.shell("cat a.py")) == [learning]
    assert agent.attempt("npm install")


def test_a_guard_holds_when_nothing_can_be_logged(chain, agent, learning):
    for name in ("clients", "sessions"):
        Path(chain.home.state, name).write_text("")
    Path(chain.home.state, "deliveries.jsonl").mkdir()
    assert agent.attempt("npm install")


def test_reading_a_pipe_does_not_hang(chain, project, agent, learning):
    os.mkfifo(project / "pipe")
    assert agent.shell("cat pipe /dev/zero")


def test_a_model_that_chain_started_gets_no_hooks(chain, project, agent, learning, tmp_path):
    for folder in ("chain-drafting-x1", "chain-drafting-x1/work"):
        assert Agent(chain, tmp_path / folder).attempt("npm install") is None
    agent.env["CHAIN_NO_HOOKS"] = "1"
    assert agent.attempt("npm install") is None
    assert last_calls(chain.home) == {}


def test_doctors_probe_is_no_call(chain, agent):
    assert agent.attempt("chain approve P-1", session_id="chain-doctor")
    assert last_calls(chain.home) == {}
    agent.shell("ls")
    assert list(last_calls(chain.home)) == ["claude"]


HEAVY = {"sqlmodel", "sqlalchemy", "litestar", "huggingface_hub", "rich", "httpx", "socket"}
SLOW_FOR_A_TOOL = {"dataclasses", "typing", "pathlib", "datetime", "subprocess", "contextlib", "yaml", "numpy"}


@pytest.mark.parametrize(
    ("sample", "banned"),
    [
        ("PreToolUse.Edit", HEAVY | SLOW_FOR_A_TOOL),
        ("before", HEAVY | SLOW_FOR_A_TOOL),
        ("start", HEAVY | SLOW_FOR_A_TOOL),
        ("prompt", HEAVY | {"yaml", "hub.knowledge.index"}),
    ],
)
def test_start_up_stays_light(chain, agent, learning, sample, banned):
    add_note(chain, "Pin the dependency of a fetch script", commands=["ls"])
    add_note(chain, "Be brief", asset="rule/general")
    script = "import sys; from hub.cli.main import main; main(['hook', 'claude']); print(*sys.modules)"
    environment = os.environ | chain.env | agent.env
    out = subprocess.check_output(
        [sys.executable, "-c", script], input=agent.payload(sample), text=True, env=environment
    )
    reply, modules = out.splitlines()
    assert context_of(json.loads(reply))
    assert banned.isdisjoint(modules.split())
