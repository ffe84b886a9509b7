"""`chain browse`: voting, muting, editing and retiring."""

from pathlib import Path

import pytest

from tests.support.browsing import browsing, piloted
from tests.support.chain import snapshot
from tests.support.graphs import write_web_stack

slow = pytest.mark.slow
RULE = "Use pnpm, never npm"


@pytest.fixture
def rule(chain):
    chain.learn(RULE, edit=("--command", "npm install", "--enforce", "block"))
    return chain.json("learnings")[0]


def summaries(chain, status="active"):
    return sorted(row["summary"] for row in chain.json("learnings", "--status", status))


@slow
@piloted
async def test_a_learning_shows_its_check_and_evidence_and_takes_a_vote_and_a_mute(chain, rule):
    async with browsing(chain, size=(100, 40)) as reader:
        await reader.press("enter", until=f"“{RULE}”")
        assert "Stop the agent every time" in reader.text

        await reader.press("v", until="Votes 1")
        await reader.press("v", until="already")

        await reader.press("m", *"soon", "enter", until="is not a time")
        await reader.press("ctrl+u", *"2d", "enter", until="Muted on this machine until")
        assert [row["id"] for row in chain.json("mute")] == [rule["id"]]
        assert f"(muted) {RULE}" in await reader.press("backspace")
        assert "· block" in reader.text
        await reader.press("enter", "m", until="in force again")
        assert "(muted)" not in await reader.press("backspace")
        assert chain.json("mute") == []


@slow
@piloted
async def test_an_edit_supersedes_and_a_refusal_keeps_what_was_typed(chain, rule):
    async with browsing(chain) as reader:
        await reader.press("enter", "e", until="Saving replaces")
        await reader.press(*" here", "tab", *"*.{js,ts}", *["tab"] * 4, "x", "ctrl+s", until="cannot be")
        assert f"{RULE} here" in reader.text
        assert "Drop what you typed?" in await reader.press("escape")

        await reader.press("n", "ctrl+u", *"Pause", "ctrl+s", until="Saved.")
        assert f"Supersedes: {RULE}" in reader.text
        assert "1 of 1" in await reader.press("backspace")

    (edited,) = chain.json("learnings")
    assert (edited["summary"], edited["enforce"]) == (f"{RULE} here", "pause")
    assert edited["applies_to"] == rule["applies_to"] | {"paths": ["*.{js,ts}"]}
    assert summaries(chain, "superseded") == [RULE]


@slow
@pytest.mark.parametrize(("key", "said", "waiting"), [("y", "Saved.", 0), ("n", "chain review", 1)])
@piloted
async def test_an_edit_that_conflicts_asks(chain, rule, key, said, waiting):
    chain.learn("Write tests first")
    async with browsing(chain) as reader:
        await reader.click("Write tests first")
        await reader.press("e", until="Ctrl-S")
        await reader.press("ctrl+u", *"Use npm, never pnpm", "ctrl+s", until="conflicts with")
        await reader.press(key, until=said)

    assert len(chain.json("proposals")) == waiting
    assert summaries(chain) == sorted([RULE, "Write tests first" if waiting else "Use npm, never pnpm"])


@slow
@piloted
async def test_retiring_asks_and_can_be_taken_back(chain, rule):
    async with browsing(chain) as reader:
        assert f"- {RULE}" in await reader.press("enter", "t", until="This goes, in")
        await reader.press("enter", "n")
        assert summaries(chain) == [RULE]

        await reader.press("t", until="y retire")
        await reader.press("y", until="u brings it back")
        assert summaries(chain, "retired") == [RULE]

        await reader.press("u", until="in force again")
        assert summaries(chain) == [RULE]


@slow
@piloted
async def test_retiring_names_each_export_and_still_fits_the_screen(chain, project):
    chain.learn("Name each index after its table", "--path", "db/**", edit=("--destination", "repo"), cwd=project)
    for client in ("cursor", "copilot", "claude"):
        chain.run("export", client, cwd=project)
    async with browsing(chain) as reader:
        shown = await reader.press("enter", "t", until="y retire")
    for folder in (".cursor/rules", ".github/instructions", ".claude/rules"):
        assert f"This goes: {folder}/chain-" in shown


@slow
@piloted
async def test_a_rule_that_comes_back_beside_its_opposite_warns(chain, rule):
    async with browsing(chain, size=(120, 24)) as reader:
        await reader.press("enter", "t", until="y retire")
        await reader.press("y", until="u brings it back")
        chain.learn("Use npm, never pnpm")

        assert "It conflicts with “Use npm, never pnpm”" in await reader.press("u", until="in force again")


@slow
@piloted
async def test_a_line_that_was_edited_by_hand_goes_only_after_a_second_yes(chain):
    file = Path(chain.learn(RULE)["target_path"].replace("~", str(chain.user_home)))
    file = chain.root / file
    file.write_text(file.read_text().replace(RULE, "Use pnpm, and only version 9"))
    async with browsing(chain) as reader:
        await reader.press("enter", "t", until="only version 9")
        await reader.press("y", until="edited by hand")
        await reader.press("n", until="Nothing was changed")
        assert "version 9" in file.read_text()

        await reader.press("t", until="y retire")
        await reader.press("y", until="edited by hand")
        await reader.press("y", until="Retired.")
        assert "version 9" not in file.read_text()


@slow
@piloted
async def test_a_global_file_changes_only_after_a_second_yes(chain, user_home):
    file = user_home / ".claude/CLAUDE.md"
    file.parent.mkdir()
    proposal = chain.propose(RULE)["id"]
    chain.run("edit", proposal, "--destination", "global", "--global-file", file)
    chain.run("approve", proposal, "--confirm-global", "--apply")
    async with browsing(chain) as reader:
        await reader.press("enter", "t", until="y retire")
        await reader.press("y", until="every project")
        assert RULE in file.read_text()
        await reader.press("y", until="Retired.")

    assert not file.exists() or RULE not in file.read_text()


@slow
@piloted
async def test_a_rule_that_changed_while_the_question_stood_is_not_retired(chain, rule):
    note = Path(rule["file"])
    async with browsing(chain) as reader:
        await reader.press("enter", "t", until="y retire")
        note.write_text(note.read_text().replace(RULE, "Use yarn"))
        await reader.press("y", until="This rule changed after")

    assert summaries(chain) == ["Use yarn"]


@slow
@piloted
async def test_a_source_is_never_written(chain, user_home):
    root = write_web_stack(user_home / "kb")
    chain.run("source", "add", root)
    before = snapshot(root)
    async with browsing(chain) as reader:
        await reader.press("enter")
        for key in "etuv":
            await reader.press(key, until="Chain only")
        await reader.press("m", "enter", until="Muted until")

    assert snapshot(root) == before


@piloted
async def test_an_agents_shell_cannot_decide(chain, rule):
    async with browsing(chain, env={"CLAUDECODE": "1"}) as reader:
        await reader.press("enter")
        for key in "etum":
            assert "an agent's shell" in await reader.press(key)
        await reader.press("t", "y")

    assert summaries(chain) == [RULE]
    assert chain.json("mute") == []
