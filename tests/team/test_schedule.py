import contextlib
import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hub.pipeline.write.journal import pipeline_lock
from hub.server.jobs import JOBS
from hub.server.schedule import Job
from hub.store.database import open_store
from hub.team.sync import last_sync
from tests.support.server import serving, wait_until


@pytest.mark.both_databases
def test_one_replica_keeps_a_job_until_it_goes(chain):
    runs, polls = [], []

    def jobs(name):
        poll = Job("poll", lambda *_: polls.append(name), lambda _: 0.1, on_each_replica=True)
        return [Job("once", lambda *_: runs.append(name), lambda _: 0.3), poll]

    with contextlib.ExitStack() as first, contextlib.ExitStack() as second:
        hubs = {"a": first, "b": second}
        for name, hub in hubs.items():
            hub.enter_context(serving(chain, jobs=jobs(name)))
        wait_until(lambda: polls.count("b") > 12 and len(set(runs[-4:])) == 1 and len(runs) >= 4)
        hubs.pop(runs[-1]).close()
        wait_until(lambda: runs[-1] in hubs)
    assert set(polls) == {"a", "b"}


def test_a_laptops_own_hub_syncs_on_its_schedule(chain, team):
    laptop = team.laptop("one", share=["--hub-wide"])
    laptop.capture("Use pnpm")
    (job,) = (dataclasses.replace(job, seconds=lambda _: 0.1) for job in JOBS if job.name == "sync")
    with serving(laptop, jobs=[job]):
        assert wait_until(lambda: chain.json("inbox"))[0]["actor"] == "one"


def test_a_session_start_syncs_in_the_background(chain, team):
    laptop = team.laptop("one", share=["shop"])
    laptop.capture("Use pnpm", cwd=laptop.repo)
    start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(laptop.repo)}
    laptop.spawn("hook", "claude", stdin=json.dumps(start), cwd=laptop.repo, env={"CHAIN_NO_REFRESH": ""})
    wait_until(lambda: last_sync(laptop.home).succeeded_at)
    assert [row["summary"] for row in chain.json("inbox")] == ["Use pnpm"]


def test_captures_go_on_while_many_decisions_wait_for_a_run(chain, team):
    path = f"/api/improve/proposals/{chain.propose('Use pnpm')['id']}/approve"
    with ThreadPoolExecutor(12) as pool:
        with open_store(chain.home) as store, pipeline_lock(store):
            waiting = [pool.submit(team.http.post, path, timeout=120) for _ in range(12)]
            for _ in range(20):
                assert team.http.post("/api/captures", json={"summary": "Use uv"}, timeout=30).status_code == 201
        assert sorted(one.result().status_code for one in waiting) == [200] + [409] * 11
