"""Turns found in the transcripts on the hub's machine. They are private conversations, so only an admin sees them."""

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import JSONBody

from hub.home.paths import Home
from hub.pipeline.intake.picking import decide_findings, waiting_findings
from hub.pipeline.intake.scan import Selection, scan
from hub.server.bodies import Camel, Count
from hub.transcripts.ledger import Finding

_ADMIN = {"role": "admin"}


class Findings(Camel, frozen=True):
    findings: list[Finding]
    total: int


class Scanned(Camel, frozen=True):
    transcripts: int
    found: int
    waiting: int
    warnings: list[str]


class FindingIds(Camel, frozen=True):
    ids: list[str]


class FindingsDecided(Camel, frozen=True):
    count: int


@post("/api/scan", tags=["Scan"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def scan_transcripts(home: NamedDependency[Home]) -> Scanned:
    """Read what is new in the agents' transcripts. It captures nothing."""
    result = scan(Selection(home))
    return Scanned(result.transcripts, len(result.new), len(result.findings), result.warnings)


@get("/api/scan/findings", tags=["Scan"], opt=_ADMIN, sync_to_thread=True)
def list_findings(home: NamedDependency[Home], limit: Count = 200, offset: Count = 0) -> Findings:
    """The corrections and suspicious turns that wait to be picked, newest first."""
    findings = waiting_findings(home)
    return Findings(findings[offset : offset + limit], len(findings))


@post("/api/scan/capture", tags=["Scan"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def capture_turns(
    home: NamedDependency[Home], actor: NamedDependency[str], data: JSONBody[FindingIds]
) -> FindingsDecided:
    """Queue a capture for each finding. One that was already captured or dismissed is not counted."""
    return FindingsDecided(decide_findings(home, data.ids, capture=True, actor=actor))


@post("/api/scan/dismiss", tags=["Scan"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def dismiss_turns(
    home: NamedDependency[Home], actor: NamedDependency[str], data: JSONBody[FindingIds]
) -> FindingsDecided:
    """Never offer these findings again."""
    return FindingsDecided(decide_findings(home, data.ids, capture=False, actor=actor))


routes = [scan_transcripts, list_findings, capture_turns, dismiss_turns]
