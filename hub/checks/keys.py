"""How checks are filed in a table, so that a hook loads only the few that a call could break.

A check is filed under pairs of a key and a needle. It matters to a call only if, for one of the pairs, the call has the
key and its `Probe` admits the needle.
"""

from __future__ import annotations

from hub.checks.check import COMMAND, CONTENT, FINISH, STEP, Check, Clause
from hub.matching.globs import glob_key, glob_needle, path_keys
from hub.matching.programs import ANY_PROGRAM, command_programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.checks.inspection import Inspection

_RUN, _PATH, _TEXT = "run:", "path:", "text:"
_STEM_LENGTH = 6


def check_entries(check: Check) -> list[tuple[str, str]]:
    """Return the keys and needles to file a check under. This parses its expressions, so it is not for a hook."""
    entries = [entry for clause in check.clauses for entry in _clause_entries(clause)]
    return list(dict.fromkeys(entries))


def _clause_entries(clause: Clause) -> list[tuple[str, str]]:
    if clause.kind == COMMAND:
        return _command_entries(clause.commands)
    if clause.kind == CONTENT:
        from hub.checks.expressions import needles

        wanted = [needle for expression in clause.text for needle in needles(expression)]
        return [(_TEXT + glob_key(glob), needle) for glob in clause.included for needle in wanted]
    entries = [(_PATH + glob_key(glob), glob_needle(glob)) for glob in clause.included]
    if clause.kind == STEP:
        entries += _command_entries(clause.commands + [text for text in clause.before if text != FINISH])
    return entries


def _command_entries(patterns: list[str]) -> list[tuple[str, str]]:
    from hub.matching.commands import Pattern, pattern_needle, pattern_programs

    entries = []
    for words in (Pattern(text).words for text in patterns):
        entries += [(_RUN + name, pattern_needle(words)) for name in pattern_programs(words)]
    return entries


class Probe:
    """The keys of one call or diff, and the test for a needle."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self._haystacks: dict[str, str] = {}
        self._spans: dict[tuple[str, str], tuple[int, int]] = {}  # needles that start alike share one long search
        self._commands = [form.words for run in inspection.runs for form in run.forms]
        self._commands += [words for run in inspection.runs for words in run.around]
        self.keys = sorted(key.encode(errors="replace").decode() for key in self._keys())

    def _keys(self) -> set[str]:
        keys = {_RUN + ANY_PROGRAM} if self._inspection.runs else set()
        for words in self._commands:
            keys.update(_RUN + name for name in command_programs(words))
        for file in self._inspection.touched:
            for key in path_keys(file.path):
                keys.add(_PATH + key)
                if file.passages:
                    keys.add(_TEXT + key)
        return keys

    def admits(self, key: str, needle: str) -> bool:
        kind = key[: key.index(":") + 1]
        if kind not in self._haystacks:
            self._haystacks[kind] = self._haystack(kind)
        haystack = self._haystacks[kind]
        stem = needle[:_STEM_LENGTH]
        if (kind, stem) not in self._spans:
            self._spans[kind, stem] = _span_of(stem, haystack)
        first, last = self._spans[kind, stem]
        return first >= 0 and haystack.find(needle, first, last + len(needle)) >= 0

    def _haystack(self, kind: str) -> str:
        touched = self._inspection.touched
        if kind == _RUN:
            return " ".join({word for words in self._commands for word in words})
        if kind == _PATH:
            return "\n".join(file.path for file in touched)
        # Needles have no blanks, so each distinct word is enough, and far shorter to search than the text.
        words: set[str] = set()
        for file in touched:
            for passage in file.passages:
                words.update(passage.after.split())
        return folded(" ".join(words))


def _span_of(stem: str, haystack: str) -> tuple[int, int]:
    """Return where the stem first and last starts, or -1 twice."""
    first = haystack.find(stem)
    return first, haystack.rfind(stem) if first >= 0 else -1


def folded(text: str) -> str:
    """Return the text in lower case, with the letters that `(?i)` takes for an `i` as that."""
    return text.replace("İ", "i").replace("ı", "i").casefold()
