import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.knowledge.index import open_index
from hub.knowledge.learning import Citation, Learning
from hub.knowledge.note_text import render_note
from hub.knowledge.notes import parse_note, read_note
from hub.knowledge.problems import find_problems
from hub.knowledge.records import dump_learning, load_learning
from hub.matching.scope import Scope
from tests.support.notes import found, listed, write_note

CLEAN = """---
title: Freeze the clock
key_insight: Tests that read the clock fail near midnight.
confidence: high
created: 2026-03-02
tags: [testing, time]
applies_to: {paths: ["tests/**"]}
---

## Problem

Café orders failed.
"""


def parsed(front_matter, body=""):
    return parse_note(f"---\n{front_matter}\n---\n{body}", "/notes/stem.md", "kb")


def problems(chain):
    with open_index(chain.home) as index:
        return {Path(check.subject).name: check for check in find_problems(index)}


@pytest.mark.parametrize(
    "respelt",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN + "\n\n",
        CLEAN.replace("---\n", "---  \n"),
        CLEAN.replace("title:", "Title:").replace("key_insight", "Key-Insight").replace("high", "HIGH"),
        CLEAN.replace("[testing, time]", "testing, time"),
        CLEAN.replace("high", "0,9"),
        CLEAN.replace("high", "90%"),
        CLEAN.replace("2026-03-02", "2 March 2026"),
        CLEAN.replace("2026-03-02", "2026-03-02T14:00:00+14:00"),
        CLEAN.replace('["tests/**"]', "tests/**"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, respelt):
    file = tmp_path / "note.md"
    file.write_bytes(respelt.encode())

    assert read_note(file) == Learning(
        id="note",
        title="Freeze the clock",
        summary="Tests that read the clock fail near midnight.",
        file=str(file),
        confidence=0.9,
        created="2026-03-02T00:00:00.000Z",
        tags=("testing", "time"),
        applies_to=Scope(paths=("tests/**",)),
        body="## Problem\n\nCafé orders failed.",
    )


@pytest.mark.parametrize("title", ["Deploy: step #2", "2031-02-03", "no", "1.10", "0123", "12:30", "*args", "@scope/x"])
def test_a_title_is_the_text_that_was_typed(title):
    learning = parsed(f"title: {title}\ntags: git").learning

    assert (learning.title, learning.tags) == (title, ("git",))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\nname: by-name\n---\n# Heading", "by-name"),
        ("```sh\n# a comment\n```\n\n# Heading\n", "Heading"),
        ("Underlined\n==========\n", "Underlined"),
        ("---\n---\nJust words.", "stem"),
        ("", "stem"),
    ],
)
def test_a_note_without_a_title_gets_the_next_best(text, title):
    learning = parse_note(text, "/notes/stem.md").learning

    assert (learning.title, learning.summary) == (title, title)


@pytest.mark.parametrize(
    ("front_matter", "field", "value"),
    [
        ("confidence: MED", "confidence", 0.6),
        ("confidence: low\nconfidence_num: 0.75", "confidence", 0.75),
        ("confidence: 0", "confidence", 0),
        ("provenance: {project: billing}", "project", "billing"),
        ("project: b\nproject_id: a", "project", "a"),
        ("learning_type: Bug-Fix\ntype: LEARNING", "category", "bug-fix"),
        ("category: docs/solutions/workflow/", "category", "workflow"),
        ("superseded_by: newer", "status", "superseded"),
        ("superseded_by: null", "status", "active"),
        ("status: draft", "status", "active"),
        ("line_in: AGENTS.md", "line_in", None),
    ],
)
def test_other_tools_spellings(front_matter, field, value):
    note = parsed(front_matter)

    assert (getattr(note.learning, field), note.faults) == (value, ())


@pytest.mark.parametrize(
    ("front_matter", "cause"),
    [
        ("title: ok\ntags: [never closed", "YAML is not valid"),
        ("title: ok\nsummary: a: b", "line 3"),
        ("a: &a [x, x]\nb: [*a, *a]", "alias"),
        ("- just\n- a list", "key: value"),
        ("created: 01/02/2026", "YYYY-MM-DD"),
        ("confidence: very", "`confidence`"),
        ("confidence: nan", "`confidence`"),
        ("tags: {a: b}", "`tags`"),
        ("applies_to: src/**", "`applies_to`"),
        ("enforce: always", "`enforce`"),
        ("priority: top", "`priority`"),
    ],
)
def test_an_odd_note_is_found_and_named_and_left_alone(chain, front_matter, cause):
    write_note(chain.home.notes, "sound", "Walrus tusks.", title="Sound")
    odd = Path(chain.home.notes, "odd.md")
    odd.write_text(text := f"---\n{front_matter}\n---\nWalrus whiskers.\n")

    assert sorted(found(chain, "walrus")) == ["odd", "sound"]
    assert list(problems(chain)) == ["odd.md"]
    assert cause in problems(chain)["odd.md"].detail
    assert odd.read_text() == text


def test_broken_front_matter_is_a_warning_on_search_and_fails_validate(chain):
    write_note(chain.home.notes, "odd", "---\ntitle: Narwhal: a guide\n---\nBody.")

    searched, validated = chain.run("search", "--bm25", "narwhal"), chain.run("validate", status=1)

    assert "Narwhal: a guide" in searched.stdout
    assert "odd.md" in searched.stderr
    assert "odd.md" in validated.stdout + validated.stderr


def test_a_retired_note_stays_retired_when_another_line_breaks(chain):
    write_note(chain.home.notes, "old", "---\ntitle: a: b\nstatus: retired\n---\n")
    write_note(chain.home.notes, "unclosed", "---\nstatus: retired\n\nNo closing line.\n")

    assert listed(chain, "--status", "retired") == ["old", "unclosed"]
    assert "closing" in problems(chain)["unclosed.md"].detail


def test_files_that_cannot_be_read_whole_are_named(chain):
    folder = write_note(chain.home.notes, "huge", "walrus " * 200_000).parent
    (folder / "latin.md").write_bytes("Walrus café".encode("latin-1"))
    os.mkfifo(folder / "pipe.md")
    (folder / "dangling.md").symlink_to("nowhere")

    assert found(chain, "walrus") == ["latin"]
    assert {name: "1 MiB" in check.detail or "UTF-8" in check.detail for name, check in problems(chain).items()} == {
        "huge.md": True,
        "latin.md": True,
    }


def test_a_note_expires_on_its_stated_day_without_being_touched(chain):
    write_note(chain.home.notes, "brief", title="Brief", forget_after="2031-02-03")

    assert listed(chain, env={"CHAIN_NOW": "2031-02-02T23:59:00Z", "TZ": "Pacific/Kiritimati"}) == ["brief"]
    assert listed(chain, env={"CHAIN_NOW": "2031-02-03T00:01:00Z"}) == []


lines = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).map(
    lambda text: f"x{' '.join(text.split())}x"
)


@given(lines, lines, lines)
def test_what_chain_writes_reads_back(title, summary, path):
    learning = Learning(
        id="L-7k2m9q4xw1ab",
        title=title,
        summary=summary,
        tags=(title,),
        destination="hub",
        applies_to=Scope(paths=(path,), commands=("npm install",)),
        enforce="block",
        priority=7,
        evidence=(Citation("C-4f8a1c9e2b7d", "correction", "2026-03-02T09:14:00.000Z", (path,)),),
        body="Why.",
    )

    assert parse_note(render_note(learning), "a.md").learning == replace(learning, file="a.md")


keys = st.sampled_from(
    "id title tags confidence created applies_to evidence provenance status priority scope body category ? -".split()  # noqa: SIM905
)
values = st.lists(st.sampled_from([*"[]{}:,&*!|>'\"#-?%\n\t\0 a1", "paths", "refs", "\n  - ", "1e999", "\\ud800"]))


@given(st.lists(st.tuples(keys, values.map("".join))), st.sampled_from(["a.md", "L-1/learning.yaml"]))
def test_any_front_matter_gives_a_learning_that_can_be_stored(entries, path):
    text = "---\n" + "".join(f"{key}: {value}\n" for key, value in entries) + "---\nBody"

    learning = parse_note(text, path).learning

    assert learning.id.encode() and learning.title.encode()
    assert load_learning(dump_learning(learning)) == learning


@pytest.mark.parametrize(
    "front_matter", ["title: [walrus]", "tags: {walrus: b}", "key_insight: {a: walrus}", "summary: A walrus"]
)
def test_words_in_odd_front_matter_are_found(chain, front_matter):
    write_note(chain.home.notes, "odd", f"---\n{front_matter}\n---\nWhiskers.\n")

    assert found(chain, "walrus") == ["odd"]


def test_prose_between_two_opening_rules_stays_in_the_body():
    assert parse_note("---\nRead this first.\n---\nThen this.\n", "note.md").learning.body == (
        "Read this first.\n\nThen this."
    )


def test_bad_bytes_are_reported_even_beside_a_real_replacement_character(chain):
    sound = "# Mojibake\n\nThe log shows \ufffd here.\n".encode()
    Path(chain.home.notes).mkdir(parents=True, exist_ok=True)
    Path(chain.home.notes, "sound.md").write_bytes(sound)
    Path(chain.home.notes, "mixed.md").write_bytes(sound + "Café\n".encode("latin-1"))

    reported = problems(chain)

    assert list(reported) == ["mixed.md"]
    assert reported["mixed.md"].detail == "It is not UTF-8; save it as UTF-8."
