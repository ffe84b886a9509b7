import subprocess
import sys

import pexpect
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hub.knowledge.index import open_index
from hub.knowledge.search import search
from tests.support.chain import EXECUTABLE
from tests.support.notes import found, write_note

NOTES = {
    "hanging": "Hanging tests: a child process kept the pipe open.",
    "hook": "Run pre-commit before pushing.",
    "apart": "Commit early, commit often, and commit pre-release builds too. A snake sheds in any case.",
    "cpp": "Templates in C++17 need care.",
    "sharp": "Async void in C# swallows errors.",
    "plain-c": "In C the caller frees. C has no destructors, and C strings end in zero.",
    "snake": "Name it in snake_case.",
    "logic": "Filters combine with AND, OR, NOT and NEAR.",
    "ratio": "The ratio a:b must be open to change; chain steps with && only.",
    "composed": "Le café est déjà prêt.",
    "decomposed": "Un re\u0301sume\u0301 nai\u0308f.",
    "chinese": "提交前运行pytest测试",
    "japanese": "コミットの前にデータベースを移行する。",
    "korean": "배포하기 전에 테스트를 실행하세요.",
    "russian": "Всегда запускайте Тесты.",
    "hindi": "हमेशा परीक्षण चलाएँ",
    "camel": "The PostToolUse event comes late.",
    "flag": "Never pass --no-verify; don't skip checks.",
}


@pytest.fixture
def notes(chain):
    for number, body in enumerate(NOTES.values()):
        write_note(chain.home.notes, f"n{number}", body, title="Note")
    return {f"n{number}": name for number, name in enumerate(NOTES)}


def test_odd_queries_are_text_and_find_their_note_first(chain, notes):
    wanted = {
        "why do the tests hang on CI?": "hanging",
        "pre-commit": "hook",
        '"run pre commit"': "hook",
        "C++": "cpp",
        "c#": "sharp",
        "C": "plain-c",
        "snake_case": "snake",
        "NOT": "logic",
        "NEAR(filters": "logic",
        "templates AND": "cpp",
        "a:b": "ratio",
        '"ratio': "ratio",
        "&&": "ratio",
        "title:ratio*": "ratio",
        "cafe DEJA": "composed",
        "cafe\u0301": "composed",
        "résumé": "decomposed",
        "测试": "chinese",
        "pytest": "chinese",
        "ｐｙｔｅｓｔ": "chinese",
        "为什么要运行测试": "chinese",
        "データベース": "japanese",
        "테스트": "korean",
        "тесты": "russian",
        "परीक्षण": "hindi",
        "posttooluse": "camel",
        "tool use": "camel",
        "--no-verify": "flag",
        "don't": "flag",
    }

    assert {query: next((notes[id] for id in found(chain, query)), None) for query in wanted} == wanted


def test_signs_and_quotation_marks_narrow_a_search(chain, notes):
    def names(query):
        return [notes[id] for id in found(chain, query)]

    assert names("C++") == ["cpp"]
    assert names("pre-commit") == ["hook", "apart"]
    assert names('"pre commit"') == ["hook"]
    assert names('"pushing before"') == ["hook"]  # nowhere in that order, so the words will do
    assert names("试测") == names("zebra") == names(" ") == []


@pytest.mark.parametrize(
    ("query", "marked"),
    [("hang", ["Hanging"]), ("c++", ["C++"]), ("cafe", ["café"]), ("测试", ["测试"]), ("pre-commit", ["pre-commit"])],
)
def test_a_snippet_is_the_notes_text_with_the_match_marked(chain, notes, query, marked):
    row = chain.json("search", "--bm25", query)[0]

    assert row["snippet"] == NOTES[notes[row["id"]]]
    assert [row["snippet"][start:end] for start, end in row["matches"]] == marked


def test_a_snippet_shows_the_place_where_most_of_the_query_meets(chain):
    write_note(chain.home.notes, "long", f"walrus {'filler ' * 90_000}the walrus met a badger {'walrus ' * 30_000}")

    (row,) = chain.json("search", "--bm25", "walrus badger")

    assert row["snippet"].startswith("…filler") and row["snippet"].endswith("walrus…")
    assert "the walrus met a badger" in row["snippet"]
    assert len(row["snippet"]) < 210


def test_search_takes_active_notes_of_every_project_unless_narrowed(chain, project, user_home):
    write_note(project / ".chain-hub/learnings", "ours", "walrus")
    write_note(chain.home.notes, "titled", title="Walrus")
    write_note(chain.home.notes, "replaced", title="Walrus", status="superseded")
    write_note(chain.home.notes, "dropped", title="Walrus", status="retired")
    write_note(user_home / "kb", "theirs", "text", symptoms=["a walrus appears"])
    chain.run("source", "add", "kb")

    assert sorted(found(chain, "walrus")) == ["ours", "theirs", "titled"]
    assert found(chain, "walrus", "-k", "1") == ["titled"]
    assert found(chain, "walrus", "--project", "Shop") == ["ours"]
    assert found(chain, "walrus", "--source", "KB") == ["theirs"]
    assert chain.run("search", "walrus", "--format", "json").stdout == chain.run("search", "walrus", "--json").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("x", "-k", "0"), "1 to 1,000"),
        (("x", "--source", "typo"), "No source"),
        (("x", "--project", "it's"), "No linked project"),
        (("x" * 10_001,), "10,000 characters"),
    ],
)
def test_a_wrong_search_is_refused_with_its_cause(chain, flags, cause):
    assert cause in chain.run("search", *flags, status=1).stderr


def test_without_the_model_search_runs_on_words_and_says_so(chain, notes):
    assert "chain model pull" in chain.run("search", "hang").stderr
    with open_index(chain.home) as index:
        assert search(index, "hang", mode="hybrid").mode == "bm25"


def test_a_large_index_scores_sparingly_and_finds_the_same_best_notes(chain, monkeypatch):
    for number in range(120):
        write_note(
            chain.home.notes, f"n{number:03}", f"common {('red', 'blue', 'big')[number % 3]} {number % 4 * 'x '}"
        )
    write_note(chain.home.notes, "a-both", "red blue")
    write_note(chain.home.notes, "a-warm", "walrus red")
    write_note(chain.home.notes, "a-cool", "walrus pink")
    queries = ("walrus", "walrus big", "red blue", "red-blue", "pink walrus common")
    exhaustive = [found(chain, query)[0] for query in queries]

    monkeypatch.setattr("hub.knowledge.ranking._SMALL_INDEX", 10)
    monkeypatch.setattr("hub.knowledge.ranking._MOST_NOTES_TO_SCORE", 12)

    assert [found(chain, query)[0] for query in queries] == exhaustive
    assert found(chain, "walrus red")[:2] == ["a-warm", "a-cool"]
    assert len(found(chain, "common")) == len(found(chain, "walrus common")) == 10


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text() | st.lists(st.sampled_from([*"\"'*^:()-+#\0\x02\x1f\ud800\u0301测 c", "AND", "NEAR", "pre"])).map("".join)
)
def test_no_query_is_an_error(chain, notes, query):
    with open_index(chain.home, refresh=False) as index:
        scores = [hit.score for hit in search(index, query, mode="bm25").hits]

    assert scores == sorted(scores, reverse=True)


def test_on_a_terminal_matches_are_coloured_and_a_notes_escapes_do_nothing(chain, monkeypatch):
    write_note(chain.home.notes, "loud", "\x1b[2J the \x02walrus \x1b]0;owned\x07", title="Title \x1b[31m")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    shown = pexpect.run(f"{EXECUTABLE} search --bm25 walrus").decode()

    assert "\x1b[1;33mwalrus\x1b[0m" in shown
    assert shown.count("\x1b") == 2


def test_a_word_search_loads_no_heavy_library(chain, notes):
    chain.run("reindex")
    script = "import sys; from hub.cli.main import main; main(['search', '--bm25', 'hang']); print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert "n0" in loaded
    assert not {"numpy", "onnxruntime", "yaml", "rich", "sqlmodel", "litestar"} & set(loaded)


def test_only_the_successor_is_found_though_the_old_note_says_nothing(chain):
    write_note(chain.home.notes, "old", title="Walrus walrus")
    write_note(chain.home.notes, "new", title="A walrus and its tusks", supersedes="old")
    write_note(chain.home.notes, "selfish", title="Badger", supersedes="selfish")

    assert found(chain, "walrus", "-k", "1") == ["new"]
    assert found(chain, "badger") == ["selfish"]


def test_a_snippet_does_not_repeat_the_title(chain):
    write_note(chain.home.notes, "note", "# Walrus tusks\n\nA walrus is heavy.")

    assert chain.json("search", "--bm25", "walrus tusks")[0]["snippet"] == "A walrus is heavy."


def test_a_note_with_the_whole_query_word_for_word_comes_before_a_paraphrase(chain, with_model):
    body = "We moved the cluster to new racks. The nodes came up in turn. The build fails when the cache is cold."
    write_note(chain.home.notes, "move", body, title="Moving the cluster")
    write_note(
        chain.home.notes, "warm", "A cold cache makes each build fail.", title="Builds break without a warm cache"
    )
    query = "the build fails when the cache is cold"

    assert [row["id"] for row in chain.json("search", query)] == found(chain, query) == ["move", "warm"]
