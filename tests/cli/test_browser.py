"""`chain browse`: Browse, Detail and Search, and the command on a terminal."""

import signal
import subprocess
import sys
import threading

import pytest
from rich.cells import cell_len

from hub.cli.browse import searching
from hub.errors import Unavailable
from tests.support import notes
from tests.support.browsing import browsing, piloted
from tests.support.graphs import write_note, write_web_stack
from tests.support.terminal import answer, finish

slow = pytest.mark.slow


@pytest.fixture
def kb(chain, user_home):
    root = write_web_stack(user_home / "kb")
    chain.run("source", "add", root)
    return root


def test_without_a_terminal_it_names_search(chain):
    refusal = chain.run("browse", status=1).stderr

    assert "needs a terminal" in refusal
    assert "chain search" in refusal


@slow
def test_no_other_command_loads_textual():
    script = (
        "import sys; from hub.cli.catalogue import COMMANDS, load_command; [*map(load_command, COMMANDS)];"
        "sys.exit('textual' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@slow
def test_on_a_terminal_keys_typed_ahead_act_in_order_and_a_note_cannot_act(chain, kb, terminal):
    write_note(kb, "hostile", title="Quiet \x1b]0;owned\x07 title", body="Then \x1b]52;c;b3duZWQ=\x07 this.")
    chain.run("learnings")
    child = terminal("browse")

    answer(child, ("1 of 4", "/quiet"), ("1 hit", "\r"), ("Provenance", "gv"), ("[+3 more]", "e"), ("18 nodes", ""))
    child.setwinsize(24, 80)
    answer(child, ("spoke 01", "q"))

    assert finish(child) == 0
    written = child.logfile_read.getvalue()
    assert r"\x1b]0;owned\x07" in written
    assert "\x1b]0;owned" not in written
    assert "\x1b]52" not in written
    assert "\x1b[?1049l" in written  # the shell's own screen is back


@slow
def test_killed_it_gives_the_terminal_back(chain, terminal):
    child = terminal("browse")
    child.expect_exact("no learnings yet")

    child.kill(signal.SIGTERM)

    assert finish(child) == 128 + signal.SIGTERM
    assert "\x1b[?1049l" in child.logfile_read.getvalue()


@piloted
async def test_chips_combine_and_a_note_opens(chain, kb):
    async with browsing(chain) as reader:
        assert "1 of 3" in reader.text
        assert "scope:project" in await reader.press("f")
        assert "circuit breaker" not in reader.text
        assert "6 status:active" in reader.lines[2]

        await reader.press("5")
        await reader.click("shop")
        assert "project:shop" in reader.text
        assert "1 of 1" in reader.text

        await reader.press("enter", until="Delivered 0")
        for part in ("The default pool of ten runs dry.", "Requests hang while", "What Redis is"):
            assert part in reader.text
        assert "## Problem" not in reader.text
        await reader.press("end")
        assert "timeout --caused_by--> Redis" in reader.text
        assert "memory/pool.md" in reader.text

        assert "1 of 1" in await reader.press("backspace")
        assert "1 of 3" in await reader.press("x")


@slow
@piloted
async def test_every_chip_filters(chain, kb):
    chain.run(
        "source", "add", notes.write_note(chain.user_home / "old", "gone", title="Old way", status="retired").parent
    )
    chain.learn("Use pnpm, never npm")
    choices = [
        ("1", "project ", "Tests hang", 2),
        ("2", "high", "Size the Redis", 1),
        ("3", "testing", "Tests hang", 1),
        ("4", "chain", "Use pnpm", 1),
        ("5", "blog", "Tests hang", 1),
        ("6", "retired", "(retired) Old way", 1),
    ]
    async with browsing(chain) as reader:
        for chip, value, title, count in choices:
            await reader.press("x", chip)
            assert title in await reader.click(value)
            assert f"1 of {count}" in reader.text
        assert "Category" in await reader.click("category:")


@slow
@piloted
async def test_a_long_list_has_every_note_once_in_order(chain, user_home):
    for number in range(230):
        notes.write_note(user_home / "many", f"n{number:03}", title=f"Note {number:03}", created="2026-01-01")
    chain.run("source", "add", user_home / "many")
    async with browsing(chain) as reader:
        await reader.press("end")
        assert "Note 229" in reader.selected
        for position in range(229 - 17, 0, -17):
            await reader.press("pageup")
            assert f"Note {position:03}" in reader.selected


@slow
@piloted
async def test_it_follows_the_files_and_keeps_its_place(chain, kb):
    async with browsing(chain) as reader:
        await reader.press("j")
        assert "Size the Redis pool" in reader.selected

        write_note(kb, "new", title="Written meanwhile", created="2099-01-01")
        await reader.sees("Written meanwhile")
        assert "Size the Redis pool" in reader.selected

        await reader.press("enter")
        (kb / "documents/learnings/pool.md").unlink()
        await reader.sees("No learning has the id")
        assert "Size the Redis pool" not in await reader.press("backspace")


@slow
@pytest.mark.parametrize("variable", ["CHAIN_CACHE_DIR", "CHAIN_DATABASE_URL"])
@piloted
async def test_notes_are_read_without_a_cache_or_a_database(chain, kb, user_home, variable):
    (user_home / "file").touch()
    broken = {"CHAIN_CACHE_DIR": f"{user_home}/file/cache", "CHAIN_DATABASE_URL": f"sqlite:///{user_home}"}
    async with browsing(chain, env={variable: broken[variable]}) as reader:
        outcome = "Delivered 0" if variable == "CHAIN_CACHE_DIR" else "database"
        assert "runs dry" in await reader.press("j", "enter", until=outcome)
        await reader.press("g", "v", until="[+3 more]")
        await reader.press("slash", *"gateway", until="1 hit")


@slow
@piloted
async def test_it_outlives_a_new_source_and_a_rebuilt_index(chain, kb, user_home):
    async with browsing(chain) as reader:
        await reader.press("g", until="of 25")
        chain.run("source", "add", write_note(user_home / "more", "x", ("left", "uses", "right", 5)).parents[2])
        chain.run("reindex")
        await reader.sees("of 27")
        assert "1 of 4" in await reader.press("tab")


@slow
@piloted
async def test_a_notes_text_stays_text_and_wide_characters_keep_the_columns(chain, user_home):
    folder = user_home / "odd"
    body = "<b>raw</b> &#x202e;turned \x1b[2J [@click=app.quit]x[/] [next](wide.md) [run](javascript:x)"
    notes.write_note(folder, "codes", body, title="[bold]As \x1b[31mtyped", confidence="high", category="[/]\x1b[1m")
    notes.write_note(folder, "wide", title="データベース接続を再利用する🙂" * 4, confidence="high")
    chain.run("source", "add", folder)
    async with browsing(chain, env={"NO_COLOR": "1"}) as reader:
        assert r"[bold]As \x1b[31mtyped" in reader.selected
        assert len({cell_len(line[: line.index("high")]) for line in reader.lines if "high" in line}) == 1
        assert {cell_len(line) for line in reader.lines} == {80}
        colours = {each.style.color for strip in reader.strips for each in strip if each.style and each.style.color}
        assert all(colour.is_default for colour in colours)

        assert r"[/]\x1b[1m" in await reader.press("3")
        await reader.press("escape", "enter")
        assert r"<b>raw</b> \u202eturned \x1b[2J [@click=app.quit]x[/] next (wide)" in reader.text
        assert "Links to" in await reader.press("enter")
        assert "データベース" in await reader.press("enter")


@slow
@piloted
async def test_an_empty_home_says_what_to_do_in_every_view(chain):
    async with browsing(chain) as reader:
        assert "no learnings yet" in await reader.press("j", "f", "enter")
        await reader.press("slash", "x", "enter", until="Nothing matches")
        await reader.press("tab", "right", "o", until="no entities")
        await reader.press("c", "enter", "o", until="no communities")
        await reader.press("v", until="no entities")
        assert "no entities" in await reader.press("down", "left", "h", "e", "o", "enter", "j")


@slow
@piloted
async def test_help_begins_with_the_keys_of_the_view(chain):
    async with browsing(chain) as reader:
        assert "1 or 2 hops" not in await reader.press("question_mark")
        assert "Clear the filters" in reader.text
        assert "1 or 2 hops" in await reader.press("escape", "g", "v", "question_mark")


@slow
@piloted
async def test_a_table_loses_none_of_its_text(chain, user_home):
    notes.write_note(user_home / "odd", "table", f"| Flag | Value |\n|--|--|\n| a | {'x' * 100}end |", title="Flags")
    chain.run("source", "add", user_home / "odd")
    async with browsing(chain) as reader:
        assert "xend" in await reader.press("enter")


@piloted
async def test_a_word_that_is_only_begun_finds_its_notes(chain, kb):
    async with browsing(chain, "gatew") as reader:
        assert "circuit breaker" in await reader.sees("1 hit for “gateway”")
        await reader.press("space", until="Nothing matches")


@slow
@piloted
async def test_letters_go_into_the_box_and_a_hit_opens(chain, kb):
    async with browsing(chain) as reader:
        await reader.press("slash", *"gateway qjk?", until="1 hit")
        assert "gateway qjk?" in reader.text
        assert "chain model pull" in reader.text
        assert "gateway qjk " in await reader.press("backspace")

        await reader.sees("1 hit")
        await reader.press("enter", until="circuit breaker --solves--> timeout")
        assert "gateway qjk" in await reader.press("backspace")
        assert "scope:*" in await reader.press("escape")


@slow
@piloted
async def test_the_last_hit_fetches_more(chain, user_home):
    for number in range(25):
        notes.write_note(user_home / "many", f"n{number}", title=f"Cache rule {number}")
    chain.run("source", "add", user_home / "many")
    async with browsing(chain, "cache") as reader:
        await reader.sees("The best 20 hits")
        await reader.press("pagedown", "pagedown", "pagedown", until="20 of 25")


@slow
@piloted
async def test_meaning_finds_what_shares_no_word(chain, kb, with_model, monkeypatch):
    monkeypatch.setattr(searching, "PATIENCE_SECONDS", 60)
    async with browsing(chain, "continuous integration testsuite freezes") as reader:
        await reader.sees("by words and meaning")
        assert "Tests hang on CI" in reader.text


@slow
@pytest.mark.parametrize("outcome", ["failed", "timed out"])
@piloted
async def test_the_hits_by_words_stay_if_the_second_ranking_does_not_come(chain, kb, monkeypatch, outcome):
    released = threading.Event()
    search = searching.search

    def faulty(index, query, *, k, mode):
        if mode == "bm25":
            return search(index, query, k=k, mode=mode)
        released.wait(60)
        raise Unavailable("model_failed", "The model failed.", "Try again.")

    monkeypatch.setattr(searching, "search", faulty)
    monkeypatch.setattr(searching, "model_folder", lambda home: "there")
    monkeypatch.setattr(searching, "PATIENCE_SECONDS", 60 if outcome == "failed" else 1)
    async with browsing(chain, "gateway") as reader:
        if outcome == "failed":
            assert "circuit breaker" in await reader.sees("refining")
            released.set()
        assert "circuit breaker" in await reader.sees(outcome)
        released.set()
