"""Runs jobs while the hub does. Their intervals follow the settings, and a run that was missed comes once at start."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from apscheduler.schedulers.background import BackgroundScheduler

from hub.errors import HubError
from hub.home import layout
from hub.home.clock import now
from hub.home.projects import Place, locate
from hub.home.settings import Settings, load_settings
from hub.inbox.redact import redact
from hub.pipeline.proposals.activity import record
from hub.server.heap import give_back_memory
from hub.store.database import Store

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[Store, Place], object]
    seconds: Callable[[Settings], float]  # between runs; 0 is off
    on_each_replica: bool = False  # else a turn is taken by one of the hubs that share the home


class Schedule:
    def __init__(self, store: Store, folder: str, jobs: Sequence[Job]) -> None:
        self._store = store
        self._folder = folder
        self._jobs = jobs
        self._intervals: dict[str, float] = {}
        self._failures: dict[str, str] = {}
        self._stamps: dict[str, float] = {}  # as each job's last turn here left them
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        # It warns whenever a job is still running as its next turn comes, which is in order here.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)

    @asynccontextmanager
    async def running(self, _: object) -> AsyncIterator[None]:
        """Run the jobs for the app's lifespan, and at its end wait for those that are under way."""
        if not self._jobs:
            yield
            return
        self._scheduler.start()
        follower = asyncio.create_task(self._keep_following_settings())
        self._follow_settings()
        try:
            yield
        finally:
            follower.cancel()
            await asyncio.to_thread(self._scheduler.shutdown)

    def next_run(self, name: str) -> datetime | None:
        job = self._scheduler.get_job(name)
        return job.next_run_time if job else None

    async def _keep_following_settings(self) -> None:
        # Not a job: one that changed the jobs during shutdown would wait for the lock that shutdown holds.
        while True:
            await asyncio.sleep(0.5)
            self._follow_settings()

    def _follow_settings(self) -> None:
        try:
            settings = load_settings(self._store.home)
        except (HubError, OSError) as error:
            self._report("settings", error)  # the defaults might start what the user has turned off
            return
        self._failures.pop("settings", None)
        for job in self._jobs:
            seconds = job.seconds(settings)
            if seconds != self._intervals.get(job.name, 0):
                self._intervals[job.name] = seconds
                self._plan(job, seconds)

    def _plan(self, job: Job, seconds: float) -> None:
        if not seconds:
            self._scheduler.remove_job(job.name)
            return
        seconds = max(seconds, 0.1)
        due_in = self._last_run(job) + seconds - now()
        wait = min(max(due_in, 0), seconds)
        first = datetime.now(UTC) + timedelta(seconds=wait)
        self._scheduler.add_job(
            self._run, "interval", [job], id=job.name, seconds=seconds, next_run_time=first, replace_existing=True
        )

    def _run(self, job: Job) -> None:
        try:
            with suppress(BlockingIOError), self._lock(job):
                if job.on_each_replica or not self._ran_elsewhere(job):
                    self._stamp(job)
                    job.run(self._store, locate(self._store.home, self._folder))
        except (HubError, OSError) as error:
            self._report(job.name, error)
        except Exception as error:  # a fault of ours, which no job has told Activity about
            if self._failures.get(job.name) != str(error):
                self._failures[job.name] = str(error)
                logger.exception("The schedule (%s) failed", job.name)
                record(self._store, "failure", "schedule", f"The job {job.name} failed: {redact(repr(error))}")
        else:
            self._failures.pop(job.name, None)
        give_back_memory()

    def _lock(self, job: Job) -> AbstractContextManager[None]:
        if job.on_each_replica:
            return nullcontext()
        return self._store.lock(f"job-{job.name}", wait=False)

    def _ran_elsewhere(self, job: Job) -> bool:
        """Return whether another replica ran it since its last turn here. So one keeps it, until that one goes."""
        known = self._stamps.get(job.name)
        return self._stamp_file(job).exists() and self._last_run(job) != known

    def _report(self, name: str, error: Exception) -> None:
        if self._failures.get(name) != str(error):
            logger.warning("The schedule (%s): %s", name, error)
        self._failures[name] = str(error)

    def _last_run(self, job: Job) -> float:
        """Return when the job last ran. One that never has run has missed nothing, so its count starts now."""
        try:
            if not self._stamp_file(job).exists():
                self._stamp(job)
            self._stamps[job.name] = self._stamp_file(job).stat().st_mtime
            return self._stamps[job.name]
        except OSError as error:
            self._report(job.name, error)
            return now()

    def _stamp(self, job: Job) -> None:
        file = self._stamp_file(job)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        os.utime(file, (now(), now()))
        self._stamps[job.name] = file.stat().st_mtime

    def _stamp_file(self, job: Job) -> Path:
        return Path(layout.JOB_STAMP.path(self._store.home, job.name))
