"""What can be told from an expression itself: whether it is safe to run, and what text every match must have.

Both read the tree of Python's own parser, since no public module gives one. Neither runs in a hook.
"""

import re
import warnings
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from hub.checks.searching import OutOfTime, search_lines

_TRIAL_SECONDS = 0.1
_TRIAL_REPEATS = 48
_LONGEST_SAMPLE = 200
_MOST_NEEDLES = 16
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "IN", "ANY")
_CATEGORY_SAMPLES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " ", "CATEGORY_NOT_WORD": " "}


def fault_in(expression: str) -> tuple[str, str] | None:
    """Return what is wrong with an expression, and the remedy."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(expression)
        trials = _trial_lines(_tree(expression), "")
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        return f"is no regular expression: {error}", "Put a backslash before ( [ . * + ? to mean the character."
    try:
        search_lines(expression, trials, _TRIAL_SECONDS)
    except OutOfTime:
        return "takes exponential time on some lines", "Do not repeat a group that itself repeats, as (a+)+ does."
    return None


def needles(expression: str) -> list[str]:
    """Return texts without blanks, of which every matching line has one once it is `folded`. `""` is in any line."""
    return _needles(_tree(expression))


@lru_cache(4096)
def _tree(expression: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return _parser.parse(expression)


def _parts(kind: str, value: Any) -> list[Any]:
    """Return the sequences inside a node."""
    if kind == "BRANCH":
        return list(value[1])
    if kind == "ATOMIC_GROUP":
        return [value]
    if kind == "GROUPREF_EXISTS":
        return [part for part in value[1:] if part]
    if kind in ("SUBPATTERN", "ASSERT", "ASSERT_NOT", *_REPEATS):
        return [value[-1]]
    return []


def _needles(sequence: Any) -> list[str]:
    candidates = [[""]]
    literal = ""
    for operation, value in sequence:
        if operation.name == "LITERAL" and "!" <= chr(value) <= "~":
            literal += chr(value).lower()
            candidates.append([literal])
        else:
            literal = ""
            candidates.append(_inner_needles(operation.name, value))
    return max(candidates, key=lambda choices: min(map(len, choices)))


def _inner_needles(kind: str, value: Any) -> list[str]:
    is_optional = kind in ("ASSERT_NOT", "GROUPREF_EXISTS") or (kind in _REPEATS and value[0] == 0)
    found = [needle for part in _parts(kind, value) for needle in _needles(part)]
    if is_optional or not 0 < len(found) <= _MOST_NEEDLES:
        return [""]
    return list(dict.fromkeys(found))


def _trial_lines(sequence: Any, start: str, *, is_repeated: bool = False) -> list[str]:
    """Return lines that reach each repeated group, go round it many times and then fail."""
    lines = []
    for operation, value in sequence:
        kind = operation.name
        repeats = kind in _REPEATS and value[1] > 1
        if repeats and (is_repeated or not _is_one_character(value[2])):
            for turn in _turns(value[2]):
                lines += [start + turn * _TRIAL_REPEATS + end for end in ("\0", "!", "")]
        for part in _parts(kind, value):
            lines += _trial_lines(part, start, is_repeated=is_repeated or repeats)
        start = (start + _sample([(operation, value)], 0))[:_LONGEST_SAMPLE]
    return list(dict.fromkeys(lines))


def _is_one_character(sequence: Any) -> bool:
    return len(sequence) == 1 and sequence[0][0].name in _ONE_CHARACTER


def _turns(sequence: Any) -> set[str]:
    """Return some texts for one turn of a repeat."""
    return {_sample(sequence, choice) for choice in range(4)} | {"a", "1", " "}


def _sample(sequence: Any, choice: int) -> str:
    """Return a text that the sequence is likely to match. `choice` varies the branches and the optional parts."""
    text = ""
    for operation, value in sequence:
        kind = operation.name
        parts = _parts(kind, value)
        if kind in _ONE_CHARACTER:
            text += _character(kind, value)
        elif kind in _REPEATS:
            turns = min(max(value[0], choice % 2), _LONGEST_SAMPLE)
            text += _sample(parts[0], choice) * turns
        elif parts and not kind.startswith("ASSERT"):
            text += _sample(parts[choice % len(parts)], choice)
    return text[:_LONGEST_SAMPLE]


def _character(kind: str, value: Any) -> str:
    if kind == "IN":
        operation, value = value[0]
        kind = operation.name
    if kind == "LITERAL":
        return chr(value)
    if kind == "RANGE":
        return chr(value[0])
    return _CATEGORY_SAMPLES.get(value.name, "a") if kind == "CATEGORY" else "a"
