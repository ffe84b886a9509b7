"""Sends unread turns to a model, a batch at a time, and captures the rules that stand the test."""

import os
import time
from collections import Counter
from dataclasses import dataclass, field

from hub.home.files import Lock
from hub.home.progress import Progress, silently
from hub.home.settings import settings_or_defaults
from hub.home.text import counted
from hub.llm.asking import ask
from hub.llm.models import Model, ModelFailed
from hub.pipeline.intake.earlier import EarlierCaptures
from hub.pipeline.intake.extract.answer import Verifier
from hub.pipeline.intake.extract.known import Known, known_rules
from hub.pipeline.intake.extract.question import INSTRUCTIONS, SCHEMA, material
from hub.pipeline.intake.extract.unread import TURNS_IN_A_CALL, Unread, batches
from hub.pipeline.intake.human_turns import HumanTurn
from hub.pipeline.intake.picking import capture_findings
from hub.store.database import Store
from hub.transcripts.ledger import Finding, open_ledger

_KNOWN_FOR_A_TURN = 6  # rules shown for each turn that a call may hold, so that both shrink together
_MOST_FAILURES_IN_A_ROW = 3
_LONGEST_WAIT = 60  # seconds
_SMALLER_MAY_WORK = ("too_long", "refused")


@dataclass
class Extracted:
    findings: list[Finding] = field(default_factory=list)  # those that were captured
    read: int = 0
    left: int = 0  # turns that were not answered, and are sent again by the next run
    calls: int = 0
    held_back: int = 0  # findings that repeat a rejected rule
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    failures: list[ModelFailed] = field(default_factory=list)

    def problems(self) -> list[str]:
        """What the user should know about the run, a sentence or two each."""
        found = [f"Dropped {counted(count, 'rule')} of the model's: {why}." for why, count in self.dropped.items()]
        found += dict.fromkeys(map(str, self.failures))
        if self.read >= TURNS_IN_A_CALL and len({finding.turn for finding in self.findings}) > self.read / 2:
            found.append("The model found a rule in most turns, where few have one. It may be too small for this.")
        return found


def extract(
    store: Store, model: Model, unread: Unread, *, wait: bool = True, progress: Progress = silently
) -> Extracted:
    """Have the model read the turns. Each answer is stored as it comes, so an interrupt loses one call at most.

    Without `wait`, it raises BlockingIOError if another run is under way.
    """
    with Lock(os.path.join(store.home.state, "extract.lock"), wait=wait):
        run = _Run(store, model, unread)
        while run.may_go_on():
            progress(run.result.read, len(unread.turns))
            run.send_next()
    run.result.left = len(run.waiting) + run.passed_over
    return run.result


class _Run:
    def __init__(self, store: Store, model: Model, unread: Unread) -> None:
        self._store = store
        self._model = model
        self._unread = unread
        self._earlier = EarlierCaptures(store.home)
        self._size = TURNS_IN_A_CALL
        self._failures_in_a_row = 0
        self.result = Extracted()
        self.passed_over = 0
        with open_ledger(store.home, keep=False) as ledger:  # another run may have read some while this one waited
            self.waiting = [turn for turn in unread.turns if unread.again or not ledger.is_answered(turn.id)]

    def may_go_on(self) -> bool:
        most_calls = self._unread.most_calls
        has_calls_left = most_calls is None or self.result.calls < most_calls
        return bool(self.waiting) and has_calls_left and self._failures_in_a_row < _MOST_FAILURES_IN_A_ROW

    def send_next(self) -> None:
        batch = next(batches(self.waiting, self._size))
        known = known_rules(self._store, batch, _KNOWN_FOR_A_TURN * self._size)
        self.result.calls += 1
        try:
            answer = ask(self._store.home, self._model, INSTRUCTIONS, material(batch, known.rules), SCHEMA, loose=True)
        except ModelFailed as failure:
            self._recover(batch, failure)
            return
        self._failures_in_a_row = 0
        self._keep(batch, known, answer["lessons"])
        del self.waiting[: len(batch)]

    def _recover(self, batch: list[HumanTurn], failure: ModelFailed) -> None:
        """Try a smaller batch, wait as told, go on to the next batch, or end the run."""
        if failure.code in _SMALLER_MAY_WORK and len(batch) > 1:
            self._size = len(batch) // 2
            return
        self._failures_in_a_row += 1
        may_retry = self._failures_in_a_row < _MOST_FAILURES_IN_A_ROW
        if may_retry and failure.retry_after is not None and failure.retry_after <= _LONGEST_WAIT:
            time.sleep(failure.retry_after)
            return
        self.result.failures.append(failure)
        if failure.code in ("bad_json", "model_error", *_SMALLER_MAY_WORK):
            self.passed_over += len(batch)
            del self.waiting[: len(batch)]
            self._size = TURNS_IN_A_CALL if failure.code == "refused" else self._size
        else:
            self._failures_in_a_row = _MOST_FAILURES_IN_A_ROW  # the next batch would fare no better

    def _keep(self, batch: list[HumanTurn], known: Known, entries: list[object]) -> None:
        home = self._store.home
        limit = settings_or_defaults(home)["maxExcerptChars"]
        verified = Verifier(batch, known, self._model.name, limit).verify(entries)
        findings = self._earlier.sift([(turn, verified.findings.get(turn.id, [])) for turn in batch])
        with open_ledger(home) as ledger:
            ledger.answer({turn.id: self._unread.files[turn.id] for turn in batch}, findings)
        # Newest first, as a scan lists them; the first of a turn's rules is then captured first.
        captured = {capture["id"] for capture in capture_findings(home, findings[::-1])}
        findings = [finding for finding in findings if finding.capture_id in captured]
        rejected = {rule.name for rule in known.rules if rule.state == "rejected"}
        self.result.findings += findings
        self.result.held_back += sum(finding.marks.get("same_as") in rejected for finding in findings)
        self.result.dropped.update(verified.dropped)
        self.result.read += len(batch)
