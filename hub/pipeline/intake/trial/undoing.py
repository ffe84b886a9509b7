"""Tells which acts of a fix only take the mistake back. Those touch what the rule protects, and are no breach."""

from hub.checks.check import COMMAND, STEP, Breach
from hub.checks.content import FileLines
from hub.checks.inspection import Inspection
from hub.checks.touched import TouchedFile
from hub.matching.runs import Run

_UNDOING_WORDS = {"uninstall", "remove", "revert", "restore", "rollback", "undo"}
_UNDOING_IN_GIT = {"checkout", "reset", "stash"}


class Undoing:
    def __init__(self, inspections: list[Inspection], mistake_start: int, fix_start: int) -> None:
        mistake = inspections[mistake_start:fix_start]
        self._fix = inspections[fix_start:]
        self._programs = {run.words[0] for each in mistake for run in each.runs if run.words}
        self._changes: dict[str, list[TouchedFile]] = {}
        for inspection in mistake:
            for file in inspection.touched:
                self._changes.setdefault(file.path, []).append(file)

    def explains(self, breach: Breach, index: int) -> bool:
        """Return whether a breach by the fix's act at this index comes from undoing the mistake."""
        act = self._fix[index]
        if breach.clause.kind == STEP:
            return False
        if breach.clause.kind == COMMAND:
            return any(run.text == breach.subject and self._is_inverse(run) for run in act.runs)
        return any(file.path == breach.subject and self._restores(file) for file in act.touched)

    def is_whole_fix(self) -> bool:
        """Return whether the fix does nothing else."""
        return all(map(self._only_undoes, self._fix))

    def _only_undoes(self, act: Inspection) -> bool:
        if act.touched:
            return all(map(self._restores, act.touched))
        return all(self._is_inverse(run) or _is_git_undo(run) for run in act.runs)

    def _is_inverse(self, run: Run) -> bool:
        """Return whether it is such as `npm uninstall` after `npm install`."""
        return bool(_UNDOING_WORDS.intersection(run.words[1:3])) and run.words[0] in self._programs

    def _restores(self, file: TouchedFile) -> bool:
        changes = self._changes.get(file.path)
        if not changes:
            return False
        if file.is_removed:
            return not changes[0].existed
        if changes[-1].is_removed:
            return True
        if not all(change.passages for change in changes):
            return changes[0].existed  # what the file held is not known, so this may well put it back
        added, removed = _lines([file])
        wrongly_added, wrongly_removed = _lines(changes)
        return added <= wrongly_removed and removed <= wrongly_added


def _is_git_undo(run: Run) -> bool:
    return run.words[:1] == ["git"] and bool((_UNDOING_WORDS | _UNDOING_IN_GIT).intersection(run.words[1:2]))


def _lines(changes: list[TouchedFile]) -> tuple[set[str], set[str]]:
    """Return the lines that the changes add, and those that they remove."""
    added: set[str] = set()
    removed: set[str] = set()
    for change in changes:
        lines = FileLines(change, is_arrival=False)
        added.update(line.text.strip() for line in lines.added)
        removed.update(line.text.strip() for line in lines.removed)
    return added - {""}, removed - {""}
