"""A check from suggestion to note: it is reviewed, bound, written, kept and undone like the rest of a rule."""

import json
from pathlib import Path

import pytest

from hub.pipeline.review.bulk import approve_all_low_risk
from hub.pipeline.review.suggestions import set_suggestion
from hub.store.database import open_store
from tests.support.chain import git, snapshot
from tests.support.loop import bullets

# Worded so that Chain infers no check by itself.
RULE = "Packages come from the workspace's own manager."
CHECK = [{"kind": "command", "commands": ["npm install|i"]}]
OTHER = [{"kind": "file", "paths": ["package-lock.json"]}]
PROOF = {"by": "agent", "mistake": "npm install private-thing", "fix": 1, "samples": {}, "fired": 0, "examples": []}


def flag(check):
    return f"--check={json.dumps(check)}"


def suggest(chain, proposal, check=CHECK, **options):
    with open_store(chain.home) as store:
        set_suggestion(store, proposal["id"], check, PROOF | {"clauses": check})
    return chain.json("show", proposal["id"], **options)


def edited(chain, proposal, *flags, **options):
    chain.run("edit", proposal["id"], *flags, **options)
    return chain.json("show", proposal["id"], **options)


def approved(chain, proposal, *flags, **options):
    chain.run("approve", proposal["id"], "--confirm", "--apply", *flags, **options)
    return chain.json("show", proposal["id"], **options)


def active(chain, **options):
    (row,) = [row for row in chain.json("learnings", **options) if row["status"] == "active"]
    return row


def held(row):
    return row["check"], row["enforce"]


def test_a_check_is_under_the_digest_and_makes_a_rule_pause(chain, skill):
    plain = chain.propose(RULE, "--skill=testing")
    assert (plain["check"], plain["suggested_check"], plain["digest_with_check"]) == (None, None, None)
    checked = edited(chain, plain, flag(CHECK))
    assert held(checked) == (CHECK, "pause")
    assert (plain["risk_level"], checked["risk_level"]) == ("low", "medium")

    chain.run("approve", plain["id"], "--confirm")
    changed = edited(chain, plain, flag(OTHER))
    assert changed["status"] == "draft"
    chain.run("approve", plain["id"], "--confirm", "--digest", checked["digest"], status=1)

    removed = edited(chain, plain, flag([]))
    assert held(removed) == (None, "remind")
    assert removed["digest"] == plain["digest"]


def test_removing_a_check_does_not_start_to_pause_the_commands_of_the_scope(chain):
    proposal = edited(chain, chain.propose(RULE, "--command=pnpm install"), flag(CHECK))
    assert held(edited(chain, proposal, flag([]))) == (None, "remind")


def test_a_level_that_a_person_named_stays(chain):
    proposal = chain.propose(RULE)
    assert held(edited(chain, proposal, flag(CHECK), "--enforce=remind")) == (CHECK, "remind")
    assert held(edited(chain, proposal, flag(OTHER))) == (OTHER, "remind")
    assert held(edited(chain, proposal, "--enforce=block")) == (OTHER, "block")
    assert held(edited(chain, proposal, flag([]), "--command=npm")) == (None, "block")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ([flag([{"kind": "command", "commands": ["npm"], "unles": ["npm view"]}])], "`unles`"),
        ([flag([*CHECK, {"kind": "content", "text": ["print("]}])], "`text`"),
        (["--enforce=pause"], "or a check"),
        ([flag([]), "--enforce=block"], "or a check"),
    ],
)
def test_a_bad_edit_is_refused_whole(chain, flags, named):
    proposal = chain.propose(RULE)
    refusal = chain.run("edit", proposal["id"], "--tag=tools", *flags, status=None)
    assert refusal.returncode and named in refusal.stderr
    assert chain.json("show", proposal["id"])["digest"] == proposal["digest"]


def test_accepting_writes_what_was_shown_and_never_the_proof(chain, repo):
    before = snapshot(repo, [".git/"])
    plain = chain.propose(RULE, cwd=repo)
    shown = suggest(chain, plain, cwd=repo)
    assert (shown["digest"], shown["check"], shown["risk_level"]) == (plain["digest"], None, "low")

    done = approved(chain, plain, "--with-check", "--digest", shown["digest_with_check"], cwd=repo)
    assert (done["digest"], done["diff_preview"]) == (shown["digest_with_check"], shown["diff_with_check"])
    assert held(active(chain, cwd=repo)) == (CHECK, "pause")
    assert bullets(repo / "AGENTS.md") == [f"- {RULE} <!-- {done['learning_id']} -->"]
    assert not any(b"private-thing" in text for text in snapshot(repo, [".git/"]).values())

    chain.run("undo", plain["id"], cwd=repo)
    assert snapshot(repo, [".git/"]) == before


def test_only_the_suggestion_that_was_shown_is_accepted(chain):
    shown = suggest(chain, chain.propose(RULE))
    accept = ("approve", shown["id"], "--confirm", "--with-check", "--digest")
    assert "digest_with_check" in chain.run(*accept, shown["digest"], status=1).stderr
    for replacement in (OTHER, None):
        suggest(chain, shown, replacement)
        assert "has changed" in chain.run(*accept, shown["digest_with_check"], status=1).stderr
        assert held(chain.json("show", shown["id"])) == (None, "remind")


def test_no_other_approval_accepts_a_suggestion(chain):
    approved(chain, suggest(chain, chain.propose(RULE)))
    suggest(chain, chain.propose("Name each migration after its table."))
    with open_store(chain.home) as store:
        assert approve_all_low_risk(store, actor="test").applied == 1
    approved(chain, chain.propose("Keep the changelog short."), "--with-check")
    assert [held(row) for row in chain.json("learnings")] == [(None, "remind")] * 3


def test_a_guard_keeps_its_level_and_says_what_a_check_would_change(chain):
    guard = edited(chain, chain.propose(RULE), "--command=yarn", "--enforce=block")
    assert "only what the check names" in suggest(chain, guard)["warnings"][0]
    assert held(approved(chain, guard, "--with-check")) == (CHECK, "block")


@pytest.mark.both_databases
def test_a_reinforcement_with_its_suggestion_becomes_an_update(chain):
    old = chain.learn(RULE, "--details=The lockfile is pnpm's.")
    shown = suggest(chain, chain.propose(RULE))
    assert shown["action"] == "reinforce"

    done = approved(chain, shown, "--with-check", "--digest", shown["digest_with_check"])
    assert (done["action"], done["replaces"]) == ("update", old["learning_id"])
    assert done["diff_preview"] == shown["diff_with_check"]
    learning = active(chain)
    assert held(learning) == (CHECK, "pause")
    assert "The lockfile is pnpm's." in Path(learning["file"]).read_text()

    chain.run("undo", shown["id"])
    assert (active(chain)["id"], active(chain)["check"]) == (old["learning_id"], None)
    chain.run("reopen", shown["id"])
    assert chain.json("show", shown["id"])["options"] == shown["options"]

    chain.run("approve", shown["id"], "--confirm", "--with-check")
    assert edited(chain, shown, "--priority=1")["replaces"] == old["learning_id"]
    chain.run("reject", shown["id"])
    assert chain.json("reopen", shown["id"])["check"] == CHECK


def test_a_check_stays_through_a_reinforcement_an_edit_and_a_move(chain, repo):
    chain.learn(RULE, cwd=repo)
    approved(chain, chain.json("edit", active(chain, cwd=repo)["id"], flag(CHECK), cwd=repo), cwd=repo)
    assert chain.learn(RULE, cwd=repo)["action"] == "reinforce"
    for change in ("--summary=Packages come from one manager.", "--destination=memory", "--destination=hub"):
        assert held(active(chain, cwd=repo)) == (CHECK, "pause")
        approved(chain, chain.json("edit", active(chain, cwd=repo)["id"], change, cwd=repo), cwd=repo)
    assert held(active(chain)) == (CHECK, "pause")


@pytest.mark.parametrize(
    ("replacement", "kept"),
    [
        ("Always use pnpm to install packages, never npm.", (CHECK, "block")),
        ("Use npm to install packages, never pnpm.", (None, "remind")),
    ],
)
def test_a_replacement_inherits_the_check_unless_it_says_otherwise(chain, replacement, kept):
    chain.learn("Use pnpm to install packages, never npm.", edit=[flag(CHECK), "--enforce=block"])
    approved(chain, chain.propose(replacement), "--update")
    assert held(active(chain)) == kept


@pytest.mark.parametrize(
    ("change", "stays"),
    [
        ("--summary=Always use pnpm here. Never run npm install.", True),
        ("--tag=tools", True),
        ("--destination=memory", True),
        ("--summary=Use npm install, never pnpm.", False),
        ("--summary=Use pnpm, never yarn install.", False),
        ("--summary=Freeze the clock in tests.", False),
        ("--destination=hub", False),
        ("--repo=other", False),
        (flag(OTHER), False),
    ],
)
def test_a_suggestion_goes_when_it_may_no_longer_fit(chain, repo, change, stays):
    proposal = suggest(chain, chain.propose("Use pnpm, never npm install.", cwd=repo), cwd=repo)
    after = edited(chain, proposal, change, cwd=repo)
    assert after["suggested_check"] == (CHECK if stays else None)
    assert (after["check_proof"] == proposal["check_proof"]) == stays


def test_a_rule_that_turns_against_its_check_is_warned_of(chain):
    proposal = edited(chain, chain.propose("Use pnpm, never npm install."), flag(CHECK))
    assert proposal["warnings"] == []
    turned = edited(chain, proposal, "--summary=Use `npm install`, never pnpm.")
    assert turned["check"] == CHECK
    assert "stop what the rule asks for" in turned["warnings"][0]


def test_a_check_travels_with_the_repository(chain, repo, user_home):
    absolute = [{"kind": "file", "paths": [f"{repo}/package-lock.json"]}]
    chain.learn(RULE, edit=[flag(absolute)], cwd=repo)
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Add a rule")
    git(user_home, "clone", repo, "clone")
    other = type(chain)(user_home, user_home / "other-hub")
    other.run("memory", "init", cwd=user_home / "clone")
    assert held(active(other, cwd=user_home / "clone")) == (OTHER, "pause")
