"""Search: hits by words as you type, then by words and meaning when that ranking is ready."""

import asyncio
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input

from hub.cli.browse.cells import dotted, line, marked
from hub.cli.browse.failures import FAILURES
from hub.cli.browse.library import Library
from hub.cli.browse.note import NoteView
from hub.cli.browse.note_lists import Listed, facts_of, listed, note_row
from hub.cli.browse.rows import Rows
from hub.cli.browse.view import Keys, Label, View
from hub.home.text import counted, one_line, printable
from hub.knowledge.completion import completed
from hub.knowledge.embedding import model_folder
from hub.knowledge.index import Index
from hub.knowledge.search import MAX_HITS, Hit, Results, search

PATIENCE_SECONDS = 8.0
_PAUSE_SECONDS = 0.2  # in typing, before the model is asked
_HITS = 20
_INVITATION = "Ask as you would ask a colleague, such as “why do the tests hang on CI?”. Punctuation is plain text."
_NOTHING = "Nothing matches. Superseded and retired learnings are not searched, but Browse lists them."

_Row = tuple[Listed, Hit]


class _Found(NamedTuple):
    results: Results
    rows: list[_Row]
    taken_as: str | None  # the query with its last word finished, if it needed that


class SearchView(View):
    TAB = "search"
    AUTO_FOCUS = "Input"
    # These are the box's: without priority, it has them first.
    BINDINGS: ClassVar[Keys] = [
        Binding("backspace,home,end", "ignore", "Go into the box, and Esc leaves it", key_display="Letters")
    ]

    def __init__(self, library: Library, query: str) -> None:
        super().__init__(library)
        self._box = Input(one_line(printable(query)), "Type to search", compact=True, select_on_focus=False)
        self._box.cursor_blink = False
        self._state = Label("state")
        self._rows: Rows[_Row] = Rows(_hit, height=2)
        self._most = _HITS
        self._has_more = False
        self._taken_as: str | None = None
        self._answered: str | None = None  # the query that the rows are for

    def compose_body(self) -> ComposeResult:
        yield Horizontal(Label("prompt", line("/", "bold cyan")), self._box, id="query")
        yield self._state
        yield self._rows

    def load(self) -> None:
        self.set_focus(self._box)
        self.start("search", self._search)

    def moving(self) -> Rows[_Row]:
        return self._rows

    def hints(self) -> dict[str, str]:
        return {"↓ ↑": "select", "⏎": "open", "Esc": "browse", "Tab": "graph", "Ctrl-C": "quit"}

    def action_ignore(self) -> None:
        """Leave the key to the box."""

    def action_move(self, distance: int, unit: str) -> None:
        super().action_move(distance, unit)
        if self._has_more and self._rows.cursor == self._most - 1 and self._most < MAX_HITS:
            self._most = min(2 * self._most, MAX_HITS)
            self.start("search", partial(self._search, by_words_first=False))

    async def action_open(self) -> None:
        """Open the selected hit, unless the hits are still those of an earlier query."""
        has_all_letters = asyncio.Event()
        self._box.call_later(has_all_letters.set)
        await has_all_letters.wait()
        row = self._rows.selected
        if row and self._answered == self._box.value:
            await self.open_on_top(NoteView(self.library, row[0].ref))

    def on_input_changed(self) -> None:
        self._most = _HITS
        self.start("search", self._search)

    async def _search(self, *, by_words_first: bool = True) -> None:
        query = self._box.value
        if not query.strip():
            self._answered = query
            self._rows.fill_with([], empty=_INVITATION)
            self._state.update()
            self.redraw()
            return
        has_model = model_folder(self.library.home) is not None
        if by_words_first or not has_model:
            self._paint(query, await self.library.read("words", partial(_find, query, "bm25", self._most)))
        if not has_model:
            self._tell("by words", "`chain model pull` adds meaning")
            return
        self._tell("by words" if by_words_first else "", "refining…")
        await asyncio.sleep(_PAUSE_SECONDS)
        await self._refine(query)

    async def _refine(self, query: str, *, may_embed: bool = True) -> None:
        """Rank by meaning too. Whatever goes wrong, the hits by words stay."""
        finding = self.library.read("meaning", partial(_find, query, "hybrid", self._most))
        try:
            found = await asyncio.wait_for(finding, PATIENCE_SECONDS)
        except TimeoutError:
            self._tell("by words", "ranking by meaning timed out")
            return
        except FAILURES:
            self._tell("by words", "ranking by meaning failed")
            return
        self._paint(query, found)
        is_hybrid = found.results.mode == "hybrid"
        self._tell("by words and meaning" if is_hybrid else "by words", found.results.notice)
        if is_hybrid and found.results.notice and may_embed:
            await self.library.read("embedding", _embed)
            await self._refine(query, may_embed=False)

    def _paint(self, query: str, found: _Found) -> None:
        """Show the hits. A selection that was moved stays on its note while the ranking changes."""
        was_on = self._rows.selected if self._rows.cursor and query == self._answered else None
        refs = [note.ref for note, _ in found.rows]
        self._rows.cursor = refs.index(was_on[0].ref) if was_on and was_on[0].ref in refs else 0
        self._rows.fill_with(found.rows, empty=_NOTHING)
        self._answered = query
        self._has_more = found.results.more
        self._taken_as = found.taken_as
        self.redraw()

    def _tell(self, ranking: str, note: str | None) -> None:
        hits = counted(self._rows.total, "hit")
        if self._has_more:
            hits = f"The best {hits}"
        if self._taken_as:
            hits = f"{hits} for “{self._taken_as}”"
        self._state.update(dotted((hits, ranking, note)))


def _find(query: str, mode: str, most: int, index: Index) -> _Found:
    whole = completed(index, query)
    results = search(index, whole, k=most, mode=mode)
    notes = listed(index, [hit.learning for hit in results.hits])
    return _Found(results, list(zip(notes, results.hits, strict=True)), None if whole == query else whole)


def _embed(index: Index) -> None:
    from hub.knowledge.vectors import note_vectors  # loads numpy

    note_vectors(index)


def _hit(row: _Row, width: int) -> list[Text]:
    note, hit = row
    snippet = marked(hit.snippet, "dim")
    if snippet.plain in ("", hit.learning.title):
        snippet = facts_of(note)
    elif hit.snippet[1:] and not hit.snippet[0][1]:  # keep the first match in sight
        surplus = min(len(hit.snippet[0][0]) - width // 3, len(snippet) - width + 3)
        if surplus > 0:
            snippet = Text.assemble(("…", "dim"), snippet[surplus:])
    return [*note_row(note, width, marked(hit.title)), Text.assemble("  ", snippet)]
