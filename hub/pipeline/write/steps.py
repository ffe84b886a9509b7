"""The steps of an apply or an undo.

A step turns one file's text into the next, None being no file. Taking it twice is the same as taking it once, so
an interrupted apply is finished by taking all its steps again.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from hub.home.assets import with_skill, without_skill
from hub.knowledge import bullets
from hub.knowledge.events import event_line
from hub.knowledge.note_text import with_citations, with_field


@dataclass(frozen=True)
class Step:
    file: str

    def take(self, text: str | None) -> str | None:
        raise NotImplementedError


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


@dataclass(frozen=True)
class AddLine(Step):
    line: str
    learning_id: str | None  # None for a hand-written line that is being put back
    heading: str
    opening: str = ""
    above: str = ""  # the text that it once followed

    def take(self, text: str | None) -> str | None:
        text = self.opening if text is None else text
        if _find(text, self.learning_id, self.line):
            return text
        if self.above and text.count(self.above) == 1:
            return text.replace(self.above, self.above + self.line + bullets.line_end(text))
        return bullets.insert_line(text, self.heading, self.line)


@dataclass(frozen=True)
class RemoveLine(Step):
    line: str
    learning_id: str | None
    lead: str = ""
    opening: str | None = None

    def take(self, text: str | None) -> str | None:
        found = _find(text or "", self.learning_id, self.line)
        if text is None or found is None:
            return text
        rest = bullets.remove_line(text, found, self.lead)
        return None if rest == self.opening else rest


@dataclass(frozen=True)
class SwapLine(Step):
    line: str
    learning_id: str | None
    new: str
    new_id: str | None
    heading: str

    def take(self, text: str | None) -> str | None:
        found = _find(text or "", self.learning_id, self.line)
        if text and found:
            return bullets.replace_line(text, found, self.new)
        return AddLine(self.file, self.new, self.new_id, self.heading).take(text)


@dataclass(frozen=True)
class SetField(Step):
    key: str
    lines: str

    def take(self, text: str | None) -> str | None:
        return None if text is None else with_field(text, self.key, self.lines)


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
    return bullets.find_line(text, learning_id) if learning_id else bullets.find_text(text, line)


# These names are stored in the database.
_KINDS: dict[str, type[Step]] = {
    "create": Create,
    "delete": Delete,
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
