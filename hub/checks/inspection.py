"""Tests one call, or one diff, against checks. Steps need a session, and are in `steps.py`."""

from __future__ import annotations

from hub.checks.check import COMMAND, CONTENT, EXISTING, FILE, NEW, Breach, Check, Clause
from hub.checks.files import ChangedFiles, Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from hub.checks.content import FileLines, Line, Searcher
    from hub.checks.touched import TouchedFile
    from hub.matching.effects import CallEffects
    from hub.matching.runs import Run

SECONDS_FOR_A_CALL = 1.0
SECONDS_FOR_A_DIFF = 60.0


class Timeout:
    """An expression that ran out of time on a file, and so let it through."""

    def __init__(self, rule: str, expression: str, path: str) -> None:
        self.rule = rule
        self.expression = expression
        self.path = path


class Inspection:
    """What a call or a diff does, worked out once for any number of checks. Get it from the functions below."""

    def __init__(self, runs: list[Run], touched: list[TouchedFile], *, is_diff: bool = False) -> None:
        self.runs = runs
        self.touched = touched
        self.is_diff = is_diff
        self.created: Collection[str] = ()  # the files that this session made
        self.after = ChangedFiles()  # the files as the call would leave them
        self.timeouts: list[Timeout] = []
        self._lines: dict[tuple[str, bool], FileLines] = {}
        self._searcher: Searcher | None = None

    def breaches(self, check: Check) -> list[Breach]:
        """Return the breaches of the check's command, file and content clauses."""
        found = []
        for clause in check.clauses:
            if self.is_diff and not clause.diff:
                continue
            if clause.kind == COMMAND:
                found += self._command_breaches(check, clause)
            elif clause.kind == FILE:
                files = [file for file in self.touched if self._is_protected(clause, file)]
                found += [Breach(check.rule, clause, file.path) for file in files]
            elif clause.kind == CONTENT:
                found += self._content_breaches(check, clause)
        return found

    def _command_breaches(self, check: Check, clause: Clause) -> list[Breach]:
        from hub.checks.guards import forbidden_runs

        commands = dict.fromkeys(run.text for run in forbidden_runs(clause, self.runs, check.advised))
        return [Breach(check.rule, clause, command) for command in commands]

    def _is_protected(self, clause: Clause, file: TouchedFile) -> bool:
        if not clause.covers(file.path):
            return False
        if clause.only == NEW:
            return not file.existed and not file.is_removed
        if clause.only == EXISTING:
            return file.existed and file.path not in self.created
        return True

    def _content_breaches(self, check: Check, clause: Clause) -> list[Breach]:
        found = []
        for file in self.touched:
            if file.passages and clause.covers(file.path):
                for line in self._matching_lines(check, clause, file):
                    found.append(Breach(check.rule, clause, file.path, line=line.text, number=line.number))
        return found

    def _matching_lines(self, check: Check, clause: Clause, file: TouchedFile) -> list[Line]:
        from hub.checks.content import FileLines, Searcher, states_a_rule
        from hub.checks.searching import OutOfTime

        # A file that is moved in from where the rule does not hold brings all its lines as new ones.
        is_arrival = file.moved_from is not None and not clause.covers(file.moved_from)
        key = (file.path, is_arrival)
        if key not in self._lines:
            self._lines[key] = FileLines(file, is_arrival=is_arrival)
        if self._searcher is None:
            self._searcher = Searcher(SECONDS_FOR_A_DIFF if self.is_diff else SECONDS_FOR_A_CALL)
        found = []
        for expression in clause.text:
            try:
                found += self._lines[key].new_matches(expression, self._searcher, comments=clause.comments)
            except OutOfTime:
                self.timeouts.append(Timeout(check.rule, expression, file.path))
        found = [line for line in found if not states_a_rule(file.path, line.text)]
        return sorted(dict.fromkeys(found), key=lambda line: line.number or 0)


def inspect_call(call: CallEffects, root: str, files: Files, created: Collection[str] = ()) -> Inspection:
    """Inspect a call in the project at `root`. To `only: existing`, a file in `created` is still a new one."""
    inspection = Inspection(call.runs, [])
    inspection.created = created
    if call.changes:
        from hub.checks.touched import Rehearsal

        rehearsal = Rehearsal(call.changes, root, files)
        inspection.touched = rehearsal.touched()
        inspection.after = rehearsal.after
    return inspection


def inspect_diff(touched: list[TouchedFile]) -> Inspection:
    """Inspect a diff: a `Passage` for each hunk, and for a renamed file both its names."""
    return Inspection([], touched, is_diff=True)
