"""A note's body as HTML in which nothing runs and nothing loads: notes come from other tools and other people."""

from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from hub.home.text import folded, printable

_SCHEMES = ("http", "https", "mailto")
_parser = MarkdownIt("js-default")  # escapes raw HTML


def render_body(body: str, title: str, link_to_note: Callable[[str], str | None]) -> Markup:
    """Render a note's body. `link_to_note` gives the page of the note at a relative path, or None."""
    tokens = _parser.parse(printable(body))
    if tokens and tokens[0].type == "heading_open" and folded(tokens[1].content) == folded(title):
        del tokens[:3]  # the page already shows it
    _nest_headings(tokens)
    for token in tokens:
        if style := token.attrs.pop("style", None):  # a table column's alignment; the page allows no inline style
            token.attrs["class"] = f"align-{str(style).removeprefix('text-align:')}"
        if token.children:
            token.children = _inert(token.children, link_to_note)
    return Markup(_parser.renderer.render(tokens, _parser.options, {}))


def _nest_headings(tokens: list[Token]) -> None:
    """Renumber the headings, so that the page's title is the only h1 and no level is skipped."""
    open_levels: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            open_levels = [level for level in open_levels if level < token.tag] + [token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, len(open_levels) + 1)}"


def _inert(children: list[Token], link_to_note: Callable[[str], str | None]) -> list[Token]:
    """Replace an image by its description, and a link to neither the web nor a note by its text."""
    kept = []
    in_dead_link = False
    for token in children:
        if token.type == "image":
            token = Token("text", "", 0, content=f"[image: {token.content}]" if token.content else "[image]")
        elif token.type == "link_open":
            address = _safe_address(str(token.attrs["href"]), link_to_note)
            in_dead_link = address is None
            token.attrs = {"href": address or "", "rel": "noreferrer nofollow"}
        if not (in_dead_link and token.type in ("link_open", "link_close")):
            kept.append(token)
    return kept


def _safe_address(address: str, link_to_note: Callable[[str], str | None]) -> str | None:
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    if parts.scheme or parts.netloc:
        return address if parts.scheme in _SCHEMES else None
    return link_to_note(unquote(parts.path)) if parts.path else None
