"""What git remembers of an instruction file, to tell an edit from a branch on which the file is older."""

import os
from collections.abc import Iterator

from hub.home.git import ask_git
from hub.home.text import folded
from hub.knowledge.on_file.finding import path_of, still_written
from hub.knowledge.on_file.parsing import statements_in
from hub.knowledge.on_file.rule import RuleFile

_MOST_VERSIONS = 40


class FileHistory:
    def __init__(self, root: str, file: str) -> None:
        self._root = root
        self._file = file
        self._name = os.path.relpath(os.path.realpath(path_of(root, file)), os.path.realpath(root))
        self._versions: dict[str, set[str]] = {}

    def last_version_with(self, text: str) -> set[str] | None:
        """Return the folded rules of the newest version on this branch that had this one, if any had."""
        return next((rules for rules in self._rules_by_commit("HEAD") if folded(text) in rules), None)

    def is_written_elsewhere(self, text: str) -> bool:
        """Return whether another branch or another worktree has the rule."""
        if any(folded(text) in rules for rules in self._rules_by_commit("--all", "--not", "HEAD")):
            return True
        listed = ask_git(self._root, "worktree", "list", "--porcelain") or ""
        worktrees = [line.removeprefix("worktree ") for line in listed.splitlines() if line.startswith("worktree ")]
        return any(still_written(worktree, self._file, text) for worktree in worktrees)

    def _rules_by_commit(self, *revisions: str) -> Iterator[set[str]]:
        count = f"--max-count={_MOST_VERSIONS}"
        commits = ask_git(self._root, "--literal-pathspecs", "rev-list", count, *revisions, "--", self._name) or ""
        for commit in commits.split():
            if commit not in self._versions:
                text = ask_git(self._root, "cat-file", "blob", f"{commit}:./{self._name}") or ""
                self._versions[commit] = {folded(rule.text) for rule in statements_in(text, RuleFile(self._file, ""))}
            yield self._versions[commit]
