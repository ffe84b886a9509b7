import json

import pytest

from tests.conftest import SAMPLES

CHATTER = {
    "Session started",
    "Session ended",
    "Session ended (41 tool calls, 6 files changed)",
    "ok",
    "test",
    "wip",
    "Ran git status",
    "Done, looks good",
    "Context compacted, continuing from the previous conversation",
}


@pytest.fixture(params=["words", pytest.param("model", marks=pytest.mark.model)])
def reasons(request, chain):
    """Puts summaries in the inbox, and returns why each is noise."""
    if request.param == "model":
        request.getfixturevalue("with_model")

    def judge(summaries):
        chain.queue(*({"event": "note", "skill_slug": "general", "summary": summary} for summary in summaries))
        return {row["summary"]: row["noise"] for row in chain.json("inbox")}

    return judge


def test_a_week_of_captures_loses_its_chatter_and_none_of_its_lessons(reasons):
    lines = (SAMPLES / "week-of-captures.jsonl").read_text(encoding="utf-8").splitlines()

    found = reasons([json.loads(line)["summary"] for line in lines])

    assert {summary for summary, reason in found.items() if reason} == CHATTER


def test_short_and_foreign_lessons_are_kept(reasons):
    lessons = [
        "use bun",
        "Freeze the clock",
        "Tag each release",
        "Version every route",
        "no jQuery",
        "Use pnpm",
        "prefer tabs",
        "never amend",
        "Run tests first",
        "Always run the tests",
        "Niemals direkt auf main pushen",
        "Evita los imports circulares",
        "Wspólne typy trzymaj w osobnym pakiecie",
        "不要在循环里查询数据库",
        "設定ファイルは手で編集しない",
        "Храни даты в UTC",
        "אל תשתמש במשתנים גלובליים",
        "ห้ามแก้ไขไฟล์ที่สร้างอัตโนมัติ",
        "Χρησιμοποίησε απόλυτες διαδρομές",
    ]
    assert {summary: reason for summary, reason in reasons(lessons).items() if reason} == {}


def test_the_reason_names_the_kind_of_noise(reasons):
    expected = {
        "thanks, great": "conversation",
        "just a test, ignore": "test of capturing",
        "Updated the tests and pushed": "progress",
        "CI is down again today": "one moment",
        "Quality is important": "Too general",
    }
    found = reasons(expected)

    assert {summary: found[summary] for summary in expected if expected[summary] not in (found[summary] or "")} == {}
