import itertools
import random
from collections import Counter

import pytest

from hub.errors import Invalid
from hub.knowledge.browse import browse
from hub.knowledge.index import open_index
from tests.support.notes import listed, write_note

CHOICES = {
    "scope": ["project", "universal"],
    "confidence": ["high", "low", "unrated"],
    "category": ["testing", "git"],
    "source": ["chain", "kb"],
    "project": ["Shop", "(none)"],
}


@pytest.fixture
def notes(chain, user_home):
    """Newest first."""
    dice, rows = random.Random(1), []
    for number in range(60):
        row = {name: dice.choice(values) for name, values in CHOICES.items()}
        row |= {
            "id": f"n{number}",
            "created": f"{2090 - number}-01-01",
            "status": dice.choice([*["active"] * 4, "retired"]),
        }
        fields = {key: value for key, value in row.items() if value not in ("unrated", "(none)") and key != "source"}
        write_note(chain.home.notes if row["source"] == "chain" else user_home / "kb", row["id"], **fields)
        rows.append(row)
    chain.run("source", "add", "kb")
    return rows


def passing(notes, filters):
    return [row for row in notes if all(value in (None, row[name]) for name, value in filters.items())]


def test_every_combination_of_filters_gives_the_right_notes_and_counts(chain, notes):
    with open_index(chain.home) as index:
        for values in itertools.product(*([None, *choices] for choices in CHOICES.values())):
            filters = dict(zip(CHOICES, values, strict=True)) | {"status": "active"}

            page = browse(index, filters, limit=3, offset=1)

            assert [each.id for each in page.learnings] == [row["id"] for row in passing(notes, filters)[1:4]]
            assert page.total == len(passing(notes, filters))
            for name in filters:
                assert dict(page.counts[name]) == Counter(row[name] for row in passing(notes, filters | {name: None}))


def test_counts_follow_edits_and_deletions(chain):
    moved, gone = (write_note(chain.home.notes, stem, category="old") for stem in ("moved", "gone"))
    with open_index(chain.home) as index:
        write_note(moved.parent, "moved", category="new")
        gone.unlink()
        index.refresh()

        assert browse(index, {}).counts["category"] == [("new", 1)]


def test_the_command_filters_in_any_letter_case(chain, notes):
    wanted = passing(notes, {"project": "Shop", "category": "git", "confidence": "high"})

    ids = listed(chain, "--project", "shop", "--category", "GIT", "--confidence", "High", "--status", "all")

    assert ids == sorted(row["id"] for row in wanted) != []


def test_odd_filters_and_pages_give_nothing_or_a_message(chain, notes):
    with open_index(chain.home) as index:
        assert browse(index, {"category": "' OR 1 --\0\ud800"}).total == 0
        assert browse(index, {}, limit=2**70, offset=2**70).learnings == []
        for filters, offset in (({"status": "gone"}, 0), ({}, -1)):
            with pytest.raises(Invalid):
                browse(index, filters, offset=offset)


def test_times_in_any_zone_sort_by_the_moment(chain):
    times = {"first": "2026-03-02T09:00:00+14:00", "second": "2026-03-01T20:00:00", "third": "2026-03-01T21:00:00Z"}
    for stem, time in times.items():
        write_note(chain.home.notes, stem, created=time)

    assert [row["id"] for row in chain.json("learnings")] == ["third", "second", "first"]


def test_an_empty_home_says_what_to_do_next(chain):
    assert "chain source add" in chain.run("learnings").stdout
    assert chain.json("learnings") == chain.json("search", "anything") == []
