"""Applies each rule's level to its breaches, and keeps the session's steps and the log."""

from __future__ import annotations

import os

from hub.checks import levels
from hub.checks.check import STEP, Breach
from hub.delivery.check_lookup import CheckedRule, Finding, in_force, inspections, rules_for, rules_named
from hub.delivery.check_state import CheckState
from hub.delivery.log import record
from hub.delivery.sessions import short_hash
from hub.delivery.sites import Sites
from hub.delivery.verdicts import Caller, Verdict
from hub.matching.outcomes import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.checks.inspection import Inspection
    from hub.checks.steps import Steps
    from hub.delivery.lookup import Table
    from hub.matching.effects import CallEffects

_MOST_REMINDED = 2000
_MOST_WAITING = 3


class _Part:
    """What a call does in one checkout, and the rules there that it may matter to."""

    def __init__(self, table: Table, inspection: Inspection) -> None:
        self.table = table
        self.inspection = inspection
        self.rules = rules_for(table, inspection)
        self.checks = [rule.check for rule in self.rules]
        self.has_steps = any(clause.kind == STEP for check in self.checks for clause in check.clauses)


class Enforcement:
    def __init__(self, table: Table, caller: Caller) -> None:
        self._table = table
        self._caller = caller
        self._state = CheckState(table.home, caller.session)

    def before_call(self, call: CallEffects) -> Verdict:
        parts = [_Part(table, inspection) for table, inspection in inspections(self._table, call)]
        parts = [part for part in parts if part.rules]
        if not parts:
            return Verdict()
        findings = [finding for part in parts for finding in self._findings(part)]
        with self._state:
            if refusal := self._refusal(findings, is_command=bool(call.runs)):
                return Verdict(refusal=refusal)
            for part in parts:
                self._allow(part)
            return self._reminder(findings)

    def after_call(self, call: CallEffects, outcome: str) -> Verdict:
        with self._state:
            for table, inspection in inspections(self._table, call):
                self._add_removed(table, inspection)
                part = _Part(table, inspection)
                if part.has_steps:
                    steps = self._steps(table.root)
                    steps.call_ended(part.checks, inspection, outcome)
                    self._state.steps[table.root] = steps.as_data()
            return self._take_waiting()

    def at_finish(self, *, again: bool) -> Verdict:
        if not self._state.exists():
            return Verdict()
        with self._state as state:
            if state.is_new_turn and not again:
                state.finishes = {}
            state.is_new_turn = False
            if again and not state.finishes:  # it is another hook that keeps the agent going
                return Verdict()
            first = self._first_in_turn(self._due_at_finish())
        if not first or not state.is_kept:  # a refusal that is not remembered would come again and again
            return Verdict()
        return self._finish_verdict(first)

    # Before a call

    def _findings(self, part: _Part) -> list[Finding]:
        """Return the breaches in one checkout. Searching may take a second, so the session is not locked meanwhile."""
        with self._state:
            steps = self._steps(part.table.root)
        inspection = part.inspection
        inspection.created = steps.created
        rules = in_force(part.table, part.rules)
        found = []
        for rule in rules:
            if breaches := inspection.breaches(rule.check) + steps.holding_call(rule.check, inspection):
                found.append(Finding(part.table, rule, breaches))
        if inspection.timeouts:
            from hub.delivery.timeouts import note_timeouts

            note_timeouts(part.table, rules, inspection.timeouts)
        return found

    def _refusal(self, findings: list[Finding], *, is_command: bool) -> str:
        """Return the refusal, or nothing if every breach that would stop the call is a knowing repeat."""
        blocked = [finding for finding in findings if levels.stops(finding.rule.level, again=True)]
        pausing = [finding for finding in findings if levels.stops(finding.rule.level) and finding not in blocked]
        paused, counted = self._pause(pausing, is_blocked=bool(blocked)) if pausing else ([], [])
        if not blocked and not paused:
            return ""
        from hub.delivery.refusals import call_refusal

        text = call_refusal(blocked + paused, is_command=is_command)
        self._log("blocked", blocked + counted, text)
        return text

    def _pause(self, findings: list[Finding], *, is_blocked: bool) -> tuple[list[Finding], list[Finding]]:
        """Return the findings that pause the call, and those of them that no earlier hook has counted for it."""
        from hub.delivery.repeats import Repeats

        repeats = Repeats(self._state.refusals, self._caller)
        paused = []
        counted = []
        for finding in findings:
            new = [breach for breach in finding.breaches if not repeats.is_knowing(_name(finding, breach))]
            if new:
                paused.append(Finding(finding.table, finding.rule, new))
                firsts = [repeats.refuse(name) for name in _names(paused[-1])]
                if any(firsts):
                    counted.append(finding)
        if not paused and not is_blocked:
            for finding in findings:
                firsts = [repeats.let_through(name) for name in _names(finding)]
                if any(firsts):
                    self._log("overridden", [finding])
        return paused, counted

    def _allow(self, part: _Part) -> None:
        root = part.table.root
        steps = self._steps(root)
        steps.call_allowed(part.inspection)
        if not self._caller.reports_end:
            steps.call_ended(part.checks, part.inspection, UNKNOWN)
        elif part.has_steps:
            steps.call_started(part.checks, part.inspection)
            if removed := {file.path: file.runs for file in part.inspection.touched if file.is_removed}:
                self._state.removing[root] = [self._caller.call_id, removed]
        self._state.steps[root] = steps.as_data()

    def _reminder(self, findings: list[Finding]) -> Verdict:
        """Show each breach at `remind` once: now, or after the call if the client would drop the text."""
        state = self._state
        known = set(state.reminded)
        new = []
        for finding in findings:
            if not levels.stops(finding.rule.level) and not known.issuperset(_names(finding)):
                new.append(finding)
                state.reminded += _names(finding)
        if not new:
            return Verdict()
        from hub.delivery.refusals import call_reminder

        del state.reminded[:-_MOST_REMINDED]
        text = call_reminder(new)
        keys = [finding.rule.key for finding in new]
        self._log("reminded", new, text)
        if self._caller.takes_context:
            return Verdict(reminder=text, reminded=keys)
        state.waiting = [*state.waiting, [self._caller.call_id, text, keys]][-_MOST_WAITING:]
        return Verdict()

    # After a call

    def _add_removed(self, table: Table, inspection: Inspection) -> None:
        """Add the files that went with a folder or a glob, which the disk no longer shows."""
        call_id, removed = self._state.removing.get(table.root, ("", {}))
        if not removed or call_id != self._caller.call_id:
            return
        from hub.checks.touched import TouchedFile

        del self._state.removing[table.root]
        for path, runs in removed.items():
            if not os.path.lexists(os.path.join(table.root, path)):
                file = TouchedFile(path, existed=True, is_removed=True)
                file.runs = runs
                inspection.touched.append(file)

    def _take_waiting(self) -> Verdict:
        for entry in self._state.waiting:
            call_id, text, keys = entry
            if call_id == self._caller.call_id:
                self._state.waiting.remove(entry)
                return Verdict(reminder=text, reminded=keys)
        return Verdict()

    # At the finish

    def _due_at_finish(self) -> list[Finding]:
        sites = Sites(self._table)
        found = []
        for root in self._state.steps:
            steps = self._steps(root)
            keys = steps.due_rules()
            if not keys or not os.path.isdir(root):  # a worktree may have gone
                continue
            table = sites.at(root)
            for rule in in_force(table, rules_named(table, keys)):
                if breaches := steps.holding_finish(rule.check):
                    found.append(Finding(table, rule, breaches))
        return found

    def _first_in_turn(self, findings: list[Finding]) -> list[Finding]:
        """Count this finish against each rule, and return the findings of those that this turn has not met."""
        finishes = self._state.finishes
        for key, finding in {finding.rule.key: finding for finding in findings}.items():
            finishes[key] = finishes.get(key, 0) + 1
            if finishes[key] == 2 and _pauses(finding.rule):
                self._log("overridden", [finding])
        return [finding for finding in findings if finishes[finding.rule.key] == 1]

    def _finish_verdict(self, findings: list[Finding]) -> Verdict:
        from hub.delivery.refusals import finish_refusal, finish_reminder

        stopping = [finding for finding in findings if self._caller.can_hold and levels.stops(finding.rule.level)]
        reminding = [finding for finding in findings if finding not in stopping]
        verdict = Verdict()
        if stopping:
            verdict.refusal = finish_refusal(stopping)
            self._log("blocked", stopping, verdict.refusal)
        if reminding:
            verdict.reminder = finish_reminder(reminding)
            self._log("reminded", reminding)
        return verdict

    def _steps(self, root: str) -> Steps:
        from hub.checks.steps import Steps

        return Steps(self._state.steps.get(root))

    def _log(self, kind: str, findings: list[Finding], text: str = "") -> None:
        if findings:
            record(
                self._table.home,
                kind,
                dict.fromkeys(finding.rule.id for finding in findings),
                session=self._caller.session,
                client=self._caller.client,
                project_id=findings[0].table.project_id,
                bytes=len(text.encode()),
            )


def _pauses(rule: CheckedRule) -> bool:
    return levels.stops(rule.level) and not levels.stops(rule.level, again=True)


def _name(finding: Finding, breach: Breach) -> str:
    """Name a breach in the session's state, which keeps no command."""
    return short_hash(f"{finding.table.root} {breach.key}")


def _names(finding: Finding) -> list[str]:
    return list(dict.fromkeys(_name(finding, breach) for breach in finding.breaches))
