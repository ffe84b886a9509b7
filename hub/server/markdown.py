"""A note's body as HTML."""

from collections.abc import Callable

from markdown_it.token import Token
from markupsafe import Markup

from hub.knowledge.body import PARSER, body_tokens


def render_body(body: str, title: str, link_to_note: Callable[[str], str | None]) -> Markup:
    """Render a note's body. `link_to_note` gives the page of the note at a relative path, or None."""
    tokens = body_tokens(body, title, link_to_note)
    _nest_headings(tokens)
    for token in tokens:
        if style := token.attrs.pop("style", None):  # a table column's alignment; the page allows no inline style
            token.attrs["class"] = f"align-{str(style).removeprefix('text-align:')}"
    return Markup(PARSER.renderer.render(tokens, PARSER.options, {}))


def _nest_headings(tokens: list[Token]) -> None:
    """Renumber the headings, so that the page's title is the only h1 and no level is skipped."""
    open_levels: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            open_levels = [level for level in open_levels if level < token.tag] + [token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, len(open_levels) + 1)}"
