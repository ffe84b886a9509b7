"""Turns found in the transcripts on the hub's machine. They are private conversations, so only an admin sees them."""

from dataclasses import dataclass, fields

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import JSONBody

from hub.errors import Invalid
from hub.home.paths import Home
from hub.pipeline.intake.picking import decide_findings, pick_findings, waiting_findings
from hub.pipeline.intake.scan import Selection, scan
from hub.server.bodies import Camel, Count

_ADMIN = {"role": "admin"}


@dataclass(frozen=True)
class Finding:
    id: str
    kind: str
    text: str
    reason: str
    client: str
    session_id: str
    at: str | None
    cwd: str | None
    project: str | None
    summary: str
    excerpt: str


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


class Picked(FindingIds, frozen=True):
    rules: dict[str, str] | None = None


class FindingsDecided(Camel, frozen=True):
    count: int


@post("/api/scan", tags=["Scan"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def scan_transcripts(home: NamedDependency[Home]) -> Scanned:
    """Read what is new in the agents' transcripts. It captures nothing, and asks no model."""
    result = scan(Selection(home))
    return Scanned(result.transcripts, len(result.new), len(result.findings), result.warnings)


@get("/api/scan/findings", tags=["Scan"], opt=_ADMIN, sync_to_thread=True)
def list_findings(home: NamedDependency[Home], limit: Count = 200, offset: Count = 0) -> Findings:
    """What waits: each `correction` and `suspicious` turn, newest first, and then each `candidate`, best first."""
    findings = waiting_findings(home)
    names = [field.name for field in fields(Finding)]
    rows = []
    for finding in findings[offset : offset + limit]:
        rows.append(Finding(**{name: getattr(finding, name) for name in names}))
    return Findings(rows, len(findings))


@post("/api/scan/capture", tags=["Scan"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def capture_turns(home: NamedDependency[Home], actor: NamedDependency[str], data: JSONBody[Picked]) -> FindingsDecided:
    """Queue a capture for each finding. One that was already captured or dismissed is not counted.

    `rules` gives, by an id in `ids`, the wording to capture in place of the finding's own.
    """
    return FindingsDecided(decide_findings(home, data.ids, capture=True, actor=actor, rules=_rules(home, data)))


@post("/api/scan/dismiss", tags=["Scan"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def dismiss_turns(
    home: NamedDependency[Home], actor: NamedDependency[str], data: JSONBody[FindingIds]
) -> FindingsDecided:
    """Never offer these findings again."""
    return FindingsDecided(decide_findings(home, data.ids, capture=False, actor=actor))


def _rules(home: Home, picked: Picked) -> dict[str, str]:
    """Return the wordings by whole ids, since a caller may give a prefix."""
    if not picked.rules:
        return {}
    waiting = waiting_findings(home)
    rules = {}
    for typed, rule in picked.rules.items():
        if typed not in picked.ids:
            raise Invalid("rule_without_pick", f"`rules` words {typed!r}, which is not in `ids`.", "Add it to `ids`.")
        for finding in pick_findings(home, waiting, [typed]):
            rules[finding.id] = rule
    return rules


routes = [scan_transcripts, list_findings, capture_turns, dismiss_turns]
