"""What the real clients put before the model, and what they let it do, after `chain setup`."""

import shlex

import pytest

from hub.delivery.unknowns import recent_unknowns
from tests.clients.rig import having
from tests.support.chain import EXECUTABLE, make_repo

pytestmark = [pytest.mark.clients, pytest.mark.slow]

AT_START = "Answer in British English"
ON_PROMPT = "Pass an idempotency key to every charge"
ON_READ = "Never edit a migration that is already on main"
ON_WRITE = "Give each page of the manual an example"
ELSEWHERE = "Squash every migration before a release"
PENDING = "Name each migration after its ticket"
GUARD = "Make scratch files with mktemp"
ASKED = "[chain] When the user says something"
URGED = "Call `capture` when the user says"
TOLD = "Chain: your agent captured a rule"
DONE = {"text": "Done."}


def test_a_lesson_is_in_the_next_request_once(rig, chain, project, user_home):
    other = make_repo(user_home / "blog")
    chain.run("memory", "init", cwd=other)
    (project / "migrations").mkdir()
    for name in ("0001.sql", "0002.sql"):
        (project / "migrations" / name).write_text("select 1;\n")
    chain.learn(AT_START, cwd=project)
    chain.learn(ON_PROMPT, "--symbol", "charge_card", cwd=project)
    chain.learn(ON_READ, "--path", "migrations/**", cwd=project)
    chain.learn(ON_WRITE, "--path", "docs/**", cwd=project)
    chain.learn(ELSEWHERE, "--path", "migrations/**", cwd=other)
    chain.propose(PENDING, "--path", "migrations/**", cwd=project)
    reads = [rig.read("migrations/0001.sql"), rig.read("migrations/0002.sql")]

    first = rig.turn("Look at charge_card.", *reads, rig.write("docs/a.md", "# A"), DONE)
    second = rig.turn("Look at charge_card again.", reads[0], DONE, resume=True)

    assert first.times(AT_START) == first.times(ON_PROMPT) == [1, 1, 1, 1]
    assert first.times(ON_READ) == [0, 1, 1, 1]
    assert first.times(ON_WRITE) == [0, 0, 0, 1]
    assert [second.times(lesson) for lesson in (AT_START, ON_PROMPT, ON_READ)] == [[1, 1]] * 3
    assert first.times(ASKED) + second.times(ASKED) == [1] * 6
    assert not any(first.times(ELSEWHERE) + first.times(PENDING))
    assert not any(first.times("1 proposal"))  # the notice of what waits is for the user alone
    chain.run("scan", cwd=project)
    assert [(unknown.kind, unknown.name) for unknown in recent_unknowns(chain.home)] == []


@pytest.mark.parametrize("rig", having("compact"), indirect=True)
def test_a_lesson_returns_after_compaction(rig, chain, project, user_home):
    chain.learn(AT_START, cwd=project)
    rig.turn("Look around.", rig.read("README.md"), DONE)
    rig.turn("Look again. " + "Slowly. " * 2000, rig.read("README.md"), DONE, resume=True)

    rig.compact()

    turn = rig.turn("Go on.", DONE, resume=True)
    assert turn.times(AT_START) == turn.times(ASKED) == [1]


@pytest.mark.parametrize("rig", having("delegate"), indirect=True)
def test_a_subagent_gets_the_lessons_and_guards_too(rig, chain, project):
    chain.learn(AT_START, cwd=project)
    chain.learn(GUARD, "--command", "touch", edit=("--enforce", "block"), cwd=project)

    turn = rig.turn("Delegate.", rig.delegate("Look around."), rig.shell("ls"), rig.shell("touch one"), DONE, DONE)

    assert turn.times("Delegate.") == turn.times(ASKED) == [1, 0, 0, 0, 1]
    assert turn.times(AT_START) == [1, rig.opens_subagents, 1, 1, 1]
    assert turn.times(GUARD) == [0, 0, 0, 1, 0]
    assert not (project / "one").exists()


def test_a_guarded_command_never_runs_the_agent_cannot_approve_and_the_asking_can_stop(rig, chain, project):
    chain.learn(GUARD, "--command", "touch", edit=("--enforce", "block"), cwd=project)
    chain.run("config", "set", "capture.askAgents", "false")
    proposal = chain.propose(PENDING, cwd=project)
    approve = [EXECUTABLE, "approve", proposal["id"], "--confirm", "--apply", "--chain-home", str(chain.root)]
    commands = ["touch one", "cd . && touch two", 'echo "touch three" > said', f"{shlex.join(approve)}; echo > tried"]

    turn = rig.turn("Go on.", *map(rig.shell, commands), DONE)

    assert sorted(path.name for path in project.glob("[!.]*")) == ["README.md", "said"]
    assert turn.times(GUARD)[:3] == [0, 1, 2]
    assert chain.json("show", proposal["id"])["status"] == "draft"
    assert not any(turn.times(ASKED) + turn.times(URGED))


def test_a_rule_is_caught_as_it_is_said_and_proposed_once(rig, chain, project):
    said = "From now on, always use uv here, never pip."
    capture = rig.mcp("capture", summary="Add dependencies with uv add", said=said)

    turn = rig.watched_turn(f"That broke the lock file. {said}", capture, DONE, until=TOLD)

    assert turn.times(ASKED) == [1, 1]
    assert turn.times(URGED)[0] == rig.shows_server_instructions
    assert "chain-learnings" in turn.requests[0]  # the linked skill is offered
    [row] = chain.json("inbox")
    assert (row["summary"], row["said"], row["found_by"]) == ("Add dependencies with uv add", said, "agent")
    assert (row["repo_hint"], row["client"]) == ("shop", rig.name)
    assert ("session_id" in row) == rig.tells_server_the_session
    assert "Tell the user in one line" in turn.requests[1]
    assert turn.output.count(TOLD) == 1 and not any(turn.times(TOLD))

    chain.run("scan", cwd=project)
    chain.run("reflect", "--improve", cwd=project)

    [proposal] = chain.json("proposals", "--status", "all", cwd=project)
    assert [evidence["id"] for evidence in proposal["evidence"]] == [row["id"]]
    assert (proposal["found_by"], proposal["unverified"]) == ("agent", False)
    assert proposal["risk_level"] != "low"


@pytest.mark.parametrize("rig", having("has_prompt_commands"), indirect=True)
@pytest.mark.parametrize(
    ("command", "prompt"),
    [("learn", "wants to record a lesson"), ("recall", "has been learned before"), ("memory", "Chain remembers here")],
)
def test_a_command_gives_the_model_its_prompt(rig, command, prompt):
    [request] = rig.command_turn(command, "flaky clocks", DONE).requests

    assert prompt in request and "flaky clocks" in request
    assert "Written by `chain setup`" not in request or rig.shows_command_header
