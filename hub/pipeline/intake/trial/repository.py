"""What git remembers of a project: its files at an earlier time, and its recent commits."""

import os
from collections.abc import Iterator
from functools import cached_property

from hub.checks.files import LARGEST_TEXT, DiskFiles
from hub.checks.touched import TouchedFile
from hub.delivery.diffs.reading import commit_files
from hub.delivery.diffs.repository import Commit, recent_commits
from hub.errors import Refused
from hub.home.git import ask_git

_MOST_LISTED = 2000  # commits, among which those before a correction are looked for
# Each of these takes a run of git.
_MOST_COMMITS = 50
_MOST_TEXTS = 100


class Repository:
    """Each question is put to git once. A folder that is no repository has no files and no commits."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._trees: dict[str, Tree] = {}
        self._texts: dict[str, str | None] = {}
        self._touched: dict[str, list[TouchedFile]] = {}

    def files_at(self, moment: float) -> "Tree":
        """Return the files of the last commit before a moment, or of the first commit if all are later."""
        first = self._timeline[-1][1] if self._timeline else ""
        commit = next((commit for at, commit in self._timeline if at <= moment), first)
        return self._trees.setdefault(commit, Tree(self, commit))

    def blob_text(self, blob: str) -> str | None:
        if blob not in self._texts and len(self._texts) < _MOST_TEXTS:
            self._texts[blob] = ask_git(self.root, "cat-file", "blob", blob)
        return self._texts.get(blob)

    def commits_before(self, moment: float) -> Iterator[tuple[Commit, list[TouchedFile]]]:
        """Yield the newest commits before a moment, each with its changes. Merges and the root commit are left out."""
        earlier = [commit for commit in self._commits if commit.at < int(moment)]
        for commit in earlier[:_MOST_COMMITS]:
            if touched := self._changes(commit):
                yield commit, touched

    @cached_property
    def _timeline(self) -> list[tuple[int, str]]:
        listed = ask_git(self.root, "rev-list", "--first-parent", "--timestamp", "--max-count=5000", "HEAD", "--")
        return [(int(at), commit) for at, commit in map(str.split, (listed or "").splitlines())]

    @cached_property
    def _commits(self) -> list[Commit]:
        return recent_commits(self.root, _MOST_LISTED)

    def _changes(self, commit: Commit) -> list[TouchedFile]:
        if commit.id not in self._touched:
            try:
                self._touched[commit.id] = commit_files(self.root, commit)
            except Refused:  # as in a partial clone; it makes one sample fewer
                self._touched[commit.id] = []
        return self._touched[commit.id]


class Tree(DiskFiles):
    """The files of one commit, at the paths that they have in the checkout."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._commit = commit

    def exists(self, path: str) -> bool:
        return self.real(path) in self._blobs or self.real(path) in self._folders

    def text(self, path: str) -> str | None:
        blob = self._blobs.get(self.real(path))
        return self._repository.blob_text(blob) if blob else None

    def names(self, path: str) -> list[str] | None:
        names = self._folders.get(self.real(path))
        return None if names is None else sorted(names)

    @cached_property
    def _blobs(self) -> dict[str, str | None]:
        """Each file's blob, or None if its text is not to be read."""
        root = self._repository.root
        listed = ask_git(root, "ls-tree", "-r", "-l", "-z", self._commit) if self._commit else None
        blobs = {}
        for entry in (listed or "").split("\0")[:-1]:
            facts, _, name = entry.partition("\t")
            _, kind, blob, size = facts.split()
            is_readable = kind == "blob" and size.isdecimal() and int(size) <= LARGEST_TEXT
            blobs[os.path.join(root, name)] = blob if is_readable else None
        return blobs

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        folders: dict[str, set[str]] = {}
        for path in self._blobs:
            folder, name = os.path.split(path)
            while name and name not in folders.setdefault(folder, set()):
                folders[folder].add(name)
                folder, name = os.path.split(folder)
        return folders
