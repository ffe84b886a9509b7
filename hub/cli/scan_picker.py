"""The list in which `chain scan` lets a person mark what to capture and what to dismiss, and word a rule."""

from collections.abc import Sequence

from prompt_toolkit import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import ConditionalContainer, Dimension, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.widgets import TextArea

from hub.errors import HubError
from hub.home.text import one_line, printable, shorten
from hub.pipeline.intake.picking import worded
from hub.transcripts.ledger import Finding

_KEYS = " ↑↓ · space pick · e edit · x dismiss · a all rules · enter confirm · q quit"
_EDITING_KEYS = " enter keep and pick · esc cancel · ctrl-u clear"
_MARKS = {"pick": ("fg:ansigreen", "[✓]"), "dismiss": ("fg:ansired", "[x]"), None: ("", "[ ]")}
_KINDS = {
    "correction": ("fg:ansicyan", "rule"),
    "candidate": ("dim", "candidate"),
    "suspicious": ("fg:ansiyellow", "suspicious"),
}
_MOVES = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -10, "pagedown": 10}


def pick(findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Return the findings to capture, as the person worded them, and those to dismiss. The rest keep waiting."""
    picker = _Picker(findings)
    marks = picker.marks if picker.run() else {}
    picked = [row for row in picker.findings if marks.get(row.id) == "pick"]
    dismissed = [row for row in findings if marks.get(row.id) == "dismiss"]
    return picked, dismissed


class _Picker:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = list(findings)
        self.at = 0
        self.marks: dict[str, str] = {}
        self._lines = [_line(finding.text) for finding in findings]
        self._is_editing = False
        self._refusal = ""
        self._editor = TextArea(prompt=[("bold", " Rule: ")], height=Dimension(min=1, max=6), dont_extend_height=True)
        rows = FormattedTextControl(
            self._rows, get_cursor_position=lambda: Point(0, self.at), show_cursor=False, focusable=True
        )
        self._list = Window(rows, height=Dimension(min=3, preferred=5))

    def run(self) -> bool:
        editing = Condition(lambda: self._is_editing)
        refusal = Window(FormattedTextControl(lambda: self._refusal), style="fg:ansired", wrap_lines=True, height=2)
        parts = [
            Window(FormattedTextControl(self._heading), height=2),
            self._list,
            Window(char="─", height=1, style="dim"),
            ConditionalContainer(HSplit([self._editor, refusal]), editing),
            Window(FormattedTextControl(self._detail), wrap_lines=True, height=Dimension(min=3, preferred=14, max=14)),
            Window(FormattedTextControl(self._keys), height=1, style="reverse"),
        ]
        layout = Layout(HSplit(parts), focused_element=self._list)
        return Application[bool](layout, key_bindings=self._bindings(editing), full_screen=True).run()

    def _bindings(self, editing: Condition) -> KeyBindings:
        keys = KeyBindings()
        for key, step in _MOVES.items():
            keys.add(key, filter=~editing)(lambda _, step=step: self._move(step))
        keys.add(" ", filter=~editing)(lambda _: self._mark("pick"))
        keys.add("x", filter=~editing)(lambda _: self._mark("dismiss"))
        keys.add("a", filter=~editing)(self._pick_rules)
        keys.add("e", filter=~editing)(self._start_editing)
        keys.add("enter", filter=~editing)(self._confirm)
        keys.add("q", filter=~editing)(lambda event: event.app.exit(result=False))
        keys.add("enter", filter=editing)(self._keep_wording)
        keys.add("escape", filter=editing)(self._stop_editing)
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        return keys

    def _start_editing(self, event: KeyPressEvent) -> None:
        self._editor.buffer.reset(Document(printable(self.findings[self.at].summary)))
        self._is_editing = True
        self._refusal = ""
        event.app.layout.focus(self._editor)

    def _keep_wording(self, event: KeyPressEvent) -> None:
        try:
            finding = worded(self.findings[self.at], self._editor.text)
        except HubError as error:
            self._refusal = f" {error}"
            return
        self.findings[self.at] = finding
        self._lines[self.at] = _line(finding.summary)
        self.marks[finding.id] = "pick"
        self._stop_editing(event)
        self._move(1)

    def _stop_editing(self, event: KeyPressEvent) -> None:
        self._is_editing = False
        event.app.layout.focus(self._list)

    def _move(self, step: int) -> None:
        self.at = max(0, min(len(self.findings) - 1, self.at + step))

    def _mark(self, mark: str) -> None:
        current = self.findings[self.at].id
        if self.marks.pop(current, None) != mark:
            self.marks[current] = mark
        self._move(1)

    def _pick_rules(self, _: KeyPressEvent) -> None:
        rules = [row for row in self.findings if row.kind == "correction" and not row.history]
        self.marks = {row.id: "pick" for row in rules} | self.marks

    def _confirm(self, event: KeyPressEvent) -> None:
        if not self.marks:  # in a list, Enter means "this one"
            self._mark("pick")
        event.app.exit(result=True)

    def _heading(self) -> StyleAndTextTuples:
        marks = list(self.marks.values())
        counts = f"{len(self.findings):,} found, {marks.count('pick')} picked, {marks.count('dismiss')} dismissed"
        return [("bold", " Which turns hold a lesson?  "), ("dim", counts)]

    def _keys(self) -> str:
        return _EDITING_KEYS if self._is_editing else _KEYS

    def _rows(self) -> StyleAndTextTuples:
        shown: StyleAndTextTuples = []
        for number, (finding, line) in enumerate(zip(self.findings, self._lines, strict=True)):
            here = number == self.at
            style, kind = _KINDS[finding.kind]
            shown.append(("bold", " › " if here else "   "))
            shown.append(_MARKS[self.marks.get(finding.id)])
            shown.append((style, f" {kind:<10}"))
            shown.append(("bold" if here else "", f" {line}\n"))
        return shown

    def _detail(self) -> StyleAndTextTuples:
        finding = self.findings[self.at]
        day = (finding.at or "")[:10]
        origin = " · ".join(filter(None, (finding.client, finding.project or "hub-wide", day)))
        return [
            ("bold", printable(finding.reason)),
            ("dim", printable(f"  {origin}\n")),
            *_exchange(finding),
        ]


def _exchange(finding: Finding) -> StyleAndTextTuples:
    """Lay out the turn between what the agent did before and after it."""
    shown: StyleAndTextTuples = []
    for line in printable((finding.excerpt or finding.text).expandtabs(4)).splitlines():
        is_context = finding.kind != "suspicious" and line.startswith(("Agent did: ", "Agent: ", "Then: "))
        if is_context:  # cut short, so that the user's own words are not pushed out of the pane
            shown.append(("dim", f"{shorten(line, 150)}\n"))
        else:
            shown.append(("", f"{line}\n"))
    return shown


def _line(text: str) -> str:
    return printable(shorten(one_line(text), 200))
