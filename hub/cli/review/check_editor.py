"""Editing a check with a few prompts, and trying it before it is saved."""

from collections.abc import Callable
from typing import Any

from hub.checks.clauses import parse_clauses
from hub.checks.fields import KINDS, Field
from hub.checks.trying import Example, try_check
from hub.cli.output import say, warn
from hub.cli.review.prompts import ask, menu
from hub.cli.review.questions import new_level
from hub.errors import Invalid
from hub.home.text import printable
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.check_words import edited_check, shown_check, starting_point
from hub.pipeline.review.views import ProposalView


class CheckEditor:
    """Starts from a proposal's suggestion, or else from its check."""

    def __init__(self, view: ProposalView) -> None:
        self._view = view
        self._clauses, self._level = starting_point(view, view.suggested_check)

    def changes(self) -> Changes | None:
        """Return what to save, or None if the reviewer backs out."""
        if not self._clauses:
            self._add()
        while True:
            self._show()
            actions = self._actions()
            save = "save" if self._clauses else "save without a check"
            chosen = menu({label: label for label in (*actions, save)}, enter_is_back=False)
            if chosen is None:
                return None
            if chosen == save:
                return edited_check(self._clauses, self._level)
            actions[chosen]()

    def _actions(self) -> dict[str, Callable[[], None]]:
        if not self._clauses:
            return {"add a clause": self._add}
        return {
            "edit": self._edit,
            "add a clause": self._add,
            "delete one": self._delete,
            "level": self._set_level,
            "try it": self._try,
        }

    def _show(self) -> None:
        say()
        shown = shown_check(self._clauses, self._level)
        if shown is None:
            say("  No check.")
            return
        for number, sentence in enumerate(shown.sentences, 1):
            say(f"  {number}  {sentence}")
        say(f"  Level {shown.level}. {shown.effect}")

    def _add(self) -> None:
        if name := menu({name: kind.label.lower() for name, kind in KINDS.items()}):
            self._fill_in(len(self._clauses), {"kind": name})

    def _edit(self) -> None:
        place = self._which()
        if place is not None:
            self._fill_in(place, self._clauses[place])

    def _delete(self) -> None:
        place = self._which()
        if place is not None:
            del self._clauses[place]

    def _which(self) -> int | None:
        if len(self._clauses) == 1:
            return 0
        return menu({place: f"clause {place + 1}" for place in range(len(self._clauses))})

    def _fill_in(self, place: int, clause: dict[str, Any]) -> None:
        """Ask for a clause until it is valid, each time starting from what was typed."""
        while True:
            clause = _asked(clause)
            try:
                self._clauses = parse_clauses([*self._clauses[:place], clause, *self._clauses[place + 1 :]])
                return
            except Invalid as error:
                warn(str(error))
            if not menu({True: "mend it"}, back="drop it", enter_is_back=False):
                return

    def _set_level(self) -> None:
        self._level = new_level(self._level)

    def _try(self) -> None:
        example = _example()
        if example is None:
            return
        view = self._view
        try:
            answer = try_check(self._clauses, example, level=self._level, rule=view.summary, root=view.checkout)
        except Invalid as error:
            warn(str(error))
            return
        say(" ".join([answer.verdict, *answer.reasons]))


def _asked(clause: dict[str, Any]) -> dict[str, Any]:
    say("One to a line. An empty line ends a list, and clearing a line removes it.")
    typed: dict[str, Any] = {"kind": clause["kind"]}
    for field in KINDS[clause["kind"]].fields:
        if field.choices:
            typed[field.key] = _choice(field, field.choice_in(clause))
        else:
            typed[field.key] = _items(field, clause.get(field.key, []))
    return typed


def _items(field: Field, present: list[str]) -> list[str]:
    items = []
    for item in present:
        typed = ask(field.label, item)
        if typed == printable(item).strip():
            items.append(item)  # a space at an expression's end is part of it
        elif typed:
            items.append(typed)
    while typed := ask(f"{field.label} (another)" if items else f"{field.label} (such as {field.example})"):
        items.append(typed)
    return items


def _choice(field: Field, present: str) -> str:
    say(f"{field.label}: {field.choices[present].lower()}")
    chosen = menu({value: label.lower() for value, label in field.choices.items()}, back="leave it")
    return present if chosen is None else chosen


def _example() -> Example | None:
    chosen = menu({"command": "on a command", "file": "on a file"})
    if chosen == "command":
        return Example(command=ask("Command"))
    if chosen == "file":
        return Example(path=ask("Path"), snippet=ask("A line added to it"))
    return None
