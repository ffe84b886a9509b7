"""Times, settings, git configurations and bytes as they are found on people's machines."""

import json
from pathlib import Path

import pytest

from hub.delivery.tree import read_tree
from hub.knowledge.notes import load_note, parse_note
from tests.support.chain import git, make_repo
from tests.support.loop import line


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("Mon Mar 02 2026 09:14:00 GMT+0200", "07:14"),
        ("Mon Mar 02 2026 09:14:00 GMT+0200 (Eastern European Standard Time)", "07:14"),
        ("Mon Mar 02 2026 09:14:00 GMT-0800 (PST)", "17:14"),
        ("2 March 2026 09:14 UTC+5:30", "03:44"),
        ("2 March 2026 09:14 utc -3", "12:14"),
        ("Mon Mar  2 09:14:00 PST 2026", "17:14"),
        ("Mon, 02 Mar 2026 09:14:00 GMT", "09:14"),
        ("Mon Mar 2 09:14:00 2026 +0100", "08:14"),
        ("2026-03-02 09:14:00 +0200 EET", "07:14"),
        ("2026-03-02T09:14:00+02:00[Europe/Athens]", "07:14"),
        ("2-MAR-2026 09:14", "09:14"),
        ("Mon Mar  2 09:14:00 IST 2026", None),
        ("Mon Mar  2 09:14:00 CST 2026", None),
        ("2 March 2026 09:14 CET+1", None),
    ],
)
def test_a_note_has_the_right_time_or_none(written, utc):
    note = parse_note(f"---\ncreated: {written}\n---\n# Rule\n", "rule.md")
    assert note.learning.created == (utc and f"2026-03-02T{utc}:00.000Z")
    assert bool(note.faults) == (utc is None)


@pytest.mark.parametrize(
    "typed",
    [
        {"modelOverrides.draftRule.model": "mine"},
        {"modelOverrides": {"draftRule.model": "mine"}},
        {"modelOverrides.draftRule": {"model": "mine"}},
        {"modelOverrides.draftRule.model": "mine", "modelOverrides": {"draftRule": {"model": "older"}}},
    ],
)
def test_a_key_typed_with_dots_counts_and_can_be_changed(chain, typed):
    file = Path(chain.home.settings)
    file.write_text(json.dumps(typed | {"another.tool": 1}))
    assert chain.json("config", "get", "modelOverrides.draftRule.model") == "mine"
    assert chain.json("config", "set", "modelOverrides.draftRule.model", "next") == "next"
    assert json.loads(file.read_text()) == {"modelOverrides": {"draftRule": {"model": "next"}}, "another.tool": 1}


@pytest.mark.parametrize(
    "typed",
    [{"delivery.maxPerCall": "many"}, {"Delivery": {"max_per_call": 7}}, {"maxPerCall": 7}, {"delivery.maxPerCal": 7}],
)
def test_validate_names_a_setting_that_cannot_count(chain, typed):
    Path(chain.home.settings).write_text(json.dumps(typed))
    assert "delivery.maxPerCall" in chain.run("validate", status=None).stdout


def test_git_answers_the_same_whatever_the_user_has_set(user_home, monkeypatch):
    root = make_repo(user_home / "shop", {"cart.py": "def total(): ...\n", "old.py": "def subtotal(): ...\n"})
    git(root, "rm", "old.py")
    git(root, "commit", "-m", "Drop it")
    settings = {"submodule.recurse": "true", "color.ui": "always", "log.showRoot": "false", "grep.column": "true"}
    for key, value in (settings | {"i18n.logOutputEncoding": "UTF-16", "diff.orderFile": "missing"}).items():
        git(root, "config", key, value)
    monkeypatch.setenv("GIT_DIR", str(make_repo(user_home / "other") / ".git"))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")

    tree = read_tree(str(root))

    assert tree.find_words(["total", "subtotal"], {}) == {"total": "cart.py"}
    assert tree.once_said("subtotal")
    assert "old.py" in tree.lost


@pytest.mark.parametrize(("more", "broken"), [(b"", False), (b" caf\xe9", True)])
def test_bad_bytes_are_reported_and_a_real_replacement_character_is_not(tmp_path, more, broken):
    file = tmp_path / "rule.md"
    file.write_bytes("# Show \ufffd as it is".encode() + more)
    assert load_note(str(file)).broken == broken


def test_thousands_of_captures_are_deleted_at_once(chain):
    undated = [{"summary": f"Undated {number % 1000}"} for number in range(2500)]
    chain.queue(*(line(f"Rule {number}") for number in range(2500)), *undated)
    *doomed, kept = chain.json("inbox")
    assert chain.json("inbox", "--delete", *(row["id"][:-1] for row in reversed(doomed))) == {"deleted": 4999}
    assert [row["summary"] for row in chain.json("inbox")] == [kept["summary"]]
