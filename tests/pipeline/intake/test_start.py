"""`chain start`, on a new machine."""

import json
import os
import sys

import pexpect
import pytest

from tests.support.chain import EXECUTABLE, Chain, make_repo, snapshot
from tests.support.endpoint import programs  # noqa: F401
from tests.support.reader import Reader
from tests.support.transcripts import Session

RULE = "Never commit to main."
IMPLIED = "No, use pnpm instead of npm."


@pytest.fixture
def new(user_home):
    return Chain(user_home)


@pytest.fixture
def shop(user_home):
    return make_repo(user_home / "shop")


@pytest.fixture
def history(user_home, shop):
    Session("claude", user_home, shop).add(("agent", "Done."), ("user", RULE), ("user", IMPLIED))
    Session("pi", user_home, make_repo(user_home / "diary")).add(("user", "Never mention the merger."))


@pytest.fixture
def claude(programs, tmp_path):  # noqa: F811
    """A stand-in for the client. It finds one lesson, and keeps what it was sent."""
    answer = {"structured_output": {"lessons": [{"turn": 2, "quote": "use pnpm", "rule": "Install with pnpm."}]}}
    sent = tmp_path / "sent"
    script = f"#!{sys.executable}\nimport sys\nopen({str(sent)!r}, 'a').write(sys.stdin.read())\n"
    (programs / "claude").write_text(f"{script}print({json.dumps(answer)!r})\n")
    (programs / "claude").chmod(0o755)
    return sent


def terminal(new, shop):
    environment = os.environ | new.env | {"NO_COLOR": "1"}
    return pexpect.spawn(EXECUTABLE, ["start"], cwd=shop, env=environment, encoding="utf-8", timeout=120)


def test_with_no_terminal_it_asks_nothing_uses_no_model_and_can_run_again(new, shop, history, claude, user_home):
    before = snapshot(shop)
    first = new.run("start", cwd=shop).stdout

    assert all(words in first for words in ("Linked shop", "Connected Claude Code", RULE, "--with claude"))
    assert "hook claude" in (user_home / ".claude/settings.json").read_text()
    assert not claude.exists()
    assert snapshot(shop) == before
    assert [row["summary"] for row in new.json("start", cwd=shop)["proposals"]] == [RULE]
    assert len(new.json("proposals", "--status", "all")) == 1


def test_a_named_model_reads_this_repository_alone(new, shop, history, endpoint, user_home):
    new.run("memory", "init", cwd=user_home / "diary")
    reader = Reader(endpoint)
    reader.finds("use pnpm", "Install with pnpm.")
    started = new.json("start", "--with", endpoint.url, cwd=shop)
    assert reader.sent == [RULE, IMPLIED]
    assert [row["summary"] for row in started["proposals"]] == ["Install with pnpm."]


def test_on_a_terminal_it_asks_offers_the_client_and_opens_the_review(new, shop, history, claude):
    shell = terminal(new, shop)
    shell.expect_exact("Share approved rules")
    shell.sendline("y")
    shell.expect_exact("Send them? [y/N]")
    assert all(words in shell.before for words in ("claude, through", "2 turns", "shop (2)"))
    assert not claude.exists()
    shell.sendline("y")
    shell.expect_exact("quit")
    shell.send("a")
    shell.expect_exact("Nothing more to review")
    shell.send("q")
    shell.expect(pexpect.EOF)
    assert "Install with pnpm." in (shop / "AGENTS.md").read_text()
    assert "merger" not in claude.read_text()


def test_enter_shares_nothing_and_sends_nothing(new, shop, history, claude):
    shell = terminal(new, shop)
    for question in ("Share approved rules", "Send them?", "Pick from them now?"):
        shell.expect_exact(question)
        shell.sendline("")
    shell.expect_exact("quit")
    shell.send("q")
    shell.expect(pexpect.EOF)
    assert not claude.exists()
    assert [(row["summary"], row["destination"]) for row in new.json("proposals")] == [(RULE, "memory")]


def test_with_no_sessions_it_says_what_happens_next(new, shop):
    said = new.run("start", cwd=shop).stdout
    assert "None of Claude Code" in said
    assert "nothing to review yet" in said


def test_outside_a_project_or_with_an_unknown_model_nothing_is_made(new, shop):
    assert "not a project" in new.run("start", status=1).stderr
    assert "not on the PATH" in new.run("start", "--with", "codex", cwd=shop, status=1).stderr
    assert not new.root.exists()


def test_when_the_model_fails_the_explicit_rules_are_reviewed(new, shop, history, endpoint):
    endpoint.replies = [(401, "who?")]
    result = new.run("start", "--with", endpoint.url, cwd=shop)
    assert "wants a login" in result.stderr
    assert RULE in result.stdout
    assert "every scan" not in result.stdout
