"""Detail: one learning, and the keys that vote for it, mute, edit and retire it."""

import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult

from hub.cli.browse.cells import column, line
from hub.cli.browse.deciding import Waits, decide, require_own, require_person, require_status
from hub.cli.browse.dialogs import Ask, Confirm
from hub.cli.browse.failures import FAILURES, worded
from hub.cli.browse.library import Library
from hub.cli.browse.note_sheet import Note, minute, note_sheet, read_note
from hub.cli.browse.picker import Picker
from hub.cli.browse.rows import Sheet
from hub.cli.browse.view import Keys, View, key
from hub.clients.exports import FILE_PREFIX
from hub.clients.registry import agent_from_environment
from hub.curation.muting import mute_learning, muted_until
from hub.delivery.mutes import parse_duration
from hub.home.text import counted, shorten
from hub.knowledge.detail import Detail
from hub.knowledge.graph.ego import Node
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import TEAM_SOURCE

if TYPE_CHECKING:
    from hub.cli.browse.ledger import Known, Leaving, Ledger

_Link = tuple[str, Learning | Node]  # what it is to this note, and where it leads


class NoteView(View):
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Go to one of its entities, or to a note that it names", "Enter"),
        key("space", "move(1, 'page')"),
        key("v", "vote", "Vote: this helped"),
        key("m", "mute", "Mute it on this machine for a while, or end the mute"),
        key("e", "edit", "Edit one of Chain's own"),
        key("t", "retire", "Retire it"),
        key("u", "bring_back", "Bring a retired one back"),
    ]

    def __init__(self, library: Library, ref: str) -> None:
        super().__init__(library)
        self._ref = ref
        self._sheet = Sheet()
        self._note: Note | None = None
        self._known: Known | Text = line("Reading…", "dim")
        self._is_changing = False

    def compose_body(self) -> ComposeResult:
        yield self._sheet

    def load(self) -> None:
        self._note = read_note(self.library.index, self._ref)
        self._lay_out()
        self.start("known", partial(self._read_known, self._note.detail))

    def moving(self) -> Sheet:
        return self._sheet

    def hints(self) -> dict[str, str]:
        hints = {"⌫": "back"}
        if self._note is None:
            return hints
        learning = self._note.detail.learning
        is_active = learning.status == "active"
        is_person = not agent_from_environment()
        if self._links():
            hints["⏎"] = "links"
        if is_active and learning.source in (OWN_SOURCE, TEAM_SOURCE):
            hints["v"] = "vote"
        if is_active and is_person:
            hints["m"] = "unmute" if muted_until(self.library.home, learning) else "mute"
        if is_person and learning.source == OWN_SOURCE:
            hints |= {"active": {"e": "edit", "t": "retire"}, "retired": {"u": "bring back"}}.get(learning.status, {})
        return hints

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a change is being written, stay to show how it ends, and start no other."""
        return not self._is_changing or action == "move"

    async def action_open(self) -> None:
        if links := self._links():
            await self.open_on_top(Picker(self.library, "Go to", links, _link, self._follow))

    def action_vote(self) -> None:
        self._change(self._vote)

    async def action_mute(self) -> None:
        if self._note is None:
            return
        learning = self._note.detail.learning
        require_person()
        require_status(learning, "active")
        if muted_until(self.library.home, learning):
            mute_learning(self.library.home, learning, 0)
            self.show_all()
            self.say("It is in force again.")
        else:
            question = "Mute it on this machine for how long? Such as 30m, 8h or 2d."
            await self.app.push_screen(Ask(question, "1h", partial(self._mute, learning)))

    def action_edit(self) -> None:
        self._change(self._edit, of_own="active")

    def action_retire(self) -> None:
        self._change(self._retire, of_own="active")

    def action_bring_back(self) -> None:
        self._change(self._bring_back, of_own="retired")

    def _change(self, change: Callable[[Detail], Awaitable[str]], *, of_own: str | None = None) -> None:
        """Make a change, show every view as it is then, and say what `change` says.

        With `of_own`, it is only for a person, and for one of Chain's own learnings in that status.
        """
        if self._note is None:
            return
        found = self._note.detail
        if of_own:
            require_own(found.learning, of_own)

        async def changing() -> None:
            try:
                outcome = await change(found)
                self.library.reopen()
                self.show_all()
                self.say(outcome)
            finally:
                self._is_changing = False

        self._is_changing = True
        self.say("One moment…")
        self.start("change", changing)

    async def _vote(self, found: Detail) -> str:
        cast = await self.library.in_lane("database", lambda: self._ledger().vote(found))
        if cast.queued:
            return "Voted. The next `chain sync` takes it to the team hub."
        return f"Voted. It has {counted(cast.votes, 'vote')}." if cast.counted else "It has your vote of today already."

    def _mute(self, learning: Learning, duration: str) -> None:
        end = mute_learning(self.library.home, learning, parse_duration(duration))
        self.show_all()
        self.say(f"Muted until {minute(end)}. m ends that.")

    async def _edit(self, found: Detail) -> str:
        from hub.cli.browse.edit_form import EditForm  # its text areas are slow to load

        leaving = await self._preview(found)

        async def save(fields: dict[str, object]) -> str | None:
            try:
                made = await decide(self.app, self.library, partial(self._ledger().edit, found, leaving.digest, fields))
            except Waits as waiting:
                return f"{waiting.cause} {waiting.remedy}"
            if made is None:
                return None
            self._ref = made
            return "Saved. The earlier wording is kept as superseded."

        form = EditForm(found.learning, _lines_of(leaving, "Saving replaces"), save)
        return await self.app.push_screen_wait(form) or ""

    async def _retire(self, found: Detail) -> str:
        learning = found.learning
        leaving = await self._preview(found)
        question = f"Retire “{learning.title}”? Agents stop getting it, and its note is kept."
        stays = f" Its line stays in {learning.adopted_from}." if learning.adopted_from else ""
        confirm = Confirm(f"{question}{stays}\n\n{_lines_of(leaving, 'This goes')}", "retire")
        if not await self.app.push_screen_wait(confirm):
            return ""
        done = await decide(self.app, self.library, partial(self._ledger().retire, found, leaving.digest))
        return "Retired. u brings it back." if done else "Nothing was changed."

    async def _preview(self, found: Detail) -> "Leaving":
        leaving = await self.library.in_lane("database", lambda: self._ledger().preview(found))
        self.say()
        return leaving

    async def _bring_back(self, found: Detail) -> str:
        conflict = await decide(self.app, self.library, lambda consent: self._ledger().bring_back(found, consent))
        return "Nothing was changed." if conflict is None else f"It is in force again. {conflict}"

    async def _read_known(self, found: Detail) -> None:
        def read(index: Index) -> "Known":
            return self._ledger().known(index, found)

        try:
            self._known = await self.library.read("database", read)
        except FAILURES as error:  # the note is a file, and can be read while the database is down
            self._known = worded(error)
        self._lay_out()

    def _lay_out(self) -> None:
        if self._note:
            until = muted_until(self.library.home, self._note.detail.learning)
            self._sheet.fill(note_sheet(self._note, self._known, until))

    def _links(self) -> list[_Link]:
        if self._note is None:
            return []
        found = self._note.detail
        links: list[_Link] = [("Superseded by", each) for each in found.superseded_by]
        links += [("Supersedes", each) for each in found.supersedes]
        links += [("Links to", each) for each in self._note.linked]
        links += [("Map of", each) for each in self._note.graph.entities]
        return links

    async def _follow(self, link: _Link) -> None:
        _, target = link
        if isinstance(target, Node):
            self.library.entity = target.name
            await self.action_go("map")
        else:
            await self.open_on_top(NoteView(self.library, self.library.index.refs([target])[0]))

    def _ledger(self) -> "Ledger":
        """Return it. The first call is made on the database's thread, since it loads SQLModel."""
        from hub.cli.browse.ledger import Ledger

        return Ledger(self.library.home, self.library.place)


def _lines_of(leaving: "Leaving", lead: str) -> str:
    lines = []
    for path, texts in leaving.lines.items():
        if os.path.basename(path).startswith(FILE_PREFIX):  # an export; the text of three would fill the screen
            lines.append(f"{lead}: {path}")
        else:
            lines += [f"{lead}, in {path}:", shorten("\n".join(texts), 400)]
    return "\n".join(lines)


def _link(link: _Link, width: int) -> list[Text]:
    relation, target = link
    name = target.label if isinstance(target, Node) else target.title
    return [Text.assemble(column(line(relation, "dim"), 15), line(name))]
