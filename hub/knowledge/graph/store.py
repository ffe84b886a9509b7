"""The graph's database in the cache. It catches up with the index in the hub's poll or when read, never in search."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TypeVar

from hub.errors import HubError
from hub.home import layout
from hub.home.progress import Progress, silently
from hub.knowledge import cache
from hub.knowledge.graph.entities import Fragment
from hub.knowledge.graph.graph_cache import GRAPHML, REPORTS, cache_files, read_graphml
from hub.knowledge.graph.sidecars import fragment_of
from hub.knowledge.graph.tables import SCHEMA, VERSION, Origin, drop_file, merge_changes, put_file
from hub.knowledge.index import Index

_Result = TypeVar("_Result")
_NOTES_A_BATCH = 1000


def read_graph(index: Index, reader: Callable[[sqlite3.Connection], _Result], progress: Progress = silently) -> _Result:
    """Run `reader` on the graph of the notes that `index` sees. A damaged or unwritable cache costs only time."""
    database = cache.Database(layout.GRAPH.path(index.home), SCHEMA, VERSION, in_memory=index.in_memory)

    def read() -> _Result:
        graph = database.connection
        lock = nullcontext() if database.in_memory else layout.GRAPH_LOCK.lock(index.home)
        _follow(graph, index, lock, progress)
        graph.execute("BEGIN")  # one state for all of the reader's queries
        with graph:
            return reader(graph)

    with closing(database):
        return cache.with_recovery(database, read)


def follow_index(index: Index) -> None:
    """Catch up now, so that the next reader need not."""
    read_graph(index, lambda _: None)


def _follow(graph: sqlite3.Connection, index: Index, lock: AbstractContextManager[None], progress: Progress) -> None:
    caches = _graph_caches(index)
    epoch, _, changes = index.version.partition(":")
    wanted = {
        "epoch": epoch,
        "caches": json.dumps(caches),
        "edition": json.dumps([epoch, changes, index.visible, caches]),
    }
    if _memo(graph) == wanted:
        return
    # Others wait on the lock for as long as a first reading takes; SQLite's own patience would run out.
    with lock, cache.transaction(graph):
        held = _memo(graph)
        if held == wanted:
            return
        if held.get("epoch") != epoch:  # the index was rebuilt, and its numbers mean other notes
            for table in ("files", "mentions", "claims", "nodes", "edges", "links", "memo"):
                graph.execute(f"DELETE FROM {table}")
        if _memo(graph).get("caches") != wanted["caches"]:
            _follow_caches(graph, caches)
        _follow_notes(graph, index, progress)
        merge_changes(graph)
        graph.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", wanted.items())


def _memo(graph: sqlite3.Connection) -> dict[str, str]:
    return dict(graph.execute("SELECT name, value FROM memo WHERE name IN ('epoch', 'caches', 'edition')"))


def _follow_notes(graph: sqlite3.Connection, index: Index, progress: Progress) -> None:
    """Take in changed notes. Comparing numbers finds them all, since any change gives a note a new one."""
    visible = {number for (number,) in index.query(f"SELECT number FROM notes WHERE {index.visible}")}
    held = {number for (number,) in graph.execute("SELECT id FROM files WHERE id > 0")}
    twins = _twins(index)
    # A note that gains or loses a twin is itself unchanged, but has another name now.
    renamed = twins ^ {number for (number,) in graph.execute("SELECT id FROM files WHERE is_twin")}
    kept = (held & visible) - renamed
    for number in held - kept:
        drop_file(graph, number)
    new = sorted(visible - kept)
    for start in range(0, len(new), _NOTES_A_BATCH):
        for number, note in index.numbered(new[start : start + _NOTES_A_BATCH]).items():
            ref = index.refs([note])[0] if number in twins else ""
            origin = Origin(number, note.file, note.source, note.id, note.title, note.status == "active", ref)
            put_file(graph, origin, fragment_of(note, ref))
        progress(min(len(new), start + _NOTES_A_BATCH), len(new))


def _twins(index: Index) -> set[int]:
    """Return the notes whose id another note of the same source has too."""
    groups = index.query(
        f"SELECT json_group_array(number) FROM notes WHERE {index.visible}"
        " AND id IN (SELECT id FROM notes GROUP BY id HAVING count(*) > 1)"
        " GROUP BY id, (SELECT source FROM facets WHERE facet = notes.facet) HAVING count(*) > 1"
    )
    return {number for (group,) in groups for number in json.loads(group)}


def _graph_caches(index: Index) -> list[tuple[str, str, int, int]]:
    """Return the source, path, time and size of each source's graph and reports."""
    found = []
    for shelf in index.shelves:
        if shelf.kind != "reflect":
            continue
        paths = cache_files(shelf.folder, GRAPHML) + cache_files(shelf.folder, REPORTS)
        for path in filter(os.path.isfile, paths):
            status = os.stat(path)
            found.append((shelf.source, path, status.st_ctime_ns, status.st_size))
    return found


def _follow_caches(graph: sqlite3.Connection, caches: list[tuple[str, str, int, int]]) -> None:
    for (file,) in graph.execute("SELECT id FROM files WHERE id < 0").fetchall():
        drop_file(graph, file)
    for position, (source, path, *_) in enumerate(caches, 1):
        try:
            fragment = read_graphml(path) if path.endswith(GRAPHML) else Fragment()
        except (HubError, OSError):
            fragment = Fragment()  # `validate` names the file and the cause
        put_file(graph, Origin(-position, path, source), fragment)
