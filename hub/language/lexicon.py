"""Looks up the rivals, opposites, subjects and synonyms of `lexicon.txt` in a rule's words."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hub.language.words import stem, tokens

_LONGEST_PHRASE = 4


class Sense(NamedTuple):
    kind: str  # rivals, opposites, subjects or synonyms
    family: int
    option: int


def find_senses(stems: Sequence[str]) -> Iterator[tuple[range, Sense]]:
    """Yield each sense of the words, with its positions. In a family, the longest phrase wins."""
    phrases, openers = _load()
    taken: set[tuple[int, int]] = set()
    for start, first in enumerate(stems):
        if first not in openers:
            continue
        for end in range(min(start + _LONGEST_PHRASE, len(stems)), start, -1):
            for sense in phrases.get(tuple(stems[start:end]), ()):
                if (sense.family, start) not in taken:
                    taken.update((sense.family, position) for position in range(start, end))
                    yield range(start, end), sense


def rivals_with(one: str, other: str) -> list[str]:
    """Return the first name of everything that does the job of two rivals, or nothing if they are none."""
    for options in _rivalries():
        holding = [names for names in options if one in names or other in names]
        if len(holding) == 2:
            return [names[0] for names in options]
    return []


@functools.cache
def _rivalries() -> list[list[list[str]]]:
    lines = _lines()
    families = lines[lines.index("[rivals]") : lines.index("[opposites]")]
    return [[option.split(", ") for option in family.split(" | ")] for family in families]


@functools.cache
def _lines() -> list[str]:
    return Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8").splitlines()


@functools.cache
def _load() -> tuple[dict[tuple[str, ...], list[Sense]], set[str]]:
    phrases = defaultdict(list)
    kind = ""
    for family, line in enumerate(_lines()):
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            for option, spellings in enumerate(line.split(" | ")):
                for spelling in spellings.split(", "):
                    phrases[tuple(map(stem, tokens(spelling)))].append(Sense(kind, family, option))
    return dict(phrases), {phrase[0] for phrase in phrases}
