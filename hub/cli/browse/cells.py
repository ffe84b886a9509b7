"""Text for the screen. All that comes from a note passes through here, and so is neither markup nor an escape code."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from hub.home.text import one_line, printable
from hub.knowledge.graph.ego import Edge, Node
from hub.knowledge.graph.entities import RELATES_TO
from hub.knowledge.snippets import Marked

_EDGE_STYLES = {"solves": "green", "causes": "red", "caused_by": "red", "requires": "bright_blue"}


@dataclass(frozen=True)
class Unbroken:
    """Texts side by side, on as many lines as they need. A line ends only between two of them."""

    texts: list[Text]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        row = Text()
        for text in self.texts:
            if row and row.cell_len + 1 + text.cell_len > options.max_width:
                yield row
                row = Text()
            row = Text.assemble(row, " " if row else "", text)
        yield row


def line(text: str, style: str = "") -> Text:
    return Text.assemble((one_line(printable(text)), style))


def paragraph(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text).strip(), style))


def column(text: Text, width: int) -> Text:
    """Return the text, cut or padded to exactly this many cells."""
    fitted = text.copy()
    fitted.truncate(max(1, width), overflow="ellipsis", pad=True)
    return fitted


def dotted(facts: Iterable[str | None], style: str = "dim") -> Text:
    return line(" · ".join(fact for fact in facts if fact), style)


def marked(pieces: Marked, style: str = "") -> Text:
    """Return a title or a snippet with its matches underlined, which also shows without colour."""
    text = Text()
    for piece, is_match in pieces:
        flat = printable(piece).replace("\n", " ").replace("\t", " ")
        text.append(flat, "bold underline" if is_match else style)
    return text


def edge_style(edge: Edge) -> str:
    return _EDGE_STYLES.get(edge.type, "dim")


def edge_from(node: Node, edge: Edge) -> Text:
    """Return an edge as seen from one of its ends: `--solves--> timeout`, or `<--solves-- breaker`."""
    if edge.type == RELATES_TO:
        arrow = f"--{edge.type}--"
    elif edge.source.key == node.key:
        arrow = f"--{edge.type}-->"
    else:
        arrow = f"<--{edge.type}--"
    return Text.assemble(line(arrow, edge_style(edge)), " ", line(other_end(node, edge).label))


def other_end(node: Node, edge: Edge) -> Node:
    return edge.target if edge.source.key == node.key else edge.source
