"""Step clauses: which steps a session's changes have made due, and what they hold up."""

from __future__ import annotations

from hub.checks.check import FINISH, STEP, Breach, Check, Clause
from hub.matching.joints import AND, PIPE
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hub.checks.inspection import Inspection
    from hub.matching.runs import Run

__all__ = ["FAILED", "PASSED", "UNKNOWN", "Steps"]

_MOST_CREATED = 500
# When a line fails, these are not the reason.
_HARMLESS = ("cd", "pushd", "popd", "echo", "printf", "export", "set", "source", ".", "true", "ls", "cat", "git")
_NO_WORK = ("--help", "--version", "--dry-run", "--list", "--list-tests", "--listTests", "--collect-only", "--no-run")


class Steps:
    """One session's state in one project. `as_data` gives what the constructor takes, as JSON can hold it."""

    def __init__(self, data: object = None) -> None:
        stored = data if isinstance(data, dict) else {}
        created = stored.get("created")
        self._due = _texts(stored.get("due"))  # by rule and clause: the file that made it due
        self._started = _texts(stored.get("started"))  # those whose command began, with no word of its end
        self._hears_ends = stored.get("hears_ends") is True  # whether the end of a command was ever reported
        self.created = [str(path) for path in created] if isinstance(created, list) else []

    def as_data(self) -> dict[str, object]:
        return {
            "due": dict(self._due),
            "started": dict(self._started),
            "hears_ends": self._hears_ends,
            "created": list(self.created),
        }

    def due_rules(self) -> list[str]:
        """Return the rules with a due step. At the finish, no others need loading."""
        return list(dict.fromkeys(key.rpartition(" ")[0] for key in self._due))

    def call_allowed(self, inspection: Inspection) -> None:
        """Remember the files that a call is about to create. Afterwards nothing tells them from older ones."""
        new = [file.path for file in inspection.touched if not file.existed and not file.is_removed]
        self.created = list(dict.fromkeys(self.created + new))[-_MOST_CREATED:]

    def call_started(self, checks: Iterable[Check], inspection: Inspection) -> None:
        """Count a step as passed until its end is reported, so that a client that reports none is not held up."""
        if self._hears_ends:
            return
        for check in checks:
            for key, clause in _step_clauses(check):
                if key in self._due and _Line(clause, inspection).steps:
                    self._started[key] = self._due.pop(key)

    def files_changed(self, checks: Iterable[Check], paths: list[str]) -> None:
        """Make due the steps that cover any of these paths, which are from the project's root."""
        for check in checks:
            for key, clause in _step_clauses(check):
                if changed := next(filter(clause.covers, paths), None):
                    self._due[key] = changed

    def call_ended(self, checks: Iterable[Check], inspection: Inspection, outcome: str) -> None:
        """Take in a call's changes and the steps that it ran. A tool that failed changed nothing; a line may have."""
        if outcome == FAILED and not inspection.runs:
            return
        if inspection.runs:
            self._due = self._started | self._due
            self._started = {}
            self._hears_ends = True
        for check in checks:
            for key, clause in _step_clauses(check):
                self._advance(key, _Line(clause, inspection), outcome)

    def holding_call(self, check: Check, inspection: Inspection) -> list[Breach]:
        """Return a breach for each step that would still be due when the line reaches one of its `before`."""
        found = []
        for key, clause in _step_clauses(check):
            if held := _Line(clause, inspection).first_held(self._changed(key, clause)):
                run, changed = held
                found.append(Breach(check.rule, clause, run.text, changed=changed))
        return found

    def holding_finish(self, check: Check) -> list[Breach]:
        found = []
        for key, clause in _step_clauses(check):
            changed = self._changed(key, clause)
            if changed and FINISH in clause.before:
                found.append(Breach(check.rule, clause, FINISH, changed=changed))
        return found

    def _changed(self, key: str, clause: Clause) -> str:
        """Return the file that made a step due, unless the rule has since been edited to leave it out."""
        path = self._due.get(key, "")
        return path if path and clause.covers(path) else ""

    def _advance(self, key: str, line: _Line, outcome: str) -> None:
        last_change = max(line.changes, default=-1)
        if line.changes:
            self._due[key] = line.changes[last_change]
        last_step = max(line.steps, default=-1)
        if line.steps and last_step >= last_change and (outcome != FAILED or line.survives_failure(last_step)):
            self._due.pop(key, None)


class _Line:
    """A call, as one step clause sees it."""

    def __init__(self, clause: Clause, inspection: Inspection) -> None:
        self.runs = inspection.runs
        named = _places(clause.commands, self.runs)
        self.steps = {place for place in named if not _only_looks(self.runs[place], clause)}
        self.guarded = _places([text for text in clause.before if text != FINISH], self.runs) - self.steps
        self.changes: dict[int, str] = {}  # by the command's place: a covered file that it changes
        logs = self._fed_by_steps()
        for file in inspection.touched:
            if clause.covers(file.path):
                self.changes.update((place, file.path) for place in file.runs if place not in logs)

    def first_held(self, changed: str) -> tuple[Run, str] | None:
        """Return the first guarded command that could run with the step still due, and the file that made it so."""
        is_assured = False  # whether the line gets here only if the step has passed
        for place, run in enumerate(self.runs):
            if changed and not is_assured and place in self.guarded:
                return run, changed
            if place in self.changes:
                changed = self.changes[place]
                is_assured = False
            if place in self.steps and (run.joint == PIPE or run.is_substituted):
                changed = ""  # its status is lost, so having run counts
            elif not run.is_substituted:
                is_assured = (is_assured or place in self.steps) and run.joint in (AND, PIPE)
        return None

    def survives_failure(self, place: int) -> bool:
        """Return whether the step ran, and the line's failure may well be another command's."""
        step = self.runs[place]
        if step.is_substituted:
            return True
        later = [at for at in range(place + 1, len(self.runs)) if not self.runs[at].is_substituted]
        if not later:
            return False
        if any(self.runs[at].joint != AND for at in [place, *later[:-1]]):
            return True  # the status is that of a later command, which ran in any case
        return self._surely_started(place) and any(map(self._may_fail, later))

    def _surely_started(self, place: int) -> bool:
        for at in reversed(range(place)):
            if self.runs[at].joint != AND:
                break
            if self._may_fail(at):
                return False
        return True

    def _may_fail(self, place: int) -> bool:
        run = self.runs[place]
        return bool(run.words) and run.words[0] not in _HARMLESS and place not in self.guarded

    def _fed_by_steps(self) -> set[int]:
        """Return the places of the commands that a step is piped into. `make test | tee log` is no new change."""
        fed = set()
        for place, run in enumerate(self.runs):
            if run.joint == PIPE and (place in self.steps or place in fed):
                fed.add(place + 1)
        return fed


def _only_looks(run: Run, clause: Clause) -> bool:
    """Return whether the command was told not to do its work, unless that is just what the step asks for."""
    asked = " ".join(clause.commands).split()
    return any(word in _NO_WORK and word not in asked for word in run.words)


def _texts(stored: object) -> dict[str, str]:
    pairs = stored.items() if isinstance(stored, dict) else ()
    return {str(key): str(path) for key, path in pairs}


def _step_clauses(check: Check) -> list[tuple[str, Clause]]:
    numbered = enumerate(check.clauses)
    return [(f"{check.rule} {number}", clause) for number, clause in numbered if clause.kind == STEP]


def _places(texts: list[str], runs: list[Run]) -> set[int]:
    if not runs:  # an edit's hook has no time to import what reads commands
        return set()
    from hub.matching.commands import Pattern

    patterns = [Pattern(text) for text in texts]
    return {place for place, run in enumerate(runs) if any(pattern.matches(run) for pattern in patterns)}
