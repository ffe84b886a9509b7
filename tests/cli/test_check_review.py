"""Accepting and editing checks by flags, in $EDITOR, and on a real pseudo-terminal."""

import json

import pytest

from tests.support.checks import NPM, PROOF_IN_WORDS, RULE, in_force, propose_with_check, suggest
from tests.support.terminal import answer, finish

CLEAR_LINE = "\x15"


def test_approving_with_the_check_first_shows_what_it_would_write(chain):
    proposal = propose_with_check(chain)

    alone = chain.run("approve", proposal["id"], status=1).stdout
    shown = chain.run("approve", proposal["id"], "--with-check", status=1).stdout
    assert "Stops `npm install`." in alone
    assert PROOF_IN_WORDS in alone
    assert "+check:" not in alone
    assert '+enforce: pause\n+check:\n+  - {kind: command, commands: ["npm install"]}' in shown

    accept = ("approve", proposal["id"], "--with-check", "--confirm", "--apply", "--digest")
    chain.run(*accept, proposal["digest"], status=1)
    chain.run(*accept, proposal["digest_with_check"])
    assert in_force(chain) == {RULE: ("pause", NPM)}
    assert "Stops `npm install`." in chain.run("show", proposal["learning_id"]).stdout


def test_of_several_only_those_with_a_suggestion_get_a_check(chain):
    ids = [propose_with_check(chain)["id"], chain.propose("Freeze the clock in tests")["id"]]
    chain.run("approve", *ids, "--with-check", "--confirm", "--apply")
    assert in_force(chain) == {RULE: ("pause", NPM), "Freeze the clock in tests": ("remind", None)}


@pytest.mark.parametrize(
    ("proof", "words"),
    [
        ({"mistake": None}, "There was no mistake to test it on. Would have stopped 1 of 412 past commands."),
        ({"samples": {"commands": 5, "edits": 3, "commits": 2}}, "1 of 10 other commands, edits and commits."),
        ({"samples": {}, "fired": 0}, "There is no other history"),
        ({"dropped": "it would have stopped the fix"}, "was dropped. It would have stopped the fix."),
        ({"withheld": "It fires too often."}, "was withheld. It fires too often."),
    ],
)
def test_the_proof_claims_only_what_was_tried(chain, proof, words):
    assert words in chain.run("show", propose_with_check(chain, **proof)["id"]).stdout


def test_a_check_given_as_json_is_proved_and_can_be_removed(chain):
    proposal = chain.propose(RULE)
    edited = chain.json("edit", proposal["id"], "--check", json.dumps(NPM))
    assert (edited["check"], edited["enforce"], edited["check_proof"]["by"]) == (NPM, "pause", "person")

    for bad, words in (("[{", "not valid JSON"), ('[{"kind": "file", "path": "a"}]', "`path`"), ("null", "list")):
        assert words in chain.run("edit", proposal["id"], "--check", bad, status=None).stderr
    assert "needs a terminal" in chain.run("edit", proposal["id"], "--check", status=None).stderr
    assert chain.json("show", proposal["id"])["check"] == NPM

    removed = chain.json("edit", proposal["id"], "--check", "[]")
    assert (removed["check"], removed["enforce"]) == (None, "remind")


def test_the_editor_accepts_a_suggestion_only_once_it_is_uncommented(chain):
    clauses = [{"kind": "content", "text": [r"(?<![\w.])print\( ", "# no: 'x'"], "comments": True}]
    proposal = propose_with_check(chain, clauses=clauses)
    untouched = chain.json("edit", proposal["id"], env={"VISUAL": "true"})
    assert (untouched["check"], untouched["suggested_check"]) == (None, clauses)

    edited = chain.json("edit", proposal["id"], env={"VISUAL": "sed -i.old '/^##/,$s/^# //'"})
    assert (edited["check"], edited["enforce"]) == (clauses, "pause")
    assert chain.json("edit", proposal["id"], env={"VISUAL": "true"})["digest"] == edited["digest"]


def test_draft_proposes_a_check_for_a_rule_in_force(chain):
    plain = chain.learn("Prefer small functions")["learning_id"]
    assert "no check to suggest" in chain.run("draft", plain, status=1).stderr
    assert chain.json("proposals") == []

    rule = "Never run `git push --force`"
    proposal = chain.json("draft", chain.learn(rule)["learning_id"])
    assert in_force(chain)[rule] == ("remind", None)
    chain.run("approve", proposal["id"], "--with-check", "--confirm", "--apply")
    assert in_force(chain)[rule] == ("pause", proposal["suggested_check"])


def test_c_accepts_the_check_that_was_shown_and_a_the_rule_alone(chain, terminal):
    first = propose_with_check(chain)
    propose_with_check(chain, "Freeze the clock in tests")
    child = terminal("review")

    answer(child, (PROOF_IN_WORDS, ""), ("quit", ""))
    other = [{"kind": "command", "commands": ["yarn"]}]
    suggest(chain, first["id"], other)
    answer(child, ("", "c"), ("has changed since", ""), ("Stops `yarn`", ""), ("quit", "c"), ("Applied", ""))
    answer(child, ("quit", "a"), ("Applied", ""), ("quit", "q"))

    assert finish(child) == 0
    assert in_force(chain) == {RULE: ("pause", other), "Freeze the clock in tests": ("remind", None)}


def test_the_check_comes_through_the_choice_about_a_conflict(chain, terminal):
    chain.learn("Always run migrations before deploying")
    propose_with_check(chain, "Never run migrations before deploying")
    child = terminal("review")

    answer(child, ("quit", "T"), ("write this", "Y"), ("Applied", ""), ("quit", "q"))

    assert finish(child) == 0
    assert in_force(chain) == {"Never run migrations before deploying": ("pause", NPM)}


def test_a_check_is_edited_and_tried_with_prompts(chain, terminal):
    propose_with_check(chain)
    child = terminal("review")

    answer(child, ("quit", "K"), ("try it", "1"), ("Commands to stop: npm install", "|ci\r"), ("another", "\r"))
    answer(child, ("Unless", "\r"), ("try it", "5"), ("on a file", "1"), ("Command:", "sudo npm ci\r"))
    answer(child, ("Would be stopped once. This runs", ""), ("try it", "2"), ("require a step", "3"))
    answer(child, ("Regular", "print(\r"), ("another", "\r"), ("In these", "\r"), ("But not", "\r"))
    answer(child, ("leave it", "\r"), ("leave it", "2"), ("`text` has `print(`", ""), ("mend it", "1"))
    answer(child, ("print(", CLEAR_LINE + "print\\(\r"), ("another", "\r"), ("In these", "\r"), ("But not", "\r"))
    answer(child, ("leave it", "\r"), ("leave it", "\r"), ("try it", "4"), ("leave it at pause", "3"))
    answer(child, ("try it", "6"), ("no mistake to test", ""), ("quit", "a"), ("Applied", ""), ("quit", "q"))

    assert finish(child) == 0
    clauses = [
        {"kind": "command", "commands": ["npm install|ci"]},
        {"kind": "content", "text": [r"print\("], "diff": False},
    ]
    assert in_force(chain) == {RULE: ("block", clauses)}


def test_a_rule_in_force_gets_a_check_by_prompts_and_backing_out_leaves_nothing(chain, terminal):
    learning = chain.learn(RULE)["learning_id"]
    child = terminal("edit", learning, "--check")
    answer(child, ("require a step", "q"), ("save without", "q"))
    assert finish(child) == 1
    assert chain.json("proposals") == []

    child = terminal("edit", learning, "--check")
    answer(child, ("require a step", "1"), ("Commands", "npm install\r"), ("another", "\r"), ("Unless", "\r"))
    answer(child, ("try it", "6"))
    assert finish(child) == 0
    assert [(row["replaces"], row["check"]) for row in chain.json("proposals")] == [(learning, NPM)]
