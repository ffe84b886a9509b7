"""`chain review` and `chain note` on a real pseudo-terminal."""

import os
import subprocess

import pexpect
import pytest

from tests.support.chain import EXECUTABLE, make_repo
from tests.support.found import QUOTES, RULES, propose_grouped
from tests.support.loop import SKILL, bullets
from tests.support.terminal import answer, finish


@pytest.mark.main_loop
def test_one_key_makes_each_decision(chain, skill, terminal):
    for summary in ("Freeze the clock", "Name each fixture after its state", "Keep tests free of the network"):
        chain.capture(summary, "--skill", "testing")
    child = terminal("review")

    answer(child, ("+- Freeze the clock", ""), ("quit", "\x1b[A"), ("", ""))
    child.expect(pexpect.TIMEOUT, timeout=0.5)
    answer(
        child, ("", "e"), ("Rule: Freeze the clock", " in every test\r"), ("quit", "a"), ("quit", "r"), ("quit", "u")
    )
    answer(child, ("quit", "R"), ("Reason:", "too vague\r"), ("quit", "s"), ("quit", "L"), ("in every test", ""))
    answer(child, ("quit", "q"))

    assert finish(child) == 0
    assert [row[:32] for row in bullets(skill)] == ["- Freeze the clock in every test"]
    assert chain.json("proposals", "--status", "rejected")[0]["reason"] == "too vague"
    assert len(chain.json("proposals")) == 1


def test_ctrl_c_keeps_what_was_decided_and_restores_the_terminal(chain, skill, terminal):
    for summary in ("Freeze the clock", "Name each fixture after its state"):
        chain.capture(summary, "--skill", "testing")
    child = terminal("review")

    answer(child, ("quit", "a"), ("quit", "\x03"))
    child.expect("Interrupted")

    assert child.getecho()
    assert finish(child) == 130
    assert "Traceback" not in child.logfile_read.getvalue()
    assert (len(bullets(skill)), len(chain.json("proposals"))) == (1, 1)


def test_a_note_can_be_linked_scoped_and_applied_at_once(chain, user_home, terminal):
    root = make_repo(user_home / "shop")
    child = terminal("note", "Ran npm install instead of pnpm install", cwd=root)

    answer(child, ("Keep pending", "o"), ("quit", "w"), ("Paths", "\r"), ("Commands", "\x15npm install\r"))
    answer(
        child, ("remind", "3"), ("link shop", "l"), ("+applies_to", ""), ("quit", "a"), ("Applied", ""), ("quit", "q")
    )

    assert finish(child) == 0
    learning = chain.json("show", chain.json("learnings")[0]["id"])
    assert (learning["enforce"], learning["destination"]) == ("block", "repo")


def test_a_lesson_of_an_unlinked_project_can_go_to_the_skill_that_it_names(chain, skill, terminal):
    chain.capture("Freeze the clock", "--skill", "testing", "--repo", "scratch")
    child = terminal("review")

    answer(child, ("hub-wide, in skill/testing", "h"), ("+- Freeze the clock", ""), ("quit", "a"))
    answer(child, ("Applied", ""), ("quit", "q"))

    assert finish(child) == 0
    assert [row[:18] for row in bullets(skill)] == ["- Freeze the clock"]
    assert chain.json("memory", "list") == []


def test_moving_to_a_global_file_has_its_own_confirmation(chain, user_home, terminal):
    chain.capture("Answer in English")
    child = terminal("review")

    answer(child, ("quit", "m"), ("back", "4"), ("back", "2"), ("quit", "a"), ("write this", "q"), ("quit", ""))
    assert not (user_home / ".codex").exists()
    answer(child, ("", "a"), ("write this", "Y"), ("quit", "q"))

    assert (finish(child), len(bullets(user_home / ".codex/AGENTS.md"))) == (0, 1)


def test_undo_asks_on_a_terminal(chain, skill, terminal):
    learned = chain.learn("Freeze the clock", "--skill", "testing")
    skill.write_text(skill.read_text().replace("the clock", "time"))
    child = terminal("undo", learned["id"])
    answer(child, ("anyway?", "y\r"))
    assert (finish(child), skill.read_text()) == (0, SKILL)


def test_control_characters_do_nothing_to_the_terminal(chain, terminal):
    chain.capture("Set \x1b]0;title\x07 and \x1b[2J\x9b2J and [red]this[/tmp] \u202e")
    child = terminal("review")

    answer(child, ("quit", "q"))

    finish(child)
    shown = child.logfile_read.getvalue() + chain.run("proposals").stdout
    assert not any(sequence in shown for sequence in ("\x1b]0;", "\x07", "\x1b[2J", "\x9b", "\u202e"))
    assert "[red]this[/tmp]" in shown


def test_without_a_terminal_review_lists_what_waits(chain):
    chain.capture("Freeze the clock")
    said = chain.spawn("review").stdout
    assert "Freeze the clock" in said
    assert "chain approve ID --confirm --apply" in said


def test_the_shell_completes_commands_and_ids(chain):
    proposal = chain.propose("Freeze the clock")

    def completions(typed):
        script = f"""eval "$(chain completion bash)"
            COMP_LINE='{typed}' COMP_POINT={len(typed)} _python_argcomplete chain; echo "${{COMPREPLY[@]}}" """
        environment = os.environ | chain.env | {"PATH": f"{os.path.dirname(EXECUTABLE)}:{os.environ['PATH']}"}
        return subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True).stdout.split()

    assert completions("chain app") == ["approve", "apply"]
    assert completions("chain approve P-") == [proposal["id"]]


def test_one_key_accepts_the_reach_and_one_splits_a_grouping(chain, project, terminal):
    first = propose_grouped(chain, project, reach="paths", suggested_paths=["migrations/**"])
    child = terminal("review", cwd=project)

    answer(
        child, ("Deliver it only in `migrations/**`", ""), (f"C-found1 correction 2026-03-02 codex: “{QUOTES[1]}", "")
    )
    answer(child, ("quit", "y"), ("+applies_to", ""), ("quit", "S"), ("back", "2"), ("Split off", ""), ("quit", "s"))
    answer(child, (f"  {RULES[2]}", ""), ("quit", "q"))

    assert finish(child) == 0
    assert chain.json("show", first["id"])["applies_to"]["paths"] == ["migrations/**"]
    assert {row["summary"]: row["evidence_count"] for row in chain.json("proposals")} == {RULES[0]: 2, RULES[2]: 1}


def test_a_whole_grouping_is_split_at_once(chain, project, terminal):
    propose_grouped(chain, project)
    child = terminal("review", cwd=project)

    answer(child, ("quit", "S"), ("back", "q"), ("quit", "S"), ("back", "3"), ("Split off", ""), ("quit", "q"))

    assert finish(child) == 0
    assert sorted(row["summary"] for row in chain.json("proposals")) == sorted(RULES)
