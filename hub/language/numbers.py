"""Tells the numbers in a rule that set something ("port 8080") from those that name something ("shard 7")."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hub.language.lexicon import Sense
from hub.language.words import FILLERS, neighbours, stem, word_set

_SPELT = {"zero": "0", "one": "1", "two": "2", "twice": "2", "three": "3", "four": "4", "five": "5", "six": "6"}
_SPELT |= {"seven": "7", "eight": "8", "nine": "9", "ten": "10", "twelve": "12", "twenty": "20", "thirty": "30"}
_BEFORE_VALUE = word_set("""
    port localhost version v under over above below least most max maximum min minimum limit after within exactly
    timeout size length width depth level seed status code return returns target python node java php ruby rust ios
    android api sdk tls http qos ttl edition temperature rate count around keep allow wait never exit until indent cost
    quality priority concurrency threshold delay interval retry require run leave set not jdk net c++ es puerto porta
""") | {":"}
_UNITS = word_set("""
    s ms sec second seconds min minute minutes h hour hours d day days week weeks month months year years am pm k kb mb
    gb mi gi kib mib gib bytes bit bits px pixels rem em pt dp dpi fps hz khz mhz baud percent times x spaces space
    chars characters cols columns lines rows items retries attempts workers threads replicas requests approvals
    reviewers digits decimals connections tokens epochs partitions rounds words files levels
""")
_BEFORE_LABEL = word_set("lesson rule note item case step number no capture entry example ticket issue learning")
_VERSION = re.compile(r"v\d+")
_NUMBERED_NAME = re.compile(r"([a-z]+)(\d+)")
_ASSIGNED = re.compile(r"(?:[=<>^~@]|(?<!\S)-[\w-]+ ) ?(\d+)|(\d+) ?%")


@dataclass(frozen=True)
class Numbers:
    values: frozenset[str]
    units: frozenset[str]  # the stems beside the values
    labels: frozenset[tuple[str, str]]  # what is numbered, and its number

    def name_other_things(self, other: "Numbers") -> bool:
        """Return whether the two rules are about different ones of a numbered series."""
        ours, theirs = self.labels - other.labels, other.labels - self.labels
        return not {series for series, _ in ours}.isdisjoint(series for series, _ in theirs)


def is_number(word: str) -> bool:
    return word[0].isdigit() or word in _SPELT or bool(_VERSION.fullmatch(word))


def read_numbers(text: str, words: Sequence[str], senses: Sequence[set[Sense]]) -> Numbers:
    """Sort a text's numbers. `words` are its tokens, and `senses` what the lexicon knows of each."""
    assigned = {found[1] or found[2] for found in _ASSIGNED.finditer(text)}
    units: set[str] = set()
    values = set()
    labels = set()
    for n, word in enumerate(words):
        previous, following = neighbours(words, n)
        name = _NUMBERED_NAME.fullmatch(word)
        if is_number(word):
            if _is_value(words, n, senses, assigned):
                values.add(_digits(word))
                units.update(map(stem, filter(_may_be_a_unit, (previous, following))))
            else:
                labels.add((stem(previous), word))
        elif name and not senses[n]:
            if name[1] in _BEFORE_VALUE:
                values.add(name[2])
            else:
                labels.add((name[1], name[2]))
    return Numbers(frozenset(values), frozenset(units), frozenset(labels))


def _digits(number: str) -> str:
    return _SPELT.get(number) or number.replace(",", "").removeprefix("v")


def _may_be_a_unit(word: str) -> bool:
    return word.isalpha() and word not in FILLERS


def _is_value(words: Sequence[str], n: int, senses: Sequence[set[Sense]], assigned: set[str]) -> bool:
    previous, following = neighbours(words, n)
    if previous in _BEFORE_LABEL:
        return False
    follows_a_tool = n > 0 and any(sense.kind == "rivals" for sense in senses[n - 1])
    return words[n] in assigned or follows_a_tool or _sets(previous, words[n], following)


def _sets(previous: str, word: str, following: str) -> bool:
    if previous in _BEFORE_VALUE or previous in _UNITS or following in _UNITS or not word.isdigit():
        return True
    return previous in FILLERS or (previous.endswith("s") and following.endswith("s"))  # "runs 4 shards"
