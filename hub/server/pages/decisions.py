"""Decisions made on cards. With scripts the reply is the cards that changed; without, a redirect or the card's page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from litestar import Response, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath

from hub.errors import HubError, Invalid, Refused
from hub.home.projects import Place
from hub.home.text import counted
from hub.pipeline.intake.drafting import draft_proposal
from hub.pipeline.intake.status import pipeline_status
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.review.bulk import apply_many, approve_many, reject_many
from hub.pipeline.review.decisions import approve, reject, reopen
from hub.pipeline.review.edit import edit
from hub.pipeline.review.outcomes import conflict_after_undo
from hub.pipeline.review.queue import list_groups
from hub.pipeline.review.showing import accepted_reach
from hub.pipeline.review.split import split
from hub.pipeline.review.taking import take_option
from hub.pipeline.review.views import ProposalView, get_proposal, get_proposals
from hub.pipeline.write.apply import Outcome
from hub.pipeline.write.undo import undo
from hub.server import notices
from hub.server.cards import Selected, card_context, count_held_back, read_changes, read_selected
from hub.server.forms import Form
from hub.server.remedies import kept_error
from hub.server.rendering import Page, WebRequest, back, is_swap, page, redirect, referring_query
from hub.store.database import Store

_MOST_EVIDENCE_ALONE = 500  # on a proposal's own page


@dataclass(frozen=True)
class _Reviewer:
    store: Store
    actor: str
    place: Place

    def view(self, proposal_id: str) -> ProposalView:
        return get_proposal(self.store, proposal_id, place=self.place)


@dataclass(frozen=True)
class _Done:
    notice: str
    views: list[ProposalView]  # those that changed, as they now are
    split_off: list[str] = field(default_factory=list)


@get("/proposals/{proposal_id:str}", sync_to_thread=True)
def proposal_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], proposal_id: FromPath[str]
) -> Page:
    return _own_page(request, store, get_proposal(store, proposal_id, place=place))


@post("/proposals/{proposal_id:str}", status_code=200, sync_to_thread=True)
def decide(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
    proposal_id: FromPath[str],
) -> Response[Any]:
    reviewer = _Reviewer(store, actor, place)
    try:
        done = _act(reviewer, proposal_id, form)
    except Refused as refusal:
        return _refused(request, reviewer, reviewer.view(proposal_id), refusal, form)
    if is_swap(request):
        shows_diff = form.text("do") == "accept-reach"
        return _cards(request, store, done.views, notice=done.notice, split_off=done.split_off, shows_diff=shows_diff)
    if made := done.split_off:  # the form's page may list only rejected proposals, or only this one
        return redirect(f"/proposals/{made[0]}" if len(made) == 1 else f"/#{made[0]}", done.notice)
    return back(request, done.notice, anchor=proposal_id)


@post("/proposals", status_code=200, sync_to_thread=True)
def decide_in_bulk(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
) -> Response[Any]:
    selected = read_selected(form)
    if not selected:
        raise Invalid("nothing_selected", "No proposal is selected.", "Tick some cards first.")
    done, outcomes = _act_on_many(_Reviewer(store, actor, place), selected, form)
    problems = {row.id: kept_error(row.code, row.error or "") for row in outcomes if not row.ok}
    views = get_proposals(store, [each.id for each in selected], place=place)
    notice = notices.of_many(done, [view for view in views if view.id not in problems], len(problems))
    if is_swap(request):
        return _cards(request, store, views, notice=notice, problems=problems)
    return back(request, notice)


def _act(reviewer: _Reviewer, proposal_id: str, form: Form) -> _Done:
    """Do what the pressed button says. Its value is a verb, and after a colon what that needs."""
    verb, _, argument = form.text("do").partition(":")
    digest = form.text("digest")
    match verb:
        case "take":
            return _take(reviewer, proposal_id, argument, confirm_global="confirm_global" in form)
        case "undo" | "force-undo":
            return _undo(reviewer, proposal_id, digest, force=verb == "force-undo")
        case "reopen":
            return _reopen(reviewer, proposal_id, digest)
        case "split":
            return _split(reviewer, proposal_id, digest, argument)
    notice = _change(reviewer, proposal_id, form)
    return _Done(notice, [reviewer.view(proposal_id)])


def _take(reviewer: _Reviewer, proposal_id: str, shown: str, *, confirm_global: bool) -> _Done:
    store, actor, place = reviewer.store, reviewer.actor, reviewer.place
    digest, _, option_id = shown.partition(":")
    taken = take_option(store, proposal_id, option_id, digest, actor=actor, confirm_global=confirm_global, place=place)
    views = get_proposals(store, [proposal_id, taken.id], place=place)
    if len(views) > 1:
        return _Done(f"Merged as evidence for {taken.id}.", views)
    return _Done(notices.applied(views[0]), views)


def _undo(reviewer: _Reviewer, proposal_id: str, digest: str, *, force: bool) -> _Done:
    """Undo a proposal, and put it back in the queue. What a person did directly was never there."""
    store, actor, place = reviewer.store, reviewer.actor, reviewer.place
    before = reviewer.view(proposal_id)
    undo(store, before.id, actor=actor, digest=digest, force=force, place=place)
    after = reviewer.view(before.id)
    if after.status == lifecycle.UNDONE and before.origin != "manual":
        reopen(store, before.id, actor=actor, place=place)
        after = reviewer.view(before.id)
    conflict = conflict_after_undo(store, before, place)
    return _Done(f"{notices.undone(before, after)} {conflict}".strip(), [after])


def _reopen(reviewer: _Reviewer, proposal_id: str, digest: str) -> _Done:
    store, actor, place = reviewer.store, reviewer.actor, reviewer.place
    with store.reading() as session:
        holder = find_proposal(session, proposal_id).merged_into
    reopen(store, proposal_id, actor=actor, digest=digest, place=place)
    if holder:
        return _Done("Reopened, with its own evidence.", get_proposals(store, [proposal_id, holder], place=place))
    return _Done("Reopened.", [reviewer.view(proposal_id)])


def _split(reviewer: _Reviewer, proposal_id: str, digest: str, capture_id: str) -> _Done:
    """Split off one capture, or all that are grouped."""
    captures = [capture_id] if capture_id else []
    made = split(reviewer.store, proposal_id, captures, actor=reviewer.actor, digest=digest, place=reviewer.place)
    views = get_proposals(reviewer.store, [proposal_id, *made], place=reviewer.place)
    return _Done(f"Split off {counted(len(made), 'proposal')}.", views, made)


def _change(reviewer: _Reviewer, proposal_id: str, form: Form) -> str:
    """Do something that writes no file and changes no other proposal, and return what to tell the reviewer."""
    store, actor, place = reviewer.store, reviewer.actor, reviewer.place
    verb, _, option_digest = form.text("do").partition(":")
    digest = form.text("digest")
    match verb:
        case "approve":
            confirmed = "confirm_global" in form
            seen = option_digest or digest
            approve(store, proposal_id, actor=actor, digest=seen, confirm_global=confirmed, place=place)
            return "Approved. Nothing is written until you apply it."
        case "reject":
            reject(store, proposal_id, form.text("reason"), actor=actor, digest=digest)
            return "Rejected. It will not be proposed again."
        case "edit" | "accept-reach":
            changes = read_changes(form) if verb == "edit" else accepted_reach(reviewer.view(proposal_id))
            edit(store, proposal_id, changes, actor=actor, digest=digest, place=place)
            return "Saved. Nothing is written until you approve it."
        case "draft":
            view = draft_proposal(store, proposal_id, actor=actor, place=place)
            has_failed = view.drafting.get("fallback")
            return "Not reworded. The card says why." if has_failed else "Reworded. Compare it with your own words."
    raise _unknown(verb)


def _act_on_many(reviewer: _Reviewer, selected: list[Selected], form: Form) -> tuple[str, list[Outcome]]:
    """Do what the pressed button says, and return the word for it and each proposal's outcome."""
    store, actor, place = reviewer.store, reviewer.actor, reviewer.place
    verb = form.text("do")
    if verb == "reject":
        seen = {each.id: each.digest for each in selected}
        return "Rejected", reject_many(store, seen, form.text("reason"), actor=actor)
    plain = {each.id: each.option_digest for each in selected if each.option_digest}
    alone = Refused("decide_alone", "This one needs a decision of its own.", "")
    left = [Outcome.refused(each.id, alone) for each in selected if each.id not in plain]
    if verb == "approve":
        return "Approved", left + approve_many(store, plain, actor=actor, place=place)
    if verb == "approve-apply":
        return "Applied", left + apply_many(store, plain, actor=actor, place=place)
    raise _unknown(verb)


def _refused(request: WebRequest, reviewer: _Reviewer, view: ProposalView, refusal: HubError, form: Form) -> Page:
    """Answer with the card as it now is, which says why nothing was done."""
    if is_swap(request):
        problems = {view.id: refusal}
        return _cards(request, reviewer.store, [view], notice="", problems=problems, typed=form.text("summary"))
    if form.text("do") == "edit":
        raise refusal  # which brings the editor back, filled in
    return _own_page(request, reviewer.store, view, status_code=refusal.status, problem=refusal)


def _own_page(request: WebRequest, store: Store, view: ProposalView, **context: Any) -> Page:
    context |= card_context(store) | {"most_evidence": _MOST_EVIDENCE_ALONE}
    return page(request, "pipeline/proposal.html", view=view, pipeline=pipeline_status(store), **context)


def _cards(request: WebRequest, store: Store, views: Sequence[ProposalView], **context: Any) -> Page:
    """Answer with these cards, and the counts on the page around them."""
    return page(
        request,
        "pipeline/changed.html",
        **card_context(store),
        **context,
        views=views,
        pipeline=pipeline_status(store),
        groups=list_groups(store, status=referring_query(request).get("status")),
        held_back=count_held_back(store),
    )


def _unknown(verb: str) -> Invalid:
    return Invalid("unknown_decision", f"There is no decision {verb!r}.", "Reload the page.")


routes = [proposal_page, decide, decide_in_bulk]
