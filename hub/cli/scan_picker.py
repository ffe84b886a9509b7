"""The list in which `chain scan` lets a person mark what to capture and what to dismiss."""

from collections.abc import Sequence

from prompt_toolkit import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import Dimension, FormattedTextControl, HSplit, Layout, Window

from hub.home.text import one_line, printable, shorten
from hub.transcripts.ledger import Finding

_KEYS = " ↑↓ move · space pick · x dismiss · a all corrections · enter confirm · q quit"
_MARKS = {"pick": ("fg:ansigreen", "[✓]"), "dismiss": ("fg:ansired", "[x]"), None: ("", "[ ]")}
_MOVES = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -10, "pagedown": 10}


def pick(findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Those to capture and those to dismiss. The rest keep waiting."""
    picker = _Picker(findings)
    marks = picker.marks if picker.run() else {}
    picked, dismissed = ([row for row in findings if marks.get(row.id) == mark] for mark in ("pick", "dismiss"))
    return picked, dismissed


class _Picker:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings, self.at = findings, 0
        self.marks: dict[str, str] = {}
        self._lines = [_line(finding) for finding in findings]

    def run(self) -> bool:
        rows = FormattedTextControl(self._rows, get_cursor_position=lambda: Point(0, self.at), show_cursor=False)
        parts = [
            Window(FormattedTextControl(self._heading), height=2),
            Window(rows, height=Dimension(min=3, weight=2)),
            Window(char="─", height=1, style="dim"),
            Window(FormattedTextControl(self._detail), wrap_lines=True, height=Dimension(min=3, preferred=9, max=9)),
            Window(FormattedTextControl(_KEYS), height=1, style="reverse"),
        ]
        return Application[bool](Layout(HSplit(parts)), key_bindings=self._bindings(), full_screen=True).run()

    def _bindings(self) -> KeyBindings:
        keys = KeyBindings()
        for key, step in _MOVES.items():
            keys.add(key)(lambda _, step=step: self._move(step))
        keys.add(" ")(lambda _: self._mark("pick"))
        keys.add("x")(lambda _: self._mark("dismiss"))
        keys.add("a")(self._pick_corrections)
        keys.add("enter")(self._confirm)
        keys.add("q")(lambda event: event.app.exit(result=False))
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        return keys

    def _move(self, step: int) -> None:
        self.at = max(0, min(len(self.findings) - 1, self.at + step))

    def _mark(self, mark: str) -> None:
        current = self.findings[self.at].id
        if self.marks.pop(current, None) != mark:
            self.marks[current] = mark
        self._move(1)

    def _pick_corrections(self, _: KeyPressEvent) -> None:
        self.marks = {row.id: "pick" for row in self.findings if row.kind == "correction"} | self.marks

    def _confirm(self, event: KeyPressEvent) -> None:
        if not self.marks:  # in a list, Enter means "this one"
            self._mark("pick")
        event.app.exit(result=True)

    def _heading(self) -> StyleAndTextTuples:
        marks = list(self.marks.values())
        counts = f"{len(self.findings):,} found, {marks.count('pick')} picked, {marks.count('dismiss')} dismissed"
        return [("bold", " Which turns hold a lesson?  "), ("dim", counts)]

    def _rows(self) -> StyleAndTextTuples:
        shown: StyleAndTextTuples = []
        for number, (finding, line) in enumerate(zip(self.findings, self._lines, strict=True)):
            here = number == self.at
            shown += [("bold", " › " if here else "   "), _MARKS[self.marks.get(finding.id)]]
            shown += [("fg:ansiyellow" if finding.kind == "suspicious" else "dim", f" {finding.kind} ")]
            shown += [("bold" if here else "", f" {line}\n")]
        return shown

    def _detail(self) -> StyleAndTextTuples:
        finding = self.findings[self.at]
        origin = " · ".join(filter(None, (finding.client, finding.project or "hub-wide", (finding.at or "")[:10])))
        return [
            ("bold", printable(finding.reason)),
            ("dim", printable(f"  {origin}\n")),
            ("", printable((finding.excerpt or finding.text).expandtabs(4))),
        ]


def _line(finding: Finding) -> str:
    return printable(shorten(one_line(finding.text), 200))
