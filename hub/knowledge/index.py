"""The index of every note that Chain can see. The files are the truth: it follows them, and mends itself."""

import functools
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar

from hub.errors import HubError, Unavailable
from hub.home.diagnosis import Diagnosis
from hub.home.files import Lock, read_json
from hub.home.ids import pick_id
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import name_key, storable
from hub.knowledge import cache, following
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.rows import learning_row
from hub.knowledge.schema import SCHEMA, VERSION, load_learning
from hub.knowledge.shelves import Shelf, shelves_at
from hub.knowledge.sources import TEAM_SOURCE

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def mending(
    action: "Callable[Concatenate[Index, _Arguments], _Result]",
) -> "Callable[Concatenate[Index, _Arguments], _Result]":
    """Decorates a use of the index: if that meets a damaged or unwritable cache, it runs again on a sound one."""

    @functools.wraps(action)
    def run(index: "Index", /, *args: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if index.in_use:  # the outermost use starts again, since note numbers do not outlive a rebuild
            return action(index, *args, **options)
        index.in_use = True
        try:
            return action(index, *args, **options)
        except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
            index.recover(error)
            return action(index, *args, **options)
        finally:
            index.in_use = False

    return run


class Index:
    """What is visible from one place. Get it from `open_index`."""

    def __init__(self, home: Home, place: Place | None) -> None:
        self.home, self.place = home, place
        self.file = _index_file(home)
        self.shelves = shelves_at(home, place)
        self.in_memory = False  # true when the cache cannot be written
        self.in_use = False
        self._connect()

    @property
    def version(self) -> str:
        """Changes whenever a note, its sidecar or its events do. The part before the colon is the epoch."""
        return str(self.query("SELECT epoch || ':' || changes FROM meta")[0][0])

    @property
    def visible(self) -> str:
        """An SQL condition on a `shelf` column. It leaves out other checkouts' notes."""
        return f"+shelf IN ({', '.join(map(str, self._numbers.values()))})"

    @mending
    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    @mending
    def refresh(self, *, sidecars: bool = True, progress: Progress = silently) -> None:
        """Follow edits, additions and deletions. Only the graph reads `sidecars`; skipping them halves the work."""
        self.shelves = shelves_at(self.home, self.place)
        # Mostly nothing has changed, and finding that out need not wait for a writer or hold one up.
        version, work = self.version, following.find_work(self.connection, self.home, self.shelves, sidecars=sidecars)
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

    def recover(self, error: Exception) -> None:
        if cache.is_damage(error) or isinstance(error, json.JSONDecodeError):
            self._connect(afresh=True)
            self.refresh()
        elif cache.is_unwritable(error) and not self.in_memory:
            self.in_memory = True
            self._connect()
            self.refresh()
        else:
            raise error

    @property
    def is_complete(self) -> bool:
        """Whether each visible shelf has been read at least once."""
        return len(self._numbers) == len({shelf.key for shelf in self.shelves})

    @mending
    def get(self, id_or_prefix: str) -> Learning:
        """The learning with this id, `<source>:<id>`, ref or unique prefix, in any status."""
        return self.load([self.number_of(id_or_prefix)])[0]

    @mending
    def number_of(self, typed: str) -> int:
        typed = storable(typed).strip()
        source, _, rest = typed.partition(":")
        for id_sql in ("id = ?1", "id >= ?1 AND id < ?1 || char(1114111)"):
            found = self._named(id_sql, typed)
            found = found or [row for row in self._named(id_sql, rest) if row[1].source == source]
            if not found and "~" in rest:
                found = [row for row in self._named("id = ?1", rest.rpartition("~")[0]) if _long_ref(row[1]) == typed]
            if found and typed:
                break
        found = _without_team_copies([row for row in found if row[1].id == typed] or found)
        if len(found) == 1 and typed:
            return found[0][0]
        refs = self.refs([learning for _, learning in found])
        return found[refs.index(pick_id("learning", typed, refs))][0]

    @mending
    def learnings(
        self, *, status: str | None = None, project: str | None = None, source: str | None = None
    ) -> list[Learning]:
        """Newest first. No `status` means any; `active` includes the stale. `project` is a name or an id."""
        return self._where(f"facet IN ({self.facets(status=status, project=project, source=source)})")

    @mending
    def by_keys(self, lesson_keys: Iterable[str]) -> list[Learning]:
        keys = json.dumps(list(lesson_keys))
        return self._where(f"lesson_key IN (SELECT value FROM json_each(?)) AND {self.visible}", keys)

    @mending
    def lineage(self, learning: Learning) -> tuple[list[Learning], list[Learning]]:
        """The notes of its source that it supersedes, and those that supersede it, whichever side says so."""
        earlier = self._where(f"(id = ? OR superseded_by = ?) AND {self.visible}", learning.supersedes, learning.id)
        later = self._where(f"(id = ? OR supersedes = ?) AND {self.visible}", learning.superseded_by, learning.id)
        kin = {each for each in earlier + later if each.source == learning.source and each != learning}
        return [each for each in earlier if each in kin], [each for each in later if each in kin]

    @mending
    def sizes(self) -> dict[str, int]:
        """How many notes each source has, in any status."""
        return dict(self.query(f"SELECT source, sum(size) FROM facets WHERE {self.visible} GROUP BY source"))

    @mending
    def with_id(self, learning_id: str) -> list[Learning]:
        return self._where(f"id = ? AND {self.visible}", learning_id)

    def cited(self, capture_ids: Iterable[str]) -> set[str]:
        """Those that a note or its events file cites, in any checkout that the index has seen."""
        sql = "SELECT capture FROM citations WHERE capture IN (SELECT value FROM json_each(?))"
        return {capture for (capture,) in self.query(sql, [json.dumps(list(capture_ids))])}

    def load(self, numbers: Sequence[int]) -> list[Learning]:
        """The learnings with these note numbers, in that order."""
        return list(self.numbered(numbers).values())

    def numbered(self, numbers: Sequence[int]) -> dict[int, Learning]:
        """By number. One that another process has removed meanwhile is left out."""
        sql = "SELECT number, learning FROM records WHERE number IN (SELECT value FROM json_each(?))"
        records = dict(self.query(sql, [json.dumps(list(numbers))]))
        return {number: load_learning(records[number]) for number in numbers if number in records}

    def facets(self, *, status: str | None = None, project: str | None = None, source: str | None = None) -> str:
        """SQL for the `facet` values of the visible notes that pass these filters."""
        rows = self.query(f"SELECT DISTINCT project, project_id FROM facets WHERE {self.visible}") if project else []
        names = {name for name, _ in rows if name and name_key(name) == name_key(project or "")}
        conditions = [self.visible]
        if status and status != "all":
            conditions.append(f"status = {_literal(status)}")
        if source:
            conditions.append(f"source = {_literal(source)} COLLATE NOCASE")
        if project:
            conditions.append(f"(project_id = {_literal(project)} OR project IN ({', '.join(map(_literal, names))}))")
        return f"SELECT facet FROM facets WHERE {' AND '.join(conditions)}"

    @mending
    def refs(self, learnings: Sequence[Learning]) -> list[str]:
        """For each, the shortest name that `get` takes for it alone: its id, unless another note has that too."""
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
        """Why learnings are stale in the checkouts that stand for their projects, by project id and learning id."""
        try:
            by_root = read_json(os.path.join(self.home.state, "stale.json"), {})
        except (HubError, OSError):
            return {}  # the next audit writes it again
        found = ((shelf.project_id, by_root.get(shelf.checkout)) for shelf in self.shelves if shelf.checkout)
        return {
            (project, id): str(why) for project, rows in found if isinstance(rows, dict) for id, why in rows.items()
        }

    def problems(self, *, unreadable_only: bool = False) -> list[Diagnosis]:
        """What is wrong with the files, for `validate`."""
        from hub.knowledge.problems import find_problems

        return find_problems(self, unreadable_only=unreadable_only)

    @property
    def numbered_shelves(self) -> dict[int, Shelf]:
        return {self._numbers[shelf.key]: shelf for shelf in self.shelves if shelf.key in self._numbers}

    def _where(self, condition: str, *parameters: object) -> list[Learning]:
        sql = f"SELECT number FROM notes WHERE {condition} ORDER BY recency DESC, id, name"
        return self.load([number for (number,) in self.query(sql, parameters)])

    def _named(self, condition: str, text: str) -> list[tuple[int, Learning]]:
        sql = f"SELECT number FROM notes WHERE {condition} AND {self.visible} ORDER BY id LIMIT 200"
        return list(self.numbered([number for (number,) in self.query(sql, [text])]).items()) if text else []

    def _connect(self, *, afresh: bool = False) -> None:
        if hasattr(self, "connection"):
            self.connection.close()
        try:
            if not self.in_memory:
                if afresh:
                    discard_index(self.home)
                self.connection: sqlite3.Connection = cache.connect(self.file, SCHEMA, VERSION)
        except (sqlite3.Error, OSError) as error:
            if not cache.is_unwritable(error):
                raise
            self.in_memory = True
        if self.in_memory:
            self.connection = cache.connect_in_memory(None if afresh else self.file, SCHEMA, VERSION)
        self._numbers: dict[str, int] = {}

    @mending
    def _find_shelves(self) -> None:
        stored = following.stored_shelves(self.connection)
        found = {shelf.key: stored.get(shelf.key, (0, False)) for shelf in self.shelves}
        self._numbers = {key: number for key, (number, complete) in found.items() if complete}

    def _lock(self) -> AbstractContextManager[None]:
        """One writer at a time, so that a second process waits for a whole index and does not build it again."""
        return nullcontext() if self.in_memory else Lock(self.file + ".lock")


@contextmanager
def open_index(
    home: Home,
    *,
    place: Place | None = None,
    refresh: bool = True,
    sidecars: bool = True,
    progress: Progress = silently,
) -> Iterator[Index]:
    """The index as seen from `place`. Without `refresh` the files are read only if some folder never was."""
    index = Index(home, place)
    try:
        index._find_shelves()
        if refresh or index.in_memory or not index.is_complete:
            index.refresh(sidecars=sidecars, progress=progress)
        yield index
    except sqlite3.Error as error:
        if cache.is_damage(error) and not index.in_memory:
            cache.discard(index.file)
        raise Unavailable(
            "index_failed", f"The index failed: {error}.", "Try again, or run `chain reindex`."
        ) from error
    finally:
        index.connection.close()


def discard_index(home: Home) -> None:
    """The next use builds it again. A process that has it open keeps its old copy until it is done."""
    file = _index_file(home)
    with Lock(file + ".lock"), Lock(file + ".create.lock"):
        cache.discard(file)


def _index_file(home: Home) -> str:
    return os.path.join(home.cache, "index.db")


def _ref(learning: Learning, sources: list[str]) -> str:
    """`sources` has the source of each note with this id."""
    if len(sources) < 2 or (learning.source == OWN_SOURCE and sorted(sources) == [OWN_SOURCE, TEAM_SOURCE]):
        return learning.id
    return f"{learning.source}:{learning.id}" if sources.count(learning.source) == 1 else _long_ref(learning)


def _long_ref(learning: Learning) -> str:
    return f"{learning.source}:{learning.id}~{zlib.crc32(os.fsencode(learning.file)):08x}"


def _without_team_copies(found: list[tuple[int, Learning]]) -> list[tuple[int, Learning]]:
    """A lesson that went to the team hub and came back is still the one note."""
    own = {learning.id for _, learning in found if learning.source == OWN_SOURCE}
    return [row for row in found if not (row[1].source == TEAM_SOURCE and row[1].id in own)]


def _literal(text: str) -> str:
    return "'" + storable(text).replace("'", "''") + "'"
