"""Qwen Code, on the payloads and chats that the real one wrote."""

import json

import pytest

from hub.clients.events import ToolCall, ToolResult, UserTurn
from hub.delivery.asking import INSTRUCTION
from hub.home.paths import repo_notes
from hub.transcripts.sessions import open_transcript, transcript_files
from tests.conftest import SAMPLES
from tests.support.delivery import Agent, add_note, context_of, ids_in, memory_of, notice_of

CHATS = SAMPLES / "transcripts" / "qwen"
SAID = "No, we use uv in this repo, never pip."
STEP = {"kind": "step", "commands": ["make gen"], "paths": ["*.proto"]}


@pytest.fixture
def agent(chain, project):
    return Agent(chain, project, "qwen")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_the_opening_comes_where_it_is_kept(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))

    assert agent.start() == "" and agent.send("UserPromptSubmit.results") == {}
    opening = agent.prompt("hello")
    assert ids_in(opening) == [learning] and INSTRUCTION in opening
    assert agent.shell("ls") == ""

    assert agent.send("compacted") == {}
    assert agent.shell("ls") == opening
    assert agent.shell("ls") + agent.prompt("go on") == ""


def test_a_subagent_is_opened_by_its_first_result(chain, agent):
    learning = add_note(chain, "Be brief", folder=memory_of(chain))

    assert agent.send("SubagentStart", agent_id="a1") == {}
    opening = agent.shell("ls", agent_id="a1")

    assert ids_in(opening) == [learning] and INSTRUCTION not in opening
    assert agent.shell("ls", agent_id="a1") == ""


def test_the_user_is_told_at_the_finish_since_it_shows_nothing_before(chain, agent):
    chain.capture("Something waits")

    assert not any(notice_of(agent.send(moment)) for moment in ("start", "prompt", "before", "after"))
    assert "chain review" in notice_of(agent.send("finish"))
    assert agent.send("finish") == {}


def test_each_way_of_touching_a_file(chain, project):
    learning = add_note(chain, "Mind this file", paths=["requirements.txt", "fetch.py", "sub/a.txt"])
    add_note(chain, "Mind another", paths=["a.txt"])

    for tool in ("read_file", "write_file", "edit", "run_shell_command.directory"):
        assert ids_in(context_of(Agent(chain, project, "qwen").send(f"PostToolUse.{tool}"))) == [learning], tool


def test_a_step_counts_unless_it_failed_and_sending_results_starts_no_turn(chain, agent):
    add_note(chain, "Run the generator", enforce="block", check=(STEP,))
    agent.shell("touch a.proto")

    for sample in ("failed", "PostToolUse.run_shell_command.forgiven"):
        agent.prompt("Go on.")
        agent.send(sample, tool_input={"command": "make gen"})
        assert agent.finish(), sample
        agent.send("UserPromptSubmit.results")
        assert not agent.finish()
    agent.prompt("Go on.")
    agent.send("PostToolUse.run_shell_command.background", tool_input={"command": "make gen"})
    assert not agent.finish()


@pytest.mark.parametrize(("mode", "decision"), [("default", "ask"), ("yolo", "deny")])
def test_the_gate_holds_for_a_monitor_too(agent, mode, decision):
    assert agent.attempt("chain approve P-1 --confirm", tool_name="monitor", permission_mode=mode)[0] == decision


def test_a_subagents_calls_of_one_reply_are_no_repeat_of_each_other(chain, agent, tmp_path):
    add_note(chain, "Use pnpm", enforce="pause", check=({"kind": "command", "commands": ["npm"]},))
    lines = (CHATS / "subagent.jsonl").read_text().splitlines(keepends=True)
    first, second = (json.loads(line)["message"]["parts"][0]["functionCall"]["id"] for line in lines[2:4])
    write(tmp_path / "subagents" / agent.session / "agent-a1.jsonl", "".join([*lines, lines[2].replace(first, "next")]))
    fields = {"agent_id": "a1", "transcript_path": str(tmp_path / "chats" / "main.jsonl")}

    stopped = [bool(agent.attempt("npm test", tool_call_id=call, **fields)) for call in (first, second, "next")]

    assert stopped == [True, True, False]


@pytest.mark.parametrize(
    ("settings", "is_sent"),
    [
        ("{}", False),
        ('{"context": {"fileName": "QWEN.md"}}', True),
        ('{"security": {"folderTrust": {"enabled": true}}}', True),
    ],
)
def test_a_line_is_withheld_only_if_it_surely_loads_the_file(chain, project, agent, user_home, settings, is_sent):
    learning = add_note(chain, "Be brief", folder=repo_notes(project), line_in="AGENTS.md")
    write(project / "AGENTS.md", f"- Be brief <!-- {learning} -->\n")
    write(user_home / ".qwen/settings.json", settings)

    assert (learning in agent.start() + agent.prompt("hello")) == is_sent


def test_a_chat_gives_what_was_typed_and_what_each_call_did():
    transcript = open_transcript(str(CHATS / "headless.jsonl"))
    events = list(transcript.events())

    assert (transcript.session.client, transcript.session.cwd) == ("qwen", "/home/dev/project")
    assert [each.text for each in events if isinstance(each, UserTurn)] == ["Add a fetch script.", SAID, "Once more."]
    calls = {each.id: each.read("/home/dev/project") for each in events if isinstance(each, ToolCall)}
    results = {calls[each.call_id].line: each for each in events if isinstance(each, ToolResult)}
    assert {line: result.outcome for line, result in results.items() if result.outcome != "ok"} == {
        "cat missing.txt": "failed",
        "chain approve P-1 --confirm": "blocked",
        "grep zzz fetch.py": "failed",
    }
    assert results["cat a.txt"].output == "x" and "echo tick" in results
    assert [path for call in calls.values() for path in call.written] == [
        "/home/dev/project/fetch.py",
        "/home/dev/project/requirements.txt",
    ]


def test_a_scan_finds_its_chats_and_takes_no_commands_prompt_for_the_users(chain, user_home):
    folder = user_home / ".qwen/projects/-home-dev-project"
    text = (CHATS / "headless.jsonl").read_text()
    said = next(record for record in map(json.loads, text.splitlines()) if SAID in str(record))
    command = said | {"type": "system", "subtype": "slash_command", "systemPayload": {"sentToModel": True}}
    prompt = said | {"uuid": "2", "message": {"parts": [{"text": "From now on, always review with care."}]}}
    chat = write(folder / "chats/a.jsonl", f"{text}{json.dumps(command)}\n{json.dumps(prompt)}\n")
    subagent = write(folder / "subagents/a/agent-1.jsonl", (CHATS / "subagent.jsonl").read_text())
    write(folder / "memory/log.jsonl", "{}\n")

    assert transcript_files() == [str(chat), str(subagent)]
    assert [(row["client"], row["text"]) for row in chain.json("scan")] == [("qwen", SAID)]


def test_setup_keeps_comments_and_its_own_commands(chain, user_home):
    text = '{\n  // mine\n  "model": {"name": "qwen3-coder"}\n}\n'
    settings = write(user_home / ".qwen/settings.json", text)

    chain.run("setup", "qwen")
    commands = user_home / ".qwen/commands"
    assert sorted(str(file.relative_to(commands)) for file in commands.rglob("*.md")) == [
        "chain/learn.md",
        "chain/memory.md",
        "recall.md",
    ]
    assert "// mine" in settings.read_text() and "hook qwen" in settings.read_text()

    chain.run("setup", "qwen", "--remove")
    assert settings.read_text() == text and not commands.exists()


def test_doctor_names_the_sandbox_in_which_it_runs_no_hook(chain, project, user_home, monkeypatch):
    monkeypatch.setattr("hub.cli.connecting.served_tools", lambda argv: [])
    monkeypatch.setattr("hub.doctor.clients.served_tools", lambda argv: ["capture"])
    write(user_home / ".qwen/settings.json", '{"tools": {"executionSandbox": {"network": "closed"}}}')
    chain.run("setup", "qwen")

    assert "`tools.executionSandbox`, it runs no hook" in chain.run("doctor", cwd=project).stdout
