"""Taking one of a proposal's options: what it showed is written, or nothing is."""

from hub.home.projects import Place
from hub.pipeline.destinations.digest import outdated
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.review.choices import digest_of_plan
from hub.pipeline.review.decisions import approve_as, reopen, reopen_contradicted
from hub.pipeline.review.merge import merge
from hub.pipeline.review.options import MERGE, Option, choice_for
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.pipeline.write.apply import Outcome, apply
from hub.pipeline.write.undo import undo
from hub.store.database import Store


def take_option(
    store: Store,
    proposal_id: str,
    option_id: str,
    digest: str,
    *,
    actor: str,
    confirm_global: bool = False,
    place: Place | None = None,
) -> Outcome:
    """Approve and apply a proposal as the option with this id and digest showed it, or refuse.

    The outcome's id is the proposal that now holds the evidence, which after a merge may be another.
    """
    view = get_proposal(store, proposal_id, place=place)
    option = _as_shown(store, view, option_id, digest)
    if option.kind == MERGE:
        return Outcome(merge(store, view.id, option.rule, actor=actor, digest=view.digest, place=place), True)
    if view.status == lifecycle.PENDING:
        choice = choice_for(option.kind, option.rule, option.with_check)
        approve_as(store, view.id, choice, actor=actor, seen=digest, confirm_global=confirm_global, place=place)
    elif reopen_contradicted(store, [view.id], actor, place):
        raise outdated(view.id)
    applied = apply(store, [view.id], actor=actor, seen={view.id: digest_of_plan(digest)}, place=place)
    applied.raise_first_failure()
    return applied.outcomes[0]


def take_back(
    store: Store, proposal_id: str, digest: str, *, actor: str, force: bool = False, place: Place | None = None
) -> None:
    """Have a proposal wait again, first undoing what it wrote. `digest` is the proposal's, as it was shown."""
    if get_proposal(store, proposal_id, place=place).status != lifecycle.APPLIED:
        reopen(store, proposal_id, actor=actor, digest=digest, place=place)
        return
    undo(store, proposal_id, actor=actor, digest=digest, force=force, place=place)
    reopen(store, proposal_id, actor=actor, place=place)


def _as_shown(store: Store, view: ProposalView, option_id: str, digest: str) -> Option:
    for option in view.options:
        if (option.id, option.digest) == (option_id, digest):
            return option
    if view.status in lifecycle.OPEN:
        raise outdated(view.id)
    with store.reading() as session:
        raise lifecycle.already_decided(find_proposal(session, view.id))
