"""Checks through each client's own payloads: its tools, its word on a command's outcome, and its finish."""

import json
import re
import shutil
from pathlib import Path
from unittest import mock

import pytest

from hub.home import layout
from tests.support.chain import write_files
from tests.support.delivery import CLIENTS, Agent, add_note, context_of, notice_of, stop_of

STEP = "Run make gen after changing a schema"
NO_PRINT = "Log with structlog"
CHANGE = "echo x >> a.proto"


def add_step(chain, level="block"):
    add_note(chain, STEP, enforce=level, check=({"kind": "step", "commands": ["make gen"], "paths": ["*.proto"]},))


def owing(chain, project, client):
    """A session that has made the step due."""
    add_step(chain)
    agent = Agent(chain, project, client)
    agent.prompt("Add a field.")
    agent.shell(CHANGE)
    return agent


def replacing(text):
    return {"old_string": "pass", "new_string": text}


TOOLS = [
    ("Write", lambda text: {"file_path": "a.py", "content": f"print(0)\n{text}\n"}),
    ("write_file", lambda text: {"file_path": "b.py", "content": text}),
    ("write", lambda text: {"path": "@b.py", "content": text}),
    ("write", lambda text: {"path": "a.py", "diff": f"--- a\n+++ b\n@@ -1,2 +1,2 @@\n print(0)\n-pass\n+{text}\n"}),
    ("Edit", lambda text: {"file_path": "a.py", "replace_all": True} | replacing(text)),
    ("replace", lambda text: {"file_path": "a.py"} | replacing(text)),
    ("MultiEdit", lambda text: {"file_path": "a.py", "edits": [None, replacing("pass\npass"), replacing(text)]}),
    ("edit", lambda text: {"path": "a.py", "edits": [{"oldText": "print(0)", "newText": f"print(0)\n{text}"}]}),
    ("edit", lambda text: {"path": "a.py", "oldText": "pass", "newText": text}),
    ("NotebookEdit", lambda text: {"notebook_path": "a.ipynb", "new_source": text, "edit_mode": "insert"}),
    ("apply_patch", lambda text: {"command": f"*** Begin Patch\n*** Add File: b.py\n+{text}\n*** End Patch"}),
    ("Bash", lambda text: {"command": f"echo '{text}' >> a.py"}),
    ("PowerShell", lambda text: {"command": f"Add-Content -Path .\\a.py -Value '{text}'"}),
    ("powershell", lambda text: {"command": f"Set-Content b.py '{text}'"}),
]


def test_every_tool_is_judged_by_the_lines_that_it_adds(chain, project):
    (project / "a.py").write_text("print(0)\npass\n")
    add_note(chain, NO_PRINT, enforce="block", check=({"kind": "content", "text": [r"print\("]},))
    agent = Agent(chain, project)

    for tool, arguments in TOOLS:
        assert stop_of(agent.send("before", tool_name=tool, tool_input=arguments("print(1)"))), tool
        assert not stop_of(agent.send("before", tool_name=tool, tool_input=arguments("log(1)"))), tool


@pytest.mark.parametrize(("client", "tool"), [("claude", "PowerShell"), ("pi", "powershell")])
def test_guards_and_the_gate_read_powershell(chain, project, client, tool):
    add_note(chain, "Use pnpm", commands=["npm install"], enforce="block")
    agent = Agent(chain, project, client)
    stopped = [
        "cd web; npm.cmd install",
        "& 'C:\\Tools\\chain.exe' approve P-1",
        "$done = Chain approve P-1",
        "Remove-Item -Recurse .chain-hub\\learnings",
        "Invoke-RestMethod -Method Post http://localhost:2342/api/improve/apply",
    ]

    assert [line for line in stopped if not agent.attempt(line, tool_name=tool)] == []
    assert not agent.attempt("Write-Output 'chain approve P-1'; pnpm install", tool_name=tool)


def test_the_gate_sees_behind_runners_and_shells(chain, project):
    agent = Agent(chain, project, "codex")
    starts = [
        "npx",
        "pnpm exec",
        "pipenv run",
        "micromamba run -n a",
        "docker compose exec app",
        "ssh box",
        "mise exec --",
    ]
    lines = [f"{start} chain approve P-1" for start in starts]
    lines += [f"{shell} 'chain approve P-1'" for shell in ("fish -c", "pwsh -Command", "su me -c", "eval", "ssh box")]
    lines += ["echo 'chain approve P-1' | sh", "sudo uv run python -m hub approve P-1"]

    assert [line for line in lines if not agent.attempt(line)] == []


def test_the_gate_searches_a_line_of_many_requests_once(chain, project):
    line = "BASE=http://localhost:2342\n" + 'curl -s "$BASE/items/1"\n' * 800
    agent = Agent(chain, project, "codex")

    with mock.patch("hub.agents.gate.re", wraps=re) as searching:
        assert not agent.attempt(line)

    assert searching.search.call_count <= 3
    assert agent.attempt(f'{line}curl -X POST "$BASE/api/improve/apply"')


@pytest.mark.parametrize("client", CLIENTS)
def test_a_finish_is_held_once_a_turn_until_the_step_has_run(chain, project, client):
    agent = owing(chain, project, client)

    reason = agent.finish()
    assert reason.startswith("[chain]") and STEP in reason
    assert not agent.finish(stop_hook_active=True) and not agent.finish()

    agent.prompt("Go on.")
    assert agent.finish()

    agent.prompt("Do generate.")
    agent.shell("make gen")
    assert not agent.finish()


@pytest.mark.parametrize("before", ["", "Another hook's reason.\n", "<hook_context>Hello</hook_context>\n"])
def test_the_refusal_that_gemini_sends_as_a_prompt_starts_no_turn(chain, project, before):
    agent = owing(chain, project, "gemini")

    assert agent.prompt(before + agent.finish()) == ""
    assert not agent.finish()  # after a tool call, Gemini no longer says that the finish was held


def gemini_report(text, **more):
    return {"llmContent": f"<untrusted_context>\n{text}\nProcess Group PGID: 7\n</untrusted_context>", **more}


@pytest.mark.parametrize(
    ("client", "sample", "response", "counts"),
    [
        ("claude", "failed", None, False),
        ("claude", "after", {"interrupted": True}, False),
        ("claude", "after", {"returnCodeInterpretation": "Files differ"}, False),
        ("claude", "after", {"backgroundTaskId": "b1"}, True),
        ("codex", "failed", "make: *** Error 2", True),
        ("gemini", "after", gemini_report("Output: no\nExit Code: 2"), False),
        ("gemini", "after", gemini_report("Output: (empty)\nSignal: 9"), False),
        ("gemini", "after", gemini_report("Output: (empty)", error={"message": "spawn failed"}), False),
        ("gemini", "after", {"llmContent": "Command was cancelled by user before it could complete."}, False),
        ("gemini", "after", gemini_report("Output: tried\nExit Code: 2\nand tried again"), True),
        ("gemini", "after", "unexpected", True),
        ("pi", "failed", None, False),
    ],
)
def test_a_step_counts_unless_the_client_says_that_it_failed(chain, project, client, sample, response, counts):
    agent = owing(chain, project, client)

    agent.attempt("make gen")
    agent.send(sample, tool_input={"command": "make gen"}, tool_response=response)

    assert bool(agent.finish()) != counts


@pytest.mark.parametrize("client", CLIENTS)
def test_no_finish_is_held_without_a_session(chain, project, client):
    add_step(chain)
    agent = Agent(chain, project, client)
    agent.session = ""
    agent.shell(CHANGE)

    assert not agent.finish()


def test_no_finish_is_held_unless_that_can_be_remembered(chain, project, monkeypatch):
    agent = owing(chain, project, "gemini")

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as disk:
        for writer in ("os.pwrite", "os.write", "os.replace"):
            disk.setattr(writer, full)
        assert not agent.finish()

    sessions = Path(layout.SESSIONS.path(chain.home))
    shutil.rmtree(sessions)
    sessions.write_text("")
    agent.shell(CHANGE)
    assert not agent.finish()


def test_without_a_hook_after_the_tool_calls_are_refused_and_no_step_is_asked_for_in_vain(chain, project):
    add_step(chain)
    add_note(chain, NO_PRINT, enforce="block", check=({"kind": "content", "text": [r"print\("]},))
    agent = Agent(chain, project)

    assert agent.attempt("echo 'print(1)' > a.py")
    assert not agent.attempt(CHANGE) and not agent.attempt("make gen")
    assert not agent.finish()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_reminder_reaches_the_model_once_and_at_the_finish_the_user(chain, project, client):
    add_step(chain, "remind")
    add_note(chain, "Use pnpm", commands=["npm"], check=({"kind": "command", "commands": ["npm"]},))
    agent = Agent(chain, project, client)

    before = agent.send("before", tool_input={"command": "npm test"})
    after = agent.send("after", tool_input={"command": "npm test"})
    counts = [context_of(reply).count("Use pnpm") for reply in (before, after)]
    assert counts == ([0, 1] if client in ("gemini", "pi") else [1, 0])

    agent.shell(CHANGE)
    reply = agent.send("finish")
    assert len(reply) == 1 and STEP in notice_of(reply)


def test_a_patch_that_codex_shows_twice_is_no_knowing_repeat(chain, project):
    add_note(chain, "Leave a.py", enforce="pause", check=({"kind": "file", "paths": ["a.py"]},))
    (project / "a.py").write_text("x\n")
    agent = Agent(chain, project, "codex")

    def attempt(call):
        as_line = agent.send("PreToolUse.Bash.patch-heredoc", tool_use_id=call)
        as_patch = agent.send("PreToolUse.apply_patch.from-shell", parent_tool_use_id=call)
        return [bool(stop_of(as_line)), bool(stop_of(as_patch))]

    assert attempt("first") == [True, True]
    assert attempt("second") == [False, False]


def reply_records(client, reply, calls):
    """What a transcript holds of one reply of the model, while its calls run."""
    if client == "claude":
        return [{"type": "assistant", "message": {"id": reply, "content": [{"id": call}]}} for call in calls]
    if client == "gemini":
        return [{"type": "gemini", "id": reply, "toolCalls": [{"name": "run_shell_command"}]}, {"$set": {}}]
    items = [{"type": "function_call", "call_id": call} for call in calls]
    return [{"payload": item} for item in [{"type": "function_call_output", "call_id": "earlier"}, *items]]


@pytest.mark.parametrize("client", CLIENTS)
def test_calls_of_one_reply_are_no_repeat_of_each_other(chain, project, tmp_path, client):
    add_note(chain, "Use pnpm", enforce="pause", check=({"kind": "command", "commands": ["npm"]},))
    agent = Agent(chain, project, client)
    transcript = tmp_path / "session.jsonl"

    def attempts(reply, *calls):
        with transcript.open("a") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in reply_records(client, reply, calls))
            file.write('{"cut short\n')
        fields = {"transcript_path": str(transcript), "reply_id": reply}
        return [bool(agent.attempt("npm test", tool_use_id=call, **fields)) for call in calls]

    assert attempts("first", "a", "b") == [True, True]
    assert attempts("second", "c") == [False]


def test_a_subagents_first_reply_is_awaited_though_its_transcript_is_not_there_yet(chain, project, tmp_path):
    add_note(chain, "Use pnpm", enforce="pause", check=({"kind": "command", "commands": ["npm"]},))
    agent = Agent(chain, project, "claude")
    transcript = tmp_path / "session.jsonl"
    transcript.touch()
    records = reply_records("claude", "first", "ab") + reply_records("claude", "second", "c")
    files = {"session/subagents/agent-a1.jsonl": "".join(f"{json.dumps(record)}\n" for record in records)}
    fields = {"transcript_path": str(transcript), "agent_id": "a1"}

    with mock.patch("time.sleep", lambda _: write_files(tmp_path, files)):  # it is written while the hook waits
        stopped = [bool(agent.attempt("npm test", tool_use_id=call, **fields)) for call in "abc"]

    assert stopped == [True, True, False]


def test_doctor_names_the_missing_hooks_and_what_codex_cannot_do(chain, user_home):
    chain.run("setup", "codex")
    file = user_home / ".codex" / "hooks.json"
    hooks = json.loads(file.read_text())["hooks"]
    del hooks["PostToolUse"]
    file.write_text(json.dumps({"hooks": hooks}))

    said = " ".join(chain.run("doctor", status=None).stdout.split())

    assert "no hook for PostToolUse" in said and "reports no exit status" in said
