"""What is wrong with notes, by file and cause. Only a broken note of Chain's own is an error: a source is not ours."""

import os

from hub.home.diagnosis import Diagnosis
from hub.knowledge.index import Index, mending


@mending
def find_problems(index: Index, *, unreadable_only: bool = False) -> list[Diagnosis]:
    """With `unreadable_only`, just what is missing from the index, which is quick to tell."""
    checks = [
        Diagnosis(shelf.folder, "warning", fault, f"Bring it back, or run `chain source remove {shelf.source}`.")
        for shelf in index.shelves
        if shelf.kind != "own" and (fault := _folder_fault(shelf.folder))
    ]
    shelves = index.numbered_shelves
    faults = index.query(f"SELECT * FROM faults WHERE {index.visible} AND broken >= ?", [unreadable_only])
    for number, name, detail, broken in faults:
        is_error = broken and shelves[number].kind == "own"
        detail, remedy = f"{detail[0].upper()}{detail[1:]}.", "Mend the file; Chain leaves it as it is."
        checks.append(Diagnosis(shelves[number].path(name), "error" if is_error else "warning", detail, remedy))
    return checks if unreadable_only else checks + _shared_ids(index) + _graph_problems(index)


def _folder_fault(folder: str) -> str | None:
    if not os.path.isdir(folder):
        return "This source's folder is missing."
    return None if os.access(folder, os.R_OK | os.X_OK) else "This source's folder cannot be read."


def _shared_ids(index: Index) -> list[Diagnosis]:
    """Within one folder; across sources it is only natural."""
    rows = index.query(
        "SELECT number FROM notes WHERE (id, shelf) IN"
        f" (SELECT id, shelf FROM notes WHERE {index.visible} GROUP BY id, shelf HAVING count(*) > 1) ORDER BY id, name"
    )
    twins = index.load([number for (number,) in rows])
    return [
        Diagnosis(
            each.file, "warning", f"Another note has the id {each.id} too.", f"Change one; till then this is {ref}."
        )
        for each, ref in zip(twins, index.refs(twins), strict=True)
    ]


def _graph_problems(index: Index) -> list[Diagnosis]:
    from hub.knowledge.graph.graph_cache import cache_problems
    from hub.knowledge.graph.sidecars import sidecar_problems

    shelves = index.numbered_shelves
    notes = index.query(f"SELECT shelf, name FROM notes WHERE {index.visible}")
    sidecars = sidecar_problems(shelves[number].path(name) for number, name in notes)
    return sidecars + cache_problems([shelf.folder for shelf in index.shelves if shelf.kind == "reflect"])
