"""Small questions on top of a view."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from hub.cli.browse.cells import line, paragraph
from hub.cli.browse.failures import FAILURES, worded
from hub.cli.browse.view import Keys, Label, hint_line, key


class Confirm(ModalScreen[bool]):
    """Only `y` is a yes, so that an Enter too many changes nothing."""

    BINDINGS: ClassVar[Keys] = [key("y,Y", "answer(True)"), key("n,N,escape,backspace,q", "answer(False)")]

    def __init__(self, question: str, yes: str, no: str = "cancel") -> None:
        super().__init__()
        self._question = Label("question", paragraph(question))
        self._hints = Label("choices", hint_line({"y": yes, "n": no}))

    def compose(self) -> ComposeResult:
        yield Vertical(self._question, self._hints, classes="dialog")

    def action_answer(self, answer: bool) -> None:
        self.dismiss(answer)


class Ask(ModalScreen[None]):
    """Asks for one line and hands it to `take`. It stays open if that refuses."""

    BINDINGS: ClassVar[Keys] = [key("escape", "cancel")]

    def __init__(self, question: str, value: str, take: Callable[[str], None]) -> None:
        super().__init__()
        self._question = question
        self._take = take
        self._label = Label("question", line(question))
        self._box = Input(value, compact=True)

    def compose(self) -> ComposeResult:
        hints = Label("choices", hint_line({"⏎": "done", "Esc": "cancel"}))
        yield Vertical(self._label, self._box, hints, classes="dialog")

    def on_mount(self) -> None:
        self.set_focus(self._box)

    def on_input_submitted(self) -> None:
        try:
            self._take(self._box.value)
        except FAILURES as error:
            self._label.update(Text("\n").join([worded(error), line(self._question)]))
        else:
            self.action_cancel()

    def action_cancel(self) -> None:
        if self.is_active:
            self.dismiss()
