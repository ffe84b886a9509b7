import os
import signal
import socket
import time
from pathlib import Path

import httpx
import pytest

from hub.server.jobs import JOBS
from hub.server.schedule import Job
from tests.support.chain import snapshot
from tests.support.server import hub_process, serving, wait_until

OFTEN = 0.002  # minutes


def every(chain, minutes):
    chain.run("config", "set", "brainPipeline.reflectEveryMinutes", minutes)


def status(url):
    return httpx.get(f"{url}/api/pipeline/status").json()


def activity(url):
    return httpx.get(f"{url}/api/pipeline/activity").json()["activity"]


def wait_for_runs(url, count=3):
    for _ in range(count):
        due = status(url)["nextRunAt"]
        wait_until(lambda due=due: status(url)["nextRunAt"] != due)


def test_it_proposes_leaves_noise_and_follows_the_settings(chain):
    chain.capture("Compare money as integer cents, never as floats")
    chain.capture("Session started")
    with serving(chain, jobs=JOBS) as url:
        assert status(url)["nextRunAt"]
        assert status(url)["inbox"]["total"] == 2  # a first start has missed nothing
        every(chain, OFTEN)
        (run,) = wait_until(lambda: activity(url))
        assert (run["kind"], run["actor"]) == ("run", "schedule")
        assert status(url)["inbox"] == {"total": 1, "keep": 0, "noise": 1}

        before = snapshot(chain.root / "learnings")
        wait_for_runs(url)
        assert (activity(url), snapshot(chain.root / "learnings")) == ([run], before)

        chain.run("config", "set", "advanced.experimentalEngine", "false")
        wait_until(lambda: status(url)["nextRunAt"] is None)
    assert [row["status"] for row in chain.json("proposals", "--status", "all")] == ["draft"]


def test_a_missed_run_comes_once_at_start(chain, monkeypatch):
    monkeypatch.setenv("CHAIN_NOW", "2026-03-02T09:00:00Z")
    with serving(chain, jobs=JOBS):
        chain.capture("Compare money as integer cents, never as floats")
    monkeypatch.setenv("CHAIN_NOW", "2026-03-03T09:00:00Z")
    with serving(chain, jobs=JOBS) as url:
        assert len(wait_until(lambda: activity(url))) == 1
        chain.capture("Freeze the clock in invoice tests")
    with serving(chain, jobs=JOBS) as url:
        time.sleep(0.3)
        assert status(url)["inbox"]["total"] == 1


def test_a_failed_run_is_in_activity_and_the_next_still_comes(chain):
    obstacle = Path(chain.home.archive)
    obstacle.write_text("a file where the folder belongs")
    chain.capture("Compare money as integer cents, never as floats")
    every(chain, OFTEN)
    with serving(chain, jobs=JOBS) as url:
        failure = wait_until(lambda: activity(url))[-1]
        assert (failure["kind"], "learnings/archive" in failure["summary"]) == ("failure", True)
        obstacle.unlink()
        wait_until(lambda: status(url)["pendingProposals"] == 1)


def test_an_unexpected_fault_is_in_activity_once_and_the_job_goes_on(chain):
    turns = []

    def faulty(store, place):
        turns.append(place)
        raise KeyError("colour")

    with serving(chain, jobs=[Job("paint", faulty, lambda settings: 0.1)]) as url:
        wait_until(lambda: len(turns) >= 3)
        assert [row["summary"] for row in activity(url)] == ["The job paint failed: KeyError('colour')"]


def test_two_hubs_and_the_command_make_each_capture_evidence_once(chain):
    every(chain, OFTEN)
    with serving(chain, jobs=JOBS) as first, serving(chain, jobs=JOBS) as second:
        sent = []
        for number in range(24):
            line = {"event": "correction", "summary": f"Keep service {number % 4} behind the gateway"}
            sent.append(httpx.post(f"{(first, second)[number % 2]}/api/captures", json=line).json()["id"])
            if number % 8 == 0:
                chain.run("reflect", "--improve")
    chain.run("reflect", "--improve")
    assert sorted(item["id"] for row in chain.json("proposals") for item in row["evidence"]) == sorted(sent)


@pytest.mark.slow
def test_a_note_edited_by_hand_reaches_the_api(chain):
    learned = chain.learn("Name every constraint")
    note = Path(chain.home.notes, f"{learned['learning_id']}.md")
    with serving(chain, jobs=JOBS) as url:
        note.write_text(note.read_text().replace("every constraint", "each index"))
        wait_until(lambda: "Name each index" in httpx.get(f"{url}/api/learnings").text)


@pytest.mark.slow
def test_sigterm_during_a_run_loses_nothing(chain):
    lines = [{"id": f"C-{n:012d}", "event": "note", "summary": f"Keep shard {n % 50} read-only"} for n in range(4000)]
    chain.queue(*lines)
    every(chain, OFTEN)
    with hub_process(chain) as (process, _):
        wait_until(lambda: os.path.isdir(chain.home.archive))
        process.send_signal(signal.SIGTERM)
        assert (process.wait(120), process.stderr.read()) == (0, "")
    assert sum(row["evidence_count"] for row in chain.json("proposals")) + len(chain.json("inbox")) == 4000


def test_a_busy_port_is_a_clear_message(chain):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is already in use" in chain.run("hub", "--no-open", "--port", port, status=1).stderr


def test_another_address_is_refused_without_tokens(chain):
    assert "token" in chain.run("hub", "--no-open", "--port", "0", "--host", "0.0.0.0", status=1).stderr.lower()


@pytest.mark.slow
def test_the_demo_touches_nothing_of_the_user_and_leaves_nothing(chain, user_home, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    before = snapshot(user_home)
    with hub_process(chain, "--demo", env={"TMPDIR": str(scratch)}) as (_, url):
        assert url.startswith("http://127.0.0.1:")
        waiting = httpx.get(f"{url}/api/improve/proposals?status=draft", timeout=60).json()["proposals"]
        assert {row["risk_level"] for row in waiting} >= {"low", "high"}
        proofs = [row["check_proof"] for row in waiting if row["suggested_check"]]
        assert "git push --force origin search" in [proof["mistake"] for proof in proofs]
        notes = httpx.get(f"{url}/api/learnings", timeout=60).json()["learnings"]
        assert {clause["kind"] for row in notes for clause in row["check"] or ()} == {"file", "content", "step"}
        insights = httpx.get(f"{url}/insights", timeout=60).text
        assert all(row["id"] in insights.partition("Stops by rule")[2] for row in notes if row["check"])
        moved = {"global_file": "~/.claude/CLAUDE.md"}
        one = f"{url}/api/improve/proposals/{waiting[0]['id']}"
        httpx.patch(one, json=moved, timeout=60)
        httpx.post(f"{one}/approve", json={"confirmGlobal": True}, timeout=60)
        assert httpx.post(f"{url}/api/improve/apply", timeout=60).json()["applied"] == 1
    assert (snapshot(user_home), list(scratch.iterdir())) == (before, [])
