"""The page that edits and tries the check of a proposal, or of a rule in force."""

from typing import Any

from litestar import Response, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from hub.errors import Invalid, Refused
from hub.home.destinations import DESTINATIONS
from hub.home.projects import Place
from hub.knowledge.learning import Learning
from hub.pipeline.intake.own_checks import edit_and_prove, proved, rule_in_force, suggestion_for
from hub.pipeline.review.check_words import own_check, starting_point
from hub.pipeline.review.edit import require_editable
from hub.pipeline.review.retirements import preview_retirement
from hub.pipeline.review.rules import edit_rule
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.server.anyway import EDITED_BY_HAND, ask_anyway
from hub.server.check_form import CheckForm, Subject
from hub.server.forms import Form
from hub.server.knowledge import note_address
from hub.server.rendering import Page, WebRequest, address, redirect
from hub.store.database import Store


@get("/proposals/{proposal_id:str}/check", sync_to_thread=True)
def proposal_check_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], proposal_id: FromPath[str]
) -> Page:
    view = get_proposal(store, proposal_id, place=place)
    require_editable(view)
    clauses, level = starting_point(view, view.suggested_check)
    return CheckForm(_of_proposal(view), clauses, level, view.digest, view.check_proof).show_first(request)


@post("/proposals/{proposal_id:str}/check", status_code=200, sync_to_thread=True)
def change_proposal_check(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
    proposal_id: FromPath[str],
) -> Response[Any]:
    view = get_proposal(store, proposal_id, place=place)
    typed = CheckForm.read(_of_proposal(view), form)
    typed.proof = view.check_proof
    if form.text("do") != "save":
        return typed.after_button(request, form.text("do"))
    try:
        edit_and_prove(store, view.id, typed.changes(), actor=actor, digest=typed.digest, place=place)
    except (Invalid, Refused) as problem:
        typed.digest = view.digest  # the page now shows the rule as it stands
        return typed.show(request, problem)
    return redirect(typed.subject.address, "Saved. Nothing is written until you approve it.")


@get("/memory/check", sync_to_thread=True)
def rule_check_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], learning: FromQuery[str]
) -> Page:
    rule = rule_in_force(store, learning, place)
    clauses, level = starting_point(rule, None)
    digest = preview_retirement(store, rule, place).digest
    return CheckForm(_of_rule(rule, learning), clauses, level, digest).show_first(request)


@post("/memory/check", status_code=200, sync_to_thread=True)
def change_rule_check(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
    learning: FromQuery[str],
) -> Response[Any]:
    rule = rule_in_force(store, learning, place)
    typed = CheckForm.read(_of_rule(rule, learning), form)
    try:
        if form.text("do") == "suggest":
            typed.clauses, typed.proof = suggestion_for(store, rule)
        if form.text("do") != "save":
            return typed.after_button(request, form.text("do"))
        changes = typed.changes()
        consent = {"confirm_global": typed.confirmed, "force": "force" in form}
        made = edit_rule(store, learning, changes, actor=actor, seen=typed.digest, place=place, **consent)
    except (Invalid, Refused) as problem:
        if problem.code == "outdated_digest":
            typed.digest = preview_retirement(store, rule, place).digest  # the page now shows the rule as it stands
        if problem.code == EDITED_BY_HAND:
            return ask_anyway(request, address("/memory/check", learning=learning), form, problem)
        return typed.show(request, problem)
    view = proved(store, made, changes, place)
    return redirect(note_address(view.learning_id), _saved(view))


def _of_proposal(view: ProposalView) -> Subject:
    own_page = f"/proposals/{view.id}"
    return Subject(view.id, view.summary, "Pipeline", own_page, f"{own_page}/check", root=view.checkout)


def _of_rule(rule: Learning, ref: str) -> Subject:
    destination = DESTINATIONS.get(rule.destination or "")
    is_global = destination is not None and destination.needs_confirmation
    return Subject(
        rule.id,
        rule.summary,
        "Memory",
        note_address(ref),
        address("/memory/check", learning=ref),
        global_file=rule.line_in if is_global else None,
        can_suggest=True,
    )


def _saved(view: ProposalView) -> str:
    shown = own_check(view)
    if shown is None:
        return "Saved, without a check."
    return f"Saved, and in force. {shown.proof} {shown.doubt}"


routes = [proposal_check_page, change_proposal_check, rule_check_page, change_rule_check]
