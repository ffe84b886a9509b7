"""What an agent captures, through MCP or its shell: how it is marked, and how the user hears of it."""

import json
from pathlib import Path

import pytest

from tests.support.chain import make_repo
from tests.support.delivery import CLIENTS, Agent, add_note, context_of, notice_of
from tests.support.endpoint import endpoint  # noqa: F401
from tests.support.mcp import MODERN, connect

RULE = "Add dependencies with uv add"
SAID = "ugh, from now on it's uv here"
TOLD = f"Chain: your agent captured a rule: “{RULE}” It waits for your approval: run `chain review`."
MCP_NAMES = dict(zip(CLIENTS, ("claude-code", "codex-mcp-client", "gemini-cli-mcp-client", "pi"), strict=True))
BEFORE_CAPTURE = {
    "claude": "PreToolUse.mcp__chain__capture",
    "codex": "PreToolUse.mcp__chain__capture",
    "gemini": "BeforeTool.mcp_chain_capture",
    "pi": "tool_call.mcp__chain__capture",
}


@pytest.mark.parametrize("client", CLIENTS)
def test_only_the_session_that_captured_is_told_and_only_once(chain, project, client):
    agent, neighbour = Agent(chain, project, client), Agent(chain, project, client)
    next_hook = "Stop" if client in ("claude", "codex") else "after"
    chain.capture("Something else waits")

    with connect(chain, MCP_NAMES[client], cwd=project, env={"CLAUDE_CODE_SESSION_ID": "before-clear"}) as server:
        assert agent.send(BEFORE_CAPTURE[client], tool_input={"summary": RULE}) == {}
        server.call("capture", summary=RULE, cwd="gone", fails=True)
        assert agent.send(next_hook) == {}
        agent.send(BEFORE_CAPTURE[client], tool_input={"summary": RULE})
        reply = server.call("capture", summary=RULE, said=SAID)

    assert "Tell the user" in reply["message"] and "chain review" in reply["message"]
    assert neighbour.send(next_hook) == {}
    assert list(agent.send(next_hook).values()) == [TOLD]
    assert agent.send(next_hook) == agent.send("prompt") == {}


def test_a_capture_with_no_session_is_told_to_that_client_in_that_checkout(chain, project, user_home):
    with connect(chain, "pi", cwd=project) as server:
        server.call("capture", summary=RULE, hub_wide=True)
        server.call("learning_mark_issue", issue="Edited the wrong file")

    assert Agent(chain, project, "gemini").send("prompt") == {}
    assert Agent(chain, make_repo(user_home / "blog"), "pi").send("prompt") == {}
    assert "captured 2 rules" in notice_of(Agent(chain, project, "pi").send("prompt"))


def test_the_notice_waits_out_a_subagent_and_a_denial_and_joins_a_lesson(chain, project):
    add_note(chain, "Use pnpm", commands=["npm"], enforce="block")
    add_note(chain, "Mind this file", paths=["a.py"])
    agent = Agent(chain, project)
    chain.capture(RULE, cwd=project, env={"CLAUDE_CODE_SESSION_ID": agent.session})

    assert agent.send("PreToolUse.Bash.subagent") == {}
    assert notice_of(agent.send("before", tool_input={"command": "npm test"})) == ""
    reply = agent.send("before", tool_input={"command": "cat a.py"})
    assert notice_of(reply) == TOLD and "Mind this file" in context_of(reply)


def test_the_notice_is_one_short_plain_line(chain, project):
    secret = "ghp_" + "a1B2" * 9
    chain.capture(f"Use {secret}\n\x1b[2J" + "界" * 1500, cwd=project, env={"GEMINI_CLI": "1"})

    notice = notice_of(Agent(chain, project, "gemini").send("after"))

    assert notice.isprintable() and secret not in notice and 100 < len(notice) < 300


def test_a_user_who_has_reviewed_already_is_not_told(chain, project):
    chain.learn(RULE, "--path", "uv.lock", cwd=project, env={"GEMINI_CLI": "1"})
    assert Agent(chain, project, "gemini").send("after") == {}


def test_a_capture_stands_when_its_notice_cannot_be_left(chain, project):
    Path(chain.home.state).mkdir(exist_ok=True)
    Path(chain.home.state, "announcements").write_text("")
    assert chain.capture(RULE, cwd=project, env={"GEMINI_CLI": "1"})["id"] == chain.json("inbox")[0]["id"]


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "PI_CODING_AGENT", "AI_AGENT"])
def test_a_capture_or_note_from_an_agents_shell_is_the_agents(chain, project, variable):
    shell = {"cwd": project, "env": {variable: "1"}}

    output = chain.run("capture", "--event", "correction", "--summary", RULE, "--said", SAID, **shell).stdout
    noted = chain.json("note", "Edited the wrong file", **shell)

    [row] = chain.json("inbox")
    assert (row["found_by"], row["said"], noted["evidence"][0]["found_by"]) == ("agent", SAID, "agent")
    assert "Tell the user" in output


def test_a_persons_capture_is_their_own_and_is_not_announced(chain, project):
    output = chain.run("capture", "--event", "correction", "--summary", RULE, cwd=project).stdout
    noted = chain.json("note", "Edited the wrong file", cwd=project)

    assert "found_by" not in chain.json("inbox")[0] | noted["evidence"][0]
    assert "Tell the user" not in output
    assert not any(Agent(chain, project, client).send("prompt") for client in CLIENTS)


def test_the_users_words_are_kept_and_no_tool_gives_them_back(chain, project):
    with connect(chain, cwd=project) as server:
        replies = [server.call("capture", summary=RULE, said=SAID)]
        chain.run("reflect", "--improve", cwd=project)
        [proposal] = chain.json("proposals")
        replies += [server.call(tool, id=proposal["id"]) for tool in ("show", "learning_draft_rule")]
        replies += [server.call("learning_list"), server.call("learning_mark_issue", issue=RULE)]
        chain.run("approve", proposal["id"], "--confirm", "--apply", cwd=project)
        replies += [server.call("show", id=proposal["learning_id"]), server.call("search", query="uv")]
        replies.append(server.call("recall", prompt=RULE))

    evidence = chain.json("show", proposal["id"])["evidence"]
    assert evidence[0]["said"] == SAID and {row["found_by"] for row in evidence} == {"agent"}
    assert "from now on" not in json.dumps(replies)


@pytest.mark.parametrize("version", ["2025-06-18", MODERN])
def test_the_setting_stops_the_servers_urging_even_in_a_recorded_greeting(chain, version):
    urged = []
    for value in ("false", "true", "false"):
        chain.run("config", "set", "capture.askAgents", value)
        with connect(chain, version=version) as server:
            urged.append("capture" in server.greeting["instructions"])
    assert urged == [False, True, False]


def test_a_marked_issue_is_drafted_like_a_note(chain, project, endpoint):  # noqa: F811
    chain.run("config", "set", "modelOverrides.draftRule.model", "tiny")
    chain.run("config", "set", "modelOverrides.draftRule.baseUrl", endpoint.url)
    rule = "Change src/ and run make bundle; never edit dist/ by hand."
    endpoint.replies = [
        {"proposedText": rule, "rationale": "The build overwrites it.", "classification": "unsafe_edit"}
    ]

    with connect(chain, cwd=project) as server:
        reply = server.call("learning_mark_issue", issue="Edited dist/app.js without running make bundle")

    assert (reply["summary"], reply["status"]) == (rule, "draft")
