"""Browse: one page of learnings under any combination of filters, and how many each other choice would give."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hub.errors import Invalid
from hub.home.text import folded, name_key, storable
from hub.knowledge.index import Index, mending
from hub.knowledge.learning import Learning
from hub.knowledge.sources import NO_PROJECT

FACETS = ("scope", "confidence", "category", "source", "project")
STATUSES = ("active", "stale", "superseded", "retired", "all")
UNRATED = "unrated"

_VALUES = {
    "confidence": f"iif(confidence = '', '{UNRATED}', confidence)",
    "project": f"iif(project = '', '{NO_PROJECT}', project)",
}
_SPELLINGS = {("confidence", "med"): "medium", ("confidence", "none"): UNRATED}
_NEWEST_FIRST = "recency DESC, id, name"
_OLDEST_FIRST = "recency, id DESC, name DESC"


@dataclass(frozen=True)
class Page:
    learnings: list[Learning]  # newest first
    total: int
    # For each of FACETS and `status`: value and count under all the other filters, largest first.
    counts: dict[str, list[tuple[str, int]]]
    chosen: dict[str, str]  # the filters, spelt as in `counts`


class _Group(NamedTuple):
    """The notes that agree in every filter: one row of `facets`."""

    facet: int
    size: int
    status: str
    project_id: str
    values: dict[str, str]  # by the names in FACETS


@mending
def browse(index: Index, filters: Mapping[str, str | None], *, limit: int | None = 200, offset: int = 0) -> Page:
    """Return one page. `filters` has any of FACETS and `status`, by default `active`, which includes `stale`."""
    status = _checked_status(filters.get("status"))
    if offset < 0 or (limit or 0) < 0:
        raise Invalid("invalid_page", "`limit` and `offset` cannot be negative.", "Give 0 or more.")
    stale = _stale_notes(index)
    groups = _groups(index)
    chosen = {}
    for name in FACETS:
        if typed := filters.get(name):
            chosen[name] = _spelling(name, typed, groups)
    counts, sizes = _count(groups, chosen, status, Counter(stale.values()))
    total = sum(sizes.values())
    if status == "stale":
        selection = "notes WHERE number"
        members = [number for number, facet in stale.items() if facet in sizes]
    else:
        selection = _selection(total, groups)
        members = list(sizes)
    start = min(offset, total)
    end = total if limit is None else min(start + limit, total)
    numbers = _numbers(index, selection, members, range(start, end), total)
    return Page(index.load(numbers), total, counts, chosen | {"status": status})


def _numbers(index: Index, selection: str, members: list[int], wanted: range, total: int) -> list[int]:
    """Return the notes at these positions. Counting from the nearer end makes the last page as quick as the first."""
    after = total - wanted.stop
    from_the_end = after < wanted.start
    order = _OLDEST_FIRST if from_the_end else _NEWEST_FIRST
    rows = index.query(
        f"SELECT number FROM {selection} IN (SELECT value FROM json_each(?)) ORDER BY {order} LIMIT ? OFFSET ?",
        [json.dumps(members), len(wanted), min(after, wanted.start)],
    )
    numbers = [number for (number,) in rows]
    return numbers[::-1] if from_the_end else numbers


def _groups(index: Index) -> list[_Group]:
    columns = ", ".join(_VALUES.get(name, name) for name in FACETS)
    rows = index.query(f"SELECT facet, size, status, project_id, {columns} FROM facets WHERE {index.visible}")
    return [
        _Group(facet, size, status, project_id, dict(zip(FACETS, values, strict=True)))
        for facet, size, status, project_id, *values in rows
    ]


def _count(
    groups: list[_Group], chosen: dict[str, str], status: str, stale_in: Counter[int]
) -> tuple[dict[str, list[tuple[str, int]]], dict[int, int]]:
    """Return `Page.counts`, and how many notes of each facet pass all the filters."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in (*FACETS, "status")}
    sizes = {}
    for group in groups:
        failed = [name for name, value in chosen.items() if group.values[name] != value]
        size = _size_in_status(group, status, stale_in)
        if not failed:
            counts["status"][group.status] += group.size
            counts["status"]["stale"] += stale_in[group.facet]
            if size:
                sizes[group.facet] = size
        # A group that fails just one filter counts towards that filter's other choices.
        if size and len(failed) < 2:
            for name in failed or FACETS:
                counts[name][group.values[name]] += size
    return {name: _largest_first(counter) for name, counter in counts.items()}, sizes


def _size_in_status(group: _Group, status: str, stale_in: Counter[int]) -> int:
    if status == "stale":
        return stale_in[group.facet]
    return group.size if status in ("all", group.status) else 0


def _largest_first(counter: Counter[str]) -> list[tuple[str, int]]:
    present = [(value, count) for value, count in counter.items() if count]
    return sorted(present, key=lambda item: (-item[1], item[0]))


def _selection(total: int, groups: list[_Group]) -> str:
    """Choose the SQL index. For most of the notes, walk all in order; for fewer, take each facet's newest."""
    if total * 2 > sum(group.size for group in groups):
        return "notes INDEXED BY notes_by_recency WHERE +facet"
    return "notes INDEXED BY notes_by_facet WHERE facet"


def _checked_status(status: str | None) -> str:
    word = (status or "active").strip().lower()
    if word not in STATUSES:
        raise Invalid("invalid_status", f"There is no status {status!r}.", f"Use one of {', '.join(STATUSES)}.")
    return word


def _spelling(name: str, typed: str, groups: list[_Group]) -> str:
    """Return the stored value that `typed` means, letter case aside; for a project also punctuation, or its id."""
    values = {group.values[name] for group in groups}
    if typed in values:
        return typed
    if name == "project":
        for group in groups:
            if group.project_id == typed:
                return group.values[name]
    key = name_key if name == "project" else folded
    wanted = key(_SPELLINGS.get((name, folded(typed)), typed))
    return min((value for value in values if key(value) == wanted), default=storable(typed))


def _stale_notes(index: Index) -> dict[int, int]:
    """Return the facet of each stale note, by its number."""
    stale = index.stale()
    if not stale:
        return {}
    rows = index.query(
        "SELECT number, facet, project_id, id FROM notes CROSS JOIN facets USING (facet)"
        f" WHERE id IN (SELECT value FROM json_each(?)) AND +facet IN ({index.facets(status='active')})",
        [json.dumps([learning_id for _, learning_id in stale])],
    )
    return {number: facet for number, facet, project_id, learning_id in rows if (project_id, learning_id) in stale}
