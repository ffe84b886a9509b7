"""A check, its level and its proof in plain words, as the terminal and the pages show them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hub.checks.check import Clause
from hub.checks.guards import guard_clause
from hub.checks.levels import FOR_ACCEPTED_CHECK, REMIND, stops
from hub.checks.wording import describe_clause
from hub.knowledge.learning import Learning
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.views import ProposalView

Clauses = Sequence[Mapping[str, Any]]
Proof = Mapping[str, Any]


@dataclass(frozen=True)
class ShownCheck:
    sentences: list[str]  # one for each clause
    level: str
    proof: str = ""
    doubt: str = ""  # why the trial would not have suggested it
    mistake: str = ""
    examples: list[dict[str, str]] = field(default_factory=list)  # each with `when`, `where` and `what`

    @property
    def effect(self) -> str:
        if stops(self.level, again=True):
            return "The agent is stopped every time."
        if stops(self.level):
            return "The agent is stopped once, and may repeat it knowingly."
        return "The agent is reminded, and not stopped."


def shown_check(clauses: Clauses | None, level: str, proof: Proof | None = None) -> ShownCheck | None:
    """Word a check, if there is one. A proof that is about other clauses is left out."""
    if not clauses:
        return None
    sentences = [f"{describe_clause(Clause(clause))}." for clause in clauses]
    if not proof or proof.get("clauses") != list(clauses):
        return ShownCheck(sentences, level)
    doubt = _objection(proof)
    examples = proof.get("examples") or []
    return ShownCheck(sentences, level, _proof_in_words(proof), doubt, proof.get("mistake") or "", examples)


def own_check(view: ProposalView) -> ShownCheck | None:
    return shown_check(view.check, view.enforce, view.check_proof)


def offered_check(view: ProposalView) -> ShownCheck | None:
    """Word the suggestion, if approving could accept it now."""
    if view.status not in lifecycle.APPROVE.sources or not view.digest_with_check:
        return None
    return shown_check(view.suggested_check, accepted_level(view.enforce), view.check_proof)


def no_check_reason(view: ProposalView) -> str | None:
    """Return why a suggestion was dropped or withheld, if that left the rule without a check."""
    objection = _objection(view.check_proof)
    if view.check or view.suggested_check or not objection:
        return None
    fate = "dropped" if view.check_proof.get("dropped") else "withheld"
    return f"A suggested check was {fate}. {objection}"


def accepted_level(level: str) -> str:
    """Return the level that a rule gets with a new check."""
    return level if stops(level) else FOR_ACCEPTED_CHECK.name


def starting_point(rule: ProposalView | Learning, suggested: Clauses | None) -> tuple[list[dict[str, Any]], str]:
    """Return the clauses and the level that a person starts to edit from."""
    if suggested:
        return [dict(clause) for clause in suggested], accepted_level(rule.enforce)
    if rule.check:
        return [dict(clause) for clause in rule.check], rule.enforce
    if stops(rule.enforce) and rule.applies_to.commands:  # a check takes the place of this guard, so it must keep it
        return [guard_clause(rule.applies_to.commands)], rule.enforce
    return [], accepted_level(rule.enforce)


def edited_check(clauses: list[dict[str, Any]], level: str) -> Changes:
    """Return the edit that saves a person's clauses. With none, the rule is advice again."""
    return Changes(check=clauses, enforce=level if clauses else REMIND.name)


def _objection(proof: Proof) -> str:
    why = proof.get("dropped") or proof.get("withheld")
    return f"{why[0].upper()}{why[1:].rstrip('.')}." if why else ""


def _proof_in_words(proof: Proof) -> str:
    samples = {name: count for name, count in proof.get("samples", {}).items() if count}
    total = sum(samples.values())
    share = f"{proof.get('fired', 0):,} of {total:,}"
    nouns = _listed(samples) if total != 1 else _listed(samples).removesuffix("s")
    if proof.get("mistake") and total:
        return f"Would have stopped the mistake, and {share} other {nouns}."
    if proof.get("mistake"):
        return "Would have stopped the mistake. There is no other history to try it on."
    history = f"Would have stopped {share} past {nouns}." if total else "There is no history to try it on."
    if proof.get("dropped") or "recent" in proof:  # it may have missed a mistake, or is for a rule that had none
        return history
    no_mistake = proof.get("untested") or "There was no mistake to test it on."
    return f"{no_mistake} {history}"


def _listed(words: Iterable[str]) -> str:
    return " and ".join(", ".join(words).rsplit(", ", 1))
