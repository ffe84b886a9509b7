"""The changes to one client's files, gathered before any is made so that a refusal leaves all of them alone."""

import difflib
import os
from dataclasses import dataclass, field
from pathlib import Path

from hub.errors import Refused
from hub.home.files import read_verbatim, remove, replace_atomically
from hub.home.in_place import rewrite
from hub.home.paths import with_tilde
from hub.inbox.redact import redact


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None  # the text, or a link's target; None if there is no such file
    after: str | None
    is_link: bool = False

    @property
    def action(self) -> str:
        if self.after is None:
            return "remove"
        if self.is_link:
            return "link"
        return "edit" if self.before else "create"

    def diff(self) -> str:
        name = with_tilde(str(self.path))
        if self.is_link:
            sides = (("-", self.before), ("+", self.after))
            return "".join(f"{sign} {name} -> {with_tilde(target)}\n" for sign, target in sides if target)
        lines = difflib.unified_diff(
            (self.before or "").splitlines(),
            (self.after or "").splitlines(),
            fromfile="/dev/null" if self.before is None else name,
            tofile="/dev/null" if self.after is None else name,
            n=2,
            lineterm="",
        )
        return redact("\n".join(lines) + "\n")  # the lines around ours may hold the user's API keys


@dataclass
class SetupPlan:
    """The changes that connect or disconnect one client, and the notes to show with them.

    `theirs` names what looks like Chain's but was there first: an empty list or folder, a link, a permission.
    """

    theirs: set[str]
    is_first: bool = False  # Chain is not connected yet, so whatever is found now is the user's
    notes: list[str] = field(default_factory=list)
    _changes: dict[Path, Change] = field(default_factory=dict)

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def found(self, name: object) -> None:
        """Note something that is there already. Before the first setup, that makes it the user's."""
        if self.is_first:
            self.theirs.add(str(name))

    def must_keep(self, path: Path) -> bool:
        """Return whether a file has to stay even when nothing is left in it."""
        return str(path) in self.theirs or path.is_symlink()

    def read(self, path: Path) -> str | None:
        """Return a file's text as the plan has it so far."""
        if path not in self._changes:
            text = read_verbatim(path)
            self._changes[path] = Change(path, text, text)
        return self._changes[path].after

    def write(self, path: Path, text: str | None) -> None:
        self.read(path)
        self._changes[path] = Change(path, self._changes[path].before, text)

    def link(self, path: Path, target: str | None) -> None:
        before = os.readlink(path) if path.is_symlink() else None
        self._changes[path] = Change(path, before, target, is_link=True)

    def check(self) -> None:
        """Refuse the plan if a file is read-only or has changed since it was read."""
        for change in self.changes:
            target = change.path.parent if change.is_link else change.path.resolve()
            existing = next(path for path in (target, *target.parents) if path.exists())
            if not os.access(existing, os.W_OK) or not existing.stat().st_mode & 0o222:
                remedy = "Make it writable, or make by hand the changes that `chain setup --dry-run` shows."
                raise Refused("read_only", f"{existing} is read-only.", remedy)
            if not change.is_link and read_verbatim(change.path) != change.before:
                raise Refused("changed_meanwhile", f"{change.path} has just changed.", "Run `chain setup` again.")
            if existing.is_dir() and not any(existing.iterdir()):
                self.found(existing)

    def carry_out(self) -> None:
        for change in self.changes:
            if change.after is None:
                remove(change.path)
                self._remove_emptied(change.path.parent)
            elif change.is_link:
                remove(change.path)
                change.path.parent.mkdir(parents=True, exist_ok=True)
                change.path.symlink_to(change.after, target_is_directory=True)
            elif change.before is not None:
                rewrite(str(change.path), change.after)
            else:
                # The client will keep its keys in a settings file that we create.
                private = change.path.suffix in (".json", ".toml")
                replace_atomically(change.path, change.after, mode=0o600 if private else None)

    def _remove_emptied(self, folder: Path) -> None:
        while folder != Path.home() and str(folder) not in self.theirs:
            try:
                folder.rmdir()
            except OSError:
                return
            folder = folder.parent
