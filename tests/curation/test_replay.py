import shutil

from hub.curation.replay import Subject, replay
from hub.delivery.scope_matches import TESTS
from hub.matching.scope import Scope
from hub.matching.scope_kinds import SCOPE_NAMES
from tests.support.chain import make_repo, snapshot
from tests.support.transcripts import CLIENTS, Session


def test_a_proposal_is_tried_on_its_projects_sessions_of_every_client(chain, shop, user_home):
    # Proposed first, since a suggested check keeps examples from the sessions that are there by then.
    command = chain.propose("Use pnpm, never npm.", "--command", "npm install", cwd=shop)["id"]
    path = chain.propose("Round amounts to cents.", "--path", "billing/**", cwd=shop)["id"]
    for client in CLIENTS:
        Session(client, user_home, shop).add(
            ("user", "Add a dependency"),
            ("run", f"cd web && npm install {client}-zebra --registry https://me:hunter2pass@example.com"),
            ("run", 'grep "npm install" README.md'),
            ("edit", f"{shop}/billing/charge.py"),
        )
    Session("claude", user_home, shop / "billing").add(("user", "Look"), ("run", "cat refund.py"))
    quiet = Session("claude", user_home, shop).add(("user", "Test"), ("run", "pnpm install"))
    quiet.write("torn")
    Session("claude", user_home, make_repo(user_home / "other/shop")).add(("user", "Go"), ("run", "npm install"))

    result = chain.json("replay", command)
    assert (result["fired"], result["fired_sessions"], result["sessions"], result["before"]) == (4, 4, 6, None)
    assert {example["client"] for example in result["examples"]} == set(CLIENTS)
    assert "hunter2pass" not in str(result)
    assert chain.json("replay", path)["fired_sessions"] == 5
    assert "in 4 of 6 past sessions" in chain.run("show", command).stdout
    assert not any(b"zebra" in content for content in snapshot(chain.root).values())


def test_a_rule_against_a_command_shows_its_runs_before_and_since(chain, shop, user_home, clock, api):
    for runs in (3, 1):  # these are at START
        old = Session("claude", user_home, shop).add(("user", "Go"), *[("run", "npm install")] * runs)
    shutil.copy(old.path, old.path.with_name("fork.jsonl"))
    clock(1)
    first = chain.learn("Use pnpm, never npm.", "--command", "npm install", cwd=shop)["learning_id"]
    for line in ("npm install", "npm install", "pnpm install", "ls"):
        later = Session("claude", user_home, shop).add(("user", "Go"), ("run", line))
        later.path.write_text(later.path.read_text().replace("2026-03-02", "2026-03-05"))
    refused = Session("claude", user_home, shop).add(("user", "Go"), ("run", "npm install", 1)).path
    text = refused.read_text().replace("2026-03-02", "2026-03-05")
    refused.write_text(text.replace('{"type": "user", ', '{"type": "user", "toolDenialKind": "hook", '))
    clock(9)
    guard = api.patch(f"/api/memory/rules/{first}", json={"enforce": "block"}).json()["learning_id"]

    result = api.get(f"/api/replay/{guard}").json()
    assert result["before"] == {"sessions": 2, "runs": 4, "stopped": 0, "per_session": 2.0}
    assert result["since"] == {"sessions": 5, "runs": 2, "stopped": 1, "per_session": 0.4}
    assert "0.4 a session: 2 in 5 sessions, and 1 stopped" in chain.run("replay", guard).stdout


def test_a_limit_is_reported(chain, shop, user_home):
    sessions = [Session("pi", user_home, shop).add(("run", "make all")) for _ in range(3)]
    subject = Subject("P-1", Scope(commands=("make",)), None, None)
    result = replay(chain.home, subject, most_bytes=sessions[0].path.stat().st_size * 2)
    assert (result.fired, result.unread) == (2, 1) and "the newest" in result.headline


def test_what_cannot_be_replayed_says_why(chain, shop):
    assert "--path" in chain.run("replay", chain.propose("Answer in British English.")["id"], status=1).stderr
    assert "No proposal or learning" in chain.run("replay", "L-nothing", status=1).stderr
    suggested = chain.propose("Never run git push --force.")["id"]
    assert "no past session" in chain.run("replay", suggested).stdout
    assert chain.json("replay", suggested)["suggested"]


def test_replay_has_a_test_for_each_kind_of_scope():
    assert tuple(TESTS) == SCOPE_NAMES
