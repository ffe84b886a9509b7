"""Browse: the learnings, newest first, under the filter chips."""

from typing import ClassVar

from rich.text import Text

from hub.cli.browse.cells import Unbroken, column, line
from hub.cli.browse.library import Library
from hub.cli.browse.note_lists import Listed, NoteList, listed
from hub.cli.browse.picker import Picker
from hub.cli.browse.rows import BATCH
from hub.cli.browse.view import Keys, clickable, key
from hub.knowledge.browse import browse
from hub.knowledge.chips import Chip, chips_of, in_any_status
from hub.knowledge.graph.labels import fitted

_Choice = tuple[str | None, str, int | None]  # the filter's value, its name, and how many notes it leaves

_NO_NOTES = "There are no learnings yet. `chain note` records one, and `chain source add` reads those that you have."


class BrowseView(NoteList):
    TAB = "browse"
    BINDINGS: ClassVar[Keys] = [
        key("f", "next_scope", "Next scope, and after the last one all"),
        key("1", "choose(0)", "Choose the scope, confidence, category, source, project or status", "1 to 6"),
        *(key(str(position + 1), f"choose({position})") for position in range(1, 6)),
        key("x", "clear", "Clear the filters"),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._filters: dict[str, str | None] = {}
        self._chips: list[Chip] = []

    def load(self) -> None:
        index = self.library.index
        was_on = self.rows.selected if self.rows.cursor else None
        page = browse(index, self._filters, limit=BATCH)
        self._chips = chips_of(page)
        self.heading.update(Unbroken([_chip(chip, position) for position, chip in enumerate(self._chips)]))
        first = listed(index, page.learnings)
        self.rows.fill(page.total, self._fetch, first=first, empty=self._why_empty(in_any_status(page)))
        if was_on:
            self.rows.move_near(lambda note: note.ref == was_on.ref)

    def hints(self) -> dict[str, str]:
        return {"⏎": "open", "f": "scope", "1-6": "filter", "x": "clear", "/": "search", "g": "graph", "q": "quit"}

    def action_next_scope(self) -> None:
        if self._chips:
            self._filter(self._filters | {"scope": self._chips[0].next_value})

    def action_clear(self) -> None:
        self._filter({})

    async def action_choose(self, position: int) -> None:
        if not self._chips:
            return
        chip = self._chips[position]
        choices: list[_Choice] = [(None, chip.unset, None), *((value, value, count) for value, count in chip.counts)]
        chosen = next((at for at, choice in enumerate(choices) if choice[0] == chip.chosen), 0)

        async def take(choice: _Choice) -> None:
            self._filter(self._filters | {chip.name: choice[0]})

        await self.open_on_top(Picker(self.library, chip.name.capitalize(), choices, _choice, take, start_at=chosen))

    def _filter(self, filters: dict[str, str | None]) -> None:
        self._filters = filters
        self.rows.cursor = 0
        self.show()

    def _fetch(self, offset: int, limit: int) -> list[Listed]:
        index = self.library.index
        return listed(index, browse(index, self._filters, limit=limit, offset=offset).learnings)

    def _why_empty(self, in_other_statuses: int) -> str:
        if any(self._filters.values()):
            return "No learning passes these filters. x clears them."
        return "No learning is active. 6 shows the superseded and retired ones." if in_other_statuses else _NO_NOTES


def _chip(chip: Chip, position: int) -> Text:
    unset = "*" if chip.unset == "all" else chip.unset
    value = line(fitted(chip.chosen, 24), "bold reverse") if chip.chosen else line(unset)
    text = Text.assemble((f"{position + 1} ", "dim"), (f"{chip.name}:", "cyan"), value)
    return clickable(text, f"choose({position})")


def _choice(choice: _Choice, width: int) -> list[Text]:
    _, name, count = choice
    number = "" if count is None else f"{count:,}"
    return [Text.assemble(column(line(name), min(40, width - 10)), (f"{number:>9}", "dim"))]
