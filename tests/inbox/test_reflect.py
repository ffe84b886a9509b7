import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.inbox.batches import Sorting, drain
from hub.inbox.fields import clean_fields
from hub.inbox.lines import as_lines, read_lines
from hub.inbox.screening import in_doubt
from tests.conftest import SAMPLES
from tests.support.chain import snapshot
from tests.support.loop import evidence_ids, line

pytestmark = pytest.mark.both_databases


def test_reflect_groups_by_asset_and_project_and_archives_the_inbox(chain):
    chain.queue(line("Freeze the clock", repo_hint="shop"), line("Shuffle\nthe order"), line("Go", skill_slug="deploy"))

    result = chain.json("reflect")

    draft = Path(result["draft"]).read_text()
    assert draft.index("Skill `deploy`") < draft.index("Skill `testing` (2 events)") < draft.index("### Project shop")
    assert ": Shuffle the order\n" in draft
    assert (result["distilled"], chain.json("inbox")) == (3, [])
    assert not Path(chain.home.database).exists()
    assert "inbox empty" in chain.run("reflect").stdout


def test_a_dry_run_writes_nothing(chain):
    chain.queue(line("Freeze the clock"), "{torn")
    before = snapshot(chain.root)
    assert "Freeze the clock" in chain.run("reflect", "--dry-run", "--improve").stdout
    assert snapshot(chain.root) == before


def test_two_reflects_at_one_instant_keep_their_own_files(chain):
    for summary in ("Freeze the clock", "Shuffle the order"):
        chain.capture(summary)
        chain.run("reflect", env={"CHAIN_NOW": "2026-03-02T09:00:00Z"})
    assert len(list(Path(chain.home.archive).iterdir())) == len(list(Path(chain.home.drafts).iterdir())) == 2


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"summary":"use u', "not JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b'{"summary": ""}', "empty"),
        (b'{"summary": ["a"]}', "not text"),
        (b'{"summary": "caf\xe9"}', "not UTF-8"),
        (b'{"summary": "%s"}' % (b"x" * 2001), "2,000"),
        (b"[" * 100_000, "not JSON"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_set_aside_with_its_cause(chain, bad, cause):
    chain.queue(line("Freeze the clock"))
    with open(chain.home.inbox, "ab") as inbox:
        inbox.write(bad)
    chain.capture("Shuffle the order")

    result = chain.run("reflect", "--json")

    (kept,) = (chain.root / "learnings/quarantine").iterdir()
    assert json.loads(result.stdout)["distilled"] == 2
    assert "line 2" in result.stderr
    assert cause in result.stderr
    assert json.loads(kept.read_text())["text"][:12] == bad[:12].decode()


def test_an_inbox_as_editors_save_it_reads_the_same(chain):
    clean = (SAMPLES / "week-of-captures.jsonl").read_bytes()
    Path(chain.home.inbox).write_bytes(clean)
    expected = chain.json("inbox")
    Path(chain.home.inbox).write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b" \r\n\r\n").rstrip())
    assert chain.json("inbox") == expected


def test_odd_values_from_other_programs_go_through(chain):
    chain.queue(
        {"summary": "No other field at all"},
        {"Event": "Correction", "Summary": "Keys in capitals", "ts": "2 March 2026 10:00 +02:00", "id": 1},
        line("A NUL \0 and a lone \ud800 half", event="warning", ts="yesterday", tags="git", session_id=7, id=1),
        line("Line\u2028separator", ts="2026-03-02T07:30:00"),
    )
    assert [row["summary"][:4] for row in chain.json("inbox")] == ["Line", "Keys", "No o", "A NU"]
    chain.run("reflect", "--improve")
    assert len(evidence_ids(chain)) == 4


def test_identical_lines_count_each_but_a_second_import_does_not(chain):
    for _ in range(2):
        chain.queue(*[line("Freeze the clock")] * 50)
        chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    assert len(proposal["evidence"]) == 50


def test_lines_without_a_time_count_again_in_a_later_batch(chain):
    for _ in range(2):
        chain.queue({"summary": "Freeze the clock"})
        chain.run("reflect", "--improve")
    assert len(evidence_ids(chain)) == 2


def test_a_writer_without_the_lock_loses_nothing_to_a_reflect(chain):
    chain.queue(line("Freeze the clock"))
    with open(chain.home.inbox, "a") as early:

        def write_late(captures):
            early.write(json.dumps(line("Shuffle the order")) + "\n")
            early.flush()
            return Sorting(distill=captures)

        drain(chain.home, write_late)
    assert [row["summary"] for row in chain.json("inbox")] == ["Shuffle the order"]


def test_a_line_without_id_or_time_can_be_deleted_by_its_listed_id(chain):
    chain.queue({"summary": "Freeze the clock"}, {"summary": "Freeze the clock"}, {"summary": "Tag each release"})
    assert chain.json("inbox", "--delete", chain.json("inbox")[0]["id"]) == {"deleted": 1}
    assert len(chain.json("inbox")) == 2


def test_cleanup_is_restorable_once_and_not_recommended_again(chain):
    shutil.copy(SAMPLES / "week-of-captures.jsonl", chain.home.inbox)
    noise = [row["id"] for row in chain.json("inbox") if row["noise"]]

    done = chain.json("inbox", "--clean-up")

    assert len(noise) >= 8
    assert (done["deleted"], done["distilled"]) == (len(noise), 60 - len(noise))
    assert [chain.json("inbox", "--restore")["restored"] for _ in range(2)] == [len(noise), 0]
    assert [(row["id"], row["noise"]) for row in chain.json("inbox")] == [(key, None) for key in noise]
    chain.run("reflect", "--improve")
    restored = [row for row in chain.json("proposals") if row["evidence"][0]["id"] in noise]
    assert {row["risk_level"] for row in restored} == {"medium"}


JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.text(), lambda inner: st.lists(inner, max_size=2))
KEYS = st.sampled_from(["id", "ts", "event", "summary", "skill_slug", "repo_hint", "paths", "details", "restored"])


@given(st.lists(st.binary(max_size=30) | st.dictionaries(KEYS, JSON).map(lambda row: json.dumps(row).encode())))
def test_any_line_is_a_capture_or_a_bad_line_and_reads_back_the_same(lines):
    first = read_lines(b"\n".join(lines), "batch")
    again = read_lines(as_lines(first.captures), "another")
    assert (again.captures, again.bad) == (first.captures, [])
    assert all(row["summary"].strip() and row["id"].startswith("C-") for row in first.captures)


TEXT = st.sampled_from(["", " ", "note", "Note", " a", "a\0", "C-aaaaaaaaaaaa", "2026-03-02", "password=hunter2x9"])
NAMES = st.sampled_from(["id", "ts", "event", "summary", "skill_slug", "session_id", "paths", "restored", "other"])
RECORD = st.dictionaries(NAMES, TEXT, max_size=2).map({"event": "note", "skill_slug": "", "summary": "Use pnpm"}.__or__)


@given(st.lists(RECORD | st.dictionaries(NAMES, TEXT)))
def test_a_record_that_skips_cleaning_is_one_that_cleaning_leaves_alone(records):
    doubted = in_doubt(records)
    spared = [record for position, record in enumerate(records) if position not in doubted]
    assert [clean_fields(record) for record in spared] == spared


def test_a_key_given_twice_hides_no_secret_in_the_archive():
    queued = b'{"event":"note","skill_slug":"","summary" :"password=hunter2x9","summary":"Use pnpm"}'
    assert b"hunter2x9" not in as_lines(read_lines(queued, "").captures)


def test_lines_without_an_id_get_the_ids_that_earlier_versions_gave():
    dated = b'{"ts":"2026-03-02T09:14:00Z","event":"note","skill_slug":"","summary":"Use pnpm"}\n'
    undated = b'{"summary":"Use pnpm"}\n'
    captures = read_lines(dated * 2 + undated * 2, "batch").captures
    assert [row["id"] for row in captures] == ["C-fkaghl0x3qw1", "C-wz1e1ljpkcvn", "C-wuzwnsg0mqhv", "C-i0krwchggnie"]
