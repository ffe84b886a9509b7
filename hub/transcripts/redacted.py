"""Cuts a transcript's text to size. It is redacted first, since a cut could leave half of a secret unrecognisable."""

from hub.home.text import shorten, storable
from hub.inbox.redact import redact

KEPT = 8000  # of any one text: enough to hold a private key whole, so that it is recognised


def head(text: str, limit: int) -> str:
    return shorten(redact(storable(text[: limit + KEPT])).strip(), limit)


def tail(text: str, limit: int) -> str:
    clean = redact(storable(text[-limit - KEPT :])).strip()
    return clean if len(clean) <= limit else "…" + clean[1 - limit :]


def both_ends(text: str, limit: int) -> str:
    """Leave out the middle of a long text: people speak before and after what they paste."""
    if len(text) <= limit:
        return redact(storable(text)).strip()
    return f"{head(text, limit // 2)}\n{tail(text, limit // 2)}"
