"""Which project a command or a file belongs to, so that each is judged by that project's rules."""

from __future__ import annotations

import os

from hub.delivery.lookup import Table
from hub.home.projects import locate
from hub.matching.effects import project_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

_MOST_FOLDERS = 200
_MOST_PATHS = 200


class Sites:
    """The table for each folder that a call reaches: another repository's or worktree's, else the session's."""

    def __init__(self, table: Table) -> None:
        self._own = table
        self._by_root = {table.root: table}
        self._by_folder = {table.root: table}

    def at(self, folder: str) -> Table:
        if folder not in self._by_folder:
            if len(self._by_folder) > _MOST_FOLDERS:
                return self._own
            self._by_folder[folder] = self._find(os.path.realpath(folder))
        return self._by_folder[folder]

    def of_file(self, path: str) -> Table:
        return self.at(os.path.dirname(path))

    def _find(self, folder: str) -> Table:
        own = self._own
        if self._is_plainly_own(folder):
            return own
        there = Table(own.home, locate(own.home, folder), own.connection)
        checkout = there.place.checkout
        if checkout is None:
            return own
        is_nested = own.place.project is not None and checkout.root.startswith(own.root + os.sep)
        if there.place.project is None and (is_nested or not checkout.is_git):
            return own
        return self._by_root.setdefault(checkout.root, there)

    def _is_plainly_own(self, folder: str) -> bool:
        """Return whether the folder is in the session's repository with no other between, which is quick to see."""
        checkout = self._own.place.checkout
        if checkout is None or not checkout.is_git:
            return False
        while folder.startswith(checkout.root + os.sep):
            if os.path.lexists(os.path.join(folder, ".git")):
                return False
            folder = os.path.dirname(folder)
        return folder == checkout.root


class Share:
    """The commands that a call runs in one project, and the paths that it names there, from their checkout's root."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.commands: list[list[str]] = []
        self.paths: list[str] = []


def table_shares(table: Table, call: CallEffects) -> list[Share]:
    """Divide a call among projects. The session's comes first, and includes its other worktrees."""
    sites = Sites(table)
    shares = {table.project_id: Share(table)}

    def share_of(there: Table) -> Share:
        return shares.setdefault(there.project_id, Share(there))

    for folder, words in zip(call.folders, call.commands, strict=True):
        share_of(sites.at(folder)).commands.append(words)
    for path in call.paths[:_MOST_PATHS]:
        there = sites.of_file(path)
        if there.place.checkout:
            share_of(there).paths += project_paths([path], there.root)
    return list(shares.values())
