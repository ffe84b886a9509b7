"""Which of SpecStory's histories a scan reads, and which of them it takes for the user's own words.

A history lies in the project, and is often committed. So it may be a colleague's, or a stranger's.
"""

import functools
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from hub.errors import Unavailable
from hub.home.paths import Home, is_within
from hub.home.project_files import known_checkouts
from hub.home.projects import locate
from hub.transcripts.ledger import Finding, open_ledger
from hub.transcripts.sessions import Transcript, transcript_files
from hub.transcripts.specstory import reader as specstory
from hub.transcripts.specstory.files import histories_in, project_folder, written_here

_SHORT_ID = 8  # the most that one client puts in a file's name


class Histories:
    def __init__(self, home: Home, named: Sequence[str]) -> None:
        self._home = home
        self._named = [os.path.abspath(name) for name in named]
        self._written_here = functools.cache(written_here)
        self.copies: list[str] = []  # left out, since the client's own transcript is read

    def of_projects(self) -> list[str]:
        """List those of the checkouts that Chain knows, and of the one in which it runs."""
        roots = [root for root in known_checkouts(self._home).values() if isinstance(root, str)]
        if here := locate(self._home).checkout:
            roots.append(here.root)
        return [path for root in dict.fromkeys(roots) for path in histories_in(root)]

    def each_session_once(self, paths: list[str]) -> list[str]:
        """Put the client's own transcript in the place of its copy. One that was read counts even when it is gone."""
        kept = []
        for path in paths:
            originals = self._originals(path)
            if originals:
                self.copies.append(path)
                kept += [original for original in originals if self._transcripts[original]]
            else:
                kept.append(path)
        return list(dict.fromkeys(kept))

    def is_users(self, path: str) -> bool:
        """Return whether the user has named the history or its folder, or else git did not bring it."""
        project = project_folder(path)
        folders = [name for name in self._named if project and not is_within(project, name)]
        if path in self._named or any(is_within(path, folder) for folder in folders):
            return True
        folder, name = os.path.split(path)
        return name in self._written_here(folder)

    def marked(self, transcript: Transcript, findings: list[Finding]) -> list[Finding]:
        """Mark the findings of a history that may be someone else's, so that they wait for a person."""
        if not (findings and transcript.is_history) or self.is_users(transcript.path):
            return findings
        doubt = "in a history that someone else may have written"
        return [replace(one, history=transcript.path, reason=f"{one.reason} ({doubt})") for one in findings]

    def _originals(self, path: str) -> list[str]:
        """Return the transcripts of a history's session. Every client has the session's id in their paths."""
        try:
            session = specstory.session(path)
        except OSError:  # the scan says why
            return []
        if session is None:
            return []
        ending = f"-{session.id[:_SHORT_ID]}.json"
        return [file for file in self._transcripts if session.id in file or ending in file]

    @functools.cached_property
    def _transcripts(self) -> dict[str, bool]:
        """Return the clients' own transcripts, each with whether it is still in their folders."""
        read = []
        with suppress(Unavailable), open_ledger(self._home, keep=False) as ledger:
            read = [file for file in ledger.files() if not file.lower().endswith(".md")]
        named = [file for file in self._named if os.path.isfile(file) and not file.lower().endswith(".md")]
        return dict.fromkeys(read, False) | dict.fromkeys(transcript_files() + named, True)
