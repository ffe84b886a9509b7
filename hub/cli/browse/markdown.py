"""rich's Markdown, changed to suit a note: headings stay at the left, and a table loses none of its text."""

from typing import ClassVar

from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown, MarkdownElement, TableElement
from rich.table import Table
from rich.theme import Theme

# rich gives code a black ground, which is unreadable on a light terminal.
_STYLES = {"code": "cyan", "code_block": "none", "link": "underline", "block_quote": "italic"}
_STYLES |= {f"h{level}": "bold" for level in range(1, 7)}
THEME = Theme({f"markdown.{name}": style for name, style in _STYLES.items()}, inherit=False)


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for part in super().__rich_console__(console, options):
            if isinstance(part, Table):
                for column in part.columns:
                    column.overflow = "fold"
            yield part


class Body(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **Markdown.elements,
        "heading_open": _Heading,
        "table_open": _Table,
    }

    def __init__(self, tokens: list[Token]) -> None:
        super().__init__("", code_theme="ansi_dark", hyperlinks=False)  # so that a link shows where it leads
        self.parsed = tokens
