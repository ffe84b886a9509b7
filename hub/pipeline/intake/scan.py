"""Finds corrections and suspicious turns in agents' transcripts, and captures those that are picked."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from hub.errors import Invalid, NotFound, Refused
from hub.home.files import names_in, read_bytes
from hub.home.ids import pick_id
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place, locate
from hub.home.settings import settings_or_defaults
from hub.home.text import counted
from hub.inbox.batches import cleanup_folder
from hub.inbox.capture import append_captures, make_capture
from hub.inbox.record import Capture
from hub.pipeline.intake.findings import read_on
from hub.transcripts.ledger import Cursor, Finding, Ledger, capture_id_for, open_ledger, stamp_of
from hub.transcripts.sessions import is_unstarted, open_transcript, transcript_files


@dataclass
class Scan:
    findings: list[Finding] = field(default_factory=list)  # all that wait for a decision, newest first
    new: set[str] = field(default_factory=set)  # the ids of those that this scan found
    transcripts: int = 0
    warnings: list[str] = field(default_factory=list)


def scan(
    home: Home,
    files: Sequence[str] | None = None,
    *,
    linked_only: bool = False,
    dry_run: bool = False,
    progress: Progress = silently,
) -> Scan:
    """Reads what is new in these files and folders, or else in all the clients' sessions. It captures nothing."""
    paths = _named_files(files) if files else transcript_files()
    place_of = functools.cache(functools.partial(locate, home))

    def wanted(cwd: str | None) -> bool:
        return not linked_only or (cwd is not None and place_of(cwd).project is not None)

    result = Scan(transcripts=len(paths))
    with open_ledger(home, keep=not dry_run) as ledger:
        result.new = set(_catch_up(home, ledger, paths, wanted, place_of, progress, result.warnings))
        if new := {capture_id_for(finding_id): finding_id for finding_id in result.new}:
            ledger.settle(new[capture_id] for capture_id in _capture_ids(home, set(new)))
        result.findings = [finding for finding in ledger.waiting(paths if files else None) if wanted(finding.cwd)]
    return result


def find_turns(
    home: Home, files: Sequence[str] | None = None, *, linked_only: bool = False, progress: Progress = silently
) -> list[Finding]:
    return scan(home, files, linked_only=linked_only, progress=progress).findings


def waiting_findings(home: Home) -> list[Finding]:
    """What earlier scans found and nobody has decided on. It reads no transcript."""
    with open_ledger(home, keep=False) as ledger:
        return ledger.waiting()


def pick_findings(home: Home, findings: Sequence[Finding], typed_ids: Iterable[str]) -> list[Finding]:
    """The findings that these ids or prefixes mean, less those that are already captured or dismissed."""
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


def decide_findings(home: Home, typed_ids: Iterable[str], *, capture: bool, actor: str) -> int:
    """Captures or dismisses findings that an earlier scan showed. Returns how many were still waiting."""
    findings = pick_findings(home, waiting_findings(home), typed_ids)
    if capture:
        return len(capture_findings(home, findings, actor=actor))
    dismiss_findings(home, findings)
    return len(findings)


def capture_findings(home: Home, findings: Sequence[Finding], *, actor: str | None = None) -> list[Capture]:
    """Queues a capture for each, oldest first. One that was captured or dismissed meanwhile is passed over."""
    if not findings:
        return []
    place_of = functools.cache(functools.partial(locate, home))
    with open_ledger(home) as ledger:
        settled = ledger.settled()
        chosen = {finding.capture_id: finding for finding in reversed(findings) if finding.id not in settled}
        queued = _capture_ids(home, set(chosen))  # by a run that was killed before it could note them
        fresh = sorted((chosen[key] for key in chosen if key not in queued), key=lambda finding: finding.at or "")
        captures = [_as_capture(home, finding, place_of(finding.cwd), actor) for finding in fresh]
        append_captures(home, captures)
        ledger.settle(finding.id for finding in chosen.values())
    return captures


def dismiss_findings(home: Home, findings: Sequence[Finding]) -> None:
    if findings:
        with open_ledger(home) as ledger:
            ledger.settle(finding.id for finding in findings)


def scan_linked(home: Home, progress: Progress = silently) -> int:
    """If the user has turned it on, captures the corrections in linked projects' sessions. Returns how many."""
    if not settings_or_defaults(home)["brainPipeline.scanTranscripts"]:
        return 0
    findings = find_turns(home, linked_only=True, progress=progress)
    return len(capture_findings(home, [finding for finding in findings if finding.kind == "correction"]))


def _named_files(names: Sequence[str]) -> list[str]:
    paths = []
    for name in names:
        path = os.path.abspath(name)
        if os.path.isdir(path):
            paths += transcript_files([path])
        elif not os.path.exists(path):
            raise NotFound("unknown_file", f"There is no file {name}.", "Leave it out to scan every client's sessions.")
        elif not os.path.isfile(path):
            raise Refused("not_a_file", f"{name} is a pipe or a device.", "Save the transcript to a file first.")
        elif open_transcript(path) or is_unstarted(path):
            paths.append(path)
        else:
            cause = f"{name} is not a transcript of Claude Code, Codex, Gemini CLI or Pi."
            remedy = "Give the file as the client wrote it: UTF-8, one JSON object a line, with LF or CRLF line ends."
            raise Invalid("not_a_transcript", cause, remedy)
    return list(dict.fromkeys(paths))


def _catch_up(
    home: Home,
    ledger: Ledger,
    paths: list[str],
    wanted: Callable[[str | None], bool],
    place_of: Callable[[str | None], Place],
    progress: Progress,
    warnings: list[str],
) -> list[str]:
    limit = settings_or_defaults(home)["maxExcerptChars"]
    changed = _changed(ledger, paths)
    new, done, total = [], 0, sum(size for _, _, size in changed)
    for path, cursor, size in changed:
        try:
            transcript = open_transcript(path)
            if transcript and not transcript.is_drafting and wanted(cwd := transcript.session.cwd):
                reached = functools.partial(lambda before, offset: progress(before + offset, total), done)
                project = place_of(cwd).name  # with no folder, where the command runs, as for any capture
                reading = read_on(home, transcript, cursor, project=project, excerpt_limit=limit, reached=reached)
                new += ledger.advance(path, reading.cursor, reading.findings)
                if reading.unreadable:
                    warnings.append(f"{path}: skipped {counted(reading.unreadable, 'line')}, damaged or over 16 MiB.")
        except OSError as error:
            warnings.append(f"{path}: {error.strerror}.")
        done += size
        progress(done, total)
    return new


def _changed(ledger: Ledger, paths: list[str]) -> list[tuple[str, Cursor, int]]:
    changed = []
    for path in paths:
        try:
            status, cursor = os.stat(path), ledger.cursor(path)
        except FileNotFoundError:  # the client has just cleared it away
            continue
        if cursor.stamp != stamp_of(status):
            changed.append((path, cursor, status.st_size))
    return changed


def _as_capture(home: Home, finding: Finding, place: Place, actor: str | None) -> Capture:
    given = {
        "id": finding.capture_id,
        "event": "correction" if finding.kind == "correction" else "failure",
        "summary": finding.summary,
        "details": finding.reason if finding.kind == "suspicious" else None,
        "excerpt": finding.excerpt,
        "story": True,  # a raw turn is seldom a rule yet
        "session_id": finding.session_id,
        "client": finding.client,
        "actor": actor,
    } | ({"ts": finding.at} if finding.at else {})
    if finding.cwd and (place.project or (place.checkout and os.path.isdir(place.checkout.root))):
        return make_capture(home, given, place)
    # The folder is unknown, gone or on another machine. The name can still be matched with a project's.
    return make_capture(home, given | {"repo_hint": finding.project})


def _capture_ids(home: Home, wanted: set[str]) -> set[str]:
    """Those of the ids that are in the inbox, the archive or a cleanup backup."""
    found: set[str] = set()
    for folder in (home.queue, home.archive, cleanup_folder(home)):
        for name in names_in(folder, suffix=".jsonl"):
            ids = re.findall(rb'"id": ?"(C-[a-z0-9]{12})"', read_bytes(os.path.join(folder, name)) or b"")
            found |= wanted.intersection(map(bytes.decode, ids))
    return found
