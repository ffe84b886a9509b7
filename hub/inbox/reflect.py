"""Reflect: the inbox becomes a reflection and an archive. A file operation, with no database."""

from dataclasses import dataclass

from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.inbox.batches import Drained, Sorting, drain, read_inbox
from hub.inbox.lines import BadLine
from hub.inbox.overview import overview_sections


@dataclass(frozen=True)
class Preview:
    count: int
    overview: str
    unreadable: list[BadLine]


def reflect(home: Home, progress: Progress = silently) -> Drained:
    return drain(home, lambda captures: Sorting(distill=captures), progress)


def preview_reflect(home: Home) -> Preview:
    lines = read_inbox(home)
    overview = "".join(overview_sections(lines.captures)) if lines.captures else ""
    return Preview(len(lines.captures), overview, lines.bad)
