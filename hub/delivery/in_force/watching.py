"""Keeps the baseline in step with publishing, and leaves the lapses for hooks and `doctor`."""

import os
from contextlib import suppress

from hub.delivery.check_filing import is_guard, mark_of
from hub.delivery.check_marks import mark_seen
from hub.delivery.in_force.baseline import Baseline, Folder, open_baseline
from hub.delivery.in_force.comparing import Accepts, is_abandoned, note_lapses
from hub.delivery.in_force.holds import hold_of
from hub.delivery.in_force.lapses import Lapse, read_lapses, write_lapses
from hub.delivery.in_force.supply import home_lapses, source_lapses, sync_lapses
from hub.errors import HubError
from hub.home import layout
from hub.home.paths import Home
from hub.knowledge import queries
from hub.knowledge.index import Index, mending
from hub.knowledge.learning import OWN_SOURCE
from hub.knowledge.notes import read_note


def watch(index: Index, files: list[str] | None, *, approved: bool) -> None:
    """Follow a publishing of these files, or of all. In a home that cannot be written, delivery goes on without it."""
    with suppress(OSError):
        if files is None:
            review(index)
        elif approved:
            forget_withdrawn(index.home, files)
            _record_approved(index, files)


@mending
def review(index: Index, accepts: Accepts = lambda _: False) -> list[Lapse]:
    """Return what is out of force, as seen from the index's place. The index must be fresh."""
    home = index.home
    with open_baseline(home) as baseline:
        if not baseline.compared:
            _trust_present_guards(index)
        lapses = note_lapses(index, baseline, accepts)
        lapses += [*source_lapses(index, accepts), *sync_lapses(home), *home_lapses(home)]
        write_lapses(home, lapses + _in_other_checkouts(index, baseline))
    return lapses


def forget_withdrawn(home: Home, files: list[str]) -> None:
    """Expect no more the notes among these files that a person has just retired, replaced or undone."""
    withdrawn = [file for file in files if file.endswith(".md") and not _is_active(file)]
    if not withdrawn:
        return
    with suppress(OSError), open_baseline(home, withdrawn) as baseline:
        ids = set()
        for file in withdrawn:
            ids |= _forget(home, baseline, file)
        for record in (layout.LAPSES, layout.MOVED_CHECKS):
            write_lapses(home, [lapse for lapse in read_lapses(home, record) if lapse.id not in ids], record)


def _forget(home: Home, baseline: Baseline, file: str) -> set[str]:
    """Drop a note's entry, also from where its checkout was before it moved. Return the ids that were dropped."""
    name = os.fsencode(os.path.basename(file))
    ids = set()
    for folder, entries in baseline.entries.items():
        if name in entries and (_lies_in(file, home.path(folder.path)) or is_abandoned(home, folder)):
            ids.add(entries[name].hold.id)
            baseline.drop(folder, name)
    return ids


def _is_active(file: str) -> bool:
    try:
        return read_note(file).status == "active"
    except (HubError, OSError):
        return os.path.exists(file)


@mending
def _record_approved(index: Index, files: list[str]) -> None:
    """Expect new rules at once, so that one which is lost before the next refresh is missed too."""
    shelves = queries.all_shelves(index)
    with open_baseline(index.home, files) as baseline:
        for number, (shelf, _) in shelves.items():
            if shelf.source != OWN_SOURCE:
                continue
            folder = Folder.of(index.home, shelf)
            names = [os.fsencode(os.path.basename(file)) for file in files if _lies_in(file, shelf.folder)]
            for name, learning in queries.notes_named(index, number, names).items():
                if learning.status == "active" and name not in baseline.entries.get(folder, ()):
                    baseline.put(folder, name, hold_of(learning))


def _lies_in(file: str, folder: str) -> bool:
    return os.path.realpath(os.path.dirname(file)) == os.path.realpath(folder)


def _in_other_checkouts(index: Index, baseline: Baseline) -> list[Lapse]:
    """Return the lapses that a refresh elsewhere has found, and whose session may not have told of them yet."""
    here = {shelf.checkout for shelf in index.shelves}
    others = {ascii(folder.checkout) for folder in baseline.compared if folder.checkout not in here}
    return [lapse for lapse in read_lapses(index.home) if lapse.checkout in others]


def _trust_present_guards(index: Index) -> None:
    """Count the guards that were here before the baseline as known: Chain 0.1.0 kept no record of approving them."""
    marks = [mark_of(learning) for learning in queries.stopping(index) if is_guard(learning)]
    if marks:
        mark_seen(index.home, marks)
