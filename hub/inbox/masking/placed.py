"""Secrets that show by where they stand: in an address, a header, a statement, or after a program's flag."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from hub.inbox.masking.values import (
    COMMON_WORDS,
    Span,
    is_code,
    is_mixed,
    is_placeholder,
    is_random,
    is_strong,
    speaks_of_secrets,
)
from hub.inbox.secret_signs import COMMANDS, PLACES

_LITERAL = r"""(?P<quote>["'])(?P<literal>(?:(?!(?P=quote))[^\n]){1,200})(?P=quote)"""
_VALUE = rf"""(?:{_LITERAL}|(?P<value>[^\s"'`|-][^\s"'`]{{0,200}}(?<![.,;)\\])))"""
_ARGUMENTS = r"[\w.-]{0,20}(?= )(?:[^\n|;&`]|(?<=\\)\n){0,300}?(?<= )"
_PLAIN_COOKIES = r"(?i)path|domain|expires|max-age|samesite|_ga\w*|_gid"


def secrets(text: str, words: set[str]) -> Iterator[Span]:
    patterns = [pattern for triggers, pattern in PLACES if not words.isdisjoint(triggers)]
    for programs, _, flag in COMMANDS:
        for program in words.intersection(programs):
            patterns.append(rf"\b(?:un)?{program}{_ARGUMENTS}{flag}VALUE")
    for pattern in patterns:
        for match in _compiled(pattern).finditer(text):
            yield from _secrets_in(match)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("VALUE", _VALUE).replace("LITERAL", _LITERAL))


def _secrets_in(match: re.Match[str]) -> Iterator[Span]:
    for group, value in match.groupdict().items():
        if value and group in _JUDGES and _JUDGES[group](value[:200]):
            yield match.span(group)
        elif value and group in _LISTS:
            for start, end in _LISTS[group](value):
                yield match.start(group) + start, match.start(group) + end


def _is_given(value: str) -> bool:
    is_a_name = re.fullmatch(r"[A-Z_]+|[a-z]+(?:[_-][a-z]+)+", value) and speaks_of_secrets(value)
    return len(value) > 3 and not is_a_name and not is_placeholder(value)


def _is_made_up(value: str) -> bool:
    return is_mixed(value) and not is_placeholder(value) and not is_code(value)


def _is_password(value: str) -> bool:
    """Judge a word that only may be one. It must be strong, or of the commonest habit: a word and a number."""
    return is_strong(value) or (
        re.fullmatch(r"[A-Za-z][A-Za-z_]{3,}[a-z]\d{2,4}!?", value) is not None and is_mixed(value)
    )


def _is_no_adjective(word: str) -> bool:
    """Tell "my password is sunshine" from "my password is rejected"."""
    return not is_placeholder(word) and not re.search(r"(?:ed|ing|ble|ct|ent|ory|ure|ive|ere|ten|ic|al)$", word)


def _cookies(header: str) -> Iterator[Span]:
    for pair in re.finditer(r"(?:^|; ?)([\w.-]+)=([^\s;`]+)", header):
        name, value = pair[1], pair[2][:200]
        logs_in = re.search(r"(?i)sess|sid|auth|token|jwt|remember|login", name) and _is_made_up(value)
        if (logs_in or is_random(value)) and not re.fullmatch(_PLAIN_COOKIES, name):
            yield pair.span(2)


def _strong_words(nearby: str) -> Iterator[Span]:
    for word in re.finditer(r"""(?<![^\s"'`(:=/,：])[A-Za-z\d][\w!@#$%^&*]{7,40}(?![^\s"'`),.;])""", nearby):
        is_quoted = nearby.endswith(("'", '"'), 0, word.start())
        if is_strong(word[0]) or (is_quoted and _is_password(word[0])):
            yield word.span()


def _entries(data: str) -> Iterator[Span]:
    """Find the values of a Kubernetes secret."""
    for entry in re.finditer(r"(?m)^ +[\w.-]+: +[\"']?([^\s\"']+)", data):
        if _is_given(entry[1][:200]):
            yield entry.span(1)


# What a pattern's group must pass to be masked, by its name.
_JUDGES: dict[str, Callable[[str], bool]] = {
    "secret": bool,
    "value": _is_given,
    "literal": _is_given,
    "mixed": _is_made_up,
    "password": _is_password,
    "said": _is_no_adjective,
    "phrase": lambda words: COMMON_WORDS.isdisjoint(words.split()) and min(map(len, words.split())) > 2,
}
_LISTS: dict[str, Callable[[str], Iterator[Span]]] = {
    "cookies": _cookies,
    "entries": _entries,
    "nearby": _strong_words,
}
