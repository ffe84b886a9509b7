"""A team hub on SQLite and on PostgreSQL, beside a bare Litestar route.

The bare route is an async POST that returns a constant, under the same uvicorn settings. Both it and the hub are one
process, loaded from this one over 16 kept-alive connections on loopback. The hub checks a token, counts against the
rate limit, redacts, logs a JSON line and flushes each request to disk; PostgreSQL runs with `fsync` on. Batched sync is
a whole `sync()` of one laptop with 20,000 captures in its inbox: reading, sending, storing and marking them. The three
take turns for five rounds, and each figure is the median; the ratio is the median of each round's own.

The figures for a large team are taken on PostgreSQL, with 10,000 learnings and the counts of 1,000 laptops.
"""

import asyncio
import json
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.measure import Figure, median_seconds, seconds
from hub.home.ids import new_id
from hub.home.paths import Home
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import render_note
from hub.matching.scope import Scope
from hub.store.database import open_store
from hub.store.team_usage import open_team_usage
from hub.team import wire
from hub.team.intake import take_counts
from hub.team.sync import sync
from tests.support.chain import Chain
from tests.support.fresh import fresh_chain
from tests.support.postgres import running_postgres
from tests.support.team import SHOP_KEY, Replica, bearer, inbox_line, make_laptop, make_token, replicas

ROUNDS, CONNECTIONS, LOAD_SECONDS = 5, 16, 1.5
CAPTURES, LESSONS, LEARNINGS, LAPTOPS = 20_000, 200, 10_000, 1000

_BARE = """
import socket, sys, uvicorn
from litestar import Litestar, post
@post("/api/captures")
async def bare() -> dict[str, bool]:
    return {"ok": True}
config = uvicorn.Config(Litestar([bare], logging_config=None), log_level="warning", server_header=False, ws="none")
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
"""


def run(data: Path | None) -> Iterator[Figure]:
    with _bare_server() as bare, running_postgres(durable=True) as postgres:
        for name, url in (("SQLite", ""), ("PostgreSQL", postgres.url("postgres"))):
            with fresh_chain() as chain:
                chain.env["CHAIN_DATABASE_URL"] = url
                chain.run("config", "set", "team.capturesPerMinute", 1_000_000)
                chain.run("config", "set", "brainPipeline.reflectEveryMinutes", 0)
                token = make_token(chain, "load", "admin")
                with replicas(chain, chain.user_home) as (hub,):
                    yield from _captures(name, chain, hub, bare, token)
                    if url:
                        yield from _pipeline(hub, token)
                        yield from _many_learnings(chain, hub, token)
                if url:
                    yield from _many_laptops(chain.home, url)


def _captures(name: str, chain: Chain, hub: Replica, bare: int, token: str) -> Iterator[Figure]:
    request = _request("POST", "/api/captures", token, json.dumps(_line(0) | {"id": None}))
    _load(bare, request, 0.3), _load(hub.port, request, 0.3)
    rounds = []
    for number in range(ROUNDS):
        Path(chain.home.inbox).unlink()
        laptop = make_laptop(chain.user_home / f"laptop-{number}", hub.url, token, share=["shop"])
        laptop.queue(*map(_line, range(CAPTURES)))
        single, plain = _load(hub.port, request), _load(bare, request)
        started = time.perf_counter()
        assert sync(laptop.home).sent == CAPTURES
        batched = CAPTURES / (time.perf_counter() - started)
        rounds.append((*plain, *single, batched, batched / plain[0]))
    bare_rate, bare_p99, rate, p99, batched, ratio = map(statistics.median, zip(*rounds, strict=True))
    yield Figure(f"{name}: bare Litestar route, requests a second", bare_rate, unit="/s")
    yield Figure(f"{name}: bare Litestar route, p99", bare_p99, unit="ms")
    yield Figure(f"{name}: POST /api/captures, captures a second", rate, unit="/s")
    yield Figure(f"{name}: POST /api/captures, p99", p99, unit="ms")
    yield Figure(f"{name}: batched sync, captures a second", batched, unit="/s")
    yield Figure(f"{name}: batched sync over the bare route", ratio, at_least=5)


def _pipeline(hub: Replica, token: str) -> Iterator[Figure]:
    """Both run under one lock for the whole hub, so replicas do not add to them."""
    with httpx.Client(base_url=hub.url, headers=bearer(token), timeout=600) as http:
        started = time.perf_counter()
        distilled = http.post("/api/pipeline/process-inbox").json()["distilled"]
        yield Figure("a run: captures into evidence", distilled / (time.perf_counter() - started), unit="/s")
        waiting = [row["id"] for row in http.get("/api/improve/proposals?limit=15").json()["proposals"]]

        def decide() -> None:
            http.post(f"/api/improve/proposals/{waiting[-1]}/approve", json={"append": True}).raise_for_status()
            assert http.post("/api/improve/apply", json={"proposalIds": [waiting.pop()]}).json()["applied"] == 1

        yield Figure("approving and applying one proposal", median_seconds(decide, 15) * 1000, unit="ms")


def _many_learnings(chain: Chain, hub: Replica, token: str) -> Iterator[Figure]:
    def write(number: int) -> None:
        rule, scope = _line(number)["summary"], Scope(paths=(f"services/{number}/**",))
        learning = Learning(new_id("L"), rule, rule, body=rule, applies_to=scope)
        Path(chain.home.notes, f"{learning.id}.md").write_text(render_note(learning))

    for number in range(LEARNINGS):
        write(number)
    with httpx.Client(base_url=hub.url, headers=bearer(token), timeout=600) as http:
        while http.get("/api/learnings?limit=1").json()["total"] < LEARNINGS:  # the hub's own poll takes them in
            time.sleep(1)
        listing = http.get("/api/team/learnings")
    laptop = make_laptop(chain.user_home / "newcomer", hub.url, token)
    among = f"{LEARNINGS:,} learnings"
    yield Figure(f"{among}: a laptop's first sync, with indexing", seconds(lambda: sync(laptop.home)), unit="s")
    yield Figure(f"{among}: a sync with nothing new", median_seconds(lambda: sync(laptop.home), 5), unit="s")
    idle = _request("GET", f"/api/team/learnings?have={wire.manifest_digest(listing.json()['files'])}", token)
    yield Figure(f"{among}: such syncs that one replica answers", _load(hub.port, idle, 5)[0], unit="/s")
    behind = _request("GET", "/api/team/learnings?have=0", token)
    yield Figure(f"{among}: lists of digests that it sends after a change", _load(hub.port, behind, 5)[0], unit="/s")
    yield Figure(f"{among}: the size of that list", len(listing.content) / 1000, unit="kB")


def _many_laptops(home: Home, url: str) -> Iterator[Figure]:
    learnings = [wire.LearningCounts(new_id("L"), 5, 1, 1) for _ in range(1000)]
    days = [wire.DayCounts(20_000 + day, SHOP_KEY, 20, 1, 1, 5, 4000) for day in range(100)]
    with open_store(home, url) as store:
        for number in range(LAPTOPS):
            take_counts(store, wire.Counts(new_id("M"), learnings[number % 10 :: 10], days))
        with open_team_usage(store) as usage:
            taken = median_seconds(lambda: (usage.tallies(), usage.weeks()), 3)
    yield Figure(f"reading the counts of {LAPTOPS:,} laptops, each of 100 learnings and 100 days", taken, unit="s")


def _line(number: int) -> dict[str, str]:
    summary = f"Always run check_{number % LESSONS} before you deploy service_{number % LESSONS}, never after"
    return inbox_line(summary, repo_hint="shop", project_key=SHOP_KEY, session_id=f"session-{number // 10}")


def _request(method: str, path: str, token: str, body: str = "") -> bytes:
    headers = f"host: 127.0.0.1\r\nauthorization: Bearer {token}\r\ncontent-type: application/json"
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


def _load(port: int, request: bytes, duration: float = LOAD_SECONDS) -> tuple[float, float]:
    """Requests a second, and p99 in ms. It writes ready-made bytes: an HTTP library would be slower than the route."""
    latencies: list[float] = []

    async def one_connection(until: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (started := time.perf_counter()) < until:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 20"), head
            await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
            latencies.append(time.perf_counter() - started)
        writer.close()

    async def all_connections() -> None:
        until = time.perf_counter() + duration
        await asyncio.gather(*(one_connection(until) for _ in range(CONNECTIONS)))

    taken = seconds(lambda: asyncio.run(all_connections()))
    return len(latencies) / taken, statistics.quantiles(latencies, n=100, method="inclusive")[98] * 1000


@contextmanager
def _bare_server() -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-c", _BARE, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield listener.getsockname()[1]
            finally:
                process.kill()
