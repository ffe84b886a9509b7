"""What a person's words say about a name: that they want it, that they refuse it, or only that it is there."""

import re

from hub.language.stance import Span, speaks_against

_SENTENCE_END = re.compile(r"[.!?;]+(?:\s+|$)|[。！？；\n]|…+")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,:]\s|[，：—–]| -+ ")
_ORDER = re.compile(
    r"\b(?:use|run|call|prefer|always|must|should|needs?|ha(?:ve|s) to|forget|remember|skip|omit|without|with|via"
    r"|through|only|stick to|switch to|go(?:es)? (?:in|into|to)|belongs? in|we'?re on"
    r"|usa|usar|siempre|sempre|toujours|utilise[rz]?|immer|nimm|verwende|используй|всегда)\b|(?<![不别])用",
    re.IGNORECASE,
)
_ORDER_AFTERWARDS = re.compile(
    r"`?\s+(?:before|after|first|instead(?! of)|please|pls|only|is (?:fine|ok|okay|required|what))\b", re.IGNORECASE
)
_REPORT = re.compile(r"\b(?:why|did you|(?:you|agent) (?:just |have |keep )?(?:ran|\w+ed|\w+ing))\b", re.IGNORECASE)


def places_of(text: str, name: str) -> list[Span]:
    """Return where a name or a command stands as whole words, in any letter case."""
    words = r"\s+".join(map(re.escape, name.split()))
    if not words:
        return []
    whole = rf"(?<![A-Za-z0-9_-]){words}(?![A-Za-z0-9_]|[-.][A-Za-z0-9])"
    return [found.span() for found in re.finditer(whole, text, re.IGNORECASE)]


def is_asked_for(text: str, place: Span) -> bool:
    """Return whether the text tells its reader to use what stands there. "You ran npm" only reports."""
    start, end = place
    lead_in = _CLAUSE_END.split(text[:start])[-1]
    if speaks_against(text, start, end) or _REPORT.search(lead_in):
        return False
    return bool(_ORDER.search(lead_in) or _ORDER_AFTERWARDS.match(text, end))


def asks_for(text: str, name: str) -> bool:
    """Return whether the text asks for a name, and nowhere speaks against it."""
    return not refuses(text, name) and any(is_asked_for(text, place) for place in places_of(text, name))


def refuses(text: str, name: str) -> bool:
    return any(speaks_against(text, *place) for place in places_of(text, name))
