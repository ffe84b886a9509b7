"""Sends unread turns to a model, a batch at a time, and captures the rules that stand the test."""

import time
from collections import Counter, deque
from dataclasses import dataclass, field

from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.progress import Progress, silently
from hub.home.settings import settings_or_defaults
from hub.home.text import counted
from hub.llm.asking import ask
from hub.llm.models import Model, ModelFailed
from hub.pipeline.intake.earlier import EarlierCaptures
from hub.pipeline.intake.extract.answer import Verified, Verifier
from hub.pipeline.intake.extract.known import Known, known_rules
from hub.pipeline.intake.extract.offers import Offers
from hub.pipeline.intake.extract.question import INSTRUCTIONS, SCHEMA, material
from hub.pipeline.intake.extract.unread import TURNS_IN_A_CALL, Unread, batches
from hub.pipeline.intake.human_turns import HumanTurn
from hub.pipeline.intake.picking import capture_findings
from hub.pipeline.intake.trial.past import Past
from hub.pipeline.intake.trial.revision import revise
from hub.store.database import Store
from hub.transcripts.ledger import Finding, Ledger, open_ledger

_KNOWN_FOR_A_TURN = 6  # rules shown for each turn that a call may hold, so that both shrink together
_MOST_FAILURES_IN_A_ROW = 3
_LONGEST_WAIT = 60  # seconds
_SIZES = (TURNS_IN_A_CALL, 25, 12, 6, 3, 1)
_TOO_MUCH = ("too_long", "timeout")
_UNUSABLE = ("bad_json", "refused")  # one turn may be to blame


@dataclass
class Extracted:
    findings: list[Finding] = field(default_factory=list)  # those that were captured
    read: int = 0
    left: int = 0  # turns that were not answered, and are sent again by the next run
    calls: int = 0
    held_back: int = 0  # findings that repeat a rejected rule
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    dropped_checks: int = 0
    failures: list[ModelFailed] = field(default_factory=list)

    @property
    def was_answered(self) -> bool:
        """Whether the model worked on a call, and so charged for it."""
        return bool(self.read) or any(failure.code in _UNUSABLE for failure in self.failures)

    def problems(self) -> list[str]:
        """Return what the user should know about the run, a sentence or two each."""
        return self.remarks() + list(dict.fromkeys(map(str, self.failures)))

    def remarks(self) -> list[str]:
        """Return the problems with what the model answered."""
        found = [f"Dropped {counted(count, 'rule')} from the model, for {why}." for why, count in self.dropped.items()]
        if self.dropped_checks:
            found.append(f"Dropped {counted(self.dropped_checks, 'check')} that failed the test. The rules stay.")
        if self.dropped.total() > len(self.findings):
            found.append("To have a better model read these turns, name it and add --again.")
        if self.read >= TURNS_IN_A_CALL and len({finding.turn for finding in self.findings}) > self.read / 2:
            found.append("The model found a rule in most turns, where few have one. It may be too small for this.")
        return found


def extract(
    store: Store, model: Model, unread: Unread, *, wait: bool = True, progress: Progress = silently
) -> Extracted:
    """Have the model read the turns. Each answer is stored as it comes, so an interrupt loses one call at most.

    Without `wait`, it raises BlockingIOError if another run is under way.
    """
    with layout.EXTRACT_LOCK.lock(store.home, wait=wait):
        run = _Run(store, model, unread)
        while run.may_go_on():
            progress(run.result.read, len(unread.turns))
            run.send_next()
    return run.finish()


class _Run:
    def __init__(self, store: Store, model: Model, unread: Unread) -> None:
        self._store = store
        self._model = model
        self._unread = unread
        self._earlier = EarlierCaptures(store.home)
        self._failures_in_a_row = 0
        self._last_failure: ModelFailed | None = None
        self.result = Extracted()
        with open_ledger(store.home, keep=False) as ledger:  # another run may have read some while this one waited
            turns = [turn for turn in unread.turns if unread.again or not ledger.is_answered(turn.id)]
            self._size = next((size for size in _SIZES if not self._was_too_much(ledger, size)), 1)
        self._total = len(turns)
        self._waiting = deque(batches(turns, self._size))

    def may_go_on(self) -> bool:
        return bool(self._waiting) and self._has_calls_left() and self._failures_in_a_row < _MOST_FAILURES_IN_A_ROW

    def send_next(self) -> None:
        batch = self._waiting.popleft()
        known = known_rules(self._store, batch, _KNOWN_FOR_A_TURN * self._size)
        self.result.calls += 1
        try:
            answer = ask(self._store.home, self._model, INSTRUCTIONS, material(batch, known.rules), SCHEMA, loose=True)
        except ModelFailed as failure:
            self._last_failure = failure
            self._recover(batch, failure)
            return
        self._failures_in_a_row = 0
        self._last_failure = None
        self._keep(batch, known, answer["lessons"])

    def finish(self) -> Extracted:
        if self._last_failure and self._last_failure not in self.result.failures:
            self.result.failures.append(self._last_failure)
        self.result.left = self._total - self.result.read
        return self.result

    def _has_calls_left(self) -> bool:
        most_calls = self._unread.most_calls
        return most_calls is None or self.result.calls < most_calls

    def _recover(self, batch: list[HumanTurn], failure: ModelFailed) -> None:
        """Try smaller batches, wait as told, leave the batch for the next run, or end this one."""
        self._failures_in_a_row += failure.code != "too_long" or len(batch) == 1
        if failure.code in _TOO_MUCH and len(batch) > 1:
            self._shrink(batch)
        elif failure.code in _UNUSABLE and len(batch) > 1:
            middle = len(batch) // 2
            self._waiting += [batch[:middle], batch[middle:]]  # last, so that the other turns do not wait for it
        elif failure.retry_after is not None and failure.retry_after <= _LONGEST_WAIT:
            self._waiting.appendleft(batch)
            time.sleep(failure.retry_after if self.may_go_on() else 0)
        elif failure.code in ("model_error", "too_long", *_UNUSABLE):
            self.result.failures.append(failure)
        else:
            self._waiting.clear()  # the next batch would fare no better

    def _shrink(self, batch: list[HumanTurn]) -> None:
        """Go on with smaller batches, and remember that for a day: a bounded run could spend itself on finding out."""
        self._size = next(size for size in _SIZES if size < len(batch))
        with open_ledger(self._store.home) as ledger:
            for size in _SIZES[: _SIZES.index(self._size)]:
                ledger.remark(self._too_much(size))
        turns = [turn for waiting in (batch, *self._waiting) for turn in waiting]
        self._waiting = deque(batches(turns, self._size))

    def _was_too_much(self, ledger: Ledger, size: int) -> bool:
        return abs(now() - (ledger.remarked_at(self._too_much(size)) or 0)) < DAY

    def _too_much(self, size: int) -> str:
        return f"{size} turns were too much for {self._model.name}"

    def _keep(self, batch: list[HumanTurn], known: Known, entries: list[object]) -> None:
        home = self._store.home
        limit = settings_or_defaults(home)["maxExcerptChars"]
        verified = Verifier(batch, known, self._model.name, limit).verify(entries)
        findings = self._earlier.sift([(turn, verified.findings.get(turn.id, [])) for turn in batch])
        findings = self._with_checks(findings, verified)
        self._store_answer(batch, verified, findings)
        # Newest first, as a scan lists them; the first of a turn's rules is then captured first.
        captured = {capture["id"] for capture in capture_findings(home, findings[::-1])}
        findings = [finding for finding in findings if finding.capture_id in captured]
        rejected = {rule.name for rule in known.rules if rule.state == "rejected"}
        self.result.findings += findings
        self.result.held_back += sum(finding.marks.get("same_as") in rejected for finding in findings)
        self.result.dropped.update(verified.dropped)
        self.result.read += len(batch)

    def _with_checks(self, findings: list[Finding], verified: Verified) -> list[Finding]:
        """Give each finding its check, if that stands the test at once or after one more call."""
        offers = Offers(Past(self._store), self._unread.files, findings, verified.offers)
        if offers.failed() and self._has_calls_left():
            self.result.calls += 1
            revise(self._store.home, self._model, offers.failed())
        self.result.dropped_checks += len(offers.failed())
        return [offers.marked(finding) for finding in findings]

    def _store_answer(self, batch: list[HumanTurn], verified: Verified, findings: list[Finding]) -> None:
        # An answer that is mostly invented is no reason to give up what was found locally.
        is_poor = len(verified.dropped) > sum(map(len, verified.findings.values()))
        kept = ("correction", "candidate") if is_poor else ("correction",)
        with open_ledger(self._store.home) as ledger:
            ledger.withdraw([turn.id for turn in batch], but=kept)
            ledger.withdraw([turn_id for turn_id, found in verified.findings.items() if found])
            ledger.answer({turn.id: self._unread.files[turn.id] for turn in batch}, findings)
