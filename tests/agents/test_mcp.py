import json
import re
from pathlib import Path

import anyio
import mcp
import psutil
import pytest

from hub.delivery.usage import open_usage
from tests.support.chain import EXECUTABLE, Chain, make_repo, snapshot
from tests.support.mcp import MODERN, connect

TOOLS = {"capture", "search", "show", "recall", "vote", "learning_mark_issue", "learning_draft_rule", "learning_list"}
MIGRATIONS = "Never edit a migration that is on main"


def has_sdk(connection):
    return any("pydantic_core" in each.path for each in psutil.Process(connection.process.pid).memory_maps())


def inbox(chain):
    return [json.loads(line) for line in Path(chain.home.inbox).read_text().splitlines()]


def test_the_sdks_own_client_captures_before_init(user_home):
    chain = Chain(user_home)
    server = mcp.StdioServerParameters(command=EXECUTABLE, args=["mcp"], env=chain.env, cwd=user_home)

    async def session():
        async with mcp.Client(server) as client:
            return (await client.list_tools()).tools, await client.call_tool("capture", {"summary": "Use pnpm"})

    tools, result = anyio.run(session)

    assert {tool.name for tool in tools} == TOOLS
    assert not any(tool.annotations.destructive_hint for tool in tools)
    assert json.loads(result.content[0].text) == result.structured_content
    assert [(row["id"], row["summary"]) for row in inbox(chain)] == [(result.structured_content["id"], "Use pnpm")]


@pytest.mark.parametrize("version", ["2025-06-18", MODERN])
@pytest.mark.slow
def test_a_later_start_gives_the_sdks_answers_without_loading_it(chain, version):
    with connect(chain, version=version) as first:
        tools = first.ask("tools/list")["result"]
        assert has_sdk(first)

    with connect(chain, "gemini-cli-mcp-client", version) as second:
        assert (second.greeting, second.ask("tools/list")["result"]) == (first.greeting, tools)
        assert not has_sdk(second)
        second.call("capture", summary="Use pnpm")
        assert second.ask("tools/list")["result"] == tools

    assert inbox(chain)[0]["client"] == "gemini"


def test_setup_makes_codexs_first_start_quick_and_an_upgrade_forgets_it(chain):
    chain.run("setup", "codex")
    with connect(chain, version=MODERN) as first:
        assert first.ask("tools/list")["result"]["tools"] and not has_sdk(first)

    record = Path(chain.home.cache, "mcp-greeting.json")
    record.write_text(record.read_text().replace('"code": "', '"code": "old').replace('"vote"', '"gone"'))
    with connect(chain, version=MODERN) as second:
        assert {tool["name"] for tool in second.ask("tools/list")["result"]["tools"]} == TOOLS


def test_capture_tags_redacts_and_refuses_bad_input_without_ending(chain, project):
    Path(chain.home.cache).mkdir(exist_ok=True)
    Path(chain.home.cache, "mcp-greeting.json").write_text("{torn")
    key = "ghp_" + "a1B2" * 9

    with connect(chain, cwd=project, env={"CLAUDE_CODE_SESSION_ID": "outer"}) as agent:
        assert agent.call("capture", summary=" ", fails=True)["code"] == "empty_summary"
        assert "2,000" in agent.call("capture", summary="x" * 2001, fails=True)["error"]
        assert "event" in agent.call("capture", summary="x", event="win", fails=True)
        assert agent.call("capture", summary="x", cwd="gone", fails=True)["code"] == "unknown_folder"
        assert agent.call("show", id="L-none", fails=True)["code"] == "unknown_learning"
        agent.call("approve", id="P-1", fails=True)
        agent.call(
            "capture", summary="Use uv", details=f"pushed with {key}", paths=[str(project / "a/b.py")], session="s1"
        )
        assert agent.call("capture", summary="Write plainly", hub_wide=True)["project"] is None

    tagged, wide = inbox(chain)
    assert (tagged["repo_hint"], tagged["session_id"], tagged["paths"]) == ("shop", "s1", ["a/b.py"])
    assert key not in tagged["details"] and not {"repo_hint", "session_id"} & wide.keys()


def test_reading_keeps_to_the_project_and_paths_bring_their_learnings(chain, project, user_home):
    other = make_repo(user_home / "blog")
    chain.run("memory", "init", cwd=other)
    ours = chain.learn(MIGRATIONS, "--path", "migrations/**", cwd=project)["learning_id"]
    theirs = chain.learn("Squash each migration before a release", "--path", "migrations/**", cwd=other)["learning_id"]
    chain.propose("Name a migration after its ticket", cwd=project)

    def ids(rows):
        return [row["id"] for row in rows]

    with connect(chain, cwd=project) as agent:
        assert ids(agent.call("search", query="migration")["results"]) == [ours]
        assert ids(agent.call("search")["results"]) == [ours]
        assert set(ids(agent.call("search", query='"migration NOT', all_projects=True)["results"])) == {ours, theirs}
        about = {"summary": "Add an index concurrently", "paths": ["migrations/0002.py"], "session": "s1"}
        assert ids(agent.call("capture", **about)["learnings"]) == [ours]
        assert agent.call("capture", **about)["learnings"] == []
        assert ids(agent.call("recall", paths=[str(project / "migrations/1.py")], session="s1")["learnings"]) == [ours]
        assert ids(agent.call("recall", paths=["migrations/1.py"], cwd=str(other))["learnings"]) == [theirs]
        assert agent.call("recall", paths=["README.md"])["learnings"] == []
        assert agent.call("show", id=ours[:8], session="s1")["summary"] == MIGRATIONS

    with open_usage(chain.home) as usage:
        assert (usage.tally(ours).opened, usage.tally(ours).delivered) == (1, 2)


def test_a_task_votes_once_and_only_for_what_holds(chain, project, user_home):
    old = chain.learn("Serve on port 8080", cwd=project)["learning_id"]
    new = chain.propose("Serve on port 9090", cwd=project)
    chain.run("approve", new["id"], "--confirm", "--apply", "--update", old, cwd=project)
    kept = user_home / "notes"
    kept.mkdir()
    (kept / "ports.md").write_text("---\nsymptoms: [EACCES, no bind]\n---\n# Ports\n\nNever use port 80.\n")
    chain.run("source", "add", kept)

    with connect(chain, cwd=project) as agent:
        votes = [agent.call("vote", id=new["learning_id"], session=session)["counted"] for session in ("a", "a", "b")]
        assert agent.call("vote", id=old, fails=True)["code"] == "not_active"
        assert agent.call("vote", id="ports", fails=True)["code"] == "read_only_source"
        assert agent.call("show", id="ports")["fields"] == {"symptoms": "EACCES; no bind"}
        assert agent.call("show", id=old) == {"id": old, "status": "superseded", "superseded_by": [new["learning_id"]]}

    events = next(chain.root.rglob(f"{new['learning_id']}.events.jsonl")).read_text().splitlines()
    assert votes == [True, False, True] and [json.loads(line)["voter"] for line in events] == ["codex", "codex"]
    assert list(snapshot(kept)) == ["ports.md"]


def test_pi_learnings_tools_leave_every_rule_pending(chain, project, user_home):
    approved = chain.propose("Freeze the clock in tests", cwd=project)
    chain.run("approve", approved["id"], "--confirm", cwd=project)
    chain.propose("Publish on Mondays", cwd=make_repo(user_home / "blog"))
    before = snapshot(project)

    with connect(chain, "pi", cwd=project) as agent:
        first = agent.call(
            "learning_mark_issue", issue="Claimed tests passed without running them", excerpt="All green"
        )
        second = agent.call("learning_mark_issue", issue="Edited the wrong AGENTS.md")
        drafted = agent.call("learning_draft_rule", id=first["id"])
        assert agent.call("learning_draft_rule", id=approved["id"], fails=True)["code"] == "not_pending"
        assert [row["id"] for row in agent.call("learning_list")["records"]] == [first["id"], second["id"]]
        assert agent.call("show", id=first["id"])["summary"] == drafted["summary"]

    assert drafted["status"] == "draft" and drafted["summary"].startswith("Do not claim tests passed")
    assert chain.json("show", first["id"])["evidence"][0]["excerpt"] == "All green"
    assert chain.json("learnings") == [] and snapshot(project) == before


def test_a_capture_keeps_its_check_and_outlives_a_faulty_one(chain):
    good = {"kind": "command", "commands": ["npm install"]}
    faulty = [[good, {"kind": "content", "text": ["print("]}], "no npm", 7, [{"kind": "file"}]]

    with connect(chain) as server:
        [tool] = [tool for tool in server.ask("tools/list")["result"]["tools"] if tool["name"] == "capture"]
        examples = re.findall(r'\{"kind".*?\}', tool["inputSchema"]["properties"]["check"]["description"])
        sound = [[good], json.dumps([good]), None, [json.loads(example) for example in examples]]
        replies = [server.call("capture", summary="Use pnpm", check=check) for check in sound + faulty]

    assert ["check_problems" in reply for reply in replies] == [False] * 4 + [True] * 4
    assert "Clause 2" in replies[4]["check_problems"][0]
    checks = [row.get("check") for row in inbox(chain)]
    assert [clause["kind"] for clause in checks.pop(3)] == ["command", "file", "content", "step"]
    assert checks == [[good], [good], None, [good], None, None, None]
