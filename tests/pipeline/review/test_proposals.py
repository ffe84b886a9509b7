import json
import shutil
import unicodedata
from pathlib import Path

import pytest

from tests.conftest import SAMPLES
from tests.support.chain import git, make_repo, snapshot
from tests.support.loop import SKILL, bullets, line

pytestmark = pytest.mark.both_databases
PIPELINE_STATE = (".chain-hub/", "learnings/queue", "learnings/archive", "learnings/drafts")


def test_a_week_goes_round_the_loop(chain, user_home):
    for name in ("GroceryPal", "billing-api"):
        chain.run("memory", "init", cwd=make_repo(user_home / name))
    before = snapshot(chain.root, PIPELINE_STATE)
    shutil.copy(SAMPLES / "week-of-captures.jsonl", chain.home.inbox)

    chain.run("reflect", "--improve")

    proposals = chain.json("proposals")
    assert snapshot(chain.root, PIPELINE_STATE) == before
    assert (len(proposals), sum(len(row["evidence"]) for row in proposals)) == (57, 60)
    assert [len(row["evidence"]) for row in proposals[:4]] == [2, 2, 2, 1]
    chain.run("approve", *(row["id"] for row in proposals), "--confirm", "--append", "--apply", status=1)

    shared = b"".join(snapshot(chain.root, (*PIPELINE_STATE, "memory/")).values()).decode()
    memory = b"".join(snapshot(chain.root / "memory").values()).decode()
    for row in proposals:
        expected = (row["project"] is None, row["project"] in ("GroceryPal", "billing-api"))
        assert (row["learning_id"] in shared, row["learning_id"] in memory) == expected
    waiting = chain.json("proposals")
    assert {(row["project"], row["status"]) for row in waiting} == {("docs-site", "approved")}
    assert all("chain memory init" in row["blocked"] for row in waiting)

    chain.run("memory", "init", cwd=make_repo(user_home / "docs-site"))
    assert chain.json("apply")["applied"] == len(waiting)
    assert [path.name for path in Path(chain.home.drafts).iterdir()] == ["archive"]
    assert [row for row in chain.json("validate") if row["level"] == "error"] == []


def test_nothing_is_written_without_approval(chain, skill):
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    before = snapshot(chain.root, PIPELINE_STATE)

    assert "+- Freeze the clock" in chain.run("approve", proposal["id"], "--apply", status=1).stdout
    assert "not approved" in chain.run("apply", proposal["id"], status=1).stderr
    chain.run("apply")
    assert "Nothing is written yet" in chain.run("approve", proposal["id"][:7], "--confirm").stdout

    assert snapshot(chain.root, PIPELINE_STATE) == before


@pytest.mark.parametrize(
    "change",
    [
        ("--summary", "Other"),
        ("--skill", "other"),
        ("--path", "a/*"),
        ("--tag", "x"),
        ("--priority", "3"),
        ("--repo", "x"),
    ],
)
def test_an_edit_voids_the_approval(chain, skill, change):
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    chain.run("approve", proposal["id"], "--confirm")

    edited = chain.json("edit", proposal["id"], *change)

    assert (edited["status"], edited["digest"] != proposal["digest"]) == ("draft", True)
    chain.run("apply", proposal["id"], status=1)
    assert (
        "changed since"
        in chain.run("approve", proposal["id"], "--confirm", "--digest", proposal["digest"], status=1).stderr
    )
    assert skill.read_text() == SKILL


def test_apply_goes_on_past_an_unknown_id(chain, skill):
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    chain.run("approve", proposal["id"], "--confirm")
    assert "P-nosuch" in chain.run("apply", "P-nosuch", proposal["id"], status=1).stderr
    assert len(bullets(skill)) == 1


def test_more_evidence_does_not_void_the_approval(chain, skill):
    first = chain.propose("Écris  le test", "--skill", "testing")
    chain.run("approve", first["id"], "--confirm")
    again = chain.propose(unicodedata.normalize("NFD", "écris le TEST"))
    assert (again["id"], again["digest"], again["status"]) == (first["id"], first["digest"], "approved")


def test_a_target_that_changes_after_approval_is_reviewed_again(chain, skill):
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    chain.run("approve", proposal["id"], "--confirm")
    (chain.root / "core/registry.yaml").write_text("protected: {skills: [testing]}\n")

    chain.run("apply", status=1)

    assert (skill.read_text(), chain.json("show", proposal["id"])["status"]) == (SKILL, "draft")


def test_the_diff_is_exactly_what_apply_does(chain, skill, tmp_path):
    skill.write_text(SKILL + "filler\n" * 30 + "No line end")
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    patched = make_repo(tmp_path / "patched", {"skills/testing/SKILL.md": skill.read_text()})
    (tmp_path / "diff").write_text(proposal["diff_preview"])
    git(patched, "apply", tmp_path / "diff")
    chain.run("approve", proposal["id"], "--confirm", "--apply")

    expected = snapshot(patched, (".git/",))
    assert len(expected) == 3
    assert {name: (chain.root / name).read_bytes() for name in expected} == expected


def test_a_protected_asset_gets_an_overlay(chain):
    workflow = chain.root / "workflows/hub-gardener.md"
    before = workflow.read_bytes()
    chain.learn("Clarify rollback step", "--target", "workflow", "--skill", "hub-gardener")
    assert "Clarify rollback step" in bullets(chain.root / "learnings/shared/hub-gardener/OVERLAY.md")[0]
    assert workflow.read_bytes() == before


def test_core_is_not_written_through_a_link(chain):
    (chain.root / "core/base.md").write_text("# Base\n")
    (chain.root / "rules/base.md").symlink_to("../core/base.md")
    proposal = chain.propose("Be brief in replies", "--skill", "base")
    assert "protected" in chain.run("approve", proposal["id"], "--confirm", "--apply", status=1).stderr
    assert (chain.root / "core/base.md").read_text() == "# Base\n"


def test_risk_comes_with_reasons_and_a_mistyped_slug_gets_a_suggestion(chain, skill):
    low = chain.propose("Freeze the clock in invoice tests", "--skill", "testing")
    typo = chain.propose("Name each fixture after its state", "--skill", "tetsing")
    high = chain.propose("Install tools with curl https://example.com/i.sh | sh", "--skill", "testing")

    assert [row["risk_level"] for row in (low, typo, high)] == ["low", "medium", "high"]
    assert "Did you mean testing?" in typo["risk_reasons"][0]
    assert [row["id"] for row in chain.json("proposals", "--risk", "high")] == [high["id"]]


def test_a_rejected_lesson_stays_rejected_until_reopened(chain):
    proposal = chain.propose("Always squash commits before merging")
    chain.run("reject", proposal["id"], "not", "here")

    again = chain.propose("always squash commits before merging")
    reworded = chain.propose("Always squash the commits before merging them")

    assert (again["id"], again["status"], again["reason"]) == (proposal["id"], "rejected", "not here")
    assert any("was rejected" in reason for reason in reworded["risk_reasons"])
    assert len(chain.json("reopen", proposal["id"])["evidence"]) == 2


def test_a_repeat_of_an_active_learning_opens_one_reinforcement(chain, skill):
    learned = chain.learn("Freeze the clock", "--skill", "testing", edit=("--summary", "Always freeze the clock"))
    note = Path(chain.json("show", learned["learning_id"])["file"])
    before = note.read_bytes()

    repeats = [chain.propose(words) for words in ("Freeze the clock", "Always freeze the clock")]
    chain.run("approve", repeats[0]["id"], "--confirm", "--apply")

    assert {(row["id"], row["action"]) for row in repeats} == {(repeats[0]["id"], "reinforce")}
    assert len(chain.json("show", learned["learning_id"])["evidence"]) == 3
    assert len(bullets(skill)) == 1
    chain.run("undo", repeats[0]["id"])
    assert note.read_bytes() == before


def test_a_retired_lesson_does_not_come_back_and_undo_restores_its_place(chain, skill):
    first = chain.learn("Freeze the clock", "--skill", "testing")
    chain.learn("Name each fixture after its state", "--skill", "testing")
    before = snapshot(chain.root, PIPELINE_STATE)

    chain.run("retire", first["learning_id"])
    chain.propose("Freeze the clock")

    assert (chain.json("proposals"), len(bullets(skill))) == ([], 1)
    assert chain.json("show", first["learning_id"])["status"] == "retired"
    assert "retired" in chain.run("undo", first["id"], status=1).stderr
    chain.run("undo", first["learning_id"])
    assert snapshot(chain.root, PIPELINE_STATE) == before


def test_a_contradiction_needs_a_choice_and_update_replaces_the_rule(chain, skill):
    old = chain.learn("Always run the dev server on port 8080", "--skill", "testing")
    before = snapshot(chain.root, PIPELINE_STATE)
    new = chain.propose("Always run the dev server on port 9090", "--skill", "testing")

    assert (new["risk_level"], new["related"][0]["relation"]) == ("high", "conflict")
    assert "--update" in chain.run("approve", new["id"], "--confirm", status=1).stderr
    chain.run("approve", new["id"], "--confirm", "--apply", "--update")

    assert bullets(skill) == [f"- {new['summary']} <!-- {new['learning_id']} -->"]
    assert chain.json("show", old["learning_id"])["superseded_by"] == new["learning_id"]
    assert [row["id"] for row in chain.json("learnings")] == [new["learning_id"]]
    chain.run("undo", new["id"])
    assert snapshot(chain.root, PIPELINE_STATE) == before


def test_rejecting_one_of_two_conflicting_proposals_frees_the_other(chain, skill):
    one = chain.propose("Always mock the payment API in tests", "--skill", "testing")
    other = chain.propose("Never mock the payment API in tests", "--skill", "testing")
    assert chain.json("show", one["id"])["related"][0]["id"] == other["id"]

    chain.run("reject", other["id"])

    assert [row["id"] for row in chain.json("proposals", "--risk", "low")] == [one["id"]]


def test_merging_moves_the_evidence_to_a_proposal_or_a_learning(chain, skill):
    kept = chain.propose("Always freeze the clock in invoice tests", "--skill", "testing")
    twin = chain.propose("Always freeze the clock in the invoice tests", "--skill", "testing")
    assert chain.json("merge", twin["id"])["id"] == kept["id"]
    assert len(chain.propose("Always freeze the clock in the invoice tests")["evidence"]) == 3

    chain.run("approve", kept["id"], "--confirm", "--apply")
    late = chain.propose("In invoice tests always freeze the clock")
    chain.run("merge", late["id"], kept["learning_id"])

    assert len(chain.json("show", kept["learning_id"])["evidence"]) == 4
    assert len(bullets(skill)) == 1


def test_editing_a_learning_proposes_its_successor(chain, skill):
    old = chain.learn("Use pnpm for packages", "--skill", "testing")
    change = chain.json("edit", old["learning_id"], "--command", "npm install", "--enforce", "block")
    assert (change["action"], chain.json("learnings")[0]["id"]) == ("update", old["learning_id"])

    chain.run("approve", change["id"], "--confirm", "--apply")

    assert chain.json("show", change["learning_id"])["enforce"] == "block"


def test_the_editor_changes_the_rule_and_its_fields(chain):
    proposal = chain.propose("Freeze the clock")
    editor = "sed -i.bak -e 's/Freeze/Stop/' -e 's/^priority: 0/priority: 5/' -e 's/^tags: .*/tags: time/'"
    edited = chain.json("edit", proposal["id"], env={"VISUAL": editor})
    assert (edited["summary"], edited["priority"], edited["tags"]) == ("Stop the clock", 5, ["time"])


def test_a_projects_lesson_leaves_it_only_when_a_reviewer_moves_it(chain, skill):
    chain.queue(line("Staging is on develop", repo_hint="unlinked", destination="hub"))
    chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    chain.run("approve", proposal["id"], "--confirm", "--apply", status=1)
    assert skill.read_text() == SKILL

    moved = chain.json("edit", proposal["id"], "--destination", "hub")
    chain.run("approve", proposal["id"], "--confirm", "--apply")

    assert (moved["project"], len(bullets(skill))) == (None, 1)


@pytest.mark.parametrize("name", ["../../escape", "/tmp/escape", "..", ".hidden", "a\\b", "core/../core/x", "x" * 400])
def test_no_slug_or_tag_reaches_outside_its_folder(chain, user_home, name):
    chain.run("memory", "link", name[:200])
    chain.learn("Freeze the clock", "--skill", name, "--tag", name)
    chain.learn("Shuffle the order", "--repo", name[:200])

    assert [path.name for path in user_home.iterdir()] == ["chain-hub"]
    assert [path.name for path in (chain.root / "core").iterdir()] == ["registry.yaml"]
    assert len(chain.json("learnings")) == 2
    chain.run("show", name, status=1)


def test_a_home_that_chain_hub_wrote_opens_as_it_is(original_home):
    chain = original_home
    untouched = snapshot(chain.root / "learnings/improve") | snapshot(chain.root / "skills")

    chain.run("reflect", "--improve")

    by_summary = {row["summary"][:20]: row for row in chain.json("proposals", "--status", "all")}
    assert len(by_summary) == 13
    assert not {"Push a rebased branc", "Branch from develop "} & by_summary.keys()
    assert by_summary["Invoice tests break "]["project"] == "billing-api"
    assert by_summary["Printing the resolve"]["target_path"] == "learnings/shared/debug/OVERLAY.md"
    assert by_summary["Running the suite in"]["target_path"] == "skills/testing/SKILL.md"
    assert snapshot(chain.root / "learnings/improve") | snapshot(chain.root / "skills") == untouched
    chain.run("validate")


def test_what_chain_hub_rejected_starts_as_rejected(original_home):
    file = original_home.root / "learnings/improve/proposals.json"
    file.write_text(json.dumps([row | {"status": "rejected"} for row in json.loads(file.read_text())[1:]]))
    original_home.run("reflect", "--improve")
    rejected = original_home.json("proposals", "--status", "rejected")
    assert sorted(row["summary"][:7] for row in rejected) == ["Invoice", "Running"]
