"""What is wrong with notes, by file and cause. Only a broken note of Chain's own is an error: a source is not ours."""

import os

from hub.home.diagnosis import Diagnosis
from hub.knowledge.index import Index, mending


@mending
def find_problems(index: Index, *, unreadable_only: bool = False) -> list[Diagnosis]:
    """List what is wrong. With `unreadable_only`, just what is missing from the index, which is quick to tell."""
    problems = _folder_problems(index) + _file_problems(index, unreadable_only)
    if not unreadable_only:
        problems += _shared_ids(index) + _graph_problems(index)
    return problems


def _folder_problems(index: Index) -> list[Diagnosis]:
    problems = []
    for shelf in index.shelves:
        is_there = os.path.isdir(shelf.folder)
        if shelf.kind == "own" or (is_there and os.access(shelf.folder, os.R_OK | os.X_OK)):
            continue
        fault = "This source's folder cannot be read." if is_there else "This source's folder is missing."
        remedy = f"Bring it back, or remove the source. `chain source remove {shelf.source}` does that."
        problems.append(Diagnosis(shelf.folder, "warning", fault, remedy))
    return problems


def _file_problems(index: Index, unreadable_only: bool) -> list[Diagnosis]:
    shelves = index.numbered_shelves
    faults = index.query(f"SELECT * FROM faults WHERE {index.visible} AND broken >= ?", [unreadable_only])
    remedy = "Mend the file; Chain leaves it as it is."
    problems = []
    for number, name, fault, broken in faults:
        shelf = shelves[number]
        is_error = broken and shelf.kind == "own"
        sentence = f"{fault[0].upper()}{fault[1:]}."
        problems.append(Diagnosis(shelf.path(name), "error" if is_error else "warning", sentence, remedy))
    return problems


def _shared_ids(index: Index) -> list[Diagnosis]:
    """Warn about notes in one folder that share an id."""
    shared = f"SELECT id, shelf FROM notes WHERE {index.visible} GROUP BY id, shelf HAVING count(*) > 1"
    rows = index.query(f"SELECT number FROM notes WHERE (id, shelf) IN ({shared}) ORDER BY id, name")
    twins = index.load([number for (number,) in rows])
    problems = []
    for twin, ref in zip(twins, index.refs(twins), strict=True):
        fault = f"Another note has the id {twin.id} too."
        problems.append(Diagnosis(twin.file, "warning", fault, f"Change one; till then this is {ref}."))
    return problems


def _graph_problems(index: Index) -> list[Diagnosis]:
    from hub.knowledge.graph.graph_cache import cache_problems
    from hub.knowledge.graph.sidecars import sidecar_problems

    shelves = index.numbered_shelves
    notes = index.query(f"SELECT shelf, name FROM notes WHERE {index.visible}")
    sidecars = sidecar_problems(shelves[number].path(name) for number, name in notes)
    return sidecars + cache_problems([shelf.folder for shelf in index.shelves if shelf.kind == "reflect"])
