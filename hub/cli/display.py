"""Tables and diffs, for the commands that can afford rich."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from hub.cli.output import say
from hub.home.text import one_line, printable

_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_MOST_ROWS_TO_LAY_OUT = 500


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that wrap on a terminal; one line a row in a pipe, for grep. The last column is the long one."""
    cells = [[printable(one_line("" if cell is None else str(cell))) for cell in row] for row in rows]
    if not sys.stdout.isatty() or len(cells) > _MOST_ROWS_TO_LAY_OUT:
        widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
        for row in [list(headings), *cells]:
            say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings[:-1]:
        table.add_column(heading, no_wrap=True, max_width=40)
    table.add_column(headings[-1], overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)


def say_diff(diff: str) -> None:
    console = Console(soft_wrap=True)
    for line in printable(diff).rstrip("\n").split("\n"):
        style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")
        console.print(Text(line, style=style))
