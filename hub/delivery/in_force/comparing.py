"""Compares the notes with the baseline: what was in force, against what is, less what a person has decided."""

import os
from collections.abc import Callable, Iterator

from hub.delivery.check_notices import problem_mark
from hub.delivery.in_force.baseline import Baseline, Folder
from hub.delivery.in_force.history import History
from hub.delivery.in_force.holds import Hold, hold_of, loss
from hub.delivery.in_force.lapses import IF_MEANT, Lapse
from hub.delivery.sessions import short_hash
from hub.errors import HubError
from hub.home import layout
from hub.home.clock import iso
from hub.home.paths import Home, with_tilde
from hub.home.project_files import damaged_projects, project_with
from hub.home.projects import is_checkout_of, list_projects
from hub.home.text import one_line, storable
from hub.knowledge import queries
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.notes import load_note
from hub.knowledge.shelves import Shelf
from hub.knowledge.sources import TEAM_SOURCE

Accepts = Callable[[str], bool]  # whether the user accepts what became of the rule with this id

_FIELDS_THAT_ENFORCE = ("`enforce`", "`applies_to`", "`paths`", "`commands`", "`symbols`")


def note_lapses(index: Index, baseline: Baseline, accepts: Accepts) -> list[Lapse]:
    """Return the rules that hold less than they did, and bring the baseline up to date for all others."""
    lapses: list[Lapse] = []
    for number, shelf in index.numbered_shelves.items():
        if shelf.source in (OWN_SOURCE, TEAM_SOURCE):
            lapses += _Comparison(index, baseline, number, shelf, accepts).lapses()
    return [*lapses, *_lost_projects(index, baseline, accepts)]


def is_abandoned(home: Home, folder: Folder) -> bool:
    """Return whether a repository's folder of notes is no longer in a checkout of its project."""
    return bool(folder.checkout) and not is_checkout_of(home, folder.checkout, folder.project_id)


class _Comparison:
    """One shelf, against its entries."""

    def __init__(self, index: Index, baseline: Baseline, number: int, shelf: Shelf, accepts: Accepts) -> None:
        self._index = index
        self._baseline = baseline
        self._shelf = shelf
        self._accepts = accepts
        self._folder = Folder.of(index.home, shelf)
        self._history = History(shelf.checkout or index.home.root, shelf.folder)
        self._epoch = index.epoch
        self._notes = queries.notes_on(index, number)
        self._faults = queries.faults_on(index, number)

    def lapses(self) -> Iterator[Lapse]:
        if self._shelf.checkout:
            self._inherit()
        self._baseline.compared.add(self._folder)
        entries = self._baseline.entries.setdefault(self._folder, {})
        names = self._changed()
        learnings = self._index.numbered([self._notes[name][0] for name in names if name in self._notes])
        for name in names:
            number, _ = self._notes.get(name, (0, ""))
            before = entries[name].hold if name in entries else None
            learning = learnings.get(number)
            lapse = self._damage(name, before, learning) or self._lapse(name, before, learning)
            if lapse:
                yield lapse
            else:
                self._record(name, before, learning, f"{self._epoch}:{number}")

    def _changed(self) -> list[bytes]:
        """Return the files that are not as the baseline last found them."""
        entries = self._baseline.entries[self._folder]
        names = (entries.keys() | self._faults.keys()) - self._notes.keys()
        for name, (number, status) in self._notes.items():
            entry = entries.get(name)
            if entry is None and status != "active":
                continue
            if entry is None or entry.stamp != f"{self._epoch}:{number}":
                names.add(name)
        return sorted(names)

    def _inherit(self) -> None:
        """Expect here the rules of the project's checkouts that have moved or gone; in a new one, those of all."""
        baseline = self._baseline
        is_new = self._folder not in baseline.compared
        for other in {*baseline.entries, *baseline.compared} - {self._folder}:
            if not other.checkout or other.project_id != self._folder.project_id:
                continue
            has_gone = is_abandoned(self._index.home, other)
            if has_gone or is_new:
                self._take_from(other, move=has_gone)

    def _take_from(self, other: Folder, *, move: bool) -> None:
        baseline = self._baseline
        for name, entry in list(baseline.entries.get(other, {}).items()):
            if name not in baseline.entries.get(self._folder, ()):
                baseline.put(self._folder, name, entry.hold)
            if move:
                baseline.drop(other, name)
        if move:
            baseline.compared.discard(other)

    def _record(self, name: bytes, before: Hold | None, learning: Learning | None, stamp: str) -> None:
        if learning is None or learning.status != "active":
            self._baseline.drop(self._folder, name)
            return
        hold = hold_of(learning)
        if self._shelf.checkout and (before is None or before.branch):
            hold = hold._replace(branch=self._history.side_branch)
        self._baseline.put(self._folder, name, hold, stamp)

    def _damage(self, name: bytes, before: Hold | None, learning: Learning | None) -> Lapse | None:
        """Report a note that cannot be read as it was meant, whether or not it ever held. Only mending ends that."""
        fault, is_broken = self._faults.get(name, ("", False))
        if not is_broken and not any(field in fault for field in _FIELDS_THAT_ENFORCE):
            return None
        if learning and learning.status != "active":
            return None
        hold = before or (hold_of(learning) if learning else self._unknown(name))
        lapse = self._of(hold, f"Its note {self._shown(name)} is damaged: {fault}.", self._mending)
        if learning and fault == "; ".join(problem.removesuffix(".") for problem in learning.check_problems):
            lapse.mark = problem_mark(one_line(learning.summary), list(learning.check_problems))  # told either way
        return lapse

    def _lapse(self, name: bytes, before: Hold | None, learning: Learning | None) -> Lapse | None:
        if before is None or self._accepts(before.id):
            return None
        if before.branch and before.branch != self._history.branch:
            return None
        if learning and learning.status == "active":
            lost = loss(before, learning) or self._left_project(before, learning)
            cause = f"Its note {self._shown(name)} {lost}."
            return self._of(before, cause, f"{self._mending} {IF_MEANT}") if lost else None
        if self._shelf.source == TEAM_SOURCE:  # the team hub decides what it has, and a sync brings back the rest
            return None
        return self._switched_off(name, before, learning) if learning else self._missing(name, before)

    def _left_project(self, before: Hold, learning: Learning) -> str:
        """Say if a team's note has ceased to be its project's. It names that by keys, which the hub may mistype."""
        if not before.project_id or learning.project_id in (None, before.project_id):
            return ""
        project = project_with(list_projects(self._index.home), before.project_id)
        if project is None or learning.project_id in project.ids:
            return ""
        return f"no longer has a remote of {project.name} among the `keys` of its project.json"

    def _switched_off(self, name: bytes, before: Hold, learning: Learning) -> Lapse | None:
        is_replaced = learning.superseded_by and self._index.with_id(learning.superseded_by)
        if is_replaced or name in self._history.untouched or _has_expired(learning):
            return None
        cause = f"Its note {self._shown(name)} was marked {learning.status} outside Chain."
        return self._of(before, cause, f"{self._mending} {IF_MEANT}")

    def _missing(self, name: bytes, before: Hold) -> Lapse | None:
        if self._has_moved(before):
            return None
        folder = self._shown(b"").rstrip(os.sep)
        if name in self._history.tracked:
            remedy = f"`git status` names the file, and `git restore FILE` brings it back. {IF_MEANT}"
            return self._of(before, f"Its note is gone from {folder}.", remedy)
        if name not in self._history.in_any_commit:
            return self._of(before, f"Its note is not in {folder}.", f"{self._bringing_back(before)} {IF_MEANT}")
        branch = f"branch {storable(self._history.branch)}" if self._history.branch else "commit"
        cause = f"The {branch} that is checked out lacks its note in {folder}."
        lapse = self._of(before, cause, f"Merge or restore the note from a commit that has it. {IF_MEANT}")
        lapse.mark = short_hash(f"{before.id} {cause}")  # once for a branch, however often the user comes back to it
        return lapse

    @property
    def _mending(self) -> str:
        return "Mend the file." if self._shelf.source == OWN_SOURCE else "Have it mended on the team hub."

    def _bringing_back(self, before: Hold) -> str:
        if self._shelf.checkout:
            return "It was never committed: commit it where it was approved, or see `chain status` if it is gone."
        undo = f"chain undo {before.id}"
        return f"Bring the file back from a backup; or run `{undo}`, then reopen its proposal and approve it."

    def _has_moved(self, before: Hold) -> bool:
        """Return whether the rule holds as much from another file."""
        for learning in _in_force(self._index, before):
            if learning.project_id in (None, before.project_id) and not loss(before, learning):
                return True
        return False

    def _of(self, hold: Hold, cause: str, remedy: str) -> Lapse:
        checkout = ascii(self._shelf.checkout) if self._shelf.checkout else ""
        return Lapse(cause, remedy, id=hold.id, summary=hold.summary, project_id=hold.project_id, checkout=checkout)

    def _unknown(self, name: bytes) -> Hold:
        return Hold(storable(os.fsdecode(name)), "", self._folder.project_id, "", [], [])

    def _shown(self, name: bytes) -> str:
        return storable(with_tilde(self._shelf.path(name)))


def _lost_projects(index: Index, baseline: Baseline, accepts: Accepts) -> Iterator[Lapse]:
    """Report the rules of projects whose record is missing or broken, unless they hold in a project that took them."""
    home = index.home
    linked = {"", *(project.id for project in list_projects(home))}
    damaged = damaged_projects(home)
    unexplained = dict(damaged)
    for folder, entries in baseline.entries.items():
        if folder.project_id in linked:
            continue
        cause, remedy = _why_unlinked(home, folder.project_id, damaged.get(folder.project_id))
        for name, entry in list(entries.items()):
            hold = entry.hold
            if accepts(hold.id) or _in_force(index, hold):
                baseline.drop(folder, name)
            else:
                unexplained.pop(folder.project_id, None)
                yield Lapse(cause, remedy, id=hold.id, summary=hold.summary)
    for error in unexplained.values():
        yield Lapse(f"A project's rules are not in force. {storable(error.cause)}", error.remedy)


def _why_unlinked(home: Home, project_id: str, error: HubError | None) -> tuple[str, str]:
    if error:
        return storable(error.cause), error.remedy
    file = storable(with_tilde(layout.PROJECT.path(home, project_id)))
    return f"The project's record {file} is missing or empty.", f"Bring it back from a backup or git. {IF_MEANT}"


def _in_force(index: Index, hold: Hold) -> list[Learning]:
    found = index.with_id(hold.id)
    return [each for each in found if each.status == "active" and each.source in (OWN_SOURCE, TEAM_SOURCE)]


def _has_expired(learning: Learning) -> bool:
    try:
        expires = load_note(learning.file).expires
    except (HubError, OSError):
        return False
    return expires is not None and expires <= iso()
