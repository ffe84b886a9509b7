"""The captures that a home already has, so that no turn yields the same lesson twice.

An agent may have captured it in the session, a scan may have quoted it before a model was named, or a person picked it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from hub.home import layout
from hub.home.clock import parse_time
from hub.home.files import names_in, read_bytes
from hub.home.paths import Home
from hub.home.text import folded
from hub.inbox.finders import AGENT, SCAN, finder_of
from hub.inbox.lines import read_lines
from hub.inbox.record import Capture
from hub.language.words import shared_words
from hub.pipeline.intake.human_turns import HumanTurn
from hub.transcripts.ledger import Finding
from hub.transcripts.quotes import Typed, overlap
from hub.transcripts.specstory import reader as specstory

_QUOTING_LINE = re.compile(rb'"(?:said|story|found_by)"')
_ID = re.compile(rb'"id": ?"(C-[a-z0-9]{12})"')
_ALIKE = 0.4  # of two wordings' words
_WIDE = 1.5  # times the length of a finding
_CLOCK_SLACK = 300  # seconds
_LONGEST_TURN = 12 * 3600


class EarlierCaptures:
    """Those in the inbox, the archive and the cleanup backups. They are read when first needed."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._traced: set[str] = set()  # the agents' captures whose own turn has been met

    @cached_property
    def ids(self) -> set[str]:
        return {found.decode() for _, data in self._files() for found in _ID.findall(data)}

    def sift(self, found: Sequence[tuple[HumanTurn, list[Finding]]]) -> list[Finding]:
        """Drop the findings that were captured from the same turn before, and tie repeats to an agent's capture."""
        kept: list[Finding] = []
        replaced: dict[str, str] = {}  # the earlier capture's id, by that of the capture that will not be made
        for turn, findings in found:
            if findings:
                kept += self._sift_turn(turn, findings, replaced)
        return [_renamed(finding, replaced) for finding in kept] if replaced else kept

    def _sift_turn(self, turn: HumanTurn, findings: list[Finding], replaced: dict[str, str]) -> list[Finding]:
        left = {finding.id: finding for finding in findings}
        for capture in self._quoting(turn):
            finding = _best_match(capture, [one for one in left.values() if "rewords" not in one.marks])
            if finding is None:
                continue
            is_its_turn = self._came_from(capture, turn)
            if is_its_turn and _is_improved(capture, finding):
                left[finding.id] = replace(finding, marks=finding.marks | {"rewords": capture["id"]})
            elif is_its_turn:
                replaced[finding.capture_id] = capture["id"]
                del left[finding.id]
            elif finding.kind == "correction" and _is_about(capture, turn):
                left[finding.id] = replace(finding, marks={"same_as": capture["id"]} | finding.marks)
        return list(left.values())

    def _quoting(self, turn: HumanTurn) -> list[Capture]:
        """Return the captures that quote words of this turn: any agent's, and those scanned from it or its session."""
        keys = (turn.id, turn.session.id, None)
        captures = {capture["id"]: capture for key in keys for capture in self._by_origin.get(key, [])}
        reworded = {capture.get("rewords") for capture in captures.values()}
        typed = Typed(turn.text if captures else "")
        return [one for one in captures.values() if one["id"] not in reworded and typed.holds(_words_of(one))]

    def _came_from(self, capture: Capture, turn: HumanTurn) -> bool:
        """Return whether this is the very turn that was captured, and not the same words said on another day."""
        if capture.get("turn") == turn.id or capture.get("session_id") == turn.session.id:
            return True
        if capture["id"] in self._traced or not _is_about(capture, turn):
            return False
        # Some clients give a capture no session id, and others one that is out of date after /clear.
        captured, typed = (parse_time(time) if time else None for time in (capture.get("ts"), turn.at))
        delay = (captured - typed).total_seconds() if captured and typed else 0
        if delay < -_CLOCK_SLACK or (delay > _LONGEST_TURN and "session_id" in capture):
            return False
        self._traced.add(capture["id"])
        return True

    @cached_property
    def _by_origin(self) -> dict[str | None, list[Capture]]:
        """Group scanned captures by turn (or session, if they name no turn), and agents' under None."""
        found: defaultdict[str | None, list[Capture]] = defaultdict(list)
        for name, data in self._files():
            if not _QUOTING_LINE.search(data):
                continue
            quoting = b"\n".join(filter(_QUOTING_LINE.search, data.split(b"\n")))
            for capture in read_lines(quoting, name).captures:
                finder = finder_of(capture)
                if finder == AGENT:
                    found[None].append(capture)
                elif finder and capture.get("client") == specstory.NAME:  # the original has other ids for its turns
                    found[capture.get("session_id", "")].append(capture)
                elif finder:
                    found[capture.get("turn") or capture.get("session_id", "")].append(capture)
        return found

    def _files(self) -> Iterator[tuple[str, bytes]]:
        """Yield each file of captures. The queue is first, so one that a reflect moves is never missed."""
        for folder in (self._home.queue, self._home.archive, layout.CLEANUPS.path(self._home)):
            for name in names_in(folder, suffix=".jsonl"):
                yield name, read_bytes(os.path.join(folder, name)) or b""


def _renamed(finding: Finding, replaced: dict[str, str]) -> Finding:
    """Point the finding at the earlier captures for which other findings were dropped."""
    marks = dict(finding.marks)
    if "same_as" in marks:
        marks["same_as"] = replaced.get(marks["same_as"], marks["same_as"])
    if "conflicts_with" in marks:
        marks["conflicts_with"] = [replaced.get(name, name) for name in marks["conflicts_with"]]
    return replace(finding, marks=marks)


def _words_of(capture: Capture) -> str:
    return capture.get("said") or capture["summary"]


def _is_raw(capture: Capture) -> bool:
    return finder_of(capture) == SCAN and "said" not in capture


def _is_improved(capture: Capture, finding: Finding) -> bool:
    """Return whether a model has worded what the capture only quoted."""
    return _is_raw(capture) and "model" in finding.marks and folded(finding.summary) != folded(capture["summary"])


def _is_about(capture: Capture, turn: HumanTurn) -> bool:
    """Return whether the capture is hub-wide, or of the turn's project."""
    if "project_key" not in capture or turn.place.checkout is None:
        return True
    project = turn.place.project
    keys = [*project.keys, *project.usual_keys] if project else []
    return capture["project_key"] in (turn.place.key, *keys)


def _best_match(capture: Capture, findings: list[Finding]) -> Finding | None:
    """Return the one finding that is the capture's lesson. A turn may hold others, which must not be lost."""
    scores = {}
    for finding in findings:
        likeness = shared_words(capture["summary"], finding.summary)
        is_named = finding.marks.get("same_as") == capture["id"]
        # A quote that takes in the whole turn overlaps each of its lessons, so something else has to agree.
        is_narrow = len(_words_of(capture)) < _WIDE * len(finding.text)
        agrees = is_narrow or likeness > 0 or "same_as" in finding.marks or _is_raw(capture)
        same_words = agrees and overlap(_words_of(capture), finding.text)
        if is_named or same_words or likeness >= _ALIKE or finding.kind == "candidate":
            scores[finding.id] = (is_named, likeness + same_words)
    return max((finding for finding in findings if finding.id in scores), key=lambda one: scores[one.id], default=None)
