import json

from hub.inbox.outbox import open_outbox
from tests.curation.conftest import commit
from tests.support.chain import git
from tests.support.delivery import add_note, write_note


def test_a_task_votes_once_through_any_door_and_the_vote_decays(chain, api, clock):
    learning = add_note(chain, "Freeze the clock in tests.")
    assert chain.json("vote", learning[:6], "--task", "PR-1")["counted"]
    assert not api.post(f"/api/learnings/{learning}/vote", json={"task": " PR-1 "}).json()["counted"]
    assert [api.post(f"/api/learnings/{learning}/vote").json()["counted"] for _ in range(2)] == [True, False]
    clock(180)
    record = api.get(f"/api/learnings/{learning}/record").json()["record"]
    assert (record["votes"], record["vote_weight"]) == (2, 1.0)


def test_a_vote_changes_what_is_pushed_first(chain, shop):
    ids = [add_note(chain, f"Rule {n}.", paths=["web/**"], created=f"2026-0{n}-01") for n in (1, 2)]
    assert [row["id"] for row in chain.json("recall", "--path", "web/a", cwd=shop)] == ids[::-1]
    chain.run("vote", ids[0])
    assert [row["id"] for row in chain.json("recall", "--path", "web/a", cwd=shop)] == ids


def test_votes_on_two_branches_merge(chain, shop):
    learning = write_note(shop / ".chain-hub/learnings", "Freeze the clock in tests.")
    commit(shop, {})
    git(shop, "branch", "side")
    for branch in ("side", "main"):
        git(shop, "switch", branch)
        for task in (branch, "both"):
            chain.run("vote", learning, "--task", task, cwd=shop)
        commit(shop, {})
    git(shop, "merge", "side", "-m", "Merge")
    assert chain.json("stats", learning, cwd=shop)["votes"] == 3


def test_an_orbit_vote_counts_and_its_source_takes_no_new_one(chain, user_home, clock):
    folder = user_home / "orbit/learnings/L-0007"
    folder.mkdir(parents=True)
    (folder / "learning.yaml").write_text("id: L-0007\nsummary: Freeze the clock\ncreated_at: 2025-01-01T00:00:00Z\n")
    vote = json.dumps({"voter_model": "codex", "voted_at": "2025-09-03T09:00:00Z", "task_id": "T-12"})
    (folder / "votes.jsonl").write_text(f'\ufeff{vote}\r\n\r\n{vote}\r\n{{"torn')
    chain.run("source", "add", folder.parent)
    assert [(row["id"], row["votes"], row["vote_weight"]) for row in chain.json("stats")["helping"]] == [
        ("L-0007", 1, 0.5)
    ]
    assert "only reads" in chain.run("vote", "L-0007", status=1).stderr


def test_a_vote_for_the_teams_learning_waits_for_the_sync(chain):
    learning = write_note(f"{chain.home.state}/team/notes", "Freeze the clock in tests.")
    assert [chain.json("vote", learning, "--task", "T-1")["queued"] for _ in range(2)] == [True, False]
    with open_outbox(chain.home) as outbox:
        assert outbox.votes() == [(learning, "T-1")]


def test_a_vote_holds_no_secret_and_follows_no_link(chain, shop, user_home):
    notes = shop / ".chain-hub/learnings"
    plain, linked = write_note(notes, "Freeze the clock."), write_note(notes, "Log each charge.")
    chain.run("vote", plain, "--task", "https://me:hunter2pass@example.com/1")
    assert "hunter2pass" not in (notes / f"{plain}.events.jsonl").read_text()
    (notes / f"{linked}.events.jsonl").symlink_to(user_home / "outside")
    assert "links out" in chain.run("vote", linked, status=1).stderr and not (user_home / "outside").exists()
    assert "Shorten" in chain.run("vote", plain, "--task", "x" * 5000, status=1).stderr
