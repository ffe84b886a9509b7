"""Notes in a list: one row for each, and the list of those behind an entity or a community."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from rich.text import Text
from textual.app import ComposeResult

from hub.checks.levels import stops
from hub.cli.browse.cells import column, dotted, line
from hub.cli.browse.library import Library
from hub.cli.browse.note import NoteView
from hub.cli.browse.rows import Rows
from hub.cli.browse.view import Label, View
from hub.delivery.mutes import muted
from hub.delivery.table import rule_key
from hub.knowledge.graph.labels import fitted
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning
from hub.knowledge.schema import confidence_word

_Find = Callable[[Connection], list[int]]

_CONFIDENCE_STYLES = {"high": "green", "medium": "yellow", "low": "red"}
_ROOM_FOR_ORIGIN, _ROOM_FOR_ID = 100, 135  # the title comes first


@dataclass(frozen=True)
class Listed:
    learning: Learning
    ref: str
    status: str  # may be `stale` or `muted`, which the learning's own never is


def listed(index: Index, learnings: Sequence[Learning]) -> list[Listed]:
    mutes = muted(index.home)
    notes = []
    for learning, row in zip(learnings, index.rows(learnings), strict=True):
        is_muted = learning.status == "active" and rule_key(learning) in mutes
        notes.append(Listed(learning, row["ref"], "muted" if is_muted else row["status"]))
    return notes


def note_row(note: Listed, width: int, title: Text | None = None) -> list[Text]:
    """Draw its title and confidence; with room, also its project, date and id."""
    learning = note.learning
    band = confidence_word(learning.confidence) or ""
    columns = [column(line(band, _CONFIDENCE_STYLES.get(band, "")), 6)]
    if width >= _ROOM_FOR_ORIGIN:
        columns.append(column(line(learning.project or learning.source, "dim"), 14))
        columns.append(column(line((learning.updated or learning.created or "")[:10], "dim"), 10))
    if width >= _ROOM_FOR_ID:
        columns.append(column(line(note.ref, "dim"), width // 5))
    facts = Text("  ").join(columns)
    status = "" if note.status == "active" else f"({note.status}) "
    heading = Text.assemble((status, "yellow"), title or line(learning.title))
    return [Text.assemble(column(heading, width - facts.cell_len - 2), "  ", facts)]


def facts_of(note: Listed) -> Text:
    """Return what the row has no room for."""
    learning = note.learning
    facts = dotted((fitted(note.ref, 60), learning.scope, learning.category, learning.source, learning.project))
    if stops(learning.enforce):
        facts.append(" · ", "dim").append(learning.enforce, "yellow")
    return facts


class NoteList(View):
    """A view whose rows are notes, with the selected one's key insight below."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.heading = Label("heading")
        self.rows: Rows[Listed] = Rows(note_row)
        self._preview = Label("preview")

    def compose_body(self) -> ComposeResult:
        yield self.heading
        yield self.rows
        yield self._preview

    def moving(self) -> Rows[Listed]:
        return self.rows

    def describe(self) -> None:
        note = self.rows.selected
        text = Text.assemble(facts_of(note), "\n", line(note.learning.summary)) if note else ""
        self._preview.update(text, layout=False)

    def hints(self) -> dict[str, str]:
        return {"⏎": "open", "⌫": "back"}

    async def action_open(self) -> None:
        if note := self.rows.selected:
            await self.open_on_top(NoteView(self.library, note.ref))


class NotesBehind(NoteList):
    def __init__(self, library: Library, subject: str, find: _Find, numbers: list[int]) -> None:
        """`find` gave the notes' `numbers`. It is asked anew when the notes change, since their numbers then do."""
        super().__init__(library)
        self.heading.update(line(f"The notes behind {subject}", "bold"))
        self._find = find
        self._numbers = numbers
        self._version = library.index.version

    def load(self) -> None:
        version = self.library.index.version
        if version != self._version:
            self._numbers = self.library.graph(self._find)
            self._version = version
        self.rows.fill(len(self._numbers), self._fetch, empty="There are none any more.")

    def _fetch(self, offset: int, limit: int) -> list[Listed]:
        index = self.library.index
        return listed(index, index.load(self._numbers[offset : offset + limit]))


async def open_notes(view: View, subject: str, find: _Find, found: list[int] | None = None) -> None:
    """Open the note behind something in the graph, or a list of several. `found` is what `find` gives, if known."""
    library = view.library
    numbers = found or library.graph(find)
    notes = library.index.load(numbers[:2])
    if not notes:
        view.say(f"No note names {subject}: it comes from a source's graph cache.")
    elif len(notes) == 1:
        await view.open_on_top(NoteView(library, library.index.refs(notes)[0]))
    else:
        await view.open_on_top(NotesBehind(library, subject, find, numbers))
