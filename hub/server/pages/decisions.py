"""Decisions made on cards. With scripts the reply is the cards that changed; without, a redirect or the card's page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from litestar import Response, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath

from hub.errors import HubError, Invalid, Refused
from hub.home.projects import Place
from hub.home.text import counted
from hub.pipeline.intake.drafting import draft_proposal
from hub.pipeline.intake.status import pipeline_status
from hub.pipeline.review.bulk import approve_many, reject_many
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.decisions import approve, reject, reopen
from hub.pipeline.review.edit import edit
from hub.pipeline.review.merge import merge
from hub.pipeline.review.queue import list_groups
from hub.pipeline.review.showing import accepted_reach
from hub.pipeline.review.split import split
from hub.pipeline.review.views import get_proposal, get_proposals
from hub.pipeline.write.apply import Outcome, apply
from hub.pipeline.write.undo import undo
from hub.server.cards import card_context, count_held_back, read_changes, read_seen
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, back, is_swap, page, redirect, referring_query
from hub.store.database import Store

_WITH_CHECK = "with-check:"
_FORCE = "force:"


@dataclass(frozen=True)
class _Reviewer:
    store: Store
    actor: str
    place: Place


@get("/proposals/{proposal_id:str}", sync_to_thread=True)
def proposal_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], proposal_id: FromPath[str]
) -> Page:
    view = get_proposal(store, proposal_id, place=place)
    return page(request, "pipeline/proposal.html", **card_context(store), view=view)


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
        if form.text("do").partition(":")[0] == "split":
            return _split(request, reviewer, proposal_id, form)
        notice = _act(reviewer, proposal_id, form)
    except Refused as refusal:
        if is_swap(request):
            sent = {"typed": form.text("summary"), "pressed": form.text("do")}
            return _cards(request, reviewer, [proposal_id], {proposal_id: refusal}, **sent)
        view = get_proposal(store, proposal_id, place=place)
        context: dict[str, Any] = {
            "view": view,
            "problem": refusal,
            "typed": form.text("summary"),
            "pressed": form.text("do"),
            **card_context(store),
        }
        return page(request, "pipeline/proposal.html", status_code=refusal.status, **context)
    if is_swap(request):
        return _cards(request, reviewer, [proposal_id], {}, notice=notice, shows_diff=form.text("do") == "accept-reach")
    return back(request, notice, anchor=proposal_id)


@post("/proposals", status_code=200, sync_to_thread=True)
def decide_in_bulk(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
) -> Response[Any]:
    reviewer = _Reviewer(store, actor, place)
    seen = read_seen(form)
    if not seen:
        raise Invalid("nothing_selected", "No proposal is selected.", "Tick some cards first.")
    done, outcomes = _act_on_many(reviewer, seen, form)
    problems = {row.id: Refused(row.code or "refused", row.error or "", "") for row in outcomes if not row.ok}
    notice = f"{done} {counted(len(outcomes) - len(problems), 'proposal')}."
    if problems:
        notice += f" {len(problems):,} could not be decided with the rest."
    if is_swap(request):
        return _cards(request, reviewer, list(seen), problems, notice=notice)
    return back(request, notice)


def _act(reviewer: _Reviewer, proposal_id: str, form: Form) -> str:
    """Do what the pressed button says, and return what to tell the reviewer."""
    store, actor, place = reviewer.store, reviewer.actor, reviewer.place
    digest = form.text("digest")
    verb, rule, _ = _pressed(form)
    match verb:
        case "approve" | "apply" | "approve-apply" | "keep-both" | "replace" | "adopt":
            return _approve_and_apply(reviewer, proposal_id, form)
        case "reject":
            reject(store, proposal_id, form.text("reason"), actor=actor, digest=digest)
            return "Rejected. It will not be proposed again."
        case "reopen":
            reopen(store, proposal_id, actor=actor)
            return "Reopened."
        case "undo" | "force-undo":
            undo(store, proposal_id, actor=actor, force=verb == "force-undo", place=place)
            reopen(store, proposal_id, actor=actor)
            return "Undone: its lines are gone, and it waits for you again."
        case "merge":
            merge(store, proposal_id, rule, actor=actor, digest=digest, place=place)
            return f"Merged as evidence for {rule}."
        case "edit" | "accept-reach":
            changes = _changes(reviewer, proposal_id, form)
            edit(store, proposal_id, changes, actor=actor, digest=digest, place=place)
            return "Saved. Nothing is written until you approve it."
        case "draft":
            view = draft_proposal(store, proposal_id, actor=actor, place=place)
            return view.drafting.get("fallback") or "Reworded. Compare it with your own words."
    raise _unknown(verb)


def _pressed(form: Form) -> tuple[str, str, bool]:
    """Return the button's verb, the rule that it names, and whether it also accepts the suggested check."""
    button = form.text("do").removeprefix(_FORCE)
    verb, _, rule = button.removeprefix(_WITH_CHECK).partition(":")
    return verb, rule, button.startswith(_WITH_CHECK)


def _approve_and_apply(reviewer: _Reviewer, proposal_id: str, form: Form) -> str:
    """Approve and apply a proposal. The buttons `approve` and `apply` each do only their half."""
    verb, rule, with_check = _pressed(form)
    if verb != "apply":
        of_proposal = form.text("digest_with_check" if with_check else "digest")
        of_choice = form.text(f"digest:{form.text('do')}")  # if the card showed what this button writes
        approve(
            reviewer.store,
            proposal_id,
            actor=reviewer.actor,
            digest=of_choice or of_proposal,
            with_check=with_check,
            update=verb == "replace" and rule,
            adopt=verb == "adopt" and rule,
            force=form.text("do").startswith(_FORCE),
            append=verb == "keep-both",
            confirm_global="confirm_global" in form,
            place=reviewer.place,
        )
    if verb == "approve":
        return "Approved. Nothing is written until you apply it."
    applied = apply(reviewer.store, [proposal_id], actor=reviewer.actor, place=reviewer.place)
    applied.raise_first_failure()
    done = "Applied with its check" if with_check else "Applied"
    return f"{done} to `{applied.outcomes[0].target_path}`."


def _changes(reviewer: _Reviewer, proposal_id: str, form: Form) -> Changes:
    if form.text("do") == "accept-reach":
        return accepted_reach(get_proposal(reviewer.store, proposal_id, place=reviewer.place))
    return read_changes(form)


def _split(request: WebRequest, reviewer: _Reviewer, proposal_id: str, form: Form) -> Response[Any]:
    """Split off the capture that the button names, or all that are grouped, and show the new proposals."""
    capture_id = form.text("do").partition(":")[2]
    captures = [capture_id] if capture_id else []
    digest = form.text("digest")
    made = split(reviewer.store, proposal_id, captures, actor=reviewer.actor, digest=digest, place=reviewer.place)
    notice = f"Split off {counted(len(made), 'proposal')}."
    if is_swap(request):
        return _cards(request, reviewer, [proposal_id, *made], {}, notice=notice, split_off=made)
    # The page that the form was on may list only rejected proposals, or only this one.
    return redirect(f"/proposals/{made[0]}" if len(made) == 1 else f"/#{made[0]}", notice)


def _act_on_many(reviewer: _Reviewer, seen: dict[str, str | None], form: Form) -> tuple[str, list[Outcome]]:
    """Do what the pressed button says, and return the word for it and each proposal's outcome."""
    verb = form.text("do")
    if verb == "reject":
        return "Rejected", reject_many(reviewer.store, seen, form.text("reason"), actor=reviewer.actor)
    if verb not in ("approve", "approve-apply"):
        raise _unknown(verb)
    approvals = approve_many(reviewer.store, seen, actor=reviewer.actor, place=reviewer.place)
    if verb == "approve":
        return "Approved", approvals
    approved = [outcome.id for outcome in approvals if outcome.ok]
    refused = [outcome for outcome in approvals if not outcome.ok]
    applied = apply(reviewer.store, approved, actor=reviewer.actor, place=reviewer.place)
    return "Applied", refused + applied.outcomes


def _cards(
    request: WebRequest, reviewer: _Reviewer, ids: Sequence[str], problems: Mapping[str, HubError], **context: Any
) -> Page:
    """Answer with the cards as they now are, and the counts on the page around them."""
    store = reviewer.store
    status = referring_query(request).get("status")
    return page(
        request,
        "pipeline/changed.html",
        **card_context(store),
        **context,
        views=get_proposals(store, ids, place=reviewer.place),
        problems=problems,
        pipeline=pipeline_status(store),
        groups=list_groups(store, status=status),
        held_back=count_held_back(store),
    )


def _unknown(verb: str) -> Invalid:
    return Invalid("unknown_decision", f"There is no decision {verb!r}.", "Reload the page.")


routes = [proposal_page, decide, decide_in_bulk]
