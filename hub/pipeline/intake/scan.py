"""Reads what is new in agents' transcripts, and keeps what it finds for a person to pick. It asks no model."""

import functools
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hub.clients.database import is_database
from hub.clients.events import TranscriptHeader
from hub.clients.registry import titles
from hub.delivery.unknowns import KEPT_DAYS, RECORD, SESSION, note_unknown
from hub.errors import Invalid, NotFound, Refused
from hub.home.clock import DAY, now
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place, locate
from hub.home.text import counted
from hub.pipeline.intake.findings import FileFindings, LocalJudge
from hub.pipeline.intake.histories import Histories
from hub.transcripts.ledger import Cursor, Finding, Ledger, open_ledger, stamp_of
from hub.transcripts.sessions import (
    Transcript,
    client_keeping,
    is_unstarted,
    open_transcript,
    status_of,
    stored_sessions,
    transcript_files,
)

_CANDIDATE_SHARE = 0.3  # of the human turns
_FEW_TURNS = 50  # too few for a share to mean anything
_PLAIN_SCORE = 0.5
_SURE_SCORE = 0.7  # kept however many there are: some people do little but correct


class Selection:
    """Which sessions a scan is about: these files and folders, or else all that were saved on this machine."""

    def __init__(
        self,
        home: Home,
        files: Sequence[str] | None = None,
        *,
        linked_only: bool = False,
        project_id: str | None = None,
        since: str | None = None,
    ) -> None:
        self.home = home
        self.is_named = bool(files)
        self.histories = Histories(home, files or ())
        found = _named_files(files) if files else transcript_files() + self.histories.of_projects()
        self.paths = self.histories.each_session_once(found)
        self.since = since  # a UTC time; a turn that has none counts as old
        self._linked_only = linked_only
        self._project_id = project_id
        # A session that names no folder belongs where the command runs, as any capture does.
        self.place_of = functools.cache(functools.partial(locate, home))

    def folder_of(self, turn_cwd: str | None, session_cwd: str | None) -> str | None:
        """Return the folder that tags a turn: its own, unless that is a mere subfolder of the session's."""
        if not (turn_cwd and session_cwd):
            return turn_cwd or session_cwd
        place = self.place_of(turn_cwd)
        is_a_project = place.project or (place.checkout and place.checkout.is_git)
        is_below = turn_cwd.startswith(os.path.join(session_cwd, ""))
        return session_cwd if is_below and not is_a_project and self.place_of(session_cwd).checkout else turn_cwd

    def setting_of(self, session: TranscriptHeader, turn_cwd: str | None) -> tuple[TranscriptHeader, Place]:
        """Return the session as it stood at a turn, and its place."""
        folder = self.folder_of(turn_cwd, session.cwd)
        return replace(session, cwd=folder), self.place_of(folder)

    def covers(self, cwd: str | None) -> bool:
        if not (self._linked_only or self._project_id):
            return True
        project = self.place_of(cwd).project if cwd else None
        return project is not None and self._project_id in (None, project.id)

    def open_to_a_model(self, cwd: str | None) -> bool:
        """Return whether a model may read the session: only in linked projects, or in named files."""
        is_linked = cwd is not None and self.place_of(cwd).project is not None
        return self.covers(cwd) and (self.is_named or is_linked)

    def is_recent(self, at: str | None) -> bool:
        return self.since is None or (at or "") >= self.since


@dataclass
class Scan:
    findings: list[Finding] = field(default_factory=list)  # all that wait for a decision
    new: set[str] = field(default_factory=set)  # the ids of those that this scan found
    transcripts: int = 0
    turns: int = 0  # the human turns that this scan read, less bare go-aheads
    warnings: list[str] = field(default_factory=list)
    unknown: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by client, kind and name


def scan(selection: Selection, *, dry_run: bool = False, progress: Progress = silently) -> Scan:
    """Find standing rules, candidates and suspicious turns. Nothing is captured."""
    result = Scan(transcripts=len(selection.paths))
    with open_ledger(selection.home, keep=not dry_run) as ledger:
        judge = LocalJudge(selection.home)
        ledger.forget(finding.id for finding in ledger.waiting(selection.histories.copies))
        new = _catch_up(selection, ledger, judge, result, progress)
        ledger.forget(finding.id for finding in _weak_candidates(new, result.turns))
        ledger.settle([finding.id for finding in new if finding.capture_id in judge.earlier.ids])
        result.findings = waiting_in(selection, ledger)
    result.new = {finding.id for finding in new} & {finding.id for finding in result.findings}
    if not dry_run:
        for unknown, times in result.unknown.items():
            note_unknown(selection.home, *unknown, times)
    return result


def waiting_in(selection: Selection, ledger: Ledger) -> list[Finding]:
    findings = ledger.waiting(selection.paths if selection.is_named else None)
    return [finding for finding in findings if selection.covers(finding.cwd) and selection.is_recent(finding.at)]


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
        else:
            paths += _sessions_in(name, path)
    return list(dict.fromkeys(paths))


def _sessions_in(name: str, path: str) -> list[str]:
    try:
        if is_database(path):
            return stored_sessions(path)
        if open_transcript(path) or is_unstarted(path):
            return [path]
    except OSError as error:
        cause = f"{name} cannot be read: {error.strerror}."
        raise Invalid("not_a_transcript", cause, "Give the file as the client wrote it.") from None
    cause = f"{name} is not a transcript of {titles('or')}, nor a history of SpecStory's."
    remedy = "Give the file as the client wrote it: UTF-8, one JSON object a line, with LF or CRLF line ends."
    raise Invalid("not_a_transcript", cause, remedy)


def _catch_up(
    selection: Selection, ledger: Ledger, judge: LocalJudge, result: Scan, progress: Progress
) -> list[Finding]:
    """Read each file that has changed. Returns the findings that were never seen before."""
    changed = _changed(ledger, selection.paths, result.warnings)
    total = sum(size for _, _, size in changed)
    new: list[Finding] = []
    turns: set[str] = set()
    done = 0

    def reached(offset: int) -> None:
        progress(done + offset, total)

    for path, cursor, size in changed:
        try:
            if transcript := _open(selection, path, result):
                found = judge.read_on(transcript, cursor, selection.setting_of, reached)
                new += ledger.advance(path, found.cursor, selection.histories.marked(transcript, found.findings))
                turns |= found.turns
                _note_passed_over(transcript, found, result)
        except OSError as error:
            result.warnings.append(f"{path}: {error.strerror}.")
        done += size
        progress(done, total)
    result.turns = len(turns)
    return new


def _note_passed_over(transcript: Transcript, found: FileFindings, result: Scan) -> None:
    if found.unreadable:
        lines = counted(found.unreadable, "line")
        result.warnings.append(f"{transcript.path}: skipped {lines}, damaged or over 16 MiB.")
    if not (found.unknown and _is_new(transcript.path)):
        return
    client = transcript.session.client
    result.unknown.update({(client, RECORD, kind): times for kind, times in found.unknown.items()})
    if found.is_opaque:
        result.unknown[client, SESSION, os.path.basename(transcript.path)] = 1


def _is_new(path: str) -> bool:
    """Return whether a transcript tells of the format that its client writes now."""
    return now() - status_of(path).st_mtime < KEPT_DAYS * DAY


def _open(selection: Selection, path: str, result: Scan) -> Transcript | None:
    transcript = open_transcript(path)
    if transcript is None:
        if not is_unstarted(path):
            result.warnings.append(f"{path}: not read, since it is in no format that Chain knows.")
            if (client := client_keeping(path)) and _is_new(path):
                result.unknown[client, SESSION, os.path.basename(path)] = 1
        return None
    if transcript.is_drafting or not selection.covers(transcript.session.cwd):
        return None
    return transcript


def _changed(ledger: Ledger, paths: list[str], warnings: list[str]) -> list[tuple[str, Cursor, int]]:
    changed = []
    for path in paths:
        try:
            status, cursor = status_of(path), ledger.cursor(path)
        except FileNotFoundError:  # the client has just cleared it away
            continue
        except OSError as error:
            warnings.append(f"{path}: {error.strerror}.")
            continue
        if cursor.stamp != stamp_of(status):
            changed.append((path, cursor, status.st_size))
    return changed


def _weak_candidates(new: list[Finding], turns: int) -> list[Finding]:
    """Return the candidates that are not worth offering: all but the best share.

    A share also works for people who write unlike the training data, where a threshold on the score would not.
    """
    candidates = [finding for finding in new if finding.kind == "candidate"]
    candidates.sort(key=lambda finding: -finding.score)
    weak = candidates[int(_CANDIDATE_SHARE * turns) :]
    least = _PLAIN_SCORE if turns < _FEW_TURNS else _SURE_SCORE
    return [finding for finding in weak if finding.score < least]
