"""Takes captures out of the inbox so that no race or crash can lose one.

The inbox is renamed to a batch, whose captures are copied to where they belong before it is deleted. The next run
puts back whatever a left-over batch had not placed. A capture may so be queued twice, but its id counts once.
"""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from hub.home.clock import iso
from hub.home.files import Lock, append_lines, names_in, read_bytes, remove, replace_atomically, sync_folder
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.inbox.capture import encode_captures, inbox_lock
from hub.inbox.lines import BadLine, Lines, read_lines
from hub.inbox.overview import render_overview
from hub.inbox.record import Capture


@dataclass(frozen=True)
class Sorting:
    """Where a batch's captures go. Those in neither list return to the inbox."""

    distill: list[Capture] = field(default_factory=list)
    remove: list[Capture] = field(default_factory=list)


@dataclass(frozen=True)
class Drained:
    name: str | None = None  # of the draft and its archive, if anything was distilled
    distilled: list[Capture] = field(default_factory=list)
    removed: list[Capture] = field(default_factory=list)
    set_aside: list[BadLine] = field(default_factory=list)


def archive_file(home: Home, name: str) -> str:
    return os.path.join(home.archive, f"inbox-{name}.jsonl")


def draft_file(home: Home, name: str) -> str:
    return os.path.join(home.drafts, f"distill-{name}.md")


def cleanup_folder(home: Home) -> str:
    return home.path("learnings", "cleanup")


def quarantine_folder(home: Home) -> str:
    return home.path("learnings", "quarantine")


def archive_names(home: Home) -> list[str]:
    return _names(home.archive, "inbox-")


def read_archive(home: Home, name: str) -> Lines:
    return read_lines(read_bytes(archive_file(home, name)) or b"", name)


def read_inbox(home: Home) -> Lines:
    """What waits, with what a running or interrupted reflect has taken and not yet archived. Writes nothing."""
    inbox = read_bytes(home.inbox) or b""
    unplaced = [name for name in _names(home.queue, "batch-") if not os.path.exists(archive_file(home, name))]
    return read_lines(b"".join((read_bytes(_batch_file(home, name)) or b"") + b"\n" for name in unplaced) + inbox, "")


def as_listed(batch: list[Capture], listed: list[Capture]) -> list[Capture]:
    """The captures of a batch that `read_inbox` gave as `listed`. A line with no id and no time has a new id there."""
    ids = {capture["id"] for capture in listed}
    undated = [{**capture, "id": ""} for capture in listed if "ts" not in capture]
    found = []
    for capture in batch:
        if capture["id"] in ids:
            found.append(capture)
        elif "ts" not in capture and (content := {**capture, "id": ""}) in undated:
            undated.remove(content)
            found.append(capture)
    return found


def batch_lock(home: Home) -> Lock:
    """Held by whoever moves captures. It is not the writers' lock, so a capture never waits for a reflect."""
    return Lock(os.path.join(home.queue, "reflect.lock"))


def drain(home: Home, sort: Callable[[list[Capture]], Sorting], progress: Progress = silently) -> Drained:
    if not _has_content(home.inbox) and not _names(home.queue, "batch-"):
        return Drained()
    with batch_lock(home):
        for name in _names(home.queue, "batch-"):
            _finish_left_over(home, name)
        if not _has_content(home.inbox):
            return Drained()
        name = _new_name()
        batch = _batch_file(home, name)
        with inbox_lock(home):
            os.rename(home.inbox, batch)
        sync_folder(home.queue)
        data = read_bytes(batch) or b""
        lines = read_lines(data, name, progress)
        sorting = sort(lines.captures)
        _place(home, name, lines, sorting)
        if os.path.getsize(batch) == len(data):
            remove(batch)
        else:  # a writer that takes no lock had the inbox open
            _finish_left_over(home, name, queued_again=set(lines.encoded))
    return Drained(name if sorting.distill else None, sorting.distill, sorting.remove, lines.bad)


def archive_at_once(home: Home, captures: list[Capture]) -> str:
    """Give clean captures a draft of their own, past the inbox. Returns its name."""
    name = _new_name()
    replace_atomically(archive_file(home, name), encode_captures(captures))
    replace_atomically(draft_file(home, name), render_overview(captures))
    return name


def _place(home: Home, name: str, lines: Lines, sorting: Sorting) -> None:
    quarantine(home, name, lines.bad)
    if len(sorting.distill) < len(lines.captures):
        placed = {capture["id"] for capture in sorting.distill + sorting.remove}
        _queue_again(home, lines, placed)
    if sorting.remove:
        number = len(names_in(cleanup_folder(home), "cleanup-")) + 1
        backup = os.path.join(cleanup_folder(home), f"cleanup-{number:06d}-{name}.jsonl")
        replace_atomically(backup, lines.bytes_of(sorting.remove))
    if sorting.distill:
        replace_atomically(archive_file(home, name), lines.bytes_of(sorting.distill))  # the commit
        replace_atomically(draft_file(home, name), render_overview(sorting.distill))


def _finish_left_over(home: Home, name: str, queued_again: set[str] | None = None) -> None:
    lines = read_lines(read_bytes(_batch_file(home, name)) or b"", name)
    archived = read_archive(home, name)
    placed = set(archived.encoded) | (queued_again or set())
    for backup in names_in(cleanup_folder(home), "cleanup-", f"{name}.jsonl"):
        placed.update(read_lines(read_bytes(os.path.join(cleanup_folder(home), backup)) or b"", name).encoded)
    quarantine(home, name, lines.bad)
    _queue_again(home, lines, placed)
    if archived.captures and not os.path.exists(draft_file(home, name)):
        replace_atomically(draft_file(home, name), render_overview(archived.captures))
    remove(_batch_file(home, name))


def _queue_again(home: Home, lines: Lines, placed: set[str]) -> None:
    if rest := lines.bytes_of([capture for capture in lines.captures if capture["id"] not in placed]):
        with inbox_lock(home):
            append_lines(home.inbox, rest)


def quarantine(home: Home, name: str, bad: list[BadLine]) -> None:
    if bad:
        rows = "".join(json.dumps(asdict(line), ensure_ascii=False) + "\n" for line in bad)
        replace_atomically(os.path.join(quarantine_folder(home), f"unreadable-{name}.jsonl"), rows)


def _new_name() -> str:
    return f"{iso().replace(':', '').replace('.', '')}-{os.urandom(3).hex()}"


def _batch_file(home: Home, name: str) -> str:
    return os.path.join(home.queue, f"batch-{name}.jsonl")


def _names(folder: str, prefix: str) -> list[str]:
    return [name.removeprefix(prefix).removesuffix(".jsonl") for name in names_in(folder, prefix, ".jsonl")]


def _has_content(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except FileNotFoundError:
        return False
