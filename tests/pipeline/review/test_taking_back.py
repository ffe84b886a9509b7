"""Every decision can be taken back, no card is a dead end, and an edited rule keeps its past."""

from pathlib import Path

import pytest

from hub.errors import Refused
from hub.home.projects import locate
from hub.pipeline.intake.triage import restore_cleanup, save_as_memory
from hub.pipeline.review import rules
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.choices import ChoiceNeeded
from hub.store.database import open_store
from tests.support.chain import git, snapshot
from tests.support.loop import line
from tests.support.server import api, server  # noqa: F401

PNPM = "Use pnpm, never npm"
ALIKE = "Always use pnpm instead of npm"
BUN = "Use bun, never pnpm"


@pytest.fixture
def store(chain):
    with open_store(chain.home) as opened:
        yield opened


@pytest.fixture
def edit(chain, store):
    def change(learning_id, cwd=None, **fields):
        place = locate(chain.home, str(cwd)) if cwd else None
        made = rules.edit_rule(store, learning_id, Changes(**fields), actor="me", place=place)
        return chain.json("show", made)

    return change


def waiting(chain):
    return [(row["action"], row["summary"], row["evidence_count"]) for row in chain.json("proposals")]


@pytest.mark.parametrize("command", ["undo", "reopen"])
def test_a_merge_is_taken_back_with_the_captures_that_came_since(chain, command):
    holder, merged = chain.propose(PNPM), chain.propose(ALIKE)
    chain.run("merge", merged["id"], holder["id"])
    chain.propose(ALIKE)
    assert waiting(chain) == [("add", PNPM, 3)]
    chain.run(command, merged["id"])
    assert waiting(chain) == [("add", ALIKE, 2), ("add", PNPM, 1)]
    assert chain.propose(ALIKE)["id"] == merged["id"]


@pytest.mark.parametrize("command", ["undo", "reopen"])
def test_a_merge_that_is_taken_back_is_cited_no_more(chain, repo, edit, command):
    holder, merged = chain.propose(PNPM, cwd=repo), chain.propose(ALIKE, cwd=repo)
    chain.run("merge", merged["id"], holder["id"], cwd=repo)
    chain.run("approve", holder["id"], "--confirm", "--apply", cwd=repo)
    later = edit(holder["learning_id"], cwd=repo, priority=2)

    chain.run(command, merged["id"], cwd=repo)

    notes = b"".join(snapshot(repo / ".chain-hub").values()).decode()
    assert merged["evidence"][0]["id"] not in notes
    assert holder["evidence"][0]["id"] in notes
    chain.run("undo", later["id"], cwd=repo)
    chain.run("undo", holder["id"], cwd=repo)
    assert git(repo, "status", "--porcelain") == ""


@pytest.mark.slow
def test_a_merge_is_taken_back_after_its_holder_was_merged_and_applied(chain):
    first, second, third = (chain.propose(words) for words in (PNPM, ALIKE, "Install with pnpm"))
    chain.run("merge", first["id"], second["id"])
    chain.run("merge", second["id"], third["id"])
    chain.run("approve", third["id"], "--confirm", "--apply")
    chain.run("reopen", first["id"])
    chain.run("reopen", second["id"])
    assert sorted(waiting(chain)) == [("add", ALIKE, 1), ("add", PNPM, 1)]
    assert chain.json("show", third["id"])["evidence_count"] == 1


@pytest.mark.slow
def test_a_merge_into_a_learning_gives_the_proposal_back_as_it_was_edited(chain):
    learning = chain.learn(PNPM)["learning_id"]
    merged = chain.propose(ALIKE)
    before = chain.json("edit", merged["id"], "--path", "web/**", "--priority", "3")
    chain.run("merge", merged["id"], learning)
    chain.run("undo", merged["id"])
    after = chain.json("reopen", merged["id"])
    assert (after["action"], after["digest"], after["learning_id"]) == ("add", before["digest"], before["learning_id"])
    assert len(chain.json("show", learning)["evidence"]) == 1


@pytest.mark.slow
def test_a_split_that_emptied_a_reinforcement_is_taken_back(chain):
    learning = chain.learn(PNPM)["learning_id"]
    chain.queue(line("Pin every version.", same_as=learning))
    chain.run("reflect", "--improve")
    (reinforcement,) = chain.json("proposals")
    chain.run("split", reinforcement["id"])
    chain.run("reopen", reinforcement["id"])
    assert waiting(chain) == [("reinforce", PNPM, 1)]


def test_the_last_cleanup_is_restored_and_a_later_deletion_is_not(chain, store):
    for words in ("ok", "Session started"):
        chain.capture(words, event="note")
    chain.run("inbox", "--clean-up")
    chain.run("inbox", "--delete", chain.capture("Deploy on Fridays")["id"])
    assert [restore_cleanup(store, actor="me") for _ in range(2)] == [2, 0]
    assert {row["summary"] for row in chain.json("inbox")} == {"ok", "Session started"}
    assert [chain.json("inbox", "--restore", *which)["restored"] for which in (["cleanup"], [])] == [0, 1]


def test_a_retired_rules_cards_are_withdrawn_and_return_with_it(chain):
    learning = chain.learn(PNPM)["learning_id"]
    reinforcement = chain.propose(PNPM)
    chain.run("approve", reinforcement["id"], "--confirm")
    chain.run("edit", learning, "--priority", "5")
    retirement = chain.json("retire", learning)
    assert waiting(chain) == []
    assert "retired" in chain.json("show", reinforcement["id"])["reason"]
    chain.run("undo", retirement["id"])
    assert sorted(waiting(chain)) == [("reinforce", PNPM, 1), ("update", PNPM, 0)]

    chain.run("retire", learning)
    assert chain.json("reopen", reinforcement["id"])["action"] == "add"
    chain.run("approve", reinforcement["id"], "--confirm", "--apply", "--append")
    assert [row["summary"] for row in chain.json("learnings")] == [PNPM]


def test_an_undone_rules_new_evidence_joins_its_proposal(chain):
    taught = chain.learn(PNPM)
    chain.propose(PNPM)
    chain.run("undo", taught["id"])
    assert waiting(chain) == []
    chain.run("reopen", taught["id"])
    chain.propose(PNPM)
    assert waiting(chain) == [("add", PNPM, 3)]


@pytest.mark.slow
def test_a_card_is_withdrawn_when_its_note_is_deleted_by_hand(chain):
    learning = chain.learn(PNPM)["learning_id"]
    chain.propose(PNPM)
    Path(chain.json("show", learning)["file"]).unlink()
    chain.run("reflect", "--improve")
    assert waiting(chain) == []


@pytest.mark.slow
def test_a_card_waits_for_a_note_on_another_branch_but_not_for_one_that_was_deleted(chain, repo):
    learning = chain.learn(PNPM, cwd=repo)["learning_id"]
    chain.propose(PNPM, cwd=repo)
    git(repo, "switch", "-c", "rules")
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Add a rule")
    git(repo, "switch", "main")
    chain.run("reflect", "--improve", cwd=repo)
    (card,) = chain.json("proposals")
    assert "Switch to the branch" in card["blocked"]

    git(repo, "switch", "rules")
    (repo / f".chain-hub/learnings/{learning}.md").unlink()
    chain.run("reflect", "--improve", cwd=repo)
    assert waiting(chain) == []
    git(repo, "restore", ".")
    chain.run("reflect", "--improve", cwd=repo)
    assert waiting(chain) == [("reinforce", PNPM, 1)]


def test_the_old_words_of_a_note_reworded_by_hand_are_a_lesson_again(chain, store):
    learning = chain.learn(PNPM)["learning_id"]
    note = Path(chain.json("show", learning)["file"])
    note.write_text(note.read_text().replace(PNPM, BUN))
    chain.propose(PNPM)
    assert waiting(chain) == [("add", PNPM, 1)]
    with pytest.raises(Refused, match=f"{learning} already says this"):
        rules.add_rule(store, Changes(summary=BUN), actor="me")


@pytest.mark.slow
def test_a_reinforcement_follows_an_edit_and_its_undoing(chain, edit):
    learning = chain.learn(PNPM)["learning_id"]
    reinforcement = chain.propose(PNPM)
    edited = edit(learning, summary=ALIKE)
    assert chain.json("show", reinforcement["id"])["learning_id"] == edited["learning_id"]
    chain.run("undo", edited["id"])
    assert chain.json("show", reinforcement["id"])["learning_id"] == learning
    chain.run("approve", reinforcement["id"], "--confirm", "--apply")
    assert len(chain.json("show", learning)["evidence"]) == 2


@pytest.mark.parametrize("has_old_key", [False, True])
def test_the_key_follows_the_wording(chain, store, edit, has_old_key):
    first = chain.learn("Run the dev server on port 8080")["learning_id"]
    edited = edit(first, summary="Run the dev server on port 9090")["learning_id"]
    if has_old_key:  # as an earlier release wrote it
        old, new = (Path(chain.json("show", each)["file"]) for each in (first, edited))
        old_key, new_key = (file.read_text().split("lesson_key: ")[1].split("\n")[0] for file in (old, new))
        new.write_text(new.read_text().replace(new_key, old_key))
    again = chain.propose("Run the dev server on port 8080")
    assert (again["status"], again["action"]) == ("draft", "add")
    assert (edited, "conflict") in [(rule["id"], rule["relation"]) for rule in again["related"]]
    assert chain.propose("Run the dev server on port 8080")["id"] == again["id"]
    assert chain.propose("Run the dev server on port 9090")["learning_id"] == edited
    with pytest.raises(Refused, match="already says this"):
        rules.add_rule(store, Changes(summary="run the dev server on port 9090"), actor="me")
    with pytest.raises(ChoiceNeeded):
        rules.add_rule(store, Changes(summary="Run the dev server on port 8080"), actor="me")


@pytest.mark.slow
def test_first_words_still_reinforce_a_rule_that_only_got_a_scope(chain, edit):
    learning = chain.learn("npm again", edit=["--summary", PNPM])["learning_id"]
    scoped = edit(learning, scope={"paths": ["web/**"]})["learning_id"]
    assert chain.propose("npm again")["learning_id"] == scoped


def test_an_edited_rule_keeps_its_evidence_and_votes_and_undo_leaves_no_trace(chain, repo, edit):
    refs = ["--evidence", "AGENTS.md:3", "--evidence", "feature/pnpm", "--evidence", "src/gone.py"]
    first = chain.learn(PNPM, *refs, cwd=repo)["learning_id"]
    chain.run("approve", chain.propose(PNPM, cwd=repo)["id"], "--confirm", "--apply", cwd=repo)
    chain.run("vote", first, "--task", "PR-1", cwd=repo)
    before = snapshot(repo, [".git/"])
    edited = edit(first, repo, summary=BUN)
    second = edited["learning_id"]
    (citation,) = chain.json("show", second, cwd=repo)["evidence"][:1]
    assert citation["refs"] == ["AGENTS.md:3", "feature/pnpm"]
    assert "reinforce" in (repo / f".chain-hub/learnings/{second}.events.jsonl").read_text()
    assert not chain.json("vote", second, "--task", "PR-1", cwd=repo)["counted"]
    assert chain.json("stats", second, cwd=repo)["votes"] == 1
    chain.run("undo", edited["id"], cwd=repo)
    assert snapshot(repo, [".git/"]) == before


@pytest.mark.slow
def test_a_lesson_that_replaces_its_opposite_starts_afresh(chain):
    old = chain.learn("Always use tabs for indentation")["learning_id"]
    chain.run("vote", old)
    chain.propose("Always use tabs for indentation")
    new = chain.propose("Never use tabs for indentation")
    chain.run("approve", new["id"], "--confirm", "--apply", "--update")
    record = chain.json("stats", new["learning_id"])
    assert (record["votes"], record["repeated"]["total"]) == (0, 0)
    assert len(chain.json("show", new["learning_id"])["evidence"]) == 1 and waiting(chain) == []


def test_an_add_that_overlaps_another_is_refused(chain, store, monkeypatch):
    def apply_after_a_second_click(*args, **options):
        monkeypatch.setattr(rules, "apply", apply)
        with pytest.raises(Refused, match="already says this"):
            rules.add_rule(store, Changes(summary="Write tests first"), actor="me")
        return apply(*args, **options)

    apply = rules.apply
    monkeypatch.setattr(rules, "apply", apply_after_a_second_click)
    rules.add_rule(store, Changes(summary="Write tests first"), actor="me")
    assert len(chain.json("learnings")) == len(chain.json("proposals", "--status", "all")) == 1


@pytest.mark.slow
def test_a_typed_rule_that_conflicts_waits_once_and_its_choice_can_be_taken_back(chain, store, project):
    rules.add_rule(store, Changes(summary="Use port 8080 for the dev server", repo="shop"), actor="me")
    for _ in range(2):
        with pytest.raises(ChoiceNeeded) as refusal:
            rules.add_rule(store, Changes(summary="Use port 9090 for the dev server", repo="shop"), actor="me")
    typed = refusal.value.proposal_id
    assert [row["id"] for row in chain.json("proposals")] == [typed]
    applied = chain.json("approve", typed, "--confirm", "--apply", "--update")
    assert chain.json("show", typed)["learning_id"] in str(applied)
    chain.run("undo", typed)
    assert chain.json("reopen", typed)["action"] == "add"

    with pytest.raises(ChoiceNeeded) as refusal:
        save_as_memory(store, chain.capture("Use port 7070 for the dev server", cwd=project)["id"], actor="me")
    assert chain.json("show", refusal.value.proposal_id)["status"] == "draft"
    assert len(chain.json("learnings", cwd=project)) == 1


@pytest.mark.slow
def test_the_api_keeps_both_unless_it_is_told_to_ask(api):  # noqa: F811
    def add(port, **more):
        return api.post("/api/memory/rules", json={"summary": f"Use port {port} for the dev server"} | more)

    assert [add(8080).status_code, add(9090).status_code] == [201, 201]
    assert add(7070, append=False).json()["code"] == "choice_needed"
