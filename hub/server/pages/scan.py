"""The page on which a person picks among the turns that a scan found."""

from collections import Counter

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.home.paths import Home
from hub.home.settings import load_settings
from hub.home.text import counted
from hub.pipeline.intake.picking import decide_findings, waiting_findings
from hub.pipeline.intake.scan import Selection, scan
from hub.server.bodies import Count
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, address, page, redirect

_ADMIN = {"role": "admin"}
_PER_PAGE = 50


@get("/scan", opt=_ADMIN, sync_to_thread=True)
def scan_page(request: WebRequest, home: NamedDependency[Home], kind: FromQuery[str] = "", offset: Count = 0) -> Page:
    waiting = waiting_findings(home)
    shown = [finding for finding in waiting if kind in ("", finding.kind)]
    return page(
        request,
        "scan/pick.html",
        findings=shown[offset : offset + _PER_PAGE],
        counts=Counter(finding.kind for finding in waiting),
        kind=kind,
        total=len(shown),
        offset=offset,
        limit=_PER_PAGE,
        scheduled=load_settings(home)["brainPipeline.scanTranscripts"],
    )


@post("/scan", opt=_ADMIN, sync_to_thread=True)
def scan_now(home: NamedDependency[Home]) -> Redirect:
    result = scan(Selection(home))
    if not result.transcripts:
        return redirect("/scan", "Found no transcript of Claude Code, Codex, Gemini CLI or Pi on this machine.")
    found = f"Found {counted(len(result.new), 'new turn')} in {counted(result.transcripts, 'transcript')}."
    return redirect("/scan", " ".join([found, *result.warnings]))


@post("/scan/decide", opt=_ADMIN, sync_to_thread=True)
def decide_turns(home: NamedDependency[Home], actor: NamedDependency[str], form: NamedDependency[Form]) -> Redirect:
    here = address("/scan", kind=form.text("kind"))
    if not form.all("id"):
        return redirect(here, "Tick a turn first.")
    capture = form.text("decision") != "dismiss"
    turns = counted(decide_findings(home, form.all("id"), capture=capture, actor=actor), "turn")
    return redirect(here, f"Captured {turns} to the inbox." if capture else f"Dismissed {turns}.")


routes = [scan_page, scan_now, decide_turns]
