"""A note's body as Markdown in which nothing runs and nothing loads: notes come from other tools and other people."""

from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from hub.home.text import folded, printable

PARSER = MarkdownIt("js-default")  # takes raw HTML as text
_SCHEMES = ("http", "https", "mailto")


def body_tokens(body: str, title: str, link_to_note: Callable[[str], str | None]) -> list[Token]:
    """Parse a body that is shown under `title`. `link_to_note` gives the address of the note at a relative path."""
    tokens = PARSER.parse(printable(body))
    if tokens and tokens[0].type == "heading_open" and folded(tokens[1].content) == folded(title):
        del tokens[:3]
    for token in tokens:
        if token.children:
            token.children = _inert(token.children, link_to_note)
    return tokens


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
        token.content = printable(token.content)  # once more, since `&#x202e;` has become a character by now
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
