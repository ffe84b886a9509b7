import os

import pexpect
import pytest

from tests.support.chain import EXECUTABLE

TURNS = [
    "we use pnpm here, never npm",
    "never commit to main \x1b[2J\x1b]0;title\x07 always open a PR",
    "don't use var",
]


@pytest.fixture
def picker(chain, session):
    session().add(("agent", "Hello."), *(("user", text) for text in reversed(TURNS)))
    environment = os.environ | chain.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    terminal = pexpect.spawn(EXECUTABLE, ["scan"], env=environment, encoding="utf-8", dimensions=(24, 100), timeout=60)
    terminal.expect("enter confirm")
    yield terminal
    terminal.close(force=True)


def test_a_person_picks_one_dismisses_one_and_leaves_one(chain, picker):
    assert "\x1b]0;title" not in picker.before
    assert "\\x1b]0;title" in picker.before
    picker.send(" x\r")
    picker.expect("Captured 1 turn")
    picker.expect(pexpect.EOF)
    assert [row["summary"] for row in chain.json("inbox")] == TURNS[:1]
    assert [row["text"] for row in chain.json("scan", "--dry-run")] == TURNS[2:]


def test_ctrl_c_decides_nothing(chain, picker):
    picker.send("a\x03")
    picker.expect(pexpect.EOF)
    picker.close()
    assert picker.exitstatus == 130
    assert chain.json("inbox") == []
    assert len(chain.json("scan", "--dry-run")) == 3


def test_a_turn_is_edited_into_a_rule_and_keeps_the_users_words(chain, picker):
    picker.send("e")
    picker.expect("esc cancel")
    picker.send(", a quick fix or not\r\r")  # letters that are keys in the list
    picker.expect("Captured 1 turn")
    picker.expect(pexpect.EOF)
    (captured,) = chain.json("inbox")
    assert (captured["summary"], captured["said"]) == (f"{TURNS[0]}, a quick fix or not", TURNS[0])


def test_an_empty_rule_is_refused_and_escape_drops_the_edit(chain, picker):
    picker.send("e\x15\r")
    picker.expect("summary is empty")
    picker.send("half a thought\x1b")
    picker.expect("q quit")
    picker.send(" \r")
    picker.expect(pexpect.EOF)
    assert [row["summary"] for row in chain.json("inbox")] == TURNS[:1]
