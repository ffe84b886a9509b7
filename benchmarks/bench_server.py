"""The hub, as real `chain hub` processes on SQLite with no model.

Two hubs run side by side: one with 100 proposals and 1,000 archived captures, one with 10,000 and 100,000. The
proposals are made by the real pipeline, from invented lessons in five linked projects and hub-wide. Requests go to
each in turn over a kept connection, and a figure is the ratio of their medians. Memory is the larger hub's peak
resident size, after those requests and the scheduled runs below.

Then 8 clients post 500 captures each to the larger hub while its schedule runs every 0.1 s. A capture is lost if it was
acknowledged and is neither evidence nor in the inbox afterwards.
"""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import httpx
import psutil
from sqlmodel import select

from benchmarks.measure import Figure, seconds
from hub.store.database import open_store
from hub.store.tables import Evidence
from tests.support.chain import Chain
from tests.support.fresh import fresh_chain
from tests.support.server import hub_process

CLIENTS, CAPTURES_EACH = 8, 500
PROJECTS = ("shop", "billing", "docs", "search", "mobile")
_VERBS = ("Validate", "Cache", "Log", "Retry", "Index", "Encrypt", "Page", "Lock", "Batch", "Version")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def run(data: Path | None, proposals: int = 10_000) -> Iterator[Figure]:
    with _hub(100) as (_, small, _), _hub(proposals) as (chain, large, process), _peak_of(process) as peak:
        for name, path in (("For you", "/"), ("/api/pipeline/status", "/api/pipeline/status")):
            few, many = _medians(small, large, path)
            yield Figure(f"{name}, 10,000 proposals and 100,000 captures against 100", many / few, at_most=2)
            yield Figure(f"{name}, with 10,000 proposals", many * 1000, unit="ms")
        yield from _captures_during_runs(chain, large)
        yield Figure("The hub's peak memory, with no model", peak(), at_most=250, unit="MB")


@contextmanager
def _hub(proposals: int) -> Iterator[tuple[Chain, httpx.Client, psutil.Process]]:
    with fresh_chain() as chain:
        for name in PROJECTS:
            chain.run("memory", "link", name)
        lessons = [_lesson(number) for number in range(proposals)]
        for day in range(1, 11):
            chain.queue(*(lesson | {"ts": f"2026-03-{day:02d}T09:00:00Z"} for lesson in lessons))
        chain.start("reflect", "--improve").communicate()
        with hub_process(chain) as (process, url), httpx.Client(base_url=url, timeout=120) as client:
            assert client.get("/api/pipeline/status").json()["pendingProposals"] == proposals
            yield chain, client, psutil.Process(process.pid)


def _lesson(number: int) -> dict[str, str]:
    chance = random.Random(number)
    first, second, third = ("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(3))
    summary = f"{chance.choice(_VERBS)} each {first} before the {second} job reads the {third} table"
    project = (*PROJECTS, None)[number % (len(PROJECTS) + 1)]
    return {"event": "correction", "summary": summary} | ({"repo_hint": project} if project else {})


def _medians(small: httpx.Client, large: httpx.Client, path: str) -> tuple[float, float]:
    turns = [[seconds(lambda c=client: c.get(path).raise_for_status()) for client in (small, large)] for _ in range(44)]
    few, many = zip(*turns[3:], strict=True)
    return statistics.median(few), statistics.median(many)


def _captures_during_runs(chain: Chain, hub: httpx.Client) -> Iterator[Figure]:
    def runs() -> int:
        return sum(row["actor"] == "schedule" for row in hub.get("/api/pipeline/activity").json()["activity"])

    def post_all(client_number: int) -> list[httpx.Response]:
        with httpx.Client(base_url=hub.base_url, timeout=120) as client:
            # One in ten is a new lesson; the others repeat one.
            numbers = (1_000_000 + (client_number * CAPTURES_EACH + n) // 10 for n in range(CAPTURES_EACH))
            return [client.post("/api/captures", json=_lesson(number)) for number in numbers]

    chain.run("config", "set", "brainPipeline.reflectEveryMinutes", "0.0017")
    time.sleep(1)
    with ThreadPoolExecutor(CLIENTS) as pool:
        replies = [reply for batch in pool.map(post_all, range(CLIENTS)) for reply in batch]
    hub.post("/api/pipeline/process-inbox").raise_for_status()
    with open_store(chain.home) as store, store.reading() as session:
        kept = set(session.exec(select(Evidence.capture_id))) | {row["id"] for row in chain.json("inbox")}
    acknowledged = {reply.json()["id"] for reply in replies if reply.status_code == 201}
    failures = sum(row["kind"] == "failure" for row in hub.get("/api/pipeline/activity").json()["activity"])
    yield Figure(f"Scheduled runs while {CLIENTS} clients post {len(replies):,} captures", runs(), at_least=1, unit="")
    yield Figure("Errors among those captures and runs", len(replies) - len(acknowledged) + failures, 0, unit="")
    yield Figure("Captures lost", len(acknowledged - kept), at_most=0, unit="")


@contextmanager
def _peak_of(process: psutil.Process) -> Iterator[Callable[[], float]]:
    """A function that gives the largest resident size seen so far, in MB. It is sampled every 20 ms."""
    sizes, done = [process.memory_info().rss], Event()

    def sample() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(sample)
        try:
            yield lambda: max(sizes) / 2**20
        finally:
            done.set()
