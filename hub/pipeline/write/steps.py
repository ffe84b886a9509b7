"""The steps of an apply or an undo.

A step turns one file's text into the next, None being no file. Taking it twice is the same as taking it once, so
an interrupted apply is finished by taking all its steps again. A step that removes text holds that text, so that
whoever takes it, and whenever, can tell whether a person has changed it.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from hub.errors import Invalid
from hub.home.assets import with_skill, without_skill
from hub.home.destinations import REPO
from hub.home.text import one_line
from hub.home.yaml_text import load_mapping, split_front_matter
from hub.knowledge import bullets
from hub.knowledge.events import event_line
from hub.knowledge.list_items import essence
from hub.knowledge.note_text import read_field, with_citations, with_field
from hub.pipeline.write.places import Surroundings


@dataclass(frozen=True)
class Step:
    file: str

    def take(self, text: str | None) -> str | None:
        raise NotImplementedError

    def loses(self, text: str) -> str | None:
        """Describe the edit by hand that taking the step would lose, if any."""
        return None

    def opposite(self) -> "Step | None":
        """Return the step that takes this one back, if it knows enough for that."""
        return None


@dataclass(frozen=True)
class Create(Step):
    text: str

    def take(self, text: str | None) -> str | None:
        return self.text if text is None else text


@dataclass(frozen=True)
class Delete(Step):
    written: str | None = None  # what Chain put there, to tell whether a person has changed it

    def take(self, text: str | None) -> str | None:
        return None

    def loses(self, text: str) -> str | None:
        is_edited = self.written and text and _essence(text) != _essence(self.written)
        return "has been changed." if is_edited else None

    def opposite(self) -> Step | None:
        return Create(self.file, self.written) if self.written else None


@dataclass(frozen=True)
class Put(Step):
    """Gives a file its whole text."""

    text: str | None
    was: str | None = None

    def take(self, text: str | None) -> str | None:
        return self.text

    def loses(self, text: str) -> str | None:
        return None if text in (self.was, self.text) else "has been changed."

    def opposite(self) -> Step:
        return Put(self.file, self.was, self.text)


@dataclass(frozen=True)
class AddLine(Step):
    line: str
    learning_id: str | None  # None for a hand-written line that is being put back
    heading: str
    opening: str = ""
    above: str = ""  # the text that it once followed
    below: str | None = None  # the text that once followed it, from its line end on
    before_id: str | None = None  # the learning above whose line it goes

    def take(self, text: str | None) -> str | None:
        text = self.opening if text is None else text
        if _find(text, self.learning_id, self.line):
            return text
        line = bullets.in_line_ends_of(text, self.line)
        position = self._position(text)
        if position is None:
            return bullets.insert_line(text, self.heading, line)
        was_last = self.below == "" and position == len(text)
        return text[:position] + line + ("" if was_last else bullets.line_end(text)) + text[position:]

    def _position(self, text: str) -> int | None:
        if self.before_id:
            following = bullets.find_line(text, self.before_id)
            return following.start if following else None
        if self.below is None:
            return Surroundings(self.above, "").near(text)
        around = Surroundings(self.above, self.below[bullets.after_line(self.below, 0) :])
        position = around.exactly(text)
        return around.near(text) if position is None else position

    def opposite(self) -> "RemoveLine":
        return RemoveLine(self.file, self.line, self.learning_id)


@dataclass(frozen=True)
class RemoveLine(Step):
    line: str
    learning_id: str | None
    lead: str = ""
    opening: str | None = None

    def take(self, text: str | None) -> str | None:
        found = self.found_in(text or "")
        if text is None or found is None:
            return text
        rest = bullets.remove_line(text, found, self.lead)
        return None if rest == self.opening else rest

    def loses(self, text: str) -> str | None:
        return _edit_of(self.found_in(text), self.line)

    def opposite(self) -> Step:
        return AddLine(self.file, self.line, self.learning_id, REPO.heading)

    def found_in(self, text: str) -> bullets.Line | None:
        return _find(text, self.learning_id, self.line)


@dataclass(frozen=True)
class SwapLine(Step):
    line: str
    learning_id: str | None
    new: str
    new_id: str | None
    heading: str

    def take(self, text: str | None) -> str | None:
        found = self.found_in(text or "")
        if text and found:
            return bullets.replace_line(text, found, bullets.in_line_ends_of(text, self.new))
        return AddLine(self.file, self.new, self.new_id, self.heading).take(text)

    def loses(self, text: str) -> str | None:
        return _edit_of(self.found_in(text), self.line)

    def opposite(self) -> Step:
        return SwapLine(self.file, self.new, self.new_id, self.line, self.learning_id, self.heading)

    def found_in(self, text: str) -> bullets.Line | None:
        found = _find(text, self.learning_id, self.line)
        if found is None or self.new_id:
            return found
        # A hand-written rule comes back above the sub-items that it had.
        head = bullets.up_to_marker(found)
        return found if bullets.same_words(found.text, self.line) else head


@dataclass(frozen=True)
class Cut(Step):
    """Removes a piece of text that has no id, and is known by what stands around it."""

    text: str
    above: str
    below: str

    def take(self, text: str | None) -> str | None:
        if text is None:
            return None
        around = Surroundings(self.above, self.below)
        position = around.exactly(text, self.text)
        if position is not None:
            return text[:position] + text[position + len(self.text) :]
        if around.exactly(text) is not None:
            return text
        found = bullets.find_text(text, bullets.in_line_ends_of(text, self.text).strip("\r\n"))
        return bullets.remove_line(text, found) if found else text

    def opposite(self) -> Step:
        return Paste(self.file, self.text, self.above, self.below)


@dataclass(frozen=True)
class Paste(Step):
    text: str
    above: str
    below: str

    def take(self, text: str | None) -> str | None:
        text = text or ""
        around = Surroundings(self.above, self.below)
        if around.exactly(text, self.text) is not None:
            return text
        piece = bullets.in_line_ends_of(text, self.text)
        position = around.exactly(text)
        if position is not None:
            return text[:position] + piece + text[position:]
        if bullets.find_text(text, piece.strip("\r\n")):
            return text
        position = around.near(text)
        return _with_lines(text, len(text) if position is None else position, piece)

    def opposite(self) -> Step:
        return Cut(self.file, self.text, self.above, self.below)


@dataclass(frozen=True)
class SetField(Step):
    key: str
    lines: str
    was: str | None = None

    def take(self, text: str | None) -> str | None:
        return None if text is None else with_field(text, self.key, self.lines)

    def loses(self, text: str) -> str | None:
        now = one_line(read_field(text, self.key))
        if self.was is None or now in (one_line(self.was), one_line(self.lines), ""):
            return None
        return f"now has `{now}`."

    def opposite(self) -> Step | None:
        return None if self.was is None else SetField(self.file, self.key, self.was, self.lines)


@dataclass(frozen=True)
class Cite(Step):
    add: list[dict[str, Any]] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)

    def take(self, text: str | None) -> str | None:
        return None if text is None else with_citations(text, self.add, self.remove)


@dataclass(frozen=True)
class CiteInEvents(Step):
    add: list[dict[str, Any]] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)

    def take(self, text: str | None) -> str | None:
        lines = (text or "").split("\n")
        for capture_id in self.remove:
            lines = [line for line in lines if json.dumps(capture_id) not in line]
        kept = "\n".join(lines)
        new = [event_line({"type": "reinforce"} | row) for row in self.add if json.dumps(row["capture"]) not in kept]
        if new and kept and not kept.endswith("\n"):
            kept += "\n"
        return (kept + "".join(new)) or None


@dataclass(frozen=True)
class ListSkill(Step):
    slug: str
    listed: bool

    def take(self, text: str | None) -> str | None:
        if text is None:
            return None
        return with_skill(text, self.slug) if self.listed else without_skill(text, self.slug)


def _find(text: str, learning_id: str | None, line: str) -> bullets.Line | None:
    if learning_id:
        return bullets.find_line(text, learning_id)
    return bullets.find_text(text, bullets.in_line_ends_of(text, line))


def _edit_of(found: bullets.Line | None, expected: str) -> str | None:
    if found is None or bullets.same_words(found.text, expected):
        return None
    return f"now reads: {one_line(found.text)}"


def _with_lines(text: str, position: int, piece: str) -> str:
    """Insert the piece as whole lines."""
    eol = bullets.line_end(text)
    above = text[:position]
    if above.removeprefix("\ufeff") and not above.endswith(("\n", "\r")):
        above += eol
    return above + piece.strip("\r\n") + eol + text[position:]


def _essence(note: str) -> tuple[str, object]:
    """Return a note or a sidecar without what reinforcing, formatting or another system's checkout changes."""
    plain = with_field(note.removeprefix("\ufeff").replace("\r\n", "\n"), "evidence", "")
    front_matter, _ = split_front_matter(plain)
    try:
        values = load_mapping(front_matter or plain)
    except Invalid:
        return plain, None
    return re.sub("[\"',]", "", essence(plain)), values


# These names are stored in the database.
_KINDS: dict[str, type[Step]] = {
    "create": Create,
    "delete": Delete,
    "put": Put,
    "cut": Cut,
    "paste": Paste,
    "add_line": AddLine,
    "remove_line": RemoveLine,
    "swap_line": SwapLine,
    "set_field": SetField,
    "cite": Cite,
    "cite_in_events": CiteInEvents,
    "list_skill": ListSkill,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def dump_steps(steps: list[Step]) -> list[dict[str, Any]]:
    return [{"step": _NAMES[type(step)]} | asdict(step) for step in steps]


def load_steps(rows: list[dict[str, Any]]) -> list[Step]:
    steps = []
    for row in rows:
        fields = dict(row)
        kind = _KINDS[fields.pop("step")]
        steps.append(kind(**fields))
    return steps
