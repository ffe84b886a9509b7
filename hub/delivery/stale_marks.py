"""Keeps `stale.json`, from which hooks, search and the pages read which learnings are stale in which checkout.

`recall` loads this module on each call, so what talks to git is imported only once there is something to check.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hub.home import layout
from hub.home.files import read_disposable, replace_atomically
from hub.home.paths import Home
from hub.knowledge import queries
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning

if TYPE_CHECKING:
    from collections.abc import Sequence

    from hub.delivery.staleness import Gone
    from hub.delivery.tree import Tree

# After a slow check, one that nobody asked for waits this many times as long: a huge repository costs little of a core.
_REST = 30
_QUICK_SECONDS = 0.25


def mark_stale(index: Index, *, project_id: str | None = None, patience: float = float("inf")) -> None:
    """Look for stale learnings in each project's checkout, or in one's.

    A checkout that took over `patience` seconds last time is passed over while it rests.
    """
    earlier = _read(index.home, layout.STALE_CHECKS)
    for project, root in checkouts(index).items():
        last = earlier.get(root, {})
        took = last.get("took", 0)
        age = time.time() - last.get("at", 0)
        is_resting = took > patience and 0 <= age < _REST * took
        if project_id in (None, project) and not is_resting:
            check_checkout(index, root, queries.naming_code(index, project))


def follow_git(index: Index) -> None:
    """Look for stale learnings here if git has changed the checkout. Otherwise it costs one `stat`."""
    home = index.home
    place = index.place
    if not (place and place.project and place.checkout and place.checkout.is_git):
        return
    if not os.access(home.state, os.W_OK):
        return
    last = _read(home, layout.STALE_CHECKS).get(place.checkout.root, {})
    if last and last.get("stamp") == _stamp(last.get("git_index")):
        return
    if last.get("took", 0) <= _QUICK_SECONDS:
        mark_stale(index, project_id=place.project.id)
        return
    from hub.delivery.background import start_refresh

    with suppress(OSError):
        start_refresh(home, place.checkout.root)


def checkouts(index: Index) -> dict[str, str]:
    """Return the checkout that stands for each project, by the project's id."""
    return {shelf.project_id: shelf.checkout for shelf in index.shelves if shelf.project_id and shelf.checkout}


def check_checkout(index: Index, root: str, learnings: Sequence[Learning]) -> tuple[Tree | None, list[Gone]]:
    """Find and record what each learning has lost. Where git cannot say, nothing is stale."""
    from hub.delivery.staleness import Gone, find_gone
    from hub.delivery.tree import read_tree
    from hub.home.git import ask_git

    started = time.time()
    last = _read(index.home, layout.STALE_CHECKS).get(root, {})
    git_index = last.get("git_index")
    stamp = _stamp(git_index)
    if not stamp:
        answer = ask_git(root, "rev-parse", "--git-path", "index") or ""
        git_index = os.path.join(root, answer.removesuffix("\n"))
        stamp = _stamp(git_index)
    witnesses = last.get("witnesses", {})
    tree = read_tree(root, [shelf.folder for shelf in index.shelves]) if learnings else None
    gone = find_gone(tree, learnings, witnesses) if tree else [Gone()] * len(learnings)
    marks = {learning.id: str(lost) for learning, lost in zip(learnings, gone, strict=True) if lost}
    took = time.time() - started
    run = {"git_index": git_index, "stamp": stamp, "witnesses": witnesses, "took": round(took, 1)}
    if took > 0.1:
        run["at"] = time.time()
    # The marks are a by-product: a command still answers where the home cannot be written.
    with suppress(OSError), layout.STALE_LOCK.lock(index.home):
        _put(index.home, layout.STALE_MARKS, root, marks)
        _put(index.home, layout.STALE_CHECKS, root, run)
        _record_moved_checks(index.home, root, learnings, gone)
    return tree, gone


def _record_moved_checks(home: Home, root: str, learnings: Sequence[Learning], gone: Sequence[Gone]) -> None:
    """Leave word of the checks that a rename has put out of force, for the user's next session and for `doctor`."""
    from hub.delivery.in_force.lapses import Lapse, read_lapses, write_lapses
    from hub.delivery.sessions import short_hash

    here = ascii(root)
    remedy = "Run `chain audit` to follow them, or change the check with `chain edit ID --check JSON`."
    lapses = [lapse for lapse in read_lapses(home, layout.MOVED_CHECKS) if lapse.checkout != here]
    for learning, lost in zip(learnings, gone, strict=True):
        if lost.checked:
            cause = lost.about_check()
            mark = short_hash(ascii((root, learning.id, cause)))  # the same after a visit to another branch
            lapses.append(Lapse(cause, remedy, id=learning.id, summary=learning.summary, checkout=here, mark=mark))
    write_lapses(home, lapses, layout.MOVED_CHECKS)


def _stamp(file: str | None) -> str:
    try:
        status = os.stat(file or "")
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"


def _read(home: Home, file: layout.Entry) -> dict[str, dict[str, Any]]:
    by_root = read_disposable(file.path(home))
    return {root: value for root, value in by_root.items() if isinstance(value, dict)}


def _put(home: Home, file: layout.Entry, root: str, value: dict[str, Any]) -> None:
    before = _read(home, file)
    after = {folder: each for folder, each in (before | {root: value}).items() if each and os.path.isdir(folder)}
    if after != before:
        replace_atomically(file.path(home), json.dumps(after))
