"""Copilot CLI, on the payloads and the session that the real one wrote."""

import json

import pytest

from hub.clients.events import Delegation, ToolCall, ToolResult, UserTurn
from hub.delivery.asking import INSTRUCTION
from hub.home.paths import repo_notes
from hub.transcripts.sessions import open_transcript, transcript_files
from hub.transcripts.turns import Watch, turns
from tests.conftest import SAMPLES
from tests.support.chain import write_files
from tests.support.delivery import Agent, add_note, context_of, ids_in, memory_of, notice_of, stop_of

SESSION = SAMPLES / "transcripts" / "copilot" / "headless.jsonl"
SAID = "No, we use uv in this repo, never pip."
STEP = {"kind": "step", "commands": ["make gen"], "paths": ["*.proto"]}


@pytest.fixture
def agent(chain, project):
    return Agent(chain, project, "copilot")


def test_the_opening_comes_where_a_resumed_session_keeps_it_and_again_after_compaction(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))

    assert agent.start() == ""
    opening = agent.send("prompt")["additionalContext"]
    assert ids_in(opening) == [learning] and INSTRUCTION in opening
    agent.send("SessionStart.resume")
    assert agent.prompt("Go on.") + agent.shell("ls") == ""

    agent.send("compacted")
    assert agent.shell("ls") == opening


def test_the_opening_comes_once_with_a_first_prompt_that_overtakes_the_start(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))

    assert ids_in(agent.prompt("Go on.")) == [learning]
    assert agent.start() + agent.shell("ls") + agent.prompt("Go on.") == ""


def test_a_notice_is_a_line_of_progress_before_the_reply(chain, agent):
    chain.capture("Something waits")

    reply = agent.send("start")

    assert reply["type"] == "progress" and "chain review" in notice_of(reply)


def test_a_subagent_is_opened_and_its_changes_hold_only_the_sessions_finish(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    child = {"agent_id": "a1", "parent_agent_id": agent.session}

    agent.send("SubagentStart", **child)
    opening = context_of(agent.send("UserPromptSubmit.subagent", session_id="a1", **child))
    agent.shell("touch a.proto", session_id="a1", **child)

    assert learning in ids_in(opening) and INSTRUCTION not in opening
    assert agent.send("Stop.subagent", session_id="a1", **child) == {}
    assert "Run the generator" in agent.finish()


def test_each_way_of_writing_is_checked(chain, project, agent):
    write_files(project, {"fetch.py": "import httpx\n"})
    add_note(chain, "No print", enforce="block", check=({"kind": "content", "text": ["print|offline"]},))

    stopped = {tool: stop_of(agent.send(f"PreToolUse.{tool}")) for tool in ("Write", "Edit", "Edit.patch")}
    created = agent.send("PreToolUse.Write", tool_input={"path": "new.py", "file_text": "print(1)\n"})

    assert [tool for tool, stop in stopped.items() if stop] == ["Edit", "Edit.patch"] and stop_of(created)


@pytest.mark.parametrize(
    ("sample", "is_due"), [("failed", True), ("after", False), ("PostToolUse.Bash.background", False)]
)
def test_a_step_counts_unless_it_failed(chain, agent, sample, is_due):
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    agent.shell("touch a.proto")

    agent.send(sample, tool_input={"command": "make gen"})

    assert bool(agent.finish()) == is_due


def test_an_export_is_left_to_the_client_only_on_a_view_and_until_a_resume(chain, project):
    write_files(project, {"requirements.txt": "httpx\n"})
    learning = add_note(chain, "Pin each version", folder=repo_notes(project), paths=["**/*.txt"])
    chain.run("export", "copilot", cwd=project)
    viewing, printing = Agent(chain, project, "copilot"), Agent(chain, project, "copilot")

    assert ids_in(printing.shell("cat requirements.txt")) == [learning]
    assert viewing.send("PostToolUse.Read") == {} and viewing.shell("cat requirements.txt") == ""
    viewing.send("SessionStart.resume")
    assert ids_in(viewing.shell("cat requirements.txt")) == [learning]


def test_a_session_gives_what_was_typed_and_what_each_call_did():
    transcript = open_transcript(str(SESSION))
    reading = transcript.reading()
    events = list(reading)

    assert (transcript.session.client, transcript.session.cwd) == ("copilot", "/home/dev/project")
    assert [each.text for each in events if isinstance(each, UserTurn)] == [SAID]  # a program may have opened it
    calls = {each.id: each.read("/home/dev/project") for each in events if isinstance(each, ToolCall)}
    ended = [(calls[each.call_id], each.outcome) for each in events if isinstance(each, ToolResult)]
    assert {call.line or call.viewed[0]: outcome for call, outcome in ended if outcome != "ok"} == {
        "pip-install httpx": "failed",
        "rm -rf build": "blocked",
        "/home/dev/project/none.txt": "failed",
    }
    written = [path.rpartition("/")[2] for call in calls.values() for path in call.written]
    assert written == ["fetch.py", "fetch.py", "build", "uv.toml"]
    delegated = [event for each in events if isinstance(each, Delegation) for event in each.events]
    assert [each.arguments["command"] for each in delegated if isinstance(each, ToolCall)] == ["ls"]
    assert not reading.unknown


def test_a_scan_takes_only_a_persons_words(chain, user_home):
    refusal = {"kind": "denied-interactively-by-user", "feedback": "Never run migrations by hand."}
    added = [
        {"type": "user.message", "data": {"content": "Always use tabs.", "source": "skill-style"}},
        {"type": "user.message", "data": {"content": "Never stop early.", "isAutopilotContinuation": True}},
        {"type": "permission.completed", "id": "p", "data": {"toolCallId": "c", "result": refusal}},
        {"type": "user.message", "data": None},
        {"type": "news.flash"},
    ]
    folder = user_home / ".copilot/session-state/a"
    text = SESSION.read_text() + "".join(json.dumps(record) + "\n" for record in added)
    write_files(folder, {"events.jsonl": text, "files/data.jsonl": "{}\n"})

    assert transcript_files() == [str(folder / "events.jsonl")]
    assert {(row["client"], row["text"]) for row in chain.json("scan")} == {
        ("copilot", SAID),
        ("copilot", refusal["feedback"]),
    }


def test_a_subagents_claim_is_judged_by_all_that_it_did(user_home):
    def subagent(name, command):
        call = {"toolCallId": name, "name": "bash", "arguments": {"command": command}}
        events = [
            ("subagent.started", {}),
            ("assistant.message", {"toolRequests": [call]}),
            ("tool.execution_complete", {"toolCallId": name, "success": True}),
            ("assistant.message", {"content": f"All tests pass in {name}."}),
            ("subagent.completed", {}),
        ]
        return [{"type": kind, "data": data, "agentId": name, "id": name} for kind, data in events]

    records = [record for pair in zip(subagent("web", "pytest"), subagent("api", "ls"), strict=True) for record in pair]
    start = SESSION.read_text().partition("\n")[0]
    write_files(user_home, {"events.jsonl": "\n".join([start, *map(json.dumps, records), ""])})

    events = open_transcript(str(user_home / "events.jsonl")).events()

    assert [each.text for each in turns(events, Watch())] == ["All tests pass in api."]


def test_a_pause_yields_only_to_a_later_reply_though_no_session_file_is_written_yet(chain, agent):
    add_note(chain, "Use mktemp", enforce="pause", check=({"kind": "command", "commands": ["touch"]},))
    first, second = "2026-03-02T09:14:00.000Z", "2026-03-02T09:14:00.090Z"

    stopped = [bool(agent.attempt("touch a", timestamp=sent)) for sent in (first, first, second)]

    assert stopped == [True, True, False]
