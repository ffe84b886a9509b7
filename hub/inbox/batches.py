"""Takes captures out of the inbox so that no race or crash can lose one.

The inbox is renamed to a batch, whose captures are copied to where they belong before it is deleted. The next run
puts back whatever a left-over batch had not placed. A capture may so be queued twice, but its id counts once.
"""

import json
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from hub.home import layout
from hub.home.clock import iso
from hub.home.files import append_lines, names_in, read_bytes, remove, replace_atomically, sync_folder
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.inbox.lines import BadLine, Lines, as_lines, in_pieces, read_lines
from hub.inbox.overview import overview_sections
from hub.inbox.record import Capture

DELETION_MARK = "-deleted-"  # in a backup's name


@dataclass(frozen=True)
class Sorting:
    """Where a batch's captures go. Those in neither list return to the inbox."""

    distill: list[Capture] = field(default_factory=list)
    remove: list[Capture] = field(default_factory=list)
    by_hand: bool = False  # a person deleted those, which is no cleanup


@dataclass(frozen=True)
class Drained:
    name: str | None = None  # of the reflection and its archive, if anything was distilled
    distilled: list[Capture] = field(default_factory=list)
    removed: list[Capture] = field(default_factory=list)
    set_aside: list[BadLine] = field(default_factory=list)


def read_archive(home: Home, name: str) -> Lines:
    return read_file(layout.ARCHIVED_BATCH.path(home, name), name)


def read_file(path: str, batch: str) -> Lines:
    return read_lines(read_bytes(path) or b"", batch)


def read_inbox(home: Home) -> Lines:
    """Read what waits, including what a running or interrupted reflect has not yet archived. Write nothing."""
    inbox = read_bytes(home.inbox) or b""  # first, so that lines which a reflect takes meanwhile are not missed
    parts = []
    for name in layout.BATCH.names(home):
        if not os.path.exists(layout.ARCHIVED_BATCH.path(home, name)):
            parts.append(read_bytes(layout.BATCH.path(home, name)) or b"")
    return read_lines(b"\n".join([*parts, inbox]), "")


def as_listed(batch: list[Capture], listed: list[Capture]) -> list[Capture]:
    """Return the captures of a batch that `read_inbox` gave as `listed`.

    A line with no id and no time gets a new id in a batch, so it is matched by its content.
    """
    ids = {capture["id"] for capture in listed}
    undated = Counter(_content(capture) for capture in listed if "ts" not in capture)
    found = []
    for capture in batch:
        if capture["id"] in ids:
            found.append(capture)
        elif undated and "ts" not in capture:
            content = _content(capture)
            if undated[content]:
                undated[content] -= 1
                found.append(capture)
    return found


def _content(capture: Capture) -> str:
    return json.dumps({**capture, "id": ""}, sort_keys=True)


def drain(home: Home, sort: Callable[[list[Capture]], Sorting], progress: Progress = silently) -> Drained:
    """Take all that is in the inbox as one batch, and put each capture where `sort` says."""
    if not _has_content(home.inbox) and not layout.BATCH.names(home):
        return Drained()
    with layout.BATCH_LOCK.lock(home):
        for name in layout.BATCH.names(home):
            _finish_left_over(home, name)
        if not _has_content(home.inbox):
            return Drained()
        name = _new_name()
        batch = layout.BATCH.path(home, name)
        with layout.INBOX_LOCK.lock(home):
            os.rename(home.inbox, batch)
        sync_folder(home.queue)
        data = read_bytes(batch) or b""
        lines = read_lines(data, name, progress)
        sorting = sort(lines.captures)
        _place(home, name, lines, sorting)
        if os.path.getsize(batch) == len(data):
            remove(batch)
        else:  # a writer that takes no lock had the inbox open
            _finish_left_over(home, name, queued_again=lines.ids)
    return Drained(name if sorting.distill else None, sorting.distill, sorting.remove, lines.bad)


def archive_at_once(home: Home, captures: list[Capture]) -> str:
    """Archive clean captures without passing them through the inbox. Return the name of their reflection."""
    name = _new_name()
    replace_atomically(layout.ARCHIVED_BATCH.path(home, name), as_lines(captures))
    _write_reflection(home, name, captures)
    return name


def _place(home: Home, name: str, lines: Lines, sorting: Sorting) -> None:
    quarantine(home, name, lines.bad)
    if len(sorting.distill) < len(lines.captures):
        placed = {capture["id"] for capture in sorting.distill + sorting.remove}
        _queue_again(home, lines, placed)
    if sorting.remove:
        cleanups = layout.CLEANUPS.path(home)
        number = len(names_in(cleanups, "cleanup-")) + 1
        mark = DELETION_MARK if sorting.by_hand else "-"
        backup = os.path.join(cleanups, f"cleanup-{number:06d}{mark}{name}.jsonl")
        replace_atomically(backup, as_lines(sorting.remove))
    if sorting.distill:
        replace_atomically(layout.ARCHIVED_BATCH.path(home, name), in_pieces(sorting.distill))  # the commit
        _write_reflection(home, name, sorting.distill)


def _finish_left_over(home: Home, name: str, queued_again: set[str] | None = None) -> None:
    """Return to the inbox whatever a batch has not placed, then delete the batch."""
    batch = layout.BATCH.path(home, name)
    lines = read_file(batch, name)
    archived = read_archive(home, name)
    placed = archived.ids | (queued_again or set())
    cleanups = layout.CLEANUPS.path(home)
    for backup in names_in(cleanups, "cleanup-", f"{name}.jsonl"):
        placed.update(read_file(os.path.join(cleanups, backup), name).ids)
    quarantine(home, name, lines.bad)
    _queue_again(home, lines, placed)
    if archived.captures and not os.path.exists(layout.REFLECTION.path(home, name)):
        _write_reflection(home, name, archived.captures)
    remove(batch)


def _write_reflection(home: Home, name: str, captures: list[Capture]) -> None:
    replace_atomically(layout.REFLECTION.path(home, name), map(str.encode, overview_sections(captures)))


def _queue_again(home: Home, lines: Lines, placed: set[str]) -> None:
    rest = [capture for capture in lines.captures if capture["id"] not in placed]
    if rest:
        data = as_lines(rest)
        with layout.INBOX_LOCK.lock(home):
            append_lines(home.inbox, data)


def quarantine(home: Home, name: str, bad: list[BadLine]) -> None:
    if bad:
        rows = "".join(json.dumps(asdict(line), ensure_ascii=False) + "\n" for line in bad)
        replace_atomically(layout.UNREADABLE_LINES.path(home, name), rows)


def _new_name() -> str:
    moment = iso().replace(":", "").replace(".", "")
    return f"{moment}-{os.urandom(3).hex()}"


def _has_content(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except FileNotFoundError:
        return False
