"""What git says of a folder of notes, which tells a pull or another branch from an accident. Each is asked once."""

import os
from functools import cached_property

from hub.home.git import ask_git

_TRUNKS = ("main", "master")


class History:
    def __init__(self, root: str, folder: str) -> None:
        self._root = root
        self._folder = os.path.relpath(folder, root)

    @cached_property
    def branch(self) -> str:
        """The branch that is checked out; empty on a detached commit, and outside git."""
        return (ask_git(self._root, "symbolic-ref", "--short", "-q", "HEAD") or "").strip()

    @cached_property
    def side_branch(self) -> str:
        """The branch, unless it is the one that the others start from."""
        if not self.branch or self.branch in _TRUNKS:
            return ""
        default = ask_git(self._root, "symbolic-ref", "--short", "-q", "refs/remotes/origin/HEAD") or ""
        return "" if default.strip() == f"origin/{self.branch}" else self.branch

    @cached_property
    def tracked(self) -> set[bytes]:
        return self._names("ls-files")

    @cached_property
    def untouched(self) -> set[bytes]:
        """The files that are just as git has them."""
        return self.tracked - self._names("ls-files", "--modified")

    @cached_property
    def in_any_commit(self) -> set[bytes]:
        return self._names("log", "--all", "--name-only", "--no-renames", "--no-show-signature", "--format=")

    def _names(self, *question: str) -> set[bytes]:
        answer = ask_git(self._root, *question, "-z", "--", self._folder) or ""
        return {os.fsencode(os.path.basename(path.strip("\n"))) for path in answer.split("\0") if path}
