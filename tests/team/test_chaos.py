"""Laptops sync and two reviewers decide, while a replica is killed and PostgreSQL crashes, each during a run."""

import contextlib
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hub.errors import Unavailable
from hub.team.sync import sync
from tests.conftest import need
from tests.support.postgres import programs_folder, running_postgres
from tests.support.server import wait_until
from tests.support.team import SHOP_KEY, balancer, bearer, inbox_line, make_laptop, make_token, replicas

WAVES = 10
LOCK_HOLDERS = "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory'"


@pytest.fixture
def own_postgres():
    need(programs_folder(), "PostgreSQL is not installed")
    with running_postgres() as server:
        yield server


def keep_syncing(laptop, waves, gates):
    for wave, lines in enumerate(waves):
        gates[wave * len(gates) // WAVES].wait()
        laptop.queue(*lines)
        with contextlib.suppress(Unavailable):
            sync(laptop.home)
        time.sleep(0.1)


def keep_reviewing(url, token, stop):
    while not stop.wait(0.1):
        with contextlib.suppress(httpx.TransportError), httpx.Client(base_url=url, verify=False, timeout=120) as http:
            http.headers.update(bearer(token))
            listed = http.get("/api/improve/proposals", params={"status": "draft,approved,failed", "limit": 3})
            assert listed.status_code in (200, 503), listed.text
            for proposal in listed.json().get("proposals", []):
                for reply in (
                    http.post(f"/api/improve/proposals/{proposal['id']}/approve", json={"append": True}),
                    http.post("/api/improve/apply", json={"proposalIds": [proposal["id"]]}),
                ):
                    assert reply.status_code in (200, 409, 503), reply.text


@pytest.mark.postgres
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("clients", "captures", "lessons"), [(3, 300, 4), (20, 20_000, 60)])
@pytest.mark.slow
def test_each_capture_is_evidence_once_and_the_hub_recovers(chain, own_postgres, tmp_path, clients, captures, lessons):
    database, rng = own_postgres.url("postgres"), random.Random(9)
    chain.env["CHAIN_DATABASE_URL"] = database
    chain.run("config", "set", "brainPipeline.reflectEveryMinutes", 0.005)
    tags = ({}, {"repo_hint": "shop", "project_key": SHOP_KEY})
    picks = (rng.randrange(lessons) for _ in range(captures))
    lines = [inbox_line(f"Always run check_{n} before you deploy service_{n}", **tags[n % 2]) for n in picks]

    def named(number):
        return {"CHAIN_DATABASE_URL": f"{database}&application_name={number}"}

    def count(condition):
        return own_postgres.sql(f"SELECT count(*) FROM {condition}")[0][0]

    def runner():
        return int(wait_until(lambda: own_postgres.sql(LOCK_HOLDERS), 300)[0][0])

    gates, stop = [threading.Event() for _ in range(3)], threading.Event()
    with (
        replicas(chain, tmp_path, 2, named) as hubs,  # on an empty database, which they race to migrate
        balancer([hub.port for hub in hubs]) as port,
        ThreadPoolExecutor(clients + 2) as pool,
        contextlib.ExitStack() as on_failure,
    ):
        for event in (*gates, stop):
            on_failure.callback(event.set)
        url = f"http://127.0.0.1:{port}"
        laptops = [
            make_laptop(tmp_path / f"l{n}", url, make_token(chain, f"l{n}", "agent"), share=["shop", "--hub-wide"])
            for n in range(clients)
        ]
        reviews = [pool.submit(keep_reviewing, url, make_token(chain, name, "reviewer"), stop) for name in "ab"]
        waves = [[lines[n::clients][wave::WAVES] for wave in range(WAVES)] for n in range(clients)]
        syncs = [pool.submit(keep_syncing, laptop, own, gates) for laptop, own in zip(laptops, waves, strict=True)]

        gates[0].set()
        wait_until(lambda: count("proposal WHERE status = 'applied'"), 300)
        gates[1].set()
        wait_until(lambda: count("evidence") > captures * 0.4, 300)
        hubs[victim := runner()].process.kill()
        survivor = hubs[1 - victim]
        gates[2].set()
        time.sleep(0.15)
        runner()
        own_postgres.stop()
        with httpx.Client(base_url=survivor.url, verify=False) as probe:
            assert [probe.get(f"/api/{name}").status_code for name in ("health", "ready")] == [200, 503]
            own_postgres.start()
            wait_until(lambda: probe.get("/api/ready").status_code == 200)

        for finished in syncs:
            finished.result()
        for laptop in laptops:
            sync(laptop.home)
        wait_until(lambda: count("evidence") == captures, 600)
        wait_until(lambda: any(r.done() for r in reviews) or not count("proposal WHERE status != 'applied'"), 600)
        stop.set()
        for finished in reviews:
            finished.result()
        sync(laptops[0].home)

    assert {row[0] for row in own_postgres.sql("SELECT capture_id FROM evidence")} == {line["id"] for line in lines}
    assert own_postgres.sql("SELECT sum(evidence_count) FROM proposal") == [(captures,)]
    applies = Counter(row[0] for row in own_postgres.sql("SELECT proposal_id FROM activity WHERE kind = 'apply'"))
    assert (set(applies.values()), len(applies), count("journal")) == ({1}, count("proposal"), 0)
    expected = sorted({line["summary"] for line in lines})
    for machine in (chain, laptops[0]):
        assert sorted(row["summary"] for row in machine.json("learnings")) == expected
    bullets = [line for line in (chain.root / "rules" / "general.md").read_text().splitlines() if "<!-- L-" in line]
    assert len(bullets) == len({line["summary"] for line in lines if "repo_hint" not in line})
    assert '"exception"' not in survivor.log.read_text()
