"""Deciding on what a scan found: a finding becomes a capture, or is dismissed."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hub.errors import NotFound
from hub.home.doubts import folder_at
from hub.home.ids import pick_id
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.home.text import one_line
from hub.inbox.capture import append_captures, make_capture
from hub.inbox.fields import clean_summary
from hub.inbox.finders import SCAN
from hub.inbox.record import Capture
from hub.pipeline.intake.earlier import EarlierCaptures
from hub.pipeline.intake.scan import Selection
from hub.transcripts.ledger import Finding, open_ledger


def waiting_findings(home: Home) -> list[Finding]:
    """Return what earlier scans found and nobody has decided on. It reads no transcript."""
    with open_ledger(home, keep=False) as ledger:
        return ledger.waiting()


def pick_findings(home: Home, findings: Sequence[Finding], typed_ids: Iterable[str]) -> list[Finding]:
    """Return the findings that these ids or prefixes mean, less those that are already captured or dismissed."""
    by_id = {finding.id: finding for finding in findings}
    with open_ledger(home, keep=False) as ledger:
        known = by_id.keys() | ledger.settled()
    picked = []
    for typed in typed_ids:
        matches = [typed] if typed in known else [one for one in known if typed and one.startswith(typed)]
        if not matches:
            raise NotFound("unknown_finding", f"No finding has the id {typed!r}.", "`chain scan --dry-run` lists them.")
        picked.append(pick_id("finding", typed, matches))
    return [by_id[finding_id] for finding_id in dict.fromkeys(picked) if finding_id in by_id]


def rules_to_capture(selection: Selection, findings: Sequence[Finding], *, has_model: bool) -> list[Finding]:
    """Choose the findings to capture unasked, leaving to a model the turns that it will read."""

    def is_left_to_the_model(finding: Finding) -> bool:
        return has_model and "model" not in finding.marks and selection.open_to_a_model(finding.cwd)

    rules = [finding for finding in findings if finding.kind == "correction" and not is_left_to_the_model(finding)]
    return [rule for rule in rules if not rule.history or selection.histories.is_users(rule.history)]


def worded(finding: Finding, rule: str) -> Finding:
    """Return the finding with the rule that a person has made of it."""
    return replace(finding, summary=one_line(clean_summary(rule)))


def decide_findings(
    home: Home, typed_ids: Iterable[str], *, capture: bool, actor: str, rules: Mapping[str, str] | None = None
) -> int:
    """Capture or dismiss findings that an earlier scan showed. Returns how many were still waiting.

    `rules` holds, by a finding's id, the wording that a person gave it.
    """
    findings = pick_findings(home, waiting_findings(home), typed_ids)
    if not capture:
        dismiss_findings(home, findings)
        return len(findings)
    rules = rules or {}
    findings = [worded(finding, rules[finding.id]) if finding.id in rules else finding for finding in findings]
    return len(capture_findings(home, findings, actor=actor))


def capture_findings(home: Home, findings: Sequence[Finding], *, actor: str | None = None) -> list[Capture]:
    """Queue a capture for each, oldest first. One that was captured or dismissed meanwhile is passed over."""
    if not findings:
        return []
    place_of = functools.cache(functools.partial(locate, home))
    with open_ledger(home) as ledger:
        settled = ledger.settled()
        chosen = {finding.id: finding for finding in reversed(findings) if finding.id not in settled}
        queued = EarlierCaptures(home).ids  # by a run that was killed before it could note them
        fresh = [finding for finding in chosen.values() if finding.capture_id not in queued]
        fresh.sort(key=lambda finding: finding.at or "")
        captures = [_as_capture(home, finding, place_of(finding.cwd), actor) for finding in fresh]
        append_captures(home, captures)
        ledger.settle(chosen)
    return captures


def dismiss_findings(home: Home, findings: Sequence[Finding]) -> None:
    if findings:
        with open_ledger(home) as ledger:
            ledger.settle(finding.id for finding in findings)


def _as_capture(home: Home, finding: Finding, place: Place, actor: str | None) -> Capture:
    given: dict[str, Any] = {
        "id": finding.capture_id,
        "ts": finding.at,
        "event": "correction",
        "summary": finding.summary,
        "excerpt": finding.excerpt,
        "session_id": finding.session_id,
        "client": finding.client,
        "actor": actor,
        "found_by": SCAN,
        "turn": finding.turn,
    }
    if finding.kind == "suspicious":
        given |= {"event": "failure", "details": finding.reason}
    elif finding.summary == one_line(finding.text) and "model" not in finding.marks:
        given["story"] = True  # a raw turn is seldom a rule yet
    else:
        given["said"] = finding.text
    if finding.history:
        origin = f"From SpecStory's {os.path.basename(finding.history)}, which someone else may have written."
        given["excerpt"] = f"{origin}\n{finding.excerpt}"
    given |= finding.marks
    return _tagged(home, given, finding, place)


def _tagged(home: Home, given: dict[str, Any], finding: Finding, place: Place) -> Capture:
    """Tag it by the turn's folder. If that is not what it was then, the tag is a guess, which is never shared."""
    guessed = given | {"unplaced": True}
    if not finding.cwd or not (place.project or (place.checkout and os.path.isdir(place.checkout.root))):
        # The folder is unknown, gone or on another machine. The name can still be matched with a project's.
        return make_capture(home, guessed | {"repo_hint": finding.project})
    past = folder_at(place, finding.at)
    if past.project and past.project is not place.project:
        key = past.project.keys[-1] if past.project.keys else None
        return make_capture(home, guessed | {"repo_hint": past.project.name, "project_key": key})
    return make_capture(home, given if past.is_sure and os.path.isdir(finding.cwd) else guessed, place)
