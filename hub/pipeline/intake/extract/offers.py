"""Tests the checks that a model offers with its rules, while that model is still at hand to mend them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hub.pipeline.intake.extract.answer import Offer
from hub.pipeline.intake.trial.exchange import exchange_at
from hub.pipeline.intake.trial.past import Past
from hub.pipeline.intake.trial.revision import Attempt
from hub.pipeline.intake.trial.verdict import ADVICE, Trial
from hub.transcripts.ledger import Finding


class Offers:
    def __init__(
        self, past: Past, files: Mapping[str, str], findings: Sequence[Finding], offers: Mapping[str, Offer]
    ) -> None:
        """`files` holds each turn's transcript, and `offers` what came with each finding."""
        self._offers = offers
        self._attempts: dict[str, Attempt] = {}
        for finding in findings:
            offer = offers.get(finding.id)
            if offer and offer.clauses:
                exchange = exchange_at(past, files[finding.turn], finding.turn)
                trial = Trial(finding.summary, exchange, offer.was_broken)
                self._attempts[finding.id] = Attempt.of(trial, offer.clauses)

    def failed(self) -> list[Attempt]:
        return [attempt for attempt in self._attempts.values() if attempt.verdict.fault]

    def marked(self, finding: Finding) -> Finding:
        """Return the finding with its check, or with the reason why it has none."""
        if finding.id not in self._offers:
            return finding
        if finding.id not in self._attempts:
            return replace(finding, marks=finding.marks | {"no_check": ADVICE})
        verdict = self._attempts[finding.id].verdict
        mark = {"no_check": verdict.fault} if verdict.fault else {"check": verdict.clauses}
        return replace(finding, marks=finding.marks | mark)
