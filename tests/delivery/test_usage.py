from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hub.delivery import usage as usage_module
from hub.delivery.log import ROLL_UP_BYTES, record, spool_file
from hub.delivery.usage import Week, open_usage, roll_up
from hub.home.clock import now
from tests.support.chain import snapshot
from tests.support.delivery import Agent, add_note, wait_for_refresh


def delivered(chain, learning="L-1"):
    with open_usage(chain.home) as usage:
        return usage.tally(learning).delivered


def test_deliveries_and_blocks_are_counted_without_their_text(chain, project, agent):
    rule = add_note(chain, "Freeze the clock in invoice tests")
    guard = add_note(chain, "Use pnpm", commands=["npm"], enforce="block")
    quiet = Agent(chain, project)
    quiet.start()
    text = agent.prompt("invoice tests for hunter2")
    reasons = [agent.attempt("npm login hunter2")[1] for _ in range(2)]
    assert not any(b"hunter2" in content for content in snapshot(chain.root).values())

    with open_usage(chain.home) as usage:
        assert (usage.tally(rule).delivered, usage.tally(guard).blocked, usage.tally(guard).delivered) == (1, 2, 0)
        seen = [usage.was_delivered(rule, session) for session in (agent.session, quiet.session, "unseen", None)]
        assert seen == [True, False, None, None]
        assert usage.was_delivered(rule, agent.session, before=now() - 60) is False
        tokens = {session.id: session.tokens for session in usage.sessions()}
        assert tokens == {quiet.session: 0, agent.session: len("".join([text, *reasons])) // 4}


def test_weeks_start_on_monday_and_old_sessions_leave_only_their_sums(chain, monkeypatch):
    for day, session, project in (("2026-03-01", "a", "p"), ("2026-03-02", "b", "p"), ("2026-12-06", "c", "q")):
        monkeypatch.setenv("CHAIN_NOW", f"{day}T23:30:00Z")
        record(chain.home, "delivered", ["L-1", "L-2"], session=session, project_id=project, bytes=40)
        record(chain.home, "opened", ["L-1"], project_id=project)

    with open_usage(chain.home) as usage:
        assert usage.weeks("p") == [Week("2026-02-23", 2, 0, 1, 1, 10), Week("2026-03-02", 2, 0, 1, 1, 10)]
        assert [session.id for session in usage.sessions()] == ["c"]
        assert (len(usage.days_of_use()), len(usage.days_of_use("q"))) == (3, 1)
        tally = usage.tallies()["L-1"]
        assert (tally.delivered, tally.opened) == (3, 3)
        assert (tally.first_matched[:10], tally.last_matched[:10]) == ("2026-03-01", "2026-12-06")


def test_lines_logged_during_roll_ups_count_once(chain):
    def work(number):
        record(chain.home, "delivered", ["L-1"])
        if number % 20 == 0:
            roll_up(chain.home)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(400)))
    assert delivered(chain) == 400


def test_a_roll_up_that_dies_after_its_commit_counts_once(chain, monkeypatch):
    record(chain.home, "delivered", ["L-1"])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(usage_module, "remove", lambda file: 1 / 0)
        roll_up(chain.home)
    record(chain.home, "delivered", ["L-1"])
    assert delivered(chain) == 2


def test_torn_lines_and_damaged_sums_cost_only_themselves(chain):
    roll_up(chain.home)
    Path(chain.home.state, "deliveries.db").write_bytes(b"junk" * 2000)
    Path(spool_file(chain.home)).write_bytes(b'\xff\n{}\n[1,2,3,4,5,6,7]\n[1e999,"x",[],"","","",0]\n[17,"deliv')
    record(chain.home, "delivered", ["L-1"])
    assert delivered(chain) == 1


def test_a_full_spool_is_rolled_up_in_the_background(chain, project):
    add_note(chain, "Any")
    record(chain.home, "delivered", ["L-1"])
    spool = Path(spool_file(chain.home))
    line = spool.read_bytes()
    count = ROLL_UP_BYTES // len(line) + 1
    spool.write_bytes(line * count)

    Agent(chain, project, refresh=True).attempt("ls")
    wait_for_refresh(chain)

    assert not spool.exists()
    assert delivered(chain) == count
