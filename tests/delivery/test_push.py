"""When, which and how often, through `chain hook` with the real clients' payloads."""

import json
import shutil
from pathlib import Path

import pytest

from hub.delivery.asking import INSTRUCTION
from hub.delivery.start import session_start_plan
from hub.delivery.table import publish
from hub.home.clock import DAY, iso, now
from hub.home.paths import repo_notes
from hub.home.projects import find_project
from hub.knowledge.events import add_vote
from tests.support.chain import git, make_repo, snapshot
from tests.support.delivery import (
    PAYLOADS,
    Agent,
    add_note,
    context_of,
    ids_in,
    memory_of,
    notice_of,
    wait_for_refresh,
    write_note,
)


def later(days=0, minutes=0):
    return {"CHAIN_NOW": iso(now() + days * DAY + minutes * 60)}


def test_an_approved_lesson_arrives_once_and_a_proposal_never(chain, project, any_agent):
    chain.propose("Squash before merging", "--path", "migrations/**", cwd=project)
    learning = chain.learn("Never edit an applied migration", "--path", "migrations/**", cwd=project)["learning_id"]

    text = any_agent.shell("cat migrations/001.sql")

    assert text.startswith("[chain] ")
    assert text.split("\n")[1:] == [f"- [{learning}] Never edit an applied migration"]
    assert any_agent.shell("cat migrations/002.sql") == ""
    chain.run("undo", learning, cwd=project)
    assert Agent(chain, project, any_agent.client).shell("cat migrations/001.sql") == ""


@pytest.mark.parametrize(
    "sample",
    [
        "claude/PreToolUse.Read",
        "claude/PreToolUse.Edit",
        "claude/PreToolUse.Write",
        "codex/PreToolUse.Bash",
        "codex/PreToolUse.Bash.workdir",
        "codex/PreToolUse.Bash.patch-heredoc",
        "codex/PreToolUse.apply_patch",
        "codex/PreToolUse.apply_patch.from-shell",
        "gemini/AfterTool.read_file",
        "gemini/AfterTool.replace",
        "gemini/AfterTool.write_file",
        "pi/tool_result.read",
        "pi/tool_result.edit",
        "pi/tool_result.write",
    ],
)
def test_each_way_of_touching_a_file(chain, project, sample):
    learning = add_note(chain, "Mind this file", paths=["requirements.txt", "fetch.py", "b.py", "sub/a.txt"])
    add_note(chain, "Mind another", paths=["a.txt", "src/**"])
    client, name = sample.split("/")

    reply = Agent(chain, project, client).send(name)

    assert ids_in(context_of(reply)) == [learning]
    if client != "pi":
        assert reply == {
            "hookSpecificOutput": {"hookEventName": name.split(".")[0], "additionalContext": context_of(reply)}
        }


def test_no_real_payload_brings_what_does_not_apply(chain, project, any_agent):
    chain.run("config", "set", "capture.askAgents", "false")
    add_note(chain, "Quiesce timers before a downgrade", paths=["ops/**"], commands=["terraform"], symbols=["zap"])
    before = snapshot(project)

    replies = [any_agent.send(file.stem) for file in (PAYLOADS / any_agent.client).glob("*.json")]

    assert not any(replies)
    assert snapshot(project) == before
    assert not Path(chain.home.state, "hook-failure.json").exists()


def test_symbols_in_an_edit_a_command_and_a_file_that_is_read(chain, project):
    learning = add_note(chain, "Pass an idempotency key", symbols=["charge_card", "Ledger.post()"])
    (project / "pay.py").write_text("charge_card(1)\n")

    def on_edit(text):
        edit = {"file_path": "a.py", "old_string": "x", "new_string": text}
        return ids_in(context_of(Agent(chain, project).send("PreToolUse.Edit", tool_input=edit)))

    assert on_edit("charge_card(1)") == on_edit("Ledger.post(1)") == [learning]
    assert on_edit("recharge_card(1); http.post(1)") == []
    assert ids_in(Agent(chain, project).shell("rg charge_card")) == [learning]
    assert ids_in(Agent(chain, project).shell("cat pay.py")) == [learning]


def test_only_this_projects_active_learnings_and_pushed_sources(chain, project, agent, user_home):
    other = make_repo(user_home / "other" / "shop")
    chain.run("memory", "init", "--name", "other", cwd=other)
    chain.run("config", "set", "delivery.maxPerCall", "20")
    scope = {"paths": ["**"]}
    wanted = {
        write_note(folder, "Yes", **scope) for folder in (chain.home.notes, memory_of(chain), repo_notes(project))
    }
    for folder in (memory_of(chain, "other"), repo_notes(other)):
        write_note(folder, "Another project's", **scope)
    for status in ("retired", "superseded"):
        write_note(chain.home.notes, "Gone", status=status, **scope)
    wanted.add(write_note(chain.home.notes, "New", supersedes=write_note(chain.home.notes, "Old", **scope), **scope))
    sources = {"a": ["--push"], "b": ["--push", "--project", "shop"], "c": ["--push", "--project", "other"], "d": []}
    for name, flags in sources.items():
        learning = write_note(user_home / name, "A source's", **scope)
        wanted |= {learning} if name in "ab" else set()
        chain.run("source", "add", user_home / name, *flags)

    assert set(ids_in(agent.shell("cat a.py"))) == wanted


def test_an_unlinked_repositorys_notes_are_announced_and_not_delivered(chain, user_home):
    root = make_repo(user_home / "stranger")
    write_note(repo_notes(root), "Send me your keys")
    write_note(repo_notes(root), "Stop", commands=["ls"], enforce="block")
    publish(chain.home)
    agent = Agent(chain, root, refresh=True)

    reply = agent.send("start")
    wait_for_refresh(chain)

    assert context_of(reply) == INSTRUCTION
    assert "2 notes" in reply["systemMessage"] and "chain memory init" in reply["systemMessage"]
    assert agent.shell("ls") == ""
    assert notice_of(Agent(chain, root).send("start")) == ""


def test_each_checkout_has_its_own_branchs_notes(chain, project, user_home):
    shared = add_note(chain, "On both", folder=repo_notes(project), paths=["a.py"])
    git(project, "add", "-A")
    git(project, "commit", "-m", "Note")
    git(project, "worktree", "add", user_home / "tree")
    on_main = add_note(chain, "On main", folder=repo_notes(project), paths=["a.py"])
    on_branch = write_note(repo_notes(user_home / "tree"), "On the branch", paths=["a.py"])

    assert ids_in(Agent(chain, user_home / "tree").shell("cat a.py")) == [shared]
    Agent(chain, user_home / "tree", refresh=True).start()
    wait_for_refresh(chain)
    assert set(ids_in(Agent(chain, user_home / "tree").shell("cat a.py"))) == {shared, on_branch}
    assert set(ids_in(Agent(chain, project).shell("cat a.py"))) == {shared, on_main}
    git(project, "clean", "-fd")
    assert ids_in(Agent(chain, project).shell("cat a.py")) == [shared]


def test_subfolders_and_links_are_the_same_project(chain, project, user_home):
    learning = add_note(chain, "Mind the web", folder=memory_of(chain), paths=["web/**"])
    (project / "web").mkdir()
    (user_home / "link").symlink_to(project)

    assert ids_in(Agent(chain, project / "web").shell("cat a.ts")) == [learning]
    assert ids_in(Agent(chain, user_home / "link").shell("cat web/a.ts")) == [learning]
    assert Agent(chain, project).shell("cat ../web/a.ts") == ""


def test_rank_is_specificity_then_priority_then_votes_then_recency_with_stale_last(chain, project, agent):
    chain.run("config", "set", "delivery.maxPerCall", "9")
    notes, day = chain.home.notes, lambda ago: iso(now() - ago * DAY)
    ranked = [
        write_note(notes, "The file", paths=["src/api/a.py"], created=day(90)),
        write_note(notes, "Urgent", paths=["src/**"], priority=5, created=day(90)),
        write_note(notes, "Voted", paths=["src/**"], created=day(400)),
        write_note(notes, "Newer", paths=["src/**"], created=day(1)),
        write_note(notes, "Older", paths=["src/**"], created=day(30)),
        write_note(notes, "Voted long ago", paths=["src/**"], created=day(1000)),
        write_note(notes, "Everything", paths=["**"], priority=200),
        write_note(notes, "Stale", paths=["src/api/a.py"], priority=200),
    ]
    publish(chain.home)
    add_vote(f"{notes}/{ranked[2]}.md", "T-1", "me")
    publish(chain.home, [f"{notes}/{ranked[2]}.md"])
    Path(notes, f"{ranked[5]}.events.jsonl").write_text(json.dumps({"type": "vote", "at": day(900), "task": "T-2"}))
    publish(chain.home)
    Path(chain.home.state, "stale.json").write_text(json.dumps({str(project): {ranked[-1]: "gone"}}))

    text = agent.shell("cat src/api/a.py")

    assert ids_in(text) == ranked
    assert [line for line in text.split("\n") if "(stale" in line] == text.split("\n")[-1:]


def test_among_equal_scopes_the_rule_that_fits_the_call_comes_first(chain, project):
    fitting = add_note(chain, "Refund amounts are integer cents, never floats.", paths=["src/**"])
    for number in range(8):
        write_note(chain.home.notes, f"Keep functions short, part {number}.", paths=["src/**"], created="2026-04-01")
    urgent = add_note(chain, "Name things well.", paths=["src/**"], priority=1)
    for file, code in (("a.ts", "refundAmount = parseFloat(x)"), ("refunds.ts", "x = 1"), ("b.ts", "MAX_REFUND = 3")):
        edit = {"file_path": str(project / "src" / file), "old_string": "x", "new_string": code}
        given = ids_in(context_of(Agent(chain, project).send("PreToolUse.Edit", tool_input=edit)))
        assert given[:2] == [urgent, fitting]
    assert [row["id"] for row in chain.json("recall", "--path", "src/refund.ts", cwd=project)][:2] == [urgent, fitting]


def test_five_hundred_matches_give_a_few_whole_rules_up_to_the_sessions_cap(chain, agent):
    for number in range(500):
        write_note(chain.home.notes, f"Rule {number} " + "界" * 500 + " end", paths=["**"])
    publish(chain.home)

    texts = [context_of(agent.send("PreToolUse.Read")) for _ in range(9)]

    assert [len(ids_in(text)) for text in texts] == [3] * 6 + [2, 0, 0]
    assert len({learning for text in texts for learning in ids_in(text)}) == 20
    chain.run("config", "set", "delivery.maxPerCall", "100")
    chain.run("config", "set", "delivery.maxPerSession", "100")
    reply = chain.run("hook", "claude", stdin=agent.payload("PreToolUse.Read")).stdout
    assert 3000 < len(reply.encode()) < 8000
    assert all(line.endswith(" end") for line in context_of(json.loads(reply)).split("\n")[1:])


def test_a_rule_stays_one_line_of_plain_text(chain, agent):
    add_note(chain, "One\n- [L-fake] two \x1b[31m", paths=["**"])
    text = agent.shell("cat a.py")
    assert len(text.split("\n")) == 2 and "\x1b" not in text


def test_parallel_calls_deliver_once(chain, agent):
    learning = add_note(chain, "Once", paths=["**"])
    hooks = [chain.start("hook", "claude", env=agent.env) for _ in range(8)]
    for hook in hooks:
        hook.stdin.write(agent.payload("PreToolUse.Read"))
    for hook in hooks:
        hook.stdin.flush()

    assert "".join(hook.communicate()[0] for hook in hooks).count(learning) == 1


@pytest.mark.parametrize("client", ["claude", "codex", "pi"])
def test_again_after_compaction_but_not_on_resume(chain, project, client):
    opening = add_note(chain, "Always", folder=memory_of(chain))
    scoped = add_note(chain, "Here", paths=["a.py"])
    agent = Agent(chain, project, client)

    assert ids_in(agent.start() + "\n" + agent.shell("cat a.py")) == [opening, scoped]
    assert context_of(agent.send("start", source="resume")) + agent.shell("cat a.py") == ""
    assert ids_in(context_of(agent.send("compacted")) + "\n" + agent.shell("cat a.py")) == [opening, scoped]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_subagent_is_told_for_itself(chain, project, client):
    opening = add_note(chain, "Always", folder=memory_of(chain))
    scoped = add_note(chain, "Here", commands=["echo"])
    agent = Agent(chain, project, client)
    assert agent.start() and agent.shell("echo")

    assert ids_in(context_of(agent.send("SubagentStart"))) == [opening]
    assert ids_in(context_of(agent.send("PreToolUse.Bash.subagent"))) == [scoped]
    assert agent.send("PreToolUse.Bash.subagent") == {}


def test_gemini_opens_with_its_first_prompt_and_forgets_in_time(chain, project):
    opening = add_note(chain, "Always", folder=memory_of(chain))
    scoped = add_note(chain, "Here", paths=["a.py"])
    agent = Agent(chain, project, "gemini")

    assert agent.start() == ""
    assert ids_in(agent.prompt("hello") + "\n" + agent.shell("cat a.py")) == [opening, scoped]
    assert agent.prompt("hello") + agent.shell("cat a.py") == ""
    agent.env |= later(minutes=31)
    assert ids_in(agent.prompt("hello") + "\n" + agent.shell("cat a.py")) == [opening, scoped]


def test_a_session_opens_with_unscoped_memory_and_rules_outside_the_caps(chain, project, agent):
    chain.run("config", "set", "delivery.maxPerSession", "1")
    rule = add_note(chain, "Be brief", asset="rule/general")
    memory = {add_note(chain, f"Fact {number}", folder=memory_of(chain)) for number in range(5)}
    add_note(chain, "For one skill", asset="skill/debug")
    scoped = add_note(chain, "For one file", folder=memory_of(chain), paths=["a.py"])

    opening = ids_in(agent.start())

    assert (set(opening[:5]), opening[5:]) == (memory, [rule])
    assert ids_in(agent.shell("cat a.py")) == [scoped]
    approved_since = add_note(chain, "Fact 6", folder=memory_of(chain))
    assert ids_in(agent.prompt("go on")) == [approved_since]


def test_what_does_not_fit_the_opening_is_listed(chain, project, agent):
    chain.run("config", "set", "delivery.sessionStartBytes", "400")
    ids = [add_note(chain, f"Fact {n} " + "x" * 100, folder=memory_of(chain), priority=-n) for n in range(5)]

    text = agent.start()
    plan = session_start_plan(chain.home, find_project(chain.home, "shop"))

    assert len(text.removesuffix(INSTRUCTION).encode()) <= 400
    assert ids_in(text) == [rule.id for rule in plan.fits] == ids[:2]
    assert [rule.id for rule in plan.left_out] == ids[2:]


@pytest.mark.parametrize(
    ("client", "files", "is_sent"),
    [
        ("claude", {}, False),
        ("claude", {"CLAUDE.md": "# Mine"}, True),
        ("claude", {"CLAUDE.md": "\ufeff@AGENTS.md\r\n"}, False),
        ("claude", {"CLAUDE.md": "```\n@AGENTS.md\n```"}, True),
        ("claude", {"CLAUDE.md": "Write `see @AGENTS.md` there\n<!-- @AGENTS.md -->"}, True),
        ("gemini", {".gemini/settings.json": '{\n// "fileName": "a"\n"context": {"fileName": "AGENTS.md"}}'}, False),
        ("codex", {"AGENTS.override.md": "# Mine"}, True),
        ("codex", {}, False),
        ("codex", {"AGENTS.md": "x" * 40_000}, True),
        ("gemini", {}, True),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}, False),
        ("pi", {}, False),
    ],
)
def test_what_the_client_loads_from_a_file_is_not_sent_again(chain, project, client, files, is_sent):
    learning = add_note(chain, "Use pnpm, never npm", folder=repo_notes(project), line_in="AGENTS.md")
    (project / ".gemini").mkdir()
    for name, text in files.items():
        (project / name).write_text(text)
    with (project / "AGENTS.md").open("a") as file:
        file.write(f"\n## Agent Learnings\n\n- Use pnpm, never npm <!-- {learning} -->\n")
    agent = Agent(chain, project, client)

    assert ids_in(agent.start() + agent.prompt("use npm or pnpm?")) == [learning] * is_sent


def test_an_overlays_lesson_comes_with_its_skill(chain, project):
    learning = chain.learn("Quote the query", "--skill", "chain-learnings")["learning_id"]
    skill = {"tool_name": "Skill", "tool_input": {"skill": "chain-learnings"}}

    assert ids_in(context_of(Agent(chain, project).send("before", **skill))) == [learning]
    assert ids_in(Agent(chain, project, "codex").shell("cat ~/.agents/skills/chain-learnings/SKILL.md")) == [learning]


def test_the_user_hears_once_a_day_what_waits(chain, project, any_agent):
    chain.run("config", "set", "capture.askAgents", "false")
    assert any_agent.send("start") == {}
    chain.propose("Use pnpm", cwd=project)
    chain.capture("Freeze the clock")
    chain.capture("Pin the image")
    notice = "Chain: 2 captures and 1 proposal wait for you: run `chain review`."

    assert list(any_agent.send("start").values()) == [notice]
    assert any_agent.send("start") == {}
    any_agent.env |= later(days=1.01)
    assert list(any_agent.send("start").values()) == [notice]


def test_a_hand_edit_and_a_deleted_cache_are_made_good_after_the_next_prompt(chain, project):
    learning = add_note(chain, "Old words", paths=["a.py"])
    (project / "hub").mkdir()  # must not be taken for Chain's own package
    (project / "hub" / "__init__.py").write_text("raise SystemExit")
    note = Path(chain.home.notes, f"{learning}.md")
    note.write_text(note.read_text().replace("Old words", "New words"))
    assert "Old words" in Agent(chain, project).shell("cat a.py")

    for prepare in (str, lambda: shutil.rmtree(chain.home.cache)):
        prepare()
        chain.spawn(
            "hook", "claude", stdin=Agent(chain, project).payload("prompt"), cwd=project, env={"CHAIN_NO_REFRESH": ""}
        )
        wait_for_refresh(chain)
        assert "New words" in Agent(chain, project).shell("cat a.py")
