"""The page on which a person picks among the turns that a scan found, words them as rules, or has a model read."""

from collections import Counter
from functools import partial
from typing import Any

from litestar import Response, get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.clients.registry import titles
from hub.errors import HubError
from hub.home.paths import Home
from hub.home.settings import settings_or_defaults
from hub.home.text import counted, one_line, printable
from hub.llm.models import configured_model
from hub.pipeline.intake.picking import decide_findings, waiting_findings, worded
from hub.pipeline.intake.scan import Selection, scan
from hub.server.bodies import Count
from hub.server.forms import Form
from hub.server.model_reading import offer_turns, send_turns
from hub.server.remedies import without_commands
from hub.server.rendering import Page, WebRequest, address, is_swap, page, redirect
from hub.store.database import Store
from hub.transcripts.ledger import Finding

_ADMIN = {"role": "admin"}
_PER_PAGE = 50


@get("/scan", opt=_ADMIN, sync_to_thread=True)
def scan_page(request: WebRequest, home: NamedDependency[Home], kind: FromQuery[str] = "", offset: Count = 0) -> Page:
    return _picker(request, home, kind, offset)


@post("/scan", opt=_ADMIN, sync_to_thread=True)
def scan_now(home: NamedDependency[Home]) -> Redirect:
    result = scan(Selection(home))
    if not result.transcripts:
        return redirect("/scan", f"Found no transcript of {titles('or')} on this machine.")
    found = f"Found {counted(len(result.new), 'new turn')} in {counted(result.transcripts, 'transcript')}."
    return redirect("/scan", without_commands(" ".join([found, *result.warnings])))


@post("/scan/decide", opt=_ADMIN, sync_to_thread=True)
def decide_turns(
    request: WebRequest, home: NamedDependency[Home], actor: NamedDependency[str], form: NamedDependency[Form]
) -> Response[Any]:
    capture = form.text("decision") != "dismiss"
    shown = [finding for finding in waiting_findings(home) if f"rule-{finding.id}" in form]
    edited = _edited(shown, form)
    ticked = form.all("id")
    if capture and "edits_tick" in form:  # no script has ticked them
        ticked = list(dict.fromkeys([*ticked, *edited]))
    here = address("/scan", kind=form.text("kind"))
    if not ticked:
        return redirect(here, "Tick a turn first.")
    try:
        count = decide_findings(home, ticked, capture=capture, actor=actor, rules=edited)
    except HubError as error:
        as_typed = _as_typed(form, shown, ticked, edited)
        return _picker(request, home, form.text("kind"), status_code=error.status, problem=error, **as_typed)
    turns = counted(count, "turn")
    return redirect(here, f"Captured {turns} to the inbox." if capture else f"Dismissed {turns}.")


@post("/scan/unread", opt=_ADMIN, status_code=200, sync_to_thread=True)
def show_unread(request: WebRequest, home: NamedDependency[Home]) -> Page:
    """Show who would get what. That reads every linked transcript, so the page does not work it out unasked."""
    offer = offer_turns(home)
    if is_swap(request):
        return page(request, "scan/model.html", model=offer.model, offer=offer)
    return _picker(request, home, offer=offer)


@post("/scan/send", opt=_ADMIN, status_code=200, sync_to_thread=True)
def send_unread(
    request: WebRequest, store: NamedDependency[Store], actor: NamedDependency[str], form: NamedDependency[Form]
) -> Page:
    offer = offer_turns(store.home)
    if offer.digest != form.text("digest"):
        return _picker(request, store.home, offer=offer, is_outdated=True)
    result = send_turns(store, offer, actor)
    return _picker(request, store.home, extracted=result, left=result.left + offer.unread.beyond)


def _picker(request: WebRequest, home: Home, kind: str = "", offset: int = 0, **context: Any) -> Page:
    waiting = waiting_findings(home)
    shown = [finding for finding in waiting if kind in ("", finding.kind)]
    context.setdefault("findings", shown[offset : offset + _PER_PAGE])
    return page(
        request,
        "scan/pick.html",
        **context,
        counts=Counter(finding.kind for finding in waiting),
        kind=kind,
        clients=titles(),
        total=len(shown),
        offset=offset,
        limit=_PER_PAGE,
        link=partial(address, "/scan", kind=kind),  # also where the page is the answer to a form
        scheduled=settings_or_defaults(home)["brainPipeline.scanTranscripts"],
        model=configured_model(home, "findLessons"),
    )


def _as_typed(form: Form, shown: list[Finding], ticked: list[str], edited: dict[str, str]) -> dict[str, Any]:
    """Return what the picker needs to show a refused form again, so that no wording is lost."""
    refusals = _refusals([finding for finding in shown if finding.id in ticked], edited)
    waiting = {finding.id for finding in shown}
    gone = [form.text(f"rule-{finding_id}") for finding_id in ticked if finding_id not in waiting]
    return {"findings": shown, "ticked": ticked, "edited": edited, "refusals": refusals, "gone": gone}


def _edited(findings: list[Finding], form: Form) -> dict[str, str]:
    """Return the wordings that differ from what the page showed, by their findings' ids."""
    edited = {}
    for finding in findings:
        typed = form.text(f"rule-{finding.id}")
        if one_line(typed) != one_line(printable(finding.summary)):
            edited[finding.id] = typed
    return edited


def _refusals(findings: list[Finding], edited: dict[str, str]) -> dict[str, HubError]:
    refusals = {}
    for finding in findings:
        try:
            worded(finding, edited.get(finding.id, finding.summary))
        except HubError as error:
            refusals[finding.id] = error
    return refusals


routes = [scan_page, scan_now, decide_turns, show_unread, send_unread]
