"""A note's `check`: written to read back exactly, and read as leniently as is safe."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hub.home.yaml_text import load_mapping
from hub.knowledge.note_text import field_text
from hub.knowledge.notes import parse_note

NPM = {"kind": "command", "commands": ["npm install"]}
PRINT = {"kind": "content", "text": [r"(?<![\w.])print\("], "comments": True}
HALF_BAD = """\
---
title: Use pnpm
enforce: block
check:
  - {kind: command, commands: [npm install]}
  - {kind: file, paths: ["src/**"], excpet: [src/new]}
---
"""


def read(front_matter):
    return parse_note(f"---\ntitle: Use pnpm\n{front_matter}\n---\n", "note.md").learning


def put_note(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "L-halfbad.md").write_text(text)


@given(st.lists(st.text(st.sampled_from("\\'\"-#:,[]{}*&!|> \té\u2028\x85aon0"), min_size=1), min_size=1))
def test_any_pattern_reads_back_exactly(patterns):
    check = [{"kind": "content", "text": patterns}]
    text = field_text("check", check)
    assert load_mapping(text) == yaml.safe_load(text) == {"check": check}
    assert "---" not in text


def test_an_expression_stands_in_the_note_as_it_was_typed(chain):
    check = [NPM, PRINT, {"kind": "file", "paths": ["**/*.{js,ts}", "!no"], "only": "new", "diff": False}]
    applied = chain.learn("Keep to the house tools.", edit=[f"--check={json.dumps(check)}"])
    assert PRINT["text"][0] in applied["diff_preview"]
    assert chain.json("learnings")[0]["check"] == check
    assert chain.json("show", applied["learning_id"])["check"] == check


@pytest.mark.parametrize(
    "front_matter",
    [
        "check: [{kind: command, commands: ['npm install']}]",
        "check: {kind: command, commands: npm install}",
        "Check:\r\n- Kind: COMMAND\r\n  Commands:\r\n  - npm install\r\n\r\n  unless: null",
        "check:\n  # why\n  - kind: command\n    commands: [npm install]\nsummary: [never closed",
    ],
)
def test_a_check_is_read_however_it_was_saved(front_matter):
    learning = read(front_matter)
    assert (learning.check, learning.check_problems) == ((NPM,), ())


@pytest.mark.parametrize("empty", ["", "[]", "null", "~"])
def test_an_empty_check_is_none(empty):
    learning = read(f"check: {empty}")
    assert (learning.check, learning.check_problems) == ((), ())


def test_a_clause_that_breaks_the_yaml_leaves_the_others_in_force():
    learning = read('check:\n  - {kind: content, text: ["\\w+"]}\n  - kind: command\n    commands: [npm install]')
    assert learning.check == (NPM,)
    assert "Clause 1 of `check`" in learning.check_problems[0]


def test_a_bad_clause_is_named_while_the_others_hold(chain):
    put_note(chain.root / "learnings/notes", HALF_BAD)
    assert chain.json("learnings")[0]["check"] == [NPM]
    assert "no key `excpet`" in chain.run("validate", status=1).stdout
    assert "no key `excpet`" in chain.run("doctor", status=None).stdout
    assert "not carried over" in chain.json("edit", "L-halfbad", "--tag=tools")["warnings"][0]


def test_a_note_whose_only_clause_is_bad_can_be_retired(chain):
    put_note(chain.root / "learnings/notes", HALF_BAD.replace("kind: command", "kind: shell"))
    chain.run("retire", "L-halfbad")
    assert chain.json("show", "L-halfbad")["status"] == "retired"


def test_a_note_in_a_source_may_have_a_check(chain, user_home):
    put_note(user_home / "kb", HALF_BAD)
    chain.run("source", "add", user_home / "kb")
    assert chain.json("learnings")[0]["check"] == [NPM]
    assert "no key `excpet`" in chain.run("validate").stdout
