"""Finds a check for a proposal, and tests it against what really happened. No suggestion is believed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from sqlmodel import col, select

from hub.checks.levels import stops
from hub.checks.scoping import kept_to
from hub.home import clock
from hub.home.projects import Place, known_checkouts
from hub.inbox.finders import AGENT, MODEL, finder_of
from hub.inbox.record import Capture
from hub.knowledge.learning import Learning
from hub.llm.asking import is_resting
from hub.llm.models import Model, configured_model
from hub.pipeline.intake.trial.exchange import Exchange, exchange_of
from hub.pipeline.intake.trial.history import COMMANDS, COMMITS, EDITS, History, Replay
from hub.pipeline.intake.trial.past import Past
from hub.pipeline.intake.trial.revision import Attempt, revise
from hub.pipeline.intake.trial.verdict import ADVICE, Clauses, Trial, Verdict
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import REINFORCE, RETIRE
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.on_file import RECENT_DAYS
from hub.pipeline.review.suggestions import set_suggestion
from hub.pipeline.write.hand_written import stays_hand_written
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal
from hub.transcripts.replay import seconds

Proof = dict[str, Any]

_BY_CHAIN, _BY_PERSON = "chain", "person"
_MOST_AT_ONCE = 300  # proposals, so that a flood of captures does not hold up a review
_MOST_CAPTURES = 5  # of one lesson
_SESSION_GONE = "The session in which this was said was not found, so it was not tested against a mistake."


@dataclass
class _Lesson:
    rule: str
    captures: list[Capture]
    past: Past
    history: History
    paths: Sequence[str] = ()  # its scope
    drafted: object = None  # the check that the rewording model offered
    had_second_try: bool = False
    attempts: list[tuple[str, Attempt]] = field(default_factory=list)  # each with who suggested it

    @cached_property
    def exchanges(self) -> dict[str, Exchange]:
        """The exchanges that could be found, by their captures' ids."""
        found = {capture["id"]: exchange_of(self.past, capture) for capture in self.captures}
        return {capture_id: exchange for capture_id, exchange in found.items() if exchange}

    @property
    def has_only_failures(self) -> bool:
        return bool(self.attempts) and all(attempt.verdict.fault for _, attempt in self.attempts)

    def trial(self, capture: Capture | None = None) -> Trial:
        """Return the trial against a capture's own exchange, or else the newest one in which the agent had acted."""
        if capture and capture["id"] in self.exchanges:
            # A model's check that missed the mistake was dropped when the model read the turn.
            was_broken = False if finder_of(capture) == MODEL else None
            return Trial(self.rule, self.exchanges[capture["id"]], was_broken)
        exchange = max(self.exchanges.values(), key=lambda each: bool(each.mistake), default=None)
        return Trial(self.rule, exchange)


def prove(store: Store, proposal_id: str, clauses: Clauses, by: str) -> Proof:
    """Return how valid clauses fare against the proposal's mistake, its fix and the past. Nothing is stored."""
    with snapshot(store) as now:
        with store.reading() as session:
            proposal = find_proposal(session, proposal_id)
        lesson = _Bench(now).lesson_of(proposal)
    trial = lesson.trial()
    return _proof(lesson, trial, trial.of(clauses), by)


def prove_standing(history: History, rule: str, clauses: Clauses, by: str) -> Proof:
    """Return how often a rule that was written all along has been broken. However often, that withholds nothing."""
    replay = history.breaches(rule, clauses)
    recent = replay.fired_since(clock.now() - RECENT_DAYS * clock.DAY)
    return _account(Verdict(clauses), by, replay) | {"recent": recent}


def suggest_checks(
    store: Store, proposal_ids: Sequence[str], place: Place | None = None, *, asked_model: Model | None = None
) -> None:
    """Give each pending proposal a tested suggestion, if one can be had. Call it without the pipeline's lock.

    `asked_model` is one that the user has just asked about these proposals. Its check replaces any earlier one.
    """
    if not proposal_ids:
        return
    with snapshot(store, place) as now:
        bench = _Bench(now)
        proposals = [each for each in _pending(store, proposal_ids) if _wants_one(now, each, asked_model is not None)]
        del proposals[_MOST_AT_ONCE:]
        lessons = {proposal.id: bench.lesson_of(proposal) for proposal in proposals}
    for lesson in lessons.values():
        _try_offers(lesson)
    _revise_failures(store, list(lessons.values()), asked_model)
    for proposal in proposals:
        clauses, proof = _outcome(lessons[proposal.id])
        if clauses or (proof and not proposal.suggested_check):
            set_suggestion(store, proposal.id, clauses, proof)


def suggest_for_learning(store: Store, learning: Learning, captures: Sequence[Capture]) -> tuple[Clauses, Proof] | None:
    """Return a tested check for a rule that was corrected again in these captures. No model is asked."""
    with snapshot(store) as now:
        lesson = _Bench(now).lesson(learning.summary, list(captures), learning.project_id, None, None)
    _try_offers(lesson)
    clauses, proof = _outcome(lesson)
    return (clauses, proof) if clauses else None


class _Bench:
    """Gathers what each lesson is tested against. The lessons of one project share its history."""

    def __init__(self, now: Snapshot) -> None:
        self._now = now
        self._past = Past(now.store)
        self._histories: dict[tuple[str | None, ...], History] = {}

    def lesson_of(self, proposal: Proposal) -> _Lesson:
        newest = select(Evidence).where(Evidence.proposal_id == proposal.id).order_by(col(Evidence.at).desc())
        with self._now.store.reading() as session:
            captures = [cast(Capture, row.capture) for row in session.exec(newest.limit(50))]
        tag = (proposal.project_id, proposal.project_name, proposal.project_key)
        lesson = self.lesson(proposal.summary, captures, *tag)
        lesson.paths = proposal.paths
        lesson.drafted = proposal.drafting.get("check")
        lesson.had_second_try = bool(proposal.check_proof.get("dropped"))
        return lesson

    def lesson(
        self, rule: str, captures: list[Capture], project_id: str | None, name: str | None, key: str | None
    ) -> _Lesson:
        projects = self._now.projects_tagged(project_id, name, key)
        if len(projects) == 1:
            (project,) = projects
            owner = (project.name, project.id, self._now.checkout(project))
            history = self._histories.setdefault(owner, History(self._past, *owner))
        else:
            root = known_checkouts(self._now.home).get(key or "")
            history = self._histories.setdefault((name, root), History(self._past, name, None, root))
        captures.sort(key=lambda capture: ("check" in capture, seconds(capture.get("ts"))), reverse=True)
        return _Lesson(rule, captures[:_MOST_CAPTURES], self._past, history)


def _pending(store: Store, proposal_ids: Sequence[str]) -> list[Proposal]:
    """Return those that are pending, in the order of the queue."""
    found: list[Proposal] = []
    with store.reading() as session:
        for ids in in_chunks(proposal_ids):
            wanted = select(Proposal).where(col(Proposal.id).in_(ids), Proposal.status == lifecycle.PENDING)
            found += session.exec(wanted)
    return sorted(found, key=lambda proposal: (-proposal.rank, proposal.number))


def _wants_one(now: Snapshot, proposal: Proposal, is_drafted: bool) -> bool:
    if proposal.action == RETIRE or proposal.check or stops(proposal.enforce) or stays_hand_written(proposal):
        return False
    if proposal.action == REINFORCE:
        learnings = now.index.with_id(proposal.subject_id or "")
        if not learnings or learnings[0].check or stops(learnings[0].enforce):
            return False
    return is_drafted or not proposal.suggested_check or proposal.check_proof.get("by") == _BY_CHAIN


def _try_offers(lesson: _Lesson) -> None:
    if lesson.drafted:
        lesson.attempts.append((MODEL, Attempt.of(lesson.trial(), lesson.drafted)))
    for capture in lesson.captures:
        if offered := capture.get("check"):
            finder = finder_of(capture)
            by = finder if finder in (MODEL, AGENT) else _BY_PERSON
            lesson.attempts.append((by, Attempt.of(lesson.trial(capture), offered)))


def _revise_failures(store: Store, lessons: list[_Lesson], asked_model: Model | None) -> None:
    """Send back the checks of the lessons that have no good one.

    Unasked, an exchange goes only to the model that is named for transcripts, and only from a linked project.
    """
    model = asked_model or configured_model(store.home, "findLessons")
    failed = [lesson for lesson in lessons if lesson.has_only_failures]
    if asked_model is None:
        failed = list(filter(_may_go_unasked, failed))
    if not failed or model is None or is_resting(store.home, model):
        return
    revise(store.home, model, [lesson.attempts[0][1] for lesson in failed])
    for lesson in failed:
        _, attempt = lesson.attempts[0]
        if not attempt.verdict.fault:
            lesson.attempts[0] = (MODEL, attempt)


def _may_go_unasked(lesson: _Lesson) -> bool:
    _, attempt = lesson.attempts[0]
    exchange = attempt.trial.exchange
    is_linked = exchange is not None and exchange.session.place.project is not None
    return is_linked and not lesson.had_second_try


def _outcome(lesson: _Lesson) -> tuple[Clauses | None, Proof]:
    """Return the best suggestion with its proof, or none with the reason."""
    attempts = lesson.attempts
    if not attempts:
        reasons = [capture["no_check"] for capture in lesson.captures if "no_check" in capture]
        if reasons:  # a model has seen the exchange, and knows better than Chain's own inference
            dropped = next((reason for reason in reasons if reason != ADVICE), None)
            proof = _proof(lesson, None, Verdict(fault=dropped), MODEL) if dropped else {}
            return None, proof
        attempts = _inferred(lesson)
    proofs = []
    for by, attempt in sorted(attempts, key=_promise):
        proof = _proof(lesson, attempt.trial, attempt.verdict, by)
        if not (proof["dropped"] or proof["withheld"]):
            return attempt.verdict.clauses, proof
        proofs.append(proof)
    return None, proofs[0] if proofs else {}


def _promise(suggestion: tuple[str, Attempt]) -> tuple[bool, bool]:
    """Sort first the checks that stand, and of those the ones that stop a real mistake."""
    _, attempt = suggestion
    return attempt.verdict.fault is not None, attempt.verdict.mistake is None


def _inferred(lesson: _Lesson) -> list[tuple[str, Attempt]]:
    """Return Chain's own candidates that stand the test. Nobody needs to hear of the others."""
    trial = lesson.trial()
    said = next((capture["said"] for capture in lesson.captures if "said" in capture), lesson.rule)
    attempts = [Attempt.of(trial, kept_to(candidate, lesson.paths)) for candidate in trial.inferred(said)]
    return [(_BY_CHAIN, attempt) for attempt in attempts if not attempt.verdict.fault]


def _proof(lesson: _Lesson, trial: Trial | None, verdict: Verdict, by: str) -> Proof:
    """Return the account of a verdict, with a replay unless the check is dropped. A person's never is."""
    replay = Replay()
    if by == _BY_PERSON or not verdict.fault:
        corrections = list(lesson.exchanges.values())
        replay = lesson.history.replay(lesson.rule, verdict.clauses, corrections, _first_corrected(lesson))
    was_said = any(map(finder_of, lesson.captures))
    is_lost = was_said and trial is not None and trial.exchange is None
    account = _account(verdict, by, replay)
    return account | {"withheld": replay.objection(), "untested": _SESSION_GONE if is_lost else None}


def _account(verdict: Verdict, by: str, replay: Replay) -> Proof:
    return {
        "clauses": verdict.clauses,
        "by": by,
        "mistake": verdict.mistake,
        "fix": verdict.fix,
        "samples": {kind: replay.samples[kind] for kind in (COMMANDS, EDITS, COMMITS)},
        "fired": replay.fired.total(),
        "examples": replay.examples(),
        "withheld": None,
        "dropped": verdict.fault,
        "untested": None,
    }


def _first_corrected(lesson: _Lesson) -> float:
    """Return when the first correcting session began. Later commits may hold the mistake or its fix."""
    moments = [exchange.session.began for exchange in lesson.exchanges.values()]
    moments += [seconds(capture.get("ts")) for capture in lesson.captures if finder_of(capture)]
    return min(filter(None, moments), default=clock.now() + 2)
