"""Which of the captures in the inbox look like noise. It needs no database."""

import os
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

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
    """The reason for each one's id. What a person has restored, or a model has judged to be a lesson, is not noise."""
    judged = [capture for capture in captures if not capture.get("restored") and capture.get("found_by") != MODEL]
    summaries = list(dict.fromkeys(capture["summary"] for capture in judged))
    reasons = dict(zip(summaries, noise_reasons(home, summaries), strict=True))
    return {capture["id"]: reason for capture in judged if (reason := reasons[capture["summary"]])}


def inbox_rows(home: Home, project: str | None = None) -> list[dict[str, Any]]:
    """Oldest first: each capture's fields and `noise`. `project` is a name, an id or `hub-wide`."""
    captures = read_inbox(home).captures
    if project == HUB_WIDE:
        captures = [capture for capture in captures if not (capture.get("repo_hint") or capture.get("project_key"))]
    elif project:
        projects = list_projects(home)
        wanted = matching_projects(projects, project)

        def belongs(capture: Capture) -> bool:
            found = matching_projects(projects, capture.get("repo_hint"), capture.get("project_key"))
            if wanted or found:
                return any(one in wanted for one in found)
            return name_key(capture.get("repo_hint", "")) == name_key(project)

        captures = list(filter(belongs, captures))
    noise = noise_in(home, captures)
    return [{**capture, "noise": noise.get(capture["id"])} for capture in sorted(captures, key=_when)]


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
    """Whether a scheduled run has anything to take: a lesson, an unreadable line or a left-over batch."""
    return bool(inbox_counts(home).keep or names_in(home.queue, "batch-") or read_inbox(home).bad)


@lru_cache(maxsize=4)
def _counts(root: str, _files: object) -> InboxCounts:
    home = Home(root)
    captures = read_inbox(home).captures
    noise = len(noise_in(home, captures))
    return InboxCounts(len(captures), len(captures) - noise, noise)


def _when(capture: Capture) -> str:
    moment = parse_time(capture["ts"]) if "ts" in capture else None
    return iso(moment) if moment else "~"  # after every time
