"""Browse: one page of learnings under any combination of filters, and how many each other choice would give."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from hub.errors import Invalid
from hub.home.text import folded, name_key, storable
from hub.knowledge.index import Index, mending
from hub.knowledge.learning import Learning

FACETS = ("scope", "confidence", "category", "source", "project")
STATUSES = ("active", "stale", "superseded", "retired", "all")
UNRATED, NO_PROJECT = "unrated", "(none)"

_VALUES = {
    "confidence": f"iif(confidence = '', '{UNRATED}', confidence)",
    "project": f"iif(project = '', '{NO_PROJECT}', project)",
}
_SPELLINGS = {("confidence", "med"): "medium", ("confidence", "none"): UNRATED}
_ORDER = "ORDER BY recency DESC, id, name"


@dataclass(frozen=True)
class Page:
    learnings: list[Learning]  # newest first
    total: int
    # For each of FACETS and `status`: value and count under all the other filters, largest first.
    counts: dict[str, list[tuple[str, int]]]
    chosen: dict[str, str]  # the filters, spelt as in `counts`


@mending
def browse(index: Index, filters: Mapping[str, str | None], *, limit: int | None = 200, offset: int = 0) -> Page:
    """`filters` has any of FACETS and `status`. The default status is `active`, which includes `stale`."""
    status = _checked_status(filters.get("status"))
    if offset < 0 or (limit or 0) < 0:
        raise Invalid("invalid_page", "`limit` and `offset` cannot be negative.", "Give 0 or more.")
    stale = _stale_notes(index)
    columns = ", ".join(_VALUES.get(name, name) for name in FACETS)
    groups = index.query(f"SELECT facet, size, status, project_id, {columns} FROM facets WHERE {index.visible}")
    chosen = {name: _spelling(name, value, groups) for name in FACETS if (value := filters.get(name))}
    wanted = [(FACETS.index(name), value) for name, value in chosen.items()]

    counts: dict[str, Counter[str]] = {name: Counter() for name in (*FACETS, "status")}
    stale_in = Counter(stale.values())
    sizes = {}
    for facet, size, group_status, _, *values in groups:
        misses = [position for position, value in wanted if values[position] != value]
        if not misses:
            counts["status"][group_status] += size
            counts["status"]["stale"] += stale_in.get(facet, 0)
        size = stale_in.get(facet, 0) if status == "stale" else size if status in ("all", group_status) else 0
        if size and len(misses) < 2:
            for position in misses or range(len(FACETS)):
                counts[FACETS[position]][values[position]] += size
            if not misses:
                sizes[facet] = size

    total = sum(sizes.values())
    if status == "stale":
        table, members = "notes WHERE number", [number for number, facet in stale.items() if facet in sizes]
    else:
        # Most of the notes: walk them in order until the page is full. Fewer: take each facet's newest.
        is_most = total * 2 > sum(group[1] for group in groups)
        table = (
            "notes INDEXED BY notes_by_recency WHERE +facet"
            if is_most
            else "notes INDEXED BY notes_by_facet WHERE facet"
        )
        members = list(sizes)
    page = index.query(
        f"SELECT number FROM {table} IN (SELECT value FROM json_each(?)) {_ORDER} LIMIT ? OFFSET ?",
        [json.dumps(members), total if limit is None else min(limit, total), min(offset, total)],
    )
    ordered = {
        name: sorted((+counter).items(), key=lambda item: (-item[1], item[0])) for name, counter in counts.items()
    }
    return Page(index.load([number for (number,) in page]), total, ordered, chosen | {"status": status})


def _checked_status(status: str | None) -> str:
    word = (status or "active").strip().lower()
    if word not in STATUSES:
        raise Invalid("invalid_status", f"There is no status {status!r}.", f"Use one of {', '.join(STATUSES)}.")
    return word


def _spelling(name: str, typed: str, groups: list[tuple[str, ...]]) -> str:
    """The stored value that `typed` means, letter case aside; for a project also punctuation, or its id."""
    column = 4 + FACETS.index(name)
    values = {group[column] for group in groups}
    if typed in values:
        return typed
    key = name_key if name == "project" else folded
    meant = sorted(value for value in values if key(value) == key(_SPELLINGS.get((name, folded(typed)), typed)))
    by_id = [group[column] for group in groups if name == "project" and group[3] == typed]
    return next(iter(by_id + meant), storable(typed))


def _stale_notes(index: Index) -> dict[int, int]:
    """The facet of each stale note, by its number."""
    stale = index.stale()
    if not stale:
        return {}
    rows = index.query(
        "SELECT number, facet, project_id, id FROM notes CROSS JOIN facets USING (facet)"
        f" WHERE id IN (SELECT value FROM json_each(?)) AND +facet IN ({index.facets(status='active')})",
        [json.dumps([learning_id for _, learning_id in stale])],
    )
    return {number: facet for number, facet, project_id, learning_id in rows if (project_id, learning_id) in stale}
