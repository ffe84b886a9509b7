"""What is out of force, as the last refresh left it for hooks. A hook loads this, so it imports little."""

from __future__ import annotations

import os

from hub.home import layout
from hub.home.files import read_disposable, remove, write_json
from hub.home.paths import Home
from hub.home.projects import Place
from hub.home.text import one_line, printable, shorten

_LONGEST_RULE = 100
_LONGEST_CAUSE = 600
_MOST_IDS = 10
_ACCEPT = "chain doctor --accept"
IF_MEANT = f"If that is meant, run `{_ACCEPT}`."


class Lapse:
    """One thing that keeps a rule, or many, from holding.

    `mark` stands for this occurrence, of which the user is told once. Without a `project_id` or a `checkout`, any
    session tells of it.
    """

    def __init__(
        self,
        cause: str,
        remedy: str,
        *,
        id: str = "",
        summary: str = "",
        project_id: str = "",
        checkout: str = "",
        mark: str = "",
    ) -> None:
        self.cause = shorten(printable(one_line(cause)), _LONGEST_CAUSE)
        self.remedy = printable(one_line(remedy))
        self.id = id
        self.summary = shorten(printable(one_line(summary)), _LONGEST_RULE)
        self.project_id = project_id
        self.checkout = checkout
        self.mark = mark

    @property
    def rule(self) -> str:
        """The rule's id and words; empty if the lapse is not one rule's."""
        name = shorten(printable(self.id), _LONGEST_RULE)
        return f"{name} “{self.summary}”" if self.summary else name

    def concerns(self, place: Place) -> bool:
        project_id = place.project.id if place.project else ""
        root = place.checkout.root if place.checkout else ""
        return self.project_id in ("", project_id) and self.checkout in ("", ascii(root))


def read_lapses(home: Home, file: layout.Entry = layout.LAPSES) -> list[Lapse]:
    try:
        return [Lapse(**row) for row in read_disposable(file.path(home)).get("lapses", ())]
    except (TypeError, AttributeError):
        return []  # damaged; the next refresh writes it again


def write_lapses(home: Home, lapses: list[Lapse], file: layout.Entry = layout.LAPSES) -> None:
    """Replace the list. A lapse that goes on keeps its mark, and one that has come back gets a new one."""
    before = read_lapses(home, file)
    marks = {_likeness(lapse): lapse.mark for lapse in before}
    for lapse in lapses:
        lapse.mark = lapse.mark or marks.get(_likeness(lapse)) or os.urandom(8).hex()
    rows = [vars(lapse) for lapse in lapses]
    if not rows:
        remove(file.path(home))
    elif rows != [vars(lapse) for lapse in before]:
        write_json(file.path(home), {"lapses": rows})


def by_cause(lapses: list[Lapse]) -> list[list[Lapse]]:
    """Group the lapses that one remedy mends."""
    groups: dict[tuple[str, str], list[Lapse]] = {}
    for lapse in lapses:
        groups.setdefault((lapse.cause, lapse.remedy), []).append(lapse)
    return list(groups.values())


def remedy_of(group: list[Lapse]) -> str:
    """Return the group's remedy. Its command names the rules, or it would accept other projects' lapses too."""
    ids = dict.fromkeys(lapse.id for lapse in group)
    can_be_typed = len(ids) <= _MOST_IDS and all(name.replace("-", "").isalnum() for name in ids)
    return group[0].remedy.replace(_ACCEPT, " ".join([_ACCEPT, *ids])) if can_be_typed else group[0].remedy


def rules_named(group: list[Lapse], most: int) -> str:
    names = [lapse.rule for lapse in group if lapse.id]
    if len(names) > most:
        names[most:] = [f"and {len(names) - most:,} more"]
    return ", ".join(names)


def _likeness(lapse: Lapse) -> tuple[str, str, str]:
    return lapse.id, lapse.checkout, lapse.cause
