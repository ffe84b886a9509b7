"""A check keeps to its rule's paths, and follows them when they are edited or renamed."""

import pytest

from tests.curation.conftest import audit_proposals, commit, findings
from tests.support.chain import git
from tests.support.delivery import memory_of, told, write_note

PRINT = "Never call `print()`"


def checked_note(chain, clause, summary="Leave the billing code alone.", **fields):
    return write_note(memory_of(chain), summary, check=(clause,), enforce="pause", destination="memory", **fields)


@pytest.mark.parametrize(
    ("old", "new", "is_scoped"),
    [
        (["billing/**"], ["money/**"], False),
        (["billing"], ["money/**"], False),
        (["billing/charge.py", "web/**"], ["money/charge.py", "web/**"], False),
        (["billing/**/*.py", "billing/**/*.pyi"], ["money/**/*.py", "money/**/*.pyi"], True),
        (["billing/**", "web/**"], ["money/**", "web/**"], True),
        (["billing/**", "!billing/old/**"], ["money/**", "!money/old/**"], True),
        (["{billing,web}/**/*.py"], ["money/**/*.py", "web/**/*.py"], True),
    ],
)
def test_a_rename_under_a_check_is_told_once_and_the_audit_follows_it(chain, shop, old, new, is_scoped):
    clause = {"kind": "content", "text": ["print"], "paths": old, "except": ["billing/refund.py", "**/*.md"]}
    learning_id = checked_note(chain, clause, paths=old if is_scoped else ())
    assert "have moved" not in told(chain, shop) + chain.run("doctor", status=None).stdout
    git(shop, "mv", "billing", "money")
    commit(shop, {})

    assert "whose files have moved. Run `chain audit`" in " ".join(chain.run("doctor").stdout.split())
    assert learning_id in told(chain, shop)
    assert learning_id not in told(chain, shop)

    chain.run("audit")
    chain.run("approve", audit_proposals(chain)[learning_id]["id"], "--confirm", "--apply")
    (learning,) = chain.json("learnings", cwd=shop)
    assert learning["check"] == [clause | {"paths": new, "except": ["money/refund.py", "**/*.md"]}]
    assert learning["applies_to"]["paths"] == (new if is_scoped else [])
    assert findings(chain) == []


def test_what_was_mended_before_any_session_is_not_told(chain, shop):
    learning_id = checked_note(chain, {"kind": "file", "paths": ["billing/**"]})
    told(chain, shop)
    git(shop, "mv", "billing", "money")
    chain.run("audit")
    chain.run("approve", audit_proposals(chain)[learning_id]["id"], "--confirm", "--apply")
    assert "have moved" not in told(chain, shop)


@pytest.mark.parametrize("committed", [False, True])
def test_a_check_follows_only_its_own_files_into_a_folder_that_had_others(chain, shop, committed):
    learning_id = checked_note(chain, {"kind": "file", "paths": ["billing/**"]}, "Never edit `billing/`.")
    git(shop, "mv", "billing/charge.py", "billing/refund.py", "web")
    if committed:
        commit(shop, {})
    chain.run("audit")
    proposal = audit_proposals(chain)[learning_id]
    assert proposal["check"][0]["paths"] == ["web/charge.py", "web/refund.py"]
    assert proposal["needs_rewording"]


def test_a_rename_within_the_check_changes_nothing(chain, shop):
    checked_note(chain, {"kind": "content", "text": ["eval"], "paths": ["**/*.{js,ts}"]})
    git(shop, "mv", "web/app.js", "web/app.ts")
    assert findings(chain) == []


def test_an_adopted_rule_moves_when_its_own_file_says_so(chain, shop):
    rule_file = f"---\nglobs: billing/**\n---\n- {PRINT}\n"
    commit(shop, {".cursor/rules/a.mdc": rule_file})
    (adoption,) = chain.json("adopt", cwd=shop)
    chain.run("approve", adoption["id"], "--with-check", "--confirm", "--apply", cwd=shop)
    git(shop, "mv", "billing", "money")
    assert "Its paths come from .cursor/rules/a.mdc" in " ".join(chain.run("audit").stdout.split())
    assert adoption["learning_id"] not in [row["replaces"] for row in chain.json("proposals")]
    commit(shop, {".cursor/rules/a.mdc": rule_file.replace("billing/**", "money/**,web/**")})
    (update,) = [row for row in chain.json("review", cwd=shop) if row["replaces"] == adoption["learning_id"]]
    assert update["check"][0]["paths"] == ["money/**", "web/**"]


def test_a_check_against_bringing_files_back_stays_where_it_is(chain, shop):
    checked_note(chain, {"kind": "file", "paths": ["billing/**"], "only": "new"})
    checked_note(chain, {"kind": "file", "paths": ["billing/**"]}, "Never recreate billing/.")
    checked_note(chain, {"kind": "file", "paths": ["TODO.md"]}, "Track work in issues.")
    git(shop, "mv", "billing", "money")
    assert findings(chain) == []


def test_an_inferred_check_keeps_to_the_rules_paths_as_they_are_edited(chain, shop):
    proposal = chain.json("note", PRINT, "--path", "billing/**", cwd=shop)
    assert proposal["suggested_check"][0]["paths"] == ["billing/**"]
    assert chain.json("edit", proposal["id"], "--path", "web/**")["suggested_check"][0]["paths"] == ["web/**"]
    chain.run("approve", proposal["id"], "--with-check", "--confirm", "--apply", cwd=shop)
    update = chain.json("edit", proposal["learning_id"], "--path", "docs/**", cwd=shop)
    assert update["check"][0]["paths"] == ["docs/**"]


def test_a_wider_scope_forbids_no_more_files(chain, shop):
    proposal = chain.json("note", "Never edit `billing/`", "--path", "billing/**", cwd=shop)
    edited = chain.json("edit", proposal["id"], "--path", "billing/**", "--path", "web/**")
    assert edited["suggested_check"][0]["paths"] == ["billing/**"]


def test_a_check_that_reaches_further_than_its_rule_is_pointed_out(chain, shop):
    proposal = chain.json("note", PRINT, cwd=shop)
    edited = chain.json("edit", proposal["id"], "--path", "web/**")
    assert "The rule is for web/**, but its check holds for any file." in edited["warnings"]
