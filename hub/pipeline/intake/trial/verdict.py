"""The first two tests of a suggested check: the mistake must break it, and the fix must not."""

from dataclasses import dataclass, field, replace
from typing import Any

from hub.checks.check import COMMAND, FILE, FINISH, STEP, Breach, Check
from hub.checks.clauses import read_clauses
from hub.checks.playing import play
from hub.checks.steps import UNKNOWN
from hub.checks.wording import describe_breach
from hub.home.text import one_line
from hub.judge.check_inference import contradicts_rule, infer_checks
from hub.language.suggested_scope import commands_by_stance
from hub.matching.commands import Pattern
from hub.matching.effects import CallEffects
from hub.pipeline.intake.trial.exchange import Exchange
from hub.pipeline.intake.trial.undoing import Undoing
from hub.transcripts.redacted import head
from hub.transcripts.rounds import Call

Clauses = list[dict[str, Any]]

ADVICE = "The rule is advice, which no program can test."
_INVALID = "It was not a valid check."
_CONTRADICTS = "It would stop what the rule asks for."
_MISSES = "It would not have stopped the mistake."
_STOPS_FIX = "It would have stopped the fix."
_TOO_SLOW = "One of its expressions is too slow."


@dataclass(frozen=True)
class Verdict:
    clauses: Clauses = field(default_factory=list)
    mistake: str | None = None  # the act that it would have stopped
    fix: int = 0  # how many acts of the fix it lets through
    fault: str | None = None  # why it fails, in a sentence that quotes nobody
    detail: str = ""  # what broke it, for whoever can mend it


@dataclass(frozen=True)
class Trial:
    """A rule, with the exchange in which it was said if that is known."""

    rule: str
    exchange: Exchange | None
    was_broken: bool | None = None  # whether the acts before it broke the rule, if a model has said so

    def of_suggestion(self, offered: object) -> Verdict:
        """Test what a model or an agent offered. A diff cannot tell who wrote a file, so `file` is for agents."""
        clauses, problems = read_clauses(offered)
        if problems or not clauses:
            return Verdict(fault=_INVALID, detail=" ".join(map(str, problems)))
        clauses = [clause | {"diff": False} if clause["kind"] == FILE else clause for clause in clauses]
        if contradicts_rule(clauses, self.rule):
            return Verdict(clauses, fault=_CONTRADICTS)
        return self.of(clauses)

    def of(self, clauses: Clauses) -> Verdict:
        if self.exchange is None:
            return Verdict(clauses)
        verdict = _played(clauses, self.rule, self.exchange)
        if verdict.mistake is None and self._shows_a_mistake(self.exchange):
            return replace(verdict, fault=_MISSES, detail="")
        return verdict

    def inferred(self, said: str) -> list[Clauses]:
        """Return Chain's own candidates. `said` stands in for a turn that was not found."""
        exchange = self.exchange
        if exchange is None:
            return infer_checks(self.rule, said, [], [], "/")
        mistake = [call.effects for call in exchange.mistake]
        fix = [call.effects for call in exchange.fix]
        return infer_checks(self.rule, exchange.said, mistake, fix, exchange.session.root)

    def _shows_a_mistake(self, exchange: Exchange) -> bool:
        """Return whether the user corrected an act, and did not only state a rule after unrelated work."""
        if not any(call.is_act for call in exchange.mistake):
            return False
        if self.was_broken is not None:
            return self.was_broken
        if exchange.turn.in_dialog:
            return True
        verdicts = (_played(candidate, self.rule, exchange) for candidate in self.inferred(""))
        return any(verdict.mistake and not verdict.fault for verdict in verdicts)


def check_for(rule: str, clauses: Clauses) -> Check:
    """Return the check as the hook would run it."""
    _, advised = commands_by_stance(rule)
    return Check("", clauses, advised)


def describe_act(breach: Breach) -> str:
    """Return the act behind a breach in a redacted line."""
    if breach.subject == FINISH and breach.clause.kind == STEP:
        act = f"finishing after a change to {breach.changed}"
    elif breach.clause.kind in (COMMAND, STEP):
        act = breach.subject
    elif breach.line:
        act = f"{breach.subject}: {breach.line.strip()}"
    else:
        act = f"a change to {breach.subject}"
    return one_line(head(act, 200))


def _played(clauses: Clauses, rule: str, exchange: Exchange) -> Verdict:
    session = exchange.session
    earlier = exchange.earlier
    before = [*earlier, *exchange.mistake]
    fix = exchange.fix
    files = session.files_before(before)
    played = play(check_for(rule, clauses), _events(before, exchange), session.root, files)
    if played.timeouts:
        return Verdict(clauses, fault=_TOO_SLOW, detail=played.timeouts[0].expression)
    by_mistake = [breach for index, breach in played.breaches if len(earlier) <= index <= len(before)]
    mistake = describe_act(by_mistake[0]) if by_mistake else None
    by_fix = [(index - len(before) - 1, breach) for index, breach in played.breaches if index > len(before)]
    if by_fix:
        undoing = Undoing(session.inspected([*before, *fix], files), len(earlier), len(before))
        for index, breach in by_fix:
            if not _is_excused(breach, index, exchange, undoing):
                return Verdict(clauses, mistake, fault=_STOPS_FIX, detail=head(describe_breach(breach), 600))
    return Verdict(clauses, mistake, len(fix))


def _events(before: list[Call], exchange: Exchange) -> list[tuple[CallEffects, str] | None]:
    """Return the calls before the turn, a finish, and the fix with its own finish."""
    events: list[tuple[CallEffects, str] | None] = [(call.effects, call.outcome) for call in before]
    events.append(None)
    for call in exchange.fix:
        # A step that the fix ran is the right step, even if it failed that time.
        events.append((call.effects, UNKNOWN if call.effects.runs else call.outcome))
    if exchange.is_fix_complete:
        events.append(None)
    return events


def _is_excused(breach: Breach, index: int, exchange: Exchange, undoing: Undoing) -> bool:
    """Return whether a breach by the fix says nothing against the check."""
    if index < len(exchange.fix):
        return undoing.explains(breach, index)
    # The finish. If the fix ran the step, the check names the right one, whatever the agent went on to change.
    runs = [run for call in exchange.fix for run in call.effects.runs]
    ran_step = any(Pattern(text).matches(run) for text in breach.clause.commands for run in runs)
    return ran_step or undoing.is_whole_fix()
