"""Export: a repository's path-scoped rules become a client's own rule files, one for each rule.

It works in any clone, with or without a home. Each file is replaced in one step and says for itself that it is
Chain's, so a run that was killed is finished by the next.
"""

import os
from contextlib import nullcontext, suppress
from dataclasses import dataclass

from hub.clients.exports import receipt_file
from hub.clients.rule_formats import repeats
from hub.errors import HubError, NotFound
from hub.home import layout
from hub.home.destinations import REPO
from hub.home.files import names_in, read_verbatim, remove, replace_atomically
from hub.home.in_place import clear_left_overs
from hub.home.paths import Home
from hub.home.projects import Place
from hub.home.text import counted
from hub.knowledge.notes import read_note
from hub.knowledge.on_file.rule import is_private
from hub.pipeline.write.diffs import file_diff
from hub.pipeline.write.export_survey import Change, Notes, clients_exported, read_notes, require_inside, survey
from hub.pipeline.write.export_text import receipt_text


@dataclass(frozen=True)
class Exported:
    rules: int
    written: list[str]  # from the checkout's root
    removed: list[str]
    problems: list[HubError]
    remarks: list[str]
    diff: str
    is_current: bool  # whether the rule files agreed with the notes before


def export(home: Home, place: Place, client: str, *, dry_run: bool = False, removing: bool = False) -> Exported:
    """Write or remove what can be, and leave each file that has a problem as it is."""
    if place.checkout is None:
        raise NotFound("no_checkout", "This folder is in no project.", "Run `chain export` in a repository.")
    root = place.checkout.root
    must_wait = os.path.isdir(home.root) and not dry_run
    with layout.PIPELINE_LOCK.lock(home) if must_wait else nullcontext():
        found = survey(root, client, Notes() if removing else read_notes(root))
        receipt = _receipt_changes(root, client, removing)
        changes = [*found.changes, *receipt] if removing else [*receipt, *found.changes]
        if not dry_run:
            for change in changes:
                _make(root, change)
    labelled = {os.path.relpath(change.file, root): change for change in changes}
    lacks_receipt = bool(receipt) and (removing or found.exported > 0)
    remarks = [*found.remarks, *repeats([client, *clients_exported(root)]), *_kept_private(home, place)]
    return Exported(
        rules=found.exported,
        written=[label for label, change in labelled.items() if change.after is not None],
        removed=[label for label, change in labelled.items() if change.after is None],
        problems=list(found.problems.values()),
        remarks=[] if removing else remarks,
        diff="".join(file_diff(label, change.before, change.after) for label, change in labelled.items()),
        is_current=not (found.changes or found.problems or lacks_receipt),
    )


def _kept_private(home: Home, place: Place) -> list[str]:
    """Name the project's path-scoped rules that are in private memory, where a new rule goes by default."""
    ids = []
    for folder in place.project.folders(home) if place.project else ():
        for name in names_in(folder, "L-", ".md"):
            with suppress(HubError, OSError):
                learning = read_note(os.path.join(folder, name))
                can_be_shared = not is_private(learning.adopted_from or "")
                if learning.status == "active" and learning.applies_to.paths and can_be_shared:
                    ids.append(learning.id)
    if not ids:
        return []
    cause = f"Private memory, which is never exported, has {counted(len(ids), 'rule')} with paths."
    return [f"{cause} To share one: `chain edit {ids[0]} --destination {REPO.name}`."]


def _receipt_changes(root: str, client: str, removing: bool) -> list[Change]:
    file = receipt_file(root, client)
    require_inside(root, file)
    before = read_verbatim(file)
    if removing:
        return [] if before is None else [Change(file, before, None)]
    return [Change(file, None, receipt_text(client))] if before is None else []


def _make(root: str, change: Change) -> None:
    clear_left_overs(change.file)
    if change.after is not None:
        replace_atomically(change.file, change.after)
        return
    remove(change.file)
    folder = os.path.dirname(change.file)
    while folder != root and not os.path.islink(folder) and not os.listdir(folder):
        os.rmdir(folder)
        folder = os.path.dirname(folder)
