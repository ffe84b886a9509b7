"""Choosing the rule that a proposal replaces, or is merged into."""

from hub.checks.levels import stops
from hub.errors import Refused
from hub.home.text import storable
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.actions import ADD, REINFORCE, UPDATE
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.check_fit import still_fits
from hub.store.tables import Proposal

# What stays its own when a proposal becomes a reinforcement.
_KEPT_BY_A_MERGE = {
    "id",
    "number",
    "created_at",
    "origin",
    "found_by",
    "lesson_key",
    "own_words",
    "evidence_count",
    "rank",
    "status",
}


def make_update(now: Snapshot, proposal: Proposal, where: Route, related: list[Related], named: str | None) -> None:
    """Turn an addition into a replacement of the named rule, or of the best related one."""
    if proposal.action == UPDATE and named is None:
        return
    if proposal.action != ADD:
        raise Refused("not_an_addition", f"A proposal to {proposal.action} replaces nothing.", "Approve it as it is.")
    target = chosen_rule(proposal, _replaceable(related, named), named)
    written = next((rule for rule in related if rule.id == target and rule.kind == "bullet"), None)
    if written:
        proposal.replaced_text = written.text
        proposal.replaced_file = None if written.file == where.line_in else written.file
    else:
        old = own_learning(now, target)
        _require_same_project(proposal, where, old)
        proposal.subject_id = old.id
        proposal.subject_file = now.home.relative(old.file)
        _inherit_check(proposal, old, related)
    proposal.action = UPDATE


def make_reinforcement(now: Snapshot, proposal: Proposal, learning_id: str) -> None:
    """Turn a proposal into more evidence for a learning."""
    reinforcement = about_learning(now, own_learning(now, learning_id), REINFORCE)
    for name in Proposal.model_fields.keys() - _KEPT_BY_A_MERGE:
        setattr(proposal, name, getattr(reinforcement, name))


def chosen_rule(proposal: Proposal, candidates: list[Related], named: str | None) -> str:
    """Return the id that the named rule has now; with none named, the first candidate's."""
    for rule in candidates:
        if named is None or named in (rule.id, rule.proposal_id):
            return rule.id
    if named is None:
        raise Refused("nothing_related", f"Proposal {proposal.id} has no such related rule.", "Name one by its id.")
    return named


def own_learning(now: Snapshot, learning_id: str) -> Learning:
    """Return a learning that Chain may change: one that is active, and not from a source."""
    learning = now.index.get(storable(learning_id))
    if learning.source != OWN_SOURCE:
        cause = f"{learning.id} belongs to the source {learning.source}, which Chain never writes."
        raise Refused("read_only_source", cause, "Change it there, or lift it here with `chain mute`.")
    if learning.status not in ("active", "stale"):
        raise Refused("learning_not_active", f"Learning {learning.id} is {learning.status}.", "Choose an active one.")
    return learning


def _inherit_check(proposal: Proposal, old: Learning, related: list[Related]) -> None:
    """Keep the check and the level of a rule that is only reworded. A rule that says something else gets neither."""
    if proposal.check or not old.check or stops(proposal.enforce):
        return
    relation = next((rule.relation for rule in related if rule.id == old.id), None)
    if relation == "conflict":
        return
    if relation == "same" or still_fits(old.check, old.summary, proposal.summary):
        proposal.check = list(old.check)
        proposal.enforce = old.enforce


def _replaceable(related: list[Related], named: str | None) -> list[Related]:
    replaceable = [rule for rule in related if rule.kind in ("learning", "bullet")]
    contested = [rule for rule in related if rule.needs_choice]
    if named:
        return replaceable
    if not contested:  # a line that a person wrote goes only if it is named, or clearly at odds
        return [rule for rule in replaceable if rule.kind == "learning"]
    # Never pick a rule that is merely related, in place of the one that the choice is about.
    candidates = [rule for rule in contested if rule in replaceable]
    if not candidates:
        raise _cannot_replace(contested[0])
    return candidates


def _cannot_replace(rule: Related) -> Refused:
    if rule.kind == "source":
        cause = f"{rule.id} belongs to a source, which Chain never writes."
        return Refused("read_only_source", cause, "Keep both with --append, and lift that one with `chain mute`.")
    remedy = f"Run `chain reject {rule.id}` to drop it, or `chain apply {rule.id}` first."
    return Refused("not_applied", f"{rule.id} is approved but not written yet, so it cannot be replaced.", remedy)


def _require_same_project(proposal: Proposal, where: Route, old: Learning) -> None:
    if proposal.project_name and old.project_id != where.project_id:
        whose = "in another project" if old.project_id else "hub-wide"
        cause = f"{old.id} is {whose}, and this proposal is not."
        raise Refused("other_project", cause, "Keep both with --append, or move the proposal there first.")
