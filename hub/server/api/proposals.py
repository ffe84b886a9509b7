"""Proposals, one at a time: reading, changing and deciding."""

from litestar import get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody

from hub.home.projects import Place
from hub.pipeline.intake.drafting import draft_proposal
from hub.pipeline.intake.own_checks import edit_and_prove
from hub.pipeline.review import decisions as review
from hub.pipeline.review.merge import merge
from hub.pipeline.review.queue import list_proposals
from hub.pipeline.review.split import split
from hub.pipeline.review.taking import take_option
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.pipeline.write.undo import undo
from hub.server.bodies import Camel, Count, Edit, Narrowing
from hub.store.database import Store

_ONE = "/api/improve/proposals/{proposal_id:str}"


class ProposalList(Camel, frozen=True):
    proposals: list[ProposalView]
    total: int


class ProposalEdit(Edit, frozen=True):
    digest: str | None = None


class Approval(Camel, frozen=True):
    digest: str | None = None
    update: bool | str = False
    append: bool = False
    confirm_global: bool = False
    with_check: bool = False
    adopt: bool | str = False
    force: bool = False


class Rejection(Camel, frozen=True):
    reason: str | None = None
    digest: str | None = None


class Merge(Camel, frozen=True):
    into: str | None = None
    digest: str | None = None


class Split(Narrowing, frozen=True):
    captures: list[str] | None = None
    digest: str | None = None


class Taking(Camel, frozen=True):
    option: str
    digest: str
    confirm_global: bool = False


class Reopening(Camel, frozen=True):
    digest: str | None = None


class Undo(Camel, frozen=True):
    force: bool = False
    digest: str | None = None


class Decided(Camel, frozen=True):
    ok: bool


@get("/api/improve/proposals", tags=["Proposals"], sync_to_thread=True)
def get_proposals(
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    status: FromQuery[str] = "all",
    project: FromQuery[str | None] = None,
    risk: FromQuery[str | None] = None,
    archived: FromQuery[bool] = False,
    limit: Count = 200,
    offset: Count = 0,
) -> ProposalList:
    """Most useful first. `status` takes several, with commas, or `held-back`; `project` a name, an id or `hub-wide`."""
    found = list_proposals(
        store,
        status=status,
        project=project,
        risk=risk,
        with_archived=archived,
        limit=limit,
        offset=offset,
        place=place,
    )
    return ProposalList(*found)


@get(_ONE, tags=["Proposals"], sync_to_thread=True)
def show_proposal(
    store: NamedDependency[Store], place: NamedDependency[Place], proposal_id: FromPath[str]
) -> ProposalView:
    """One proposal, with the diff that applying it would make now."""
    return get_proposal(store, proposal_id, place=place)


@patch(_ONE, tags=["Proposals"], sync_to_thread=True)
def edit_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[ProposalEdit],
) -> ProposalView:
    """Change it, which makes it pending again. `repo` assigns a project; the destination `hub` makes it hub-wide."""
    return edit_and_prove(store, proposal_id, data.changes(), actor=actor, digest=data.digest, place=place)


@post(f"{_ONE}/approve", tags=["Proposals"], status_code=200, sync_to_thread=True)
def approve_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[Approval | None] = None,
) -> Decided:
    """Approve it; nothing is written until it is applied. Answers 409 if `digest` is outdated.

    Beside a rule that says the same or conflicts, give `update` (true, or that rule's id) or `append`.
    Beside a hand-written one, `adopt` (true, or its `FILE:LINE`) keeps that in place of a second copy.
    `withCheck` also accepts its `suggested_check`, and then `digest` is its `digest_with_check`.
    """
    given = data or Approval()
    review.approve(
        store,
        proposal_id,
        actor=actor,
        digest=given.digest,
        update=given.update,
        adopt=given.adopt,
        append=given.append,
        force=given.force,
        confirm_global=given.confirm_global,
        with_check=given.with_check,
        place=place,
    )
    return Decided(ok=True)


@post(f"{_ONE}/take", tags=["Proposals"], status_code=200, sync_to_thread=True)
def take_proposal_option(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[Taking],
) -> ProposalView:
    """Approve and apply one of its `options`, by its id and digest. Its diff is written, or it answers 409."""
    outcome = take_option(
        store, proposal_id, data.option, data.digest, actor=actor, confirm_global=data.confirm_global, place=place
    )
    return get_proposal(store, outcome.id, place=place)


@post(f"{_ONE}/reject", tags=["Proposals"], status_code=200, sync_to_thread=True)
def reject_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    proposal_id: FromPath[str],
    data: JSONBody[Rejection | None] = None,
) -> Decided:
    """Reject it. The same lesson does not come back as new."""
    given = data or Rejection()
    review.reject(store, proposal_id, given.reason, actor=actor, digest=given.digest)
    return Decided(ok=True)


@post(f"{_ONE}/reopen", tags=["Proposals"], status_code=200, sync_to_thread=True)
def reopen_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[Reopening | None] = None,
) -> ProposalView:
    """Make a rejected, approved or undone proposal pending again, which is the status `draft`."""
    reopened = review.reopen(store, proposal_id, actor=actor, digest=data.digest if data else None, place=place)
    return get_proposal(store, reopened, place=place)


@post(f"{_ONE}/undo", tags=["Proposals"], status_code=200, sync_to_thread=True)
def undo_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[Undo | None] = None,
) -> ProposalView:
    """Take back what it wrote. If that was since edited by hand, it answers 409 unless `force` is given."""
    given = data or Undo()
    undone = undo(store, proposal_id, actor=actor, digest=given.digest, force=given.force, place=place)
    return get_proposal(store, undone, place=place)


@post(f"{_ONE}/merge", tags=["Proposals"], status_code=200, sync_to_thread=True)
def merge_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[Merge | None] = None,
) -> ProposalView:
    """Make its captures evidence for a related proposal or learning. Gives the proposal that now holds them."""
    given = data or Merge()
    holder = merge(store, proposal_id, given.into, actor=actor, digest=given.digest, place=place)
    return get_proposal(store, holder, place=place)


@post(f"{_ONE}/split", tags=["Proposals"], status_code=200, sync_to_thread=True)
def split_proposal(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
    data: JSONBody[Split | None] = None,
) -> ProposalList:
    """Move `captures` to one new proposal; without them, each grouped wording to its own. Gives the new proposals."""
    given = data or Split()
    made = split(store, proposal_id, given.captures or (), actor=actor, digest=given.digest, place=place)
    return ProposalList([get_proposal(store, new, place=place) for new in made], len(made))


@post(f"{_ONE}/draft", tags=["Proposals"], status_code=200, sync_to_thread=True)
def draft_with_model(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    proposal_id: FromPath[str],
) -> ProposalView:
    """Reword it with the configured model, and look for a check. It stays pending, beside `own_words`."""
    return draft_proposal(store, proposal_id, actor=actor, place=place)


routes = [
    get_proposals,
    show_proposal,
    edit_proposal,
    approve_proposal,
    take_proposal_option,
    reject_proposal,
    reopen_proposal,
    undo_proposal,
    merge_proposal,
    split_proposal,
    draft_with_model,
]
