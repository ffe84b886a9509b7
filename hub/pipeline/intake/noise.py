"""Which of the captures in the inbox look like noise. It needs no database."""

import os
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hub.home import layout
from hub.home.clock import iso, parse_time
from hub.home.files import names_in
from hub.home.paths import Home
from hub.home.projects import HUB_WIDE, list_projects, matching_projects
from hub.home.text import name_key
from hub.inbox.batches import read_inbox
from hub.inbox.finders import MODEL
from hub.inbox.record import Capture
from hub.judge.noise import noise_reasons


@dataclass(frozen=True)
class InboxCounts:
    total: int
    keep: int
    noise: int


def noise_in(home: Home, captures: list[Capture]) -> dict[str, str]:
    """Return by id why each capture is noise. One that was restored, or found by a model, is not."""
    judged = [capture for capture in captures if not capture.get("restored") and capture.get("found_by") != MODEL]
    summaries = list(dict.fromkeys(capture["summary"] for capture in judged))
    reasons = dict(zip(summaries, noise_reasons(home, summaries), strict=True))
    noise = {}
    for capture in judged:
        if reason := reasons[capture["summary"]]:
            noise[capture["id"]] = reason
    return noise


def inbox_rows(home: Home, project: str | None = None) -> list[dict[str, Any]]:
    """Return each capture's fields and `noise`, oldest first. `project` is a name, an id or `hub-wide`."""
    captures = read_inbox(home).captures
    if project:
        captures = _in_project(home, captures, project)
    noise = noise_in(home, captures)
    return [{**capture, "noise": noise.get(capture["id"])} for capture in sorted(captures, key=_when)]


def _in_project(home: Home, captures: list[Capture], project: str) -> list[Capture]:
    if project == HUB_WIDE:
        return [capture for capture in captures if not (capture.get("repo_hint") or capture.get("project_key"))]
    projects = list_projects(home)
    wanted = matching_projects(projects, project)

    def belongs(capture: Capture) -> bool:
        found = matching_projects(projects, capture.get("repo_hint"), capture.get("project_key"))
        if wanted or found:
            return any(one in wanted for one in found)
        return name_key(capture.get("repo_hint", "")) == name_key(project)

    return list(filter(belongs, captures))


def inbox_counts(home: Home) -> InboxCounts:
    stats = []
    for name in names_in(home.queue, suffix=".jsonl"):
        try:
            found = os.stat(os.path.join(home.queue, name))
        except FileNotFoundError:  # a reflect has just taken it
            continue
        stats.append((name, found.st_ino, found.st_size, found.st_mtime_ns))
    return _counts(home.root, tuple(stats))


def has_keepers(home: Home) -> bool:
    """Return whether a scheduled run has anything to take: a lesson, an unreadable line or a left-over batch."""
    return bool(inbox_counts(home).keep or layout.BATCH.names(home) or read_inbox(home).bad)


@lru_cache(maxsize=4)
def _counts(root: str, _files: object) -> InboxCounts:
    """Count the inbox. `_files` is only part of the cache's key, so that any change to them counts."""
    home = Home(root)
    captures = read_inbox(home).captures
    noise = len(noise_in(home, captures))
    return InboxCounts(len(captures), len(captures) - noise, noise)


def _when(capture: Capture) -> str:
    moment = parse_time(capture["ts"]) if "ts" in capture else None
    return iso(moment) if moment else "~"  # after every time
