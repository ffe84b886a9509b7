"""Cursor, on payloads and a transcript built from the source of its SDK. It needs an account, so it is never run."""

import json
import re
import subprocess
from unittest import mock

import pytest

from hub.clients.events import ToolCall, UserTurn
from hub.delivery.asking import INSTRUCTION
from hub.transcripts.sessions import open_transcript, transcript_files
from hub.transcripts.turns import Watch, turns
from tests.conftest import SAMPLES
from tests.support.chain import write_files
from tests.support.delivery import Agent, add_note, context_of, ids_in, memory_of, stop_of

TRANSCRIPT = (SAMPLES / "transcripts" / "cursor" / "built.jsonl").read_text()
SAID = "No, we use uv in this repo, never pip."
STEP = {"kind": "step", "commands": ["make gen"], "paths": ["*.proto"]}


@pytest.fixture
def agent(chain, project):
    return Agent(chain, project, "cursor")


def transcripts_of(user_home, folder):
    return user_home / ".cursor/projects" / re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-") / "agent-transcripts"


def test_the_opening_comes_with_each_start_and_after_compaction(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))

    opening = agent.start()
    assert ids_in(opening) == [learning] and INSTRUCTION in opening
    assert agent.prompt("Hello.") + agent.shell("ls") == ""
    assert agent.start() == opening

    agent.send("compacted")
    assert agent.shell("ls") == opening
    for_subagent = context_of(agent.send("subagentStart"))
    assert ids_in(for_subagent) == [learning] and INSTRUCTION not in for_subagent


def test_a_lesson_sent_with_a_prompt_is_not_taken_to_have_arrived(chain, agent):
    learning = add_note(chain, "Mind this file", paths=["fetch.py"])
    agent.start()

    assert ids_in(agent.prompt("Look at fetch.py")) == [learning]
    assert ids_in(context_of(agent.send("postToolUse.Read"))) == [learning]
    assert agent.send("postToolUse.Read") == {} and agent.prompt("Look at fetch.py") == ""


def test_news_is_kept_for_a_client_that_shows_it(chain, project, agent):
    chain.capture("Something waits")

    assert "chain review" not in str([agent.send(moment) for moment in ("start", "prompt", "after", "finish")])
    assert "chain review" in Agent(chain, project).send("start")["systemMessage"]


def test_each_kind_of_call_is_checked(chain, project, agent):
    write_files(project, {"fetch.py": "import httpx\n", "db/1.sql": ""})
    add_note(chain, "No print", enforce="block", check=({"kind": "content", "text": [r"print\("]},))
    add_note(chain, "Keep migrations", enforce="block", check=({"kind": "file", "paths": ["db/**"]},))

    assert "No print" in stop_of(agent.send("preToolUse.Write"))[1]
    assert agent.send("preToolUse.Delete") == {}
    assert stop_of(agent.send("preToolUse.Delete", tool_input={"file_path": str(project / "db/1.sql")}))
    for folder in ("db", str(project / "db")):
        assert stop_of(agent.send("before", tool_input={"command": "rm 1.sql", "cwd": folder}, cwd=folder)), folder
    assert agent.attempt("chain approve P-1 --confirm")[0] == "deny"
    write_files(project, {"fetch.py": "print(1)\n"})
    assert agent.send("preToolUse.Write") == {}  # an edit comes as the whole file, with the lines that it had


def test_a_pause_refuses_a_repeat_that_comes_too_soon_to_be_an_answer(chain, agent):
    add_note(chain, "Use pnpm", enforce="pause", check=({"kind": "command", "commands": ["npm"]},))

    def is_refused(at):
        with mock.patch("time.time", return_value=at):
            return bool(agent.attempt("npm test"))

    assert [is_refused(1_800_000_000 + seconds) for seconds in (0, 0.3, 4)] == [True, True, False]


@pytest.mark.parametrize(("payload", "env"), [("", {}), ('{"tool_input": ', {}), ("{}", {"CHAIN_NO_HOOKS": "1"})])
def test_it_gets_an_object_even_when_nothing_can_be_answered(chain, payload, env):
    assert chain.run("hook", "cursor", stdin=payload, env=env).stdout == "{}\n"


@pytest.mark.parametrize(
    ("sample", "changes", "is_due"),
    [
        ("failed", {}, True),
        ("after", {"tool_output": '{"output":"","exitCode":1}'}, True),
        ("after", {}, False),
        ("after", {"tool_output": '{"shell_id":1,"pid":2}'}, False),
    ],
)
def test_a_step_counts_unless_it_failed(chain, agent, sample, changes, is_due):
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    agent.shell("touch a.proto")

    agent.send(sample, tool_input={"command": "make gen"}, **changes)

    assert bool(agent.finish()) == is_due


def test_a_finish_is_held_once_and_never_for_a_refused_call_or_when_the_user_stopped_it(chain, agent):
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    agent.send("failed", tool_input={"command": "touch a.proto"}, failure_type="permission_denied")
    assert not agent.finish()
    agent.shell("touch a.proto")

    assert not agent.finish(status="aborted")
    agent.prompt(agent.finish())
    assert not agent.finish(loop_count=1)


@pytest.mark.parametrize(
    "theirs",
    [None, '{"version": 1}\n', '{\n  // mine\n  "version": 1,\n  "hooks": {"stop": [{"command": "./done.sh"}]}\n}\n'],
)
def test_setup_writes_its_form_of_hooks_and_takes_them_out_again(chain, user_home, theirs):
    file = user_home / ".cursor/hooks.json"
    write_files(file.parent, {file.name: theirs} if theirs else {})

    chain.run("setup", "cursor")
    settings = json.loads(file.read_text().replace("// mine", ""))
    assert settings["version"] == 1 and "hook cursor" in settings["hooks"]["stop"][-1]["command"]
    assert chain.json("setup", "cursor")[0]["changes"] == []

    chain.run("setup", "cursor", "--remove")
    assert (file.read_text() if file.exists() else None) == theirs


def test_its_lines_take_a_here_document_and_answer_in_json_without_chain(chain, user_home, agent):
    chain.run("setup", "cursor")
    hooks = json.loads((user_home / ".cursor/hooks.json").read_text())["hooks"]
    payload = agent.payload("before", tool_input={"command": "chain approve P-1 --confirm"})

    def reply(line):
        script = f"{line} <<'END'\n{payload}\nEND"
        return json.loads(subprocess.check_output(["sh", "-c", script], stdin=subprocess.DEVNULL))

    before, start = (hooks[event][0]["command"] for event in ("preToolUse", "sessionStart"))
    assert reply(before)["permission"] == "deny"
    assert reply(before.replace("{ ", "{ /gone", 1)) == {}
    assert "could not start" in reply(start.replace("{ ", "{ /gone", 1))["additional_context"]


def test_a_transcript_gives_what_was_typed_and_where(chain, user_home, project):
    folder = transcripts_of(user_home, project)
    write_files(folder, {"a/a.jsonl": TRANSCRIPT, "a/subagents/b.jsonl": TRANSCRIPT, "../terminals/1.jsonl": "{}\n"})

    transcript = open_transcript(str(folder / "a/a.jsonl"))
    events = list(transcript.events())

    assert (transcript.session.id, transcript.session.cwd) == ("a", str(project))
    assert [(each.text, each.at) for each in events if isinstance(each, UserTurn)] == [
        ("Add a script that fetches a page.", "2026-03-02T06:35:00.000Z"),
        (SAID, "2026-03-02T06:39:00.000Z"),
    ]
    calls = [each.read("/") for each in events if isinstance(each, ToolCall)]
    assert [call.line or call.written[0] for call in calls] == [
        "pip install httpx",
        "/home/dev/project/fetch.py",
        "/home/dev/project/requirements.txt",
    ]
    assert transcript_files() == [str(folder / "a/a.jsonl"), str(folder / "a/subagents/b.jsonl")]
    assert [(row["client"], row["text"]) for row in chain.json("scan", cwd=project)] == [("cursor", SAID)]


@pytest.mark.parametrize(("command", "is_doubted"), [("pytest", False), ("ls", True)])
def test_a_test_run_without_a_result_may_have_passed(user_home, command, is_doubted):
    blocks = [{"type": "tool_use", "name": "Shell", "input": {"command": command}}, {"text": "All tests pass."}]
    lines = [json.dumps({"role": "assistant", "message": {"content": [block]}}) + "\n" for block in blocks]
    write_files(user_home, {"a.jsonl": "".join(lines)})

    assert any(turns(open_transcript(str(user_home / "a.jsonl")).events(), Watch())) == is_doubted


@pytest.mark.parametrize(
    ("name", "other", "is_known"),
    [("my_app.v2", "my", True), ("项目/app", "apple", True), ("my-app", "my/app", False), ("项目/app", "app", False)],
)
def test_a_workspace_is_found_by_its_name_unless_two_have_it(user_home, name, other, is_known):
    write_files(user_home, {f"{name}/a": "", f"{other}/a": ""})
    folder = transcripts_of(user_home, user_home / name)
    write_files(folder, {"a.jsonl": TRANSCRIPT})

    assert open_transcript(str(folder / "a.jsonl")).session.cwd == (str(user_home / name) if is_known else None)
