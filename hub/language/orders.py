"""What a person's words say about a name: that they want it, that they refuse it, or only that it is there."""

import re

from hub.language.stance import Span, speaks_against
from hub.language.words import FILLERS, shared_words, stem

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
_NEW_TOPIC = re.compile(
    r"\n\s*\n|\n\s*(?:[-*]|\d+[.)]) |顺便|另外"
    r"|(?<=[.!?;])\s+(?:oh,? )?(?:and )?(?:also|btw|by the way|separately|unrelated|another thing|außerdem)\b",
    re.IGNORECASE,
)
# After a ban, these say how firmly it holds, and not where or when.
_EMPHASIS = re.compile(
    r"\b(?:(?:in|on|for) (?:this|our|the|my) (?:repo\w*|project|codebase|code|team|machine)|from now on"
    r"|in (?:the )?future|on your own|for me|by (?:hand|yourself)|at all|(?:for|under) any \w+|in (?:t?here|it)"
    r"|from (?:here|\w+ (?:machine|laptop))|ever|again|anymore|locally|yourself|directly|manually|here|please|pls"
    r"|anything|anywhere|(?:without (?:asking|my)|unless i|until i)\b.*)\b"
)
_LIMIT = re.compile(
    r"(?:\w+ )?(?:to|on|onto|in|into|inside|against|with|without|from|for|when|while|if|unless|until|before|after|that"
    r"|outside|except|just|twice|pra|para|pour|für|sin|sem|sans|ohne)\b"
)
_NEXT_THOUGHT = re.compile(r"\b(?:and|or|nor|but|because|since|so|use|instead|is|are)\b|\(")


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


def word_parts(name: str) -> list[str]:
    """Return the stems of the words in a name: `skipTests` and `--skip-tests` both hold "skip" and "test"."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    return [stem(word) for word in words if len(word) > 2 and word not in FILLERS]


def places_like(text: str, word: str) -> list[Span]:
    """Return where a word stands in any of its forms, as "vendor" does in "vendored"."""
    wanted = stem(word.lower())
    words = re.finditer(r"(?<![\w./-])[A-Za-z]+(?![A-Za-z0-9_]|[-.]\w)", text)
    alike = [found.span() for found in words if wanted in (stem(found[0].lower()), found[0].lower())]
    return sorted({*places_of(text, word), *alike})


def clause_around(text: str, place: Span) -> tuple[str, str]:
    """Return the words of the clause before and after a place, in lower case."""
    before = _CLAUSE_END.split(text[: place[0]])[-1]
    after = _CLAUSE_END.split(text[place[1] :])[0]
    return before.lower(), after.lower()


def what_follows(text: str, place: Span) -> str:
    """Return the words that narrow what is said of a place: "to main" in "never push to main again"."""
    after = _EMPHASIS.sub("", clause_around(text, place)[1])
    return _NEXT_THOUGHT.split(after)[0].strip("`'\"*/) ")


def is_limited(text: str, place: Span) -> bool:
    """Return whether what is said of a place holds only somewhere or sometimes, as in "no floats for money"."""
    return _LIMIT.match(what_follows(text, place)) is not None


def topic_of(rule: str, said: str) -> str:
    """Return the part of a turn that a rule comes from. What follows "Also, …" belongs to another rule."""
    return max(_NEW_TOPIC.split(said), key=lambda part: shared_words(part, rule))
