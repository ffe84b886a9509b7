"""Making a proposal the adoption of a hand-written rule: Chain keeps a note of it, and its line stays as it is."""

import os

from sqlmodel import Session, select

from hub.errors import Refused
from hub.home.destinations import MEMORY
from hub.home.text import folded, one_line
from hub.inbox.fields import clean_summary
from hub.judge.check_inference import contradicts_rule
from hub.knowledge.learning import Learning
from hub.knowledge.on_file.finding import OnFile, path_of, still_written
from hub.knowledge.on_file.rule import WrittenRule, is_private
from hub.pipeline.assess.relations import Related
from hub.pipeline.assess.written import checkout_of
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import chosen_destination
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, UPDATE
from hub.pipeline.proposals.records import wording_key
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

ADOPTION = "adopt"  # the origin of a proposal that `chain adopt` made
FOLLOWING = "follow:"  # how the origin starts, of one that follows a hand edit
_CHANGED_BY_ADOPTING = ("summary", "wording_key", "needs_rewording", "paths", "destination")


def take_over(proposal: Proposal, rule: WrittenRule) -> None:
    """Have the proposal say what the rule says. Refuse words that a note cannot hold."""
    summary = one_line(clean_summary(rule.text))
    if summary != one_line(rule.text):
        raise Refused("holds_secret", f"{rule.id} seems to hold a secret.", "Take that out of the file first.")
    proposal.summary = summary
    proposal.needs_rewording = False
    proposal.adopts = {
        "file": rule.file,
        "line": rule.line,
        "text": rule.text,
        "paths": list(rule.paths),
        "private": rule.is_private,
    }
    if rule.is_private:
        proposal.destination = MEMORY.name


def can_adopt(proposal: Proposal, where: Route) -> bool:
    return proposal.action == ADD and not proposal.adopts and where.project is not None


def make_adoption(now: Snapshot, proposal: Proposal, where: Route, related: list[Related], named: str | None) -> None:
    """Turn a lesson into the adoption of the named rule, or of the closest one on file. It keeps its evidence."""
    if proposal.adopts and named is None:
        return
    if not can_adopt(proposal, where):
        cause = f"Proposal {proposal.id} is no new lesson of a linked project, so it has no rule to adopt."
        raise Refused("cannot_adopt", cause, "Approve it as it is.")
    statements = _statements(now, proposal, where)
    rule = OnFile(statements).with_copies(_chosen(statements, related, named))
    if proposal.check and contradicts_rule(proposal.check, rule.text):
        cause = f"The check of {proposal.id} would stop what {rule.id} asks for."
        raise Refused("check_opposes_rule", cause, "Change the check, or replace that rule.")
    noted = _note_of(now, where, rule.text)
    if noted and (noted.check or not proposal.check):
        raise _adopted_already(proposal, noted)
    before = {name: getattr(proposal, name) for name in _CHANGED_BY_ADOPTING}
    take_over(proposal, rule)
    proposal.adopts = proposal.adopts | {lifecycle.BEFORE_ADOPTING: before}
    proposal.paths = list(rule.paths) or proposal.paths
    proposal.wording_key = wording_key(proposal, where.project)
    if noted:  # only a new note can gain the check
        proposal.action = UPDATE
        proposal.subject_id = noted.id
        proposal.subject_file = now.home.relative(noted.file)
        proposal.destination = noted.destination
        proposal.paths = list(noted.applies_to.paths)


def _note_of(now: Snapshot, where: Route, text: str) -> Learning | None:
    """Return the learning in force that has adopted these words."""
    wanted = folded(text)
    notes = now.adopted(where.project.id) if where.project else []
    return next((each for each in notes if folded(each.adopted_text or "") == wanted), None)


def _adopted_already(proposal: Proposal, learning: Learning) -> Refused:
    remedy = f"Count this as evidence for it, with `chain merge {proposal.id} {learning.id}`."
    return Refused("already_adopted", f"That rule is adopted already, as {learning.id}.", remedy)


def require_sole_adoption(now: Snapshot, session: Session, proposal: Proposal, where: Route) -> None:
    """Refuse to adopt a rule twice, and withdraw the proposal that `chain adopt` made for the same rule."""
    if noted := _note_of(now, where, proposal.adopts["text"]):
        raise _adopted_already(proposal, noted)
    twins = select(Proposal).where(Proposal.origin == ADOPTION, Proposal.wording_key == proposal.wording_key)
    for twin in session.exec(twins).all():
        if twin.id != proposal.id and twin.status == lifecycle.PENDING and not twin.evidence_count:
            session.delete(twin)


def require_own_place(now: Snapshot, proposal: Proposal, before: Route, *, left_project: bool) -> None:
    """Refuse an edit that takes an adopted rule from the route `before` to where it cannot be."""
    file = proposal.adopts["file"]
    remedy = "To have it elsewhere, write it as a rule of your own, with `chain note`."
    is_moved = left_project or chosen_destination(proposal) not in (None, before.destination)
    if is_moved and is_private_adoption(proposal, adopted_rule(now, proposal, before)):
        raise Refused("private_rule", f"{file} is private, so its rules stay in this project's memory.", remedy)
    if left_project:
        raise Refused("adopted_rule", f"This rule is written in {file}, so it belongs to that project.", remedy)


def is_private_adoption(proposal: Proposal, rule: WrittenRule | None) -> bool:
    """Return whether its file was private when it was proposed, or is now."""
    was_private = proposal.adopts.get("private") or is_private(proposal.adopts["file"])
    return bool(was_private or (rule and rule.is_private))


def adopted_rule(now: Snapshot, proposal: Proposal, where: Route) -> WrittenRule | None:
    """Return the rule that a proposal adopts, as it stands now."""
    checkout = checkout_of(now, proposal, where)
    return written_now(now, checkout, proposal.adopts["file"], proposal.adopts["text"]) if checkout else None


def written_now(now: Snapshot, checkout: str, file: str, text: str) -> WrittenRule | None:
    """Return the rule with these words, in its own file or moved to another."""
    found = now.on_file(checkout)
    if not any(each.file == file for each in found.files) and os.path.isfile(path_of(checkout, file)):
        return still_written(checkout, file, text)  # no client looks there; it was named to `chain adopt`
    wanted = folded(text)
    return found.find(file, text) or next((rule for rule in found.statements if folded(rule.text) == wanted), None)


def _statements(now: Snapshot, proposal: Proposal, where: Route) -> list[WrittenRule]:
    """Return all that a lesson could adopt. A team hub has nothing private."""
    checkout = checkout_of(now, proposal, where)
    found = now.on_file(checkout).statements if checkout else []
    return [rule for rule in found if not (now.store.is_team and rule.is_private)]


def _chosen(rules: list[WrittenRule], related: list[Related], named: str | None) -> WrittenRule:
    shown = [rule for rule in related if rule.line]
    if named is None:
        shown = [rule for rule in shown if rule.relation != "conflict"]
    else:
        shown = [rule for rule in shown if rule.id == named]
    for each in shown:
        for rule in rules:
            if (rule.file, rule.source) == (each.file, each.text):
                return rule
    if named is None:
        cause = "No rule in the project's files is known to say this."
        raise Refused("nothing_related", cause, "Name one: --adopt FILE:LINE. `chain adopt --dry-run` lists them.")
    return _at(rules, named)


def _at(rules: list[WrittenRule], named: str) -> WrittenRule:
    file, _, line = named.removeprefix("./").rpartition(":")
    for rule in rules:
        if rule.file == file and line in map(str, range(rule.line, rule.last_line + 1)):
            return rule
    raise Refused("no_such_rule", f"No rule is written at {named}.", "`chain adopt --dry-run` lists them as FILE:LINE.")
