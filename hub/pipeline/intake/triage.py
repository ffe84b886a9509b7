"""Dealing with single captures by hand: delete, restore, and save as memory."""

from bisect import bisect_left
from collections.abc import Sequence

from hub.checks.levels import stops
from hub.errors import Refused
from hub.home import destinations
from hub.home.ids import pick_id
from hub.home.projects import Place, list_projects, matching_projects
from hub.home.text import counted, folded, shorten
from hub.inbox.backups import restore_backup
from hub.inbox.batches import Sorting, as_listed, drain, read_inbox
from hub.inbox.record import Capture
from hub.pipeline.assess.rechecking import recheck
from hub.pipeline.intake.generate import generate
from hub.pipeline.proposals import actions, lifecycle
from hub.pipeline.proposals.activity import record
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.decisions import deciding, mark_approved, open_choice
from hub.pipeline.review.edit import revise
from hub.pipeline.review.rules import apply_unless
from hub.pipeline.write.subjects import outlive_subject
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal


class NotAsCaptured(Refused):
    """Saving a capture would write what its proposal says, which the reviewer was not shown."""

    def __init__(self, proposal: Proposal) -> None:
        cause = f"This capture is evidence for {proposal.id}, which would write something else."
        super().__init__("not_as_captured", cause, "Review that one.")
        self.proposal_id = proposal.id


def delete_captures(store: Store, capture_ids: Sequence[str], *, actor: str) -> int:
    """Move captures to a cleanup backup, from which they can be restored."""
    listed = _find(store, capture_ids)
    removed = drain(store.home, lambda captures: Sorting(remove=as_listed(captures, listed), by_hand=True)).removed
    for capture in removed[:20]:
        summary = f"Deleted from the inbox: {shorten(capture['summary'], 200)}"
        record(store, "delete", actor, summary, capture.get("repo_hint"))
    return len(removed)


def restore_cleanup(store: Store, name: str | None = None, *, actor: str, or_deletion: bool = False) -> int:
    """Restore the backup with this name, or the last cleanup, `or_deletion`. A second call restores nothing."""
    restored = len(restore_backup(store.home, name, or_deletion=or_deletion))
    if restored:
        record(store, "restore", actor, f"Restored {counted(restored, 'capture')} to the inbox.")
    return restored


def save_as_memory(
    store: Store,
    capture_id: str,
    *,
    actor: str,
    project: str | None = None,
    keep_both: bool = False,
    only_as_captured: bool = False,
    place: Place | None = None,
) -> str:
    """Make one capture a learning in its project's memory, or in `project`'s. Return the proposal's id.

    One that conflicts with a rule in force waits as a proposal, which `ChoiceNeeded` names, unless `keep_both`.
    The capture may join a proposal that says or does something else. With `only_as_captured` that one waits too.
    """
    (capture,) = _find(store, [capture_id])
    if not (project or capture.get("repo_hint")) and place and place.project:
        project = place.project.id
    _require_linked(store, capture, project)
    proposal_id = _propose(store, capture, place)
    with deciding(store, proposal_id, place) as (now, session, proposal):
        if proposal.status == lifecycle.APPLIED:
            raise Refused("already_applied", f"This lesson was saved before, as {proposal.learning_id}.", "See Memory.")
        if only_as_captured and not _is_as_captured(proposal, capture):
            raise NotAsCaptured(proposal)
        lifecycle.move(proposal, lifecycle.PROMOTE)
        outlive_subject(now, session, proposal)
        if proposal.action == actions.ADD:
            revise(now, session, proposal, Changes(destination=destinations.MEMORY.name, repo=project))
        proposal.origin = "promotion"
        recheck(now, session, [proposal])
        choice = None if keep_both else open_choice(now, session, proposal)
        if choice is None:
            mark_approved(now, session, proposal, actor, append=True)
    return apply_unless(choice, store, proposal, actor, place)


def _is_as_captured(proposal: Proposal, capture: Capture) -> bool:
    """Whether it would only add the capture's words as a reminder, or count the capture for a rule in force."""
    if proposal.action != actions.ADD:
        return proposal.action == actions.REINFORCE
    has_its_words = folded(proposal.summary) == folded(capture["summary"])
    return has_its_words and not (proposal.check or stops(proposal.enforce))


def _require_linked(store: Store, capture: Capture, project: str | None) -> None:
    name = project or capture.get("repo_hint")
    key = None if project else capture.get("project_key")
    if len(matching_projects(list_projects(store.home), name, key)) != 1:
        cause = f"Project {name} is not linked." if name else "This capture has no project."
        raise Refused("project_not_linked", cause, "Run `chain memory init` in the project, or name a linked one.")


def _propose(store: Store, capture: Capture, place: Place | None) -> str:
    """Take one capture out of the inbox, and return the id of the proposal that it joins."""
    drained = drain(store.home, lambda captures: Sorting(distill=as_listed(captures, [capture])))
    if generate(store, only=drained.name, place=place).for_team:
        cause = "This capture is shared with the team hub, so it is reviewed there."
        raise Refused("reviewed_by_team", cause, "To have the rule here at once, add it under Memory.")
    archived = drained.distilled[0] if drained.distilled else capture
    with store.reading() as session:
        evidence = session.get(Evidence, archived["id"])
    if evidence is None:
        raise Refused("already_applied", "A learning already cites this capture.", "There is nothing more to save.")
    return evidence.proposal_id


def _find(store: Store, typed_ids: Sequence[str]) -> list[Capture]:
    captures = {capture["id"]: capture for capture in read_inbox(store.home).captures}
    ids = sorted(captures)
    found = {}
    for typed in typed_ids:
        candidates = ids[bisect_left(ids, typed) : bisect_left(ids, typed + "\U0010ffff")]
        key = pick_id("capture", typed, candidates)
        found[key] = captures[key]
    return list(found.values())
