"""The sessions and repositories that checks are tried on. One `Past` serves a whole batch, and reads each once."""

import functools
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from hub.checks.files import ChangedFiles, Files
from hub.checks.inspection import Inspection, inspect_call
from hub.checks.steps import FAILED, Steps
from hub.errors import Unavailable
from hub.home.projects import Place, locate
from hub.pipeline.intake.trial.repository import Repository
from hub.store.database import Store
from hub.transcripts.ledger import open_ledger
from hub.transcripts.replay import newest_files, seconds
from hub.transcripts.rounds import Call, Round, read_rounds
from hub.transcripts.sessions import Transcript, past_sessions, transcript_files

_SESSIONS_IN_MEMORY = 32


@dataclass(eq=False)
class Session:
    transcript: Transcript
    place: Place
    rounds: list[Round]
    repository: Repository

    @property
    def root(self) -> str:
        return self.repository.root

    @property
    def began(self) -> float:
        """When it began, or 0 if the transcript has no times."""
        times = [self.transcript.session.started, *(turn.at for each in self.rounds[:2] for turn in each.turns)]
        return next(filter(None, map(seconds, times)), 0)

    def files_before(self, calls: Iterable[Call]) -> Files:
        """Return the files as they were before these calls, as far as git and the calls tell.

        A file that the agent read before it changed it was there, even if git does not know it.
        """
        tree = self.repository.files_at(self.began)
        files = ChangedFiles(tree)
        seen: set[str] = set()
        for call in calls:
            seen.update(call.effects.written)
            viewed = set(call.effects.viewed) - seen if call.result == "ok" else set()
            for path in viewed:
                if not tree.exists(path):
                    files.put(path, None)
        return files

    def inspected(self, calls: list[Call], files: Files) -> list[Inspection]:
        """Return what each call did to the files, for any number of checks."""
        present = ChangedFiles(files)
        steps = Steps()
        inspections = []
        for call in calls:
            inspection = inspect_call(call.effects, self.root, present, steps.created)
            inspections.append(inspection)
            if call.outcome != FAILED or inspection.runs:
                steps.call_allowed(inspection)
                present.take_over(inspection.after)
        return inspections


class Past:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._place_of = functools.cache(functools.partial(locate, store.home))
        self.repository = functools.cache(Repository)
        self.transcript = functools.cache(_opened)
        self.session = functools.lru_cache(_SESSIONS_IN_MEMORY)(self._read)

    @functools.cached_property
    def files(self) -> dict[str, os.stat_result]:
        """Every transcript, newest first, with those that were named to a scan."""
        if self._store.is_team:
            return {}  # the sessions on its machine are its operator's, and not for the team to see
        files = transcript_files()
        with suppress(Unavailable), open_ledger(self._store.home, keep=False) as ledger:
            files += ledger.files()
        return newest_files(files)

    def transcripts(self, files: Iterable[str]) -> Iterator[Transcript]:
        return filter(None, map(self.transcript, files))

    def place(self, transcript: Transcript) -> Place:
        cwd = transcript.session.cwd
        return self._place_of(cwd) if cwd else Place(None, None)

    def _read(self, file: str) -> Session | None:
        transcript = self.transcript(file)
        if transcript is None:
            return None
        try:
            rounds = read_rounds(transcript)
        except OSError:  # its client has just cleared it away
            return None
        place = self.place(transcript)
        root = place.checkout.root if place.checkout else transcript.session.cwd
        return Session(transcript, place, rounds, self.repository(root or os.sep))


def _opened(file: str) -> Transcript | None:
    return next(past_sessions([file]), None)
