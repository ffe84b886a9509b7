"""Keeps `stale.json`, from which hooks, search and the pages read which learnings are stale in which checkout.

`recall` loads this module on each call, so what talks to git is imported only once there is something to check.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hub.errors import HubError
from hub.home.files import Lock, read_json, replace_atomically
from hub.home.paths import Home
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
    """Check each project's checkout, or one's. One whose last check took over `patience` seconds may be resting."""
    checks = _read(index.home, "stale-checks.json")
    for project, root in checkouts(index).items():
        last = checks.get(root, {})
        took, age = last.get("took", 0), time.time() - last.get("at", 0)
        if project_id in (None, project) and not (took > patience and 0 <= age < _REST * took):
            check_checkout(index, root, _checkable(index, project))


def follow_git(index: Index) -> None:
    """For `recall`: check this checkout if git has changed it since the last time. Otherwise it costs one `stat`."""
    home, place = index.home, index.place
    if not (place and place.project and place.checkout and place.checkout.is_git and os.access(home.state, os.W_OK)):
        return
    last = _read(home, "stale-checks.json").get(place.checkout.root, {})
    if last and last.get("stamp") == _stamp(last.get("git_index")):
        return
    if last.get("took", 0) <= _QUICK_SECONDS:
        mark_stale(index, project_id=place.project.id)
        return
    from hub.delivery.background import start_refresh

    with suppress(OSError):
        start_refresh(home, place.checkout.root)


def checkouts(index: Index) -> dict[str, str]:
    """The checkout that stands for each project, by the project's id."""
    return {shelf.project_id: shelf.checkout for shelf in index.shelves if shelf.project_id and shelf.checkout}


def check_checkout(index: Index, root: str, learnings: Sequence[Learning]) -> tuple[Tree | None, list[Gone]]:
    """What each has lost, which is also written down. Where git cannot say, nothing is stale."""
    from hub.delivery.staleness import Gone, find_gone
    from hub.delivery.tree import read_tree
    from hub.home.git import ask_git

    started, last = time.time(), _read(index.home, "stale-checks.json").get(root, {})
    git_index = last.get("git_index")
    if not (stamp := _stamp(git_index)):
        git_index = os.path.join(root, (ask_git(root, "rev-parse", "--git-path", "index") or "").removesuffix("\n"))
        stamp = _stamp(git_index)
    witnesses = last.get("witnesses", {})
    tree = read_tree(root, [shelf.folder for shelf in index.shelves]) if learnings else None
    gone = find_gone(tree, learnings, witnesses) if tree else [Gone()] * len(learnings)
    marks = {learning.id: str(lost) for learning, lost in zip(learnings, gone, strict=True) if lost}
    took = time.time() - started
    check = {"git_index": git_index, "stamp": stamp, "witnesses": witnesses, "took": round(took, 1)}
    # The marks are a by-product: a command still answers where the home cannot be written.
    with suppress(OSError), Lock(os.path.join(index.home.state, "stale.lock")):
        _put(index.home, "stale.json", root, marks)
        _put(index.home, "stale-checks.json", root, check | ({"at": time.time()} if took > 0.1 else {}))
    return tree, gone


def _checkable(index: Index, project_id: str) -> list[Learning]:
    rows = index.query(
        "SELECT number FROM notes JOIN records USING (number)"
        f' WHERE facet IN ({index.facets(status="active", project=project_id)}) AND (instr(learning, \'"refs":["\')'
        ' OR instr(learning, \'"paths":["\') OR instr(learning, \'"symbols":["\'))'
    )
    return index.load([number for (number,) in rows])


def _stamp(file: str | None) -> str:
    try:
        status = os.stat(file or "")
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"


def _read(home: Home, name: str) -> dict[str, dict[str, Any]]:
    try:
        by_root = read_json(os.path.join(home.state, name), {})
    except (HubError, OSError):
        return {}
    return {root: value for root, value in by_root.items() if isinstance(value, dict)}


def _put(home: Home, name: str, root: str, value: dict[str, Any]) -> None:
    before = _read(home, name)
    after = {folder: each for folder, each in (before | {root: value}).items() if each and os.path.isdir(folder)}
    if after != before:
        replace_atomically(os.path.join(home.state, name), json.dumps(after))
