"""Tables and diffs, for the commands that can afford rich."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hub.cli.output import say
from hub.home.text import one_line, printable

_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_MOST_ROWS_TO_LAY_OUT = 500
_UNBROKEN = re.compile(r" *(?:(?<=: )chain .*|(?:`[^`]*`|\S)+)")  # a word, or a command that someone may copy


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. On a terminal its last column wraps; in a pipe each row is one line, for grep."""
    cells = [list(map(_cell, row)) for row in rows]
    if not sys.stdout.isatty() or len(cells) > _MOST_ROWS_TO_LAY_OUT:
        _say_aligned([list(headings), *cells])
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings[:-1]:
        table.add_column(heading, no_wrap=True, max_width=40)
    table.add_column(headings[-1], overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)


def _cell(value: object) -> str:
    return "" if value is None else printable(one_line(str(value)))


def _say_aligned(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = map(str.ljust, row, widths)
        say("  ".join(padded).rstrip())


def say_wrapped(lead: str, text: str) -> None:
    """Print text after its lead. On a terminal it goes on below itself, between words; in a pipe it is one line."""
    if not sys.stdout.isatty():
        say(lead + text)
        return
    room = shutil.get_terminal_size().columns - len(lead)
    lines = [""]
    for piece in _UNBROKEN.findall(printable(text)):
        if lines[-1] and cell_len(lines[-1] + piece) > room:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    say(lead + f"\n{' ' * len(lead)}".join(lines))


def say_diff(diff: str) -> None:
    console = Console(soft_wrap=True)
    for line in printable(diff).rstrip("\n").split("\n"):
        style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")
        console.print(Text(line, style=style))
