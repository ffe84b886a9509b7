"""What `doctor` says about rules that are out of force."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hub.delivery.in_force.crashes import HOOK, REFRESH, crash_lapses, forget_crash
from hub.delivery.in_force.lapses import Lapse, by_cause, read_lapses, remedy_of, rules_named
from hub.delivery.in_force.watching import review
from hub.delivery.refresh import follow_files
from hub.delivery.stale_marks import checkouts, mark_stale
from hub.errors import NotFound
from hub.home import layout
from hub.home.diagnosis import Diagnosis
from hub.home.ids import pick_id
from hub.home.paths import Home
from hub.home.projects import locate
from hub.knowledge.index import Index, open_index

_SUBJECT = "Rules in force"
_MOST_RULES = 20


def lapse_diagnoses(home: Home) -> Iterator[Diagnosis]:
    """A lapse is an error until it is mended or accepted."""
    if not os.path.isdir(home.root):
        return
    if REFRESH in crash_lapses(home):
        with suppress(Exception):  # it is recorded, and reported next
            follow_files(home, None)
    for lapse in crash_lapses(home).values():
        yield Diagnosis(_SUBJECT, "error", lapse.cause, lapse.remedy)
    with open_index(home, place=locate(home), sidecars=False) as index:
        lapses = review(index)
        moved = _moved_checks(index)
    for group in by_cause(lapses):
        lapse = group[0]
        rules = rules_named(group, _MOST_RULES)
        detail = f"Not in force as before: {rules}. {lapse.cause}" if rules else lapse.cause
        yield Diagnosis(_SUBJECT, "error", detail, remedy_of(group))
    for group in by_cause(moved):  # a warning, since the old place may still be worth guarding
        yield Diagnosis(_SUBJECT, "warning", f"{rules_named(group, _MOST_RULES)}. {group[0].cause}", group[0].remedy)


def _moved_checks(index: Index) -> list[Lapse]:
    mark_stale(index)
    roots = set(map(ascii, checkouts(index).values()))
    return [lapse for lapse in read_lapses(index.home, layout.MOVED_CHECKS) if lapse.checkout in roots]


def accept_lapses(home: Home, typed: Sequence[str]) -> list[Lapse]:
    """Take these rules, or all, as they now are. Return the lapses that this ends; a damaged note is not one."""
    if not os.path.isdir(home.root):
        raise NotFound("no_home", f"There is no home at {home.root}.", "Give its path with --chain-home.")
    with open_index(home, place=locate(home), sidecars=False) as index:
        before = review(index)
        chosen = {_lapsed_id(each, before) for each in typed}
        after = review(index, lambda name: not chosen or name in chosen)
    left = {(lapse.id, lapse.cause) for lapse in after}
    ended = [lapse for lapse in before if (lapse.id, lapse.cause) not in left]
    if not chosen and (crash := crash_lapses(home).get(HOOK)):
        forget_crash(home, HOOK)
        ended.append(crash)
    return ended


def _lapsed_id(typed: str, lapses: list[Lapse]) -> str:
    ids = sorted({lapse.id for lapse in lapses if typed and lapse.id.startswith(typed)})
    if not ids:
        raise NotFound("unknown_learning", f"No rule out of force has the id {typed!r}.", "`chain doctor` lists them.")
    return pick_id("learning", typed, ids)
