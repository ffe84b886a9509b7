"""The index of every note that Chain can see. The files are the truth: it follows them, and mends itself."""

import functools
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar

from hub.errors import Unavailable
from hub.home import layout
from hub.home.files import read_disposable
from hub.home.ids import pick_id
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import name_key, storable
from hub.knowledge import cache, following
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.records import load_learning
from hub.knowledge.rows import learning_row
from hub.knowledge.schema import SCHEMA, VERSION
from hub.knowledge.shelves import Shelf, shelves_at
from hub.knowledge.sources import TEAM_SOURCE

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_WHOLE_ID = "id = ?1"
_ID_PREFIX = "id >= ?1 AND id < ?1 || char(1114111)"


def mending(
    action: "Callable[Concatenate[Index, _Arguments], _Result]",
) -> "Callable[Concatenate[Index, _Arguments], _Result]":
    """Decorate a use of the index, so that it runs again on a sound cache if it meets a bad one."""

    @functools.wraps(action)
    def run(index: "Index", /, *args: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if index.in_use:  # the outermost use starts again, since note numbers do not outlive a rebuild
            return action(index, *args, **options)
        index.in_use = True
        try:
            return cache.with_recovery(index.database, lambda: action(index, *args, **options), index.refresh)
        finally:
            index.in_use = False

    return run


class Index:
    """What is visible from one place. Get it from `open_index`."""

    def __init__(self, home: Home, place: Place | None) -> None:
        self.home = home
        self.place = place
        self.shelves = shelves_at(home, place)
        self.database = cache.Database(layout.INDEX.path(home), SCHEMA, VERSION)
        self.in_use = False
        self._numbers: dict[str, int] = {}  # of the visible shelves that have been read, by key

    @property
    def connection(self) -> sqlite3.Connection:
        return self.database.connection

    @property
    def in_memory(self) -> bool:
        """Whether the cache cannot be written, so that this index is not kept."""
        return self.database.in_memory

    @property
    def epoch(self) -> str:
        """A name for this build of the index. In another build, the same numbers mean other notes."""
        return self.version.partition(":")[0]

    @property
    def version(self) -> str:
        """A text that changes whenever a note, its sidecar or its events do."""
        return str(self.query("SELECT epoch || ':' || changes FROM meta")[0][0])

    @property
    def visible(self) -> str:
        """An SQL condition on a `shelf` column. It leaves out other checkouts' notes."""
        return f"+shelf IN ({', '.join(map(str, self._numbers.values()))})"

    def edition(self) -> object:
        """Return a value that changes whenever a listing from here could."""
        return self.version, self.visible, self.stale()

    @mending
    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    @mending
    def refresh(self, *, sidecars: bool = True, progress: Progress = silently) -> None:
        """Follow edits, additions and deletions. Only the graph reads `sidecars`; skipping them halves the work."""
        self.shelves = shelves_at(self.home, self.place)
        # Mostly nothing has changed, and finding that out need not wait for a writer or hold one up.
        version = self.version
        work = following.find_work(self.connection, self.home, self.shelves, sidecars=sidecars)
        if work:
            with self._lock():
                if self.version != version:
                    work = following.find_work(self.connection, self.home, self.shelves, sidecars=sidecars)
                following.do_work(self.connection, work, progress)
        self._find_shelves()

    @mending
    def update(self, files: Iterable[str | os.PathLike[str]]) -> None:
        """Take in Chain's own writes or deletions, at a cost that does not grow with the index."""
        with self._lock():
            following.write_named_files(self.connection, files)

    @property
    def is_complete(self) -> bool:
        """Whether each visible shelf has been read at least once."""
        return len(self._numbers) == len({shelf.key for shelf in self.shelves})

    @mending
    def get(self, id_or_prefix: str) -> Learning:
        """Return the learning with this id, `<source>:<id>`, ref or unique prefix, in any status."""
        return self.load([self.number_of(id_or_prefix)])[0]

    @mending
    def number_of(self, typed: str) -> int:
        typed = storable(typed).strip()
        found = self.named(typed) or self.starting_with(typed)
        numbers = list(found)
        if len(numbers) == 1:
            return numbers[0]
        refs = self.refs(list(found.values()))
        return numbers[refs.index(pick_id("learning", typed, refs))]

    @mending
    def named(self, name: str) -> dict[int, Learning]:
        """Return, by number, the learnings whose whole id, `<source>:<id>` or ref this is."""
        found = self._called(name, _WHOLE_ID)
        same_case = {number: each for number, each in found.items() if each.id == name}
        return _without_team_copies(same_case or found)

    @mending
    def starting_with(self, prefix: str) -> dict[int, Learning]:
        return _without_team_copies(self._called(prefix, _ID_PREFIX))

    @mending
    def learnings(
        self, *, status: str | None = None, project: str | None = None, source: str | None = None
    ) -> list[Learning]:
        """List them, newest first. No `status` means any; `active` includes the stale. `project` is a name or an id."""
        return self._where(f"facet IN ({self.facets(status=status, project=project, source=source)})")

    @mending
    def by_keys(self, lesson_keys: Iterable[str]) -> list[Learning]:
        keys = json.dumps(list(lesson_keys))
        return self._where(f"lesson_key IN (SELECT value FROM json_each(?)) AND {self.visible}", keys)

    @mending
    def lineage(self, learning: Learning) -> tuple[list[Learning], list[Learning]]:
        """Return the notes of its source that it supersedes, and those that supersede it, whichever side says so."""

        def kin(condition: str, named: str | None) -> list[Learning]:
            found = self._where(f"({condition}) AND {self.visible}", named, learning.id)
            return [each for each in found if each.source == learning.source and each != learning]

        earlier = kin("id = ? OR superseded_by = ?", learning.supersedes)
        later = kin("id = ? OR supersedes = ?", learning.superseded_by)
        return earlier, later

    @mending
    def sizes(self) -> dict[str, int]:
        """Count each source's notes, in any status."""
        return dict(self.query(f"SELECT source, sum(size) FROM facets WHERE {self.visible} GROUP BY source"))

    @mending
    def with_id(self, learning_id: str) -> list[Learning]:
        return self._where(f"id = ? AND {self.visible}", learning_id)

    def cited(self, capture_ids: Iterable[str]) -> set[str]:
        """Return those of the captures that a note or its events file cites, in any checkout that was seen."""
        sql = "SELECT capture FROM citations WHERE capture IN (SELECT value FROM json_each(?))"
        return {capture for (capture,) in self.query(sql, [json.dumps(list(capture_ids))])}

    def load(self, numbers: Sequence[int]) -> list[Learning]:
        """Return the learnings with these note numbers, in that order."""
        return list(self.numbered(numbers).values())

    def numbered(self, numbers: Sequence[int]) -> dict[int, Learning]:
        """Return learnings by number, leaving out any that another process has removed meanwhile."""
        sql = "SELECT number, learning FROM records WHERE number IN (SELECT value FROM json_each(?))"
        records = dict(self.query(sql, [json.dumps(list(numbers))]))
        return {number: load_learning(records[number]) for number in numbers if number in records}

    def facets(self, *, status: str | None = None, project: str | None = None, source: str | None = None) -> str:
        """Return SQL for the `facet` values of the visible notes that pass these filters."""
        conditions = [self.visible]
        if status and status != "all":
            conditions.append(f"status = {_literal(status)}")
        if source:
            conditions.append(f"source = {_literal(source)} COLLATE NOCASE")
        if project:
            rows = self.query(f"SELECT DISTINCT project FROM facets WHERE {self.visible} AND project != ''")
            names = ", ".join(_literal(name) for (name,) in rows if name_key(name) == name_key(project))
            conditions.append(f"(project_id = {_literal(project)} OR project IN ({names}))")
        return f"SELECT facet FROM facets WHERE {' AND '.join(conditions)}"

    @mending
    def refs(self, learnings: Sequence[Learning]) -> list[str]:
        """Return the shortest name that `get` takes for each: its id, unless another note has that too."""
        shared = self.query(
            f"SELECT id FROM notes WHERE id IN (SELECT value FROM json_each(?)) AND {self.visible}"
            " GROUP BY id HAVING count(*) > 1",
            [json.dumps([learning.id for learning in learnings])],
        )
        sources = {id.lower(): [each.source for each in self.with_id(id)] for (id,) in shared}
        return [_ref(learning, sources.get(learning.id.lower(), [])) for learning in learnings]

    @mending
    def rows(self, learnings: Sequence[Learning]) -> list[dict[str, Any]]:
        stale = self.stale()
        pairs = zip(learnings, self.refs(learnings), strict=True)
        return [learning_row(each, ref=ref, stale=stale.get((each.project_id, each.id))) for each, ref in pairs]

    def stale(self) -> dict[tuple[str | None, str], str]:
        """Return why learnings are stale in the checkouts that stand for their projects, by project id and id."""
        by_root = read_disposable(layout.STALE_MARKS.path(self.home))
        reasons = {}
        for shelf in self.shelves:
            marks = by_root.get(shelf.checkout or "")
            if isinstance(marks, dict):
                for learning_id, why in marks.items():
                    reasons[shelf.project_id, learning_id] = str(why)
        return reasons

    @property
    def numbered_shelves(self) -> dict[int, Shelf]:
        return {self._numbers[shelf.key]: shelf for shelf in self.shelves if shelf.key in self._numbers}

    def _where(self, condition: str, *parameters: object) -> list[Learning]:
        sql = f"SELECT number FROM notes WHERE {condition} ORDER BY recency DESC, id, name"
        return self.load([number for (number,) in self.query(sql, parameters)])

    def _called(self, typed: str, condition: str) -> dict[int, Learning]:
        """Find notes by `typed` as an id, else as `<source>:<id>`, else as a long ref."""
        if found := self._named(condition, typed):
            return found
        source, _, rest = typed.partition(":")
        found = {number: each for number, each in self._named(condition, rest).items() if each.source == source}
        if found:
            return found
        twins = self._named(_WHOLE_ID, rest.rpartition("~")[0])
        return {number: each for number, each in twins.items() if _long_ref(each) == typed}

    def _named(self, condition: str, text: str) -> dict[int, Learning]:
        if not text:
            return {}
        sql = f"SELECT number FROM notes WHERE {condition} AND {self.visible} ORDER BY id LIMIT 200"
        return self.numbered([number for (number,) in self.query(sql, [text])])

    @mending
    def _find_shelves(self) -> None:
        stored = following.stored_shelves(self.connection)
        found = {shelf.key: stored.get(shelf.key, (0, False)) for shelf in self.shelves}
        self._numbers = {key: number for key, (number, complete) in found.items() if complete}

    def _lock(self) -> AbstractContextManager[None]:
        """Admit one writer at a time, so that a second process waits for a whole index and does not build it again."""
        return nullcontext() if self.in_memory else layout.INDEX_LOCK.lock(self.home)


@contextmanager
def open_index(
    home: Home,
    *,
    place: Place | None = None,
    refresh: bool = True,
    sidecars: bool = True,
    progress: Progress = silently,
) -> Iterator[Index]:
    """Open the index as seen from `place`. Without `refresh`, files are read only if some folder never was."""
    index = Index(home, place)
    try:
        index._find_shelves()
        if refresh or index.in_memory or not index.is_complete:
            index.refresh(sidecars=sidecars, progress=progress)
        yield index
    except sqlite3.Error as error:
        if cache.is_damage(error) and not index.in_memory:
            cache.discard(index.database.path)
        raise Unavailable(
            "index_failed", f"The index failed: {error}.", "Try again, or run `chain reindex`."
        ) from error
    finally:
        index.database.close()


def discard_index(home: Home) -> None:
    """Delete the index, so that its next use builds it again."""
    cache.discard_in_turn(layout.INDEX.path(home))


def _ref(learning: Learning, sources: list[str]) -> str:
    """Return a learning's shortest unique name, given the source of each note with its id."""
    has_team_copy = learning.source == OWN_SOURCE and sorted(sources) == [OWN_SOURCE, TEAM_SOURCE]
    if len(sources) < 2 or has_team_copy:
        return learning.id
    if sources.count(learning.source) == 1:
        return f"{learning.source}:{learning.id}"
    return _long_ref(learning)


def _long_ref(learning: Learning) -> str:
    return f"{learning.source}:{learning.id}~{zlib.crc32(os.fsencode(learning.file)):08x}"


def _without_team_copies(found: dict[int, Learning]) -> dict[int, Learning]:
    """Drop the team's copy of an own note: a lesson that went to the team hub and came back is one note."""
    own = {each.id for each in found.values() if each.source == OWN_SOURCE}
    return {number: each for number, each in found.items() if each.source != TEAM_SOURCE or each.id not in own}


def _literal(text: str) -> str:
    return "'" + storable(text).replace("'", "''") + "'"
