"""Finishing the last word of a query."""

from hub.knowledge.completion import completed
from hub.knowledge.index import open_index
from tests.support.notes import write_note


def test_only_a_word_that_no_active_note_has_is_finished(chain, user_home):
    folder = user_home / "notes"
    write_note(folder, "pool", "Call chargeCard for the cardinal theory. 接続を再利用する", title="Postgres connection")
    write_note(folder, "old", title="Heroku", status="retired")
    chain.run("source", "add", folder)
    finished = {"postg": "postgres", "slow POS": "slow postgres", "db-connecti": "db-connection"}
    left = ["", "po", "postg ", "postg?", "card", "the", "hero", "zzz", "再利用", '"', "x" * 5000]

    with open_index(chain.home) as index:
        assert {query: completed(index, query) for query in finished} == finished
        assert [completed(index, query) for query in left] == left
