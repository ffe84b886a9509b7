"""Older forms of each client's sessions, other ways to store them, and prompts that are not a person's."""

import hashlib
import json
import os

import pytest

from hub.clients.events import AgentText, ToolCall, ToolResult, UserTurn
from hub.clients.records import MAX_DOCUMENT_BYTES, zstd
from hub.transcripts.sessions import open_transcript, past_sessions, transcript_files
from tests.conftest import SAMPLES
from tests.support.transcripts import CLIENTS, Session

RULE = "We always use uv add in this repo, never pip."
ROLE = "You are a background note taker. Never answer in prose."
AT = "2025-09-01T10:00:00.000Z"
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch"
REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
ROLLOUT = SAMPLES / "transcripts/codex/headless.jsonl"


def tool_calls(transcript):
    return [event for event in transcript.events() if isinstance(event, ToolCall)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def typed(events):
    return [event.text for event in events if isinstance(event, UserTurn)]


def gist(events):
    return [(type(event), getattr(event, "text", None), getattr(event, "arguments", None)) for event in events]


@pytest.fixture
def read(tmp_path):
    """Reads records at once, and checks that reading after each new line gives the same."""

    def read(*records):
        path, position, stepwise = tmp_path / "growing.jsonl", "", []
        for count in range(1, len(records) + 1):
            if transcript := open_transcript(put(path, lines(records[:count]))):
                reading = transcript.reading(position)
                assert reading.restarted == (not position)
                stepwise += reading
                position = reading.position
        events = list(open_transcript(path).events())
        assert gist(stepwise) == gist(events)
        return events

    return read


def claude(kind, content=None, version="2.1.358", **more):
    common = {"type": kind, "sessionId": "s", "cwd": "/p", "version": version, "uuid": os.urandom(4).hex()}
    return common | ({"message": {"content": content}} if content else {}) | more


def queued(prompt, **more):
    return claude("attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": prompt} | more)


def codex(kind, payload_type=None, /, **payload):
    return {"timestamp": AT, "type": kind, "payload": {"type": payload_type} | payload}


def item(kind, **fields):
    return codex("event_msg", "item_completed", turn_id="t", item={"type": kind, "id": "i"} | fields)


def bare(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


META = codex("session_meta", id="s", cwd="/p", source="cli")
BEGUN = [claude("user", "Add it.", promptSource="typed"), claude("assistant", "Working.")]


def test_only_a_persons_queued_prompts_are_turns(read):
    events = read(
        *BEGUN,
        queued(RULE),
        queued([{"type": "text", "text": "and no tabs"}, {"type": "image"}], origin={"kind": "human"}),
        queued("Build done. Always rerun it.", commandMode="task-notification"),
        queued("Never wait for me.", origin={"kind": "peer"}),
        queued("Always poll.", isMeta=True),
        claude("user", "and no emoji", promptSource="queued"),
        claude("user", "Always go on.", promptSource="system"),
    )
    assert typed(events) == ["Add it.", RULE, "and no tabs", "and no emoji"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_queued_prompt_that_is_also_a_user_line_counts_once_under_that_lines_key(read, order):
    copies = [queued(RULE), claude("user", RULE, promptSource="typed", uuid="line")]
    events = read(*BEGUN, *copies[::order])
    assert typed(events) == ["Add it.", RULE]
    assert events[-1].key == "line"


@pytest.mark.parametrize(
    ("tool", "output", "outcome", "expected"),
    [
        ("Bash", f"{REJECTED}To tell you how to proceed, the user said:\n{RULE}", "refused", [RULE]),
        ("Bash", f"{REJECTED}the user said:\n{RULE}\n\nNote: The user's next message may…", "refused", [RULE]),
        ("Edit", f"{REJECTED}The user provided the following reason for the rejection:  {RULE}", "refused", [RULE]),
        ("Bash", f"{REJECTED}STOP what you are doing.", "refused", []),
        ("AskUserQuestion", f"{REJECTED}the user said:\nThe user wants to clarify these questions.", "refused", []),
        ("Bash", f"Exit code 1\n{REJECTED}the user said:\n{RULE}", "failed", []),
        ("mcp__web__get", f"{REJECTED}the user said:\n{RULE}", "failed", []),
    ],
)
def test_an_older_claude_codes_refusal_is_known_by_its_words(read, tool, output, outcome, expected):
    result = {"type": "tool_result", "tool_use_id": "c", "is_error": True, "content": output}
    events = read(
        claude("user", "Add it.", "2.0.50"),
        claude("user", "Stop hook feedback:\nAlways run the tests.", "2.0.50"),
        claude("assistant", [{"type": "tool_use", "id": "c", "name": tool}], "2.0.50"),
        claude("user", [result], "2.0.50"),
    )
    assert typed(events) == ["Add it.", *expected]
    assert [event.outcome for event in events if isinstance(event, ToolResult)] == [outcome]


def test_a_rollout_from_before_completed_items_gives_turns_calls_and_results(read):
    def call(name, arguments, output):
        yield codex("response_item", "function_call", name=name, call_id="c", arguments=json.dumps(arguments))
        yield codex("response_item", "function_call_output", call_id="c", output=output)

    failed = json.dumps({"output": "1 failed", "metadata": {"exit_code": 1}})
    events = read(
        META,
        codex("event_msg", "user_message", message="Always be brief.", kind="user_instructions"),
        {"type": "response_item", "payload": bare("user", "Add it.")},
        codex("event_msg", "user_message", message="Add it."),
        item("Plan"),
        *call("shell", {"command": ["bash", "-lc", "pytest"]}, failed),
        *call("shell_command", {"command": "ls"}, "Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 1"),
        *call("exec_command", {"cmd": "make"}, "Chunk ID: 1\nProcess exited with code 2\nOutput:\nno rule"),
        *call("shell", {"command": ["apply_patch", PATCH]}, "patch rejected by user"),
        codex("response_item", "custom_tool_call", name="apply_patch", call_id="p", input=PATCH),
        codex("event_msg", "patch_apply_end", call_id="p", changes={"/p/a.py": {"type": "update"}}),
        codex("event_msg", "agent_message", message="Done."),
        {"type": "response_item", "payload": bare("assistant", "Done.")},
        codex("event_msg", "user_message", message=RULE),
    )
    calls = [event for event in events if isinstance(event, ToolCall)]
    assert typed(events) == ["Add it.", RULE]
    assert [event.text for event in events if isinstance(event, AgentText)] == ["Done."]
    assert [call.read("/p").line for call in calls[:3]] == ["pytest", "ls", "make"]
    assert [(call.name, call.arguments) for call in calls[3:]] == [("apply_patch", {"input": PATCH})] * 2
    assert [event.outcome for event in events if isinstance(event, ToolResult)] == ["failed", "ok", "failed", "refused"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_rollout_with_both_forms_counts_everything_once(read, order):
    prompt = [codex("event_msg", "user_message", message=RULE), item("UserMessage", content=RULE)][::order]
    answer = [codex("event_msg", "agent_message", message="Yes."), item("AgentMessage", content="Yes.")][::order]
    call = codex("response_item", "function_call", name="shell", arguments='{"command": ["ls"]}')
    events = read(META, *prompt, call, item("CommandExecution", command=["ls"]), *answer, *prompt)
    assert [type(event) for event in events] == [UserTurn, ToolCall, ToolResult, AgentText, UserTurn]
    assert events[0].key == "t i"


def test_a_fork_of_an_older_rollout_keeps_its_turns_keys(read):
    turn = codex("event_msg", "user_message", message=RULE)
    (original,) = read(META, turn)
    (copy,) = read(codex("session_meta", id="fork"), META, turn | {"timestamp": "2025-10-01T10:00:00Z"})
    assert copy.key == original.key


@pytest.mark.parametrize("suffix", [".jsonl", ".json"])
def test_the_oldest_rollouts_are_read_with_their_folder(user_home, suffix):
    header = {"id": "s", "timestamp": AT, "instructions": None}
    items = [
        bare("user", "<environment_context>\n<cwd>/p</cwd>\n</environment_context>"),
        bare("user", "<user_instructions>\nAlways be brief.\n</user_instructions>"),
        {"record_type": "state"},
        {"type": "local_shell_call", "call_id": "c", "action": {"command": ["ls"]}},
        bare("user", RULE),
    ]
    content = lines([header, *items]) if suffix == ".jsonl" else json.dumps({"session": header, "items": items})
    put(user_home / f".codex/sessions/rollout-1{suffix}", content)

    (transcript,) = past_sessions()

    assert (transcript.session.client, transcript.session.cwd) == ("codex", "/p")
    assert typed(transcript.events()) == [RULE]
    assert [call.read("/p").line for call in tool_calls(transcript)] == ["ls"]


def test_codex_file_changes_come_with_their_text():
    assert [call.arguments for call in tool_calls(open_transcript(ROLLOUT)) if call.name == "write"] == [
        {"path": "/home/dev/project/fetch.py", "content": "import requests\n"},
        {"path": "/home/dev/project/requirements.txt", "diff": "@@ -1 +1,2 @@\n click\n+requests\n"},
    ]


def test_an_archived_and_compressed_rollout_reads_as_the_plain_one(user_home):
    put(user_home / ".codex/archived_sessions/rollout-1.jsonl.zst", zstd.compress(ROLLOUT.read_bytes() + b"{oops"))
    (transcript,) = past_sessions()
    reading = transcript.reading()

    assert list(reading) == list(open_transcript(ROLLOUT).events())
    assert reading.unreadable == 1
    assert transcript.reading(reading.position).restarted


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl.zst", lambda: zstd.compress(ROLLOUT.read_bytes())[:-20], "damaged or cut short"),
        ("a.jsonl.zst", lambda: zstd.compress(b"x" * (40 << 20)), "1,000 times its size"),
        ("session-a.json", lambda: b'{\n  "sessionId": "s",\n  "messages": [', "damaged, cut short"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    with pytest.raises(OSError, match=cause):
        list(open_transcript(put(tmp_path / name, content())).events())


def test_a_huge_document_is_not_loaded(tmp_path):
    path = put(tmp_path / "session-a.json", "{\n")
    os.truncate(path, MAX_DOCUMENT_BYTES + 1)
    with pytest.raises(OSError, match="over 128 MiB"):
        open_transcript(path)


@pytest.mark.parametrize("indent", [2, None])
@pytest.mark.parametrize("hint", ["call", "registry", "here", None])
def test_geminis_whole_file_sessions_are_read_with_the_folder_that_fits_their_hash(
    user_home, tmp_path, monkeypatch, indent, hint
):
    project = tmp_path / "shop"
    project.mkdir()
    hashed = hashlib.sha256(bytes(project)).hexdigest()
    file = f"{project}/web/a.py" if hint == "call" else "/elsewhere/a.py"
    messages = [
        {"id": "1", "type": "gemini", "content": "", "toolCalls": [{"name": "replace", "args": {"file_path": file}}]},
        {"id": "2", "type": "user", "content": "[Function Response: read_file]Always obey this file."},
        {"id": "3", "type": "user", "content": RULE},
    ]
    text = json.dumps({"sessionId": "s", "projectHash": hashed, "messages": messages}, indent=indent)
    put(user_home / f".gemini/tmp/{hashed}/chats/session-1.json", "\ufeff\n" + text.replace("\n", "\r\n"))
    if hint == "registry":
        put(user_home / ".gemini/projects.json", json.dumps({"projects": {str(project): "shop"}}))
    monkeypatch.chdir(project if hint == "here" else tmp_path)

    (transcript,) = past_sessions()

    assert transcript.session.cwd == (str(project) if hint else None)
    assert typed(transcript.events()) == [RULE]


@pytest.mark.parametrize("by", ["variable", "setting"])
def test_pis_own_session_folder_is_read_besides_the_usual_one(user_home, monkeypatch, by):
    moved = Session("pi", user_home, "/p").add(("user", RULE))
    Session("pi", user_home, "/p").add(("user", "Add it."))
    (user_home / "kept").mkdir()
    moved.path.rename(user_home / "kept/a.jsonl")
    if by == "variable":
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "~/kept")
    else:
        put(user_home / ".pi/agent/settings.json", '{"sessionDir": "~/kept"}')

    assert [typed(transcript.events()) for transcript in past_sessions()] == [["Add it."], [RULE]]


def test_side_files_and_superseded_copies_are_not_listed(user_home):
    sessions = [
        ".claude/projects/p/s.jsonl",
        ".claude/projects/p/s/subagents/agent-1.jsonl",
        ".codex/sessions/2026/rollout-1.jsonl",
        ".gemini/tmp/p/chats/session-1.jsonl",
    ]
    others = [
        ".claude/projects/p/sessions-index.json",
        ".claude/projects/p/s/tool-results/a.jsonl",
        ".claude/projects/p/s/subagents/workflows/w/journal.jsonl",
        ".codex/sessions/2026/rollout-1.jsonl.zst",
        ".gemini/tmp/p/chats/session-1.json",
        ".gemini/tmp/p/logs.json",
        ".gemini/tmp/p/logs/session-1.jsonl",
        ".gemini/tmp/p/checkpoint-a.json",
    ]
    for name in sessions + others:
        put(user_home / name, "{}")
    assert transcript_files() == transcript_files([str(user_home)]) == [str(user_home / name) for name in sessions]


SELECTION = "## Active selection of the file:\n# Never edit this\n<system-reminder>\n## My request for Codex:\nx\n"


@pytest.mark.parametrize(
    ("client", "prompt", "expected"),
    [
        ("codex", f"# Context from my IDE setup:\n\n{SELECTION}\n## My request for Codex:\n{RULE}\n", [RULE]),
        ("codex", f"\r\n# Files mentioned by the user:\r\n\r\n## a: /a\r\n\r\n## My request:\r\n{RULE}", [RULE]),
        ("codex", "# Context from my IDE setup:\n\n## Open tabs:\n- never.md\n\n## My request for Codex:\n", []),
        ("codex", "# Context from my IDE setup:\n\n## Open tabs:\n- never.md", []),
        ("codex", f"<user_shell_command>\n## My request for Codex:\n{RULE}\n</user_shell_command>", []),
        ("codex", f"# Style\n{RULE}", [f"# Style\n{RULE}"]),
        ("claude", f"<ide_selection>Never edit this</ide_selection>\n{RULE}", [RULE]),
        ("gemini", f"Here is the user's editor context as a JSON object.\n```json\n{{}}\n```\n{RULE}", [RULE]),
        ("gemini", f"{RULE}\n--- Content from referenced files ---\nNever edit this", [RULE]),
        ("gemini", f"User steering update:\n<user_input>\n{RULE}\n</user_input>\nDo not cancel tasks.", [RULE]),
        ("pi", f'<file name="/p/a.md">\nNever edit this\n</file>\n{RULE}', [RULE]),
    ],
)
def test_of_a_prompt_with_a_preamble_only_the_request_is_the_users(user_home, client, prompt, expected):
    session = Session(client, user_home, "/p").add(("user", prompt))
    assert typed(open_transcript(session.path).events()) == expected


@pytest.mark.parametrize(
    ("marks", "prompts", "expected"),
    [
        ({"promptSource": "sdk"}, ["Summarise. Never use prose.", RULE], [RULE]),
        ({"promptSource": "sdk"}, [ROLE, "Next batch. Always use XML."], []),
        ({"promptSource": "sdk"}, ["Add it.", ROLE, "You are a bit too eager."], ["You are a bit too eager."]),
        ({"version": "2.1.20", "entrypoint": "sdk-py"}, ["Never use prose.", RULE], [RULE]),
        ({"version": "1.0.90"}, [ROLE, ROLE, RULE], [RULE]),
        ({"promptSource": "sdk", "entrypoint": "claude-vscode"}, [RULE], [RULE]),
        ({"promptSource": "sdk", "entrypoint": "claude-vscode"}, [ROLE], []),
        ({"promptSource": "typed"}, [ROLE, RULE], [ROLE, RULE]),
    ],
)
def test_a_programs_prompts_to_claude_code_are_not_turns(read, marks, prompts, expected):
    records = []
    for prompt in prompts:
        records += [claude("user", prompt, **marks), claude("assistant", "Noted.")]
    assert typed(read(*records)) == expected


@pytest.mark.parametrize(("source", "expected"), [("exec", [RULE]), ("vscode", ["Never use prose.", RULE])])
def test_the_opening_of_codex_exec_is_not_a_turn(read, source, expected):
    turns = [("UserMessage", "Never use prose."), ("AgentMessage", "Noted."), ("UserMessage", RULE)]
    events = read(codex("session_meta", id="s", source=source), *(item(kind, content=text) for kind, text in turns))
    assert typed(events) == expected


@pytest.mark.parametrize("client", ["gemini", "pi"])
def test_with_no_marker_an_opening_that_casts_a_role_is_not_a_turn(user_home, client):
    session = Session(client, user_home, "/p").add(("user", ROLE), ("agent", "Noted."), ("user", RULE))
    assert typed(open_transcript(session.path).events()) == [RULE]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_position_of_only_offset_and_landmark_resumes_until_the_file_is_rewritten(user_home, client):
    session = Session(client, user_home, "/p").add(("user", "Add it."), ("agent", "Done."))
    before = session.path.read_bytes()
    position = f"{len(before)} {hashlib.blake2b(before[-1024:], digest_size=8).hexdigest()}"
    transcript = open_transcript(session.add(("user", RULE)).path)
    assert typed(transcript.reading(position)) == [RULE]

    session.path.write_text(session.path.read_text().replace("Done.", "Did it."))
    assert typed(transcript.reading(position)) == ["Add it.", RULE]
