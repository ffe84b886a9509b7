"""The form that changes a rule: its words, where it applies, and how firmly."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, TextArea

from hub.checks.levels import LEVELS
from hub.cli.browse.cells import line, paragraph
from hub.cli.browse.dialogs import Confirm
from hub.cli.browse.failures import FAILURES, worded
from hub.cli.browse.view import Keys, Label, hint_line, key
from hub.errors import Invalid
from hub.home.text import printable
from hub.knowledge.learning import Learning
from hub.matching.scope_kinds import SCOPE_KINDS, SCOPE_NAMES

_NOTES = {"enforce": ", ".join(LEVELS), "tags": "with commas", "priority": "higher is first"}


class EditForm(ModalScreen[str]):
    BINDINGS: ClassVar[Keys] = [
        ("ctrl+s", "save"),  # without priority, so that it comes after the letters typed before it
        key("escape", "cancel"),
    ]

    def __init__(
        self, learning: Learning, replaced: str, save: Callable[[dict[str, object]], Awaitable[str | None]]
    ) -> None:
        """`save` gets the fields that changed, and says how it ended. After None or a refusal, the form stays."""
        super().__init__()
        self._learning = learning
        self._replaced = replaced
        self._save = save
        self._is_saving = False
        self._message = Label("refusal")
        patterns = learning.applies_to.lists()
        self._fields: dict[str, TextArea | Input] = {"summary": _area(learning.summary, "", "rule")}
        for kind in SCOPE_KINDS:
            self._fields[kind.name] = _area("\n".join(patterns[kind.name]), f"one to a line, such as {kind.example}")
        values = {"tags": ", ".join(learning.tags), "enforce": learning.enforce, "priority": str(learning.priority)}
        for name, value in values.items():
            self._fields[name] = Input(printable(value), compact=True)
        self._shown = self._typed()

    def compose(self) -> ComposeResult:
        yield Label("heading", line(f"Edit {self._learning.id}", "bold"))
        with VerticalScroll(can_focus=False):
            for name, field in self._fields.items():
                with Horizontal(classes="field"):
                    yield Label("name", "Rule" if name == "summary" else name.capitalize())
                    yield field
                    if name in _NOTES:
                        yield Label("note", line(_NOTES[name], "dim"))
            check = f"`chain edit {self._learning.id} --check` changes its check."
            yield Label("remarks", paragraph(f"{self._replaced}\n{check}", "dim"))
        yield self._message
        yield Label("hints", hint_line({"Ctrl-S": "save", "Tab": "next field", "Esc": "cancel"}))

    def on_mount(self) -> None:
        rule = self.query_one("#rule", TextArea)
        rule.move_cursor(rule.document.end)
        self.set_focus(rule)

    def action_save(self) -> None:
        if not self._is_saving:
            self._is_saving = True
            self.run_worker(self._saving())

    def action_cancel(self) -> None:
        if self._is_saving:
            return
        if self._typed() == self._shown:
            self.dismiss()
        else:
            self.app.push_screen(Confirm("Drop what you typed?", "drop it", "go on editing"), self._drop)

    def _drop(self, is_sure: bool | None) -> None:
        if is_sure:
            self.dismiss()

    async def _saving(self) -> None:
        self._message.update(line("Saving…", "bold"))
        try:
            changed = {name: _value(name, text) for name, text in self._typed().items() if text != self._shown[name]}
            outcome = await self._save(changed) if changed else "Nothing was changed."
            if outcome:
                self.dismiss(outcome)
            self._message.update()
        except FAILURES as error:
            self._message.update(worded(error))
        self._is_saving = False

    def _typed(self) -> dict[str, str]:
        return {name: each.text if isinstance(each, TextArea) else each.value for name, each in self._fields.items()}


def _area(text: str, placeholder: str, id: str | None = None) -> TextArea:
    return TextArea(printable(text), compact=True, placeholder=placeholder, highlight_cursor_line=False, id=id)


def _value(name: str, text: str) -> object:
    if name in SCOPE_NAMES or name == "tags":
        parts = text.split(",") if name == "tags" else text.splitlines()
        return [part.strip() for part in parts if part.strip()]
    if name == "priority":
        try:
            return int(text.strip() or 0)
        except ValueError:
            raise Invalid("invalid_priority", "The priority is not a whole number.", "Give one such as 5.") from None
    return text.strip().lower() if name == "enforce" else text
