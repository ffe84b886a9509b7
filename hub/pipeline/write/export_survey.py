"""How a checkout's export for one client differs from its notes. It needs no home, and never writes."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from hub.clients.exports import FILE_PREFIX, export_stem, receipt_file
from hub.clients.rule_formats import EXPORTED, FORMATS, globs_for, loads_itself
from hub.delivery.diffs.notes import note_files
from hub.errors import HubError, Refused, as_hub_error
from hub.home.destinations import REPO
from hub.home.files import names_in, read_verbatim
from hub.home.paths import is_within
from hub.knowledge.learning import Learning
from hub.knowledge.notes import MAX_NOTE_BYTES, Note, parse_note
from hub.knowledge.on_file.rule import is_private
from hub.matching.globs import clean_glob, is_plain, split_exclusions
from hub.pipeline.write.export_text import essence, export_text, is_export, is_unedited

Read = Callable[[str], str | None]  # a file's text, or None if there is no such file


@dataclass(frozen=True)
class Change:
    file: str
    before: str | None
    after: str | None


@dataclass
class Notes:
    """A checkout's rules that are in force and scoped to paths, by the stem of their exports."""

    rules: dict[str, Learning] = field(default_factory=dict)
    unreadable: dict[str, HubError] = field(default_factory=dict)


@dataclass
class Survey:
    exported: int = 0  # rules
    changes: list[Change] = field(default_factory=list)
    edited: list[Change] = field(default_factory=list)  # those that would lose an edit by hand
    problems: dict[str, HubError] = field(default_factory=dict)  # by the file that is left as it is
    remarks: list[str] = field(default_factory=list)


def clients_exported(root: str) -> list[str]:
    return [client for client in EXPORTED if os.path.isfile(receipt_file(root, client))]


def export_file(root: str, client: str, stem: str) -> str:
    return os.path.join(root, FORMATS[client].folder, stem + FORMATS[client].ending)


def read_notes(root: str, read: Read = read_verbatim, planned: Iterable[str] = ()) -> Notes:
    """Read the repository's notes. `planned` are those that `read` knows and the disk may not."""
    notes = Notes()
    active = []
    for file in sorted({*note_files(root), *planned}):
        try:
            learning = _learning_in(file, read)
        except (HubError, OSError) as error:
            notes.unreadable[export_stem(os.path.basename(file).removesuffix(".md"))] = as_hub_error(error)
            continue
        if learning and learning.status == "active":
            active.append(learning)
    replaced = {each.supersedes for each in active if each.supersedes != each.id}
    for learning in active:
        if learning.applies_to.paths and learning.id not in replaced and _is_public(learning):
            notes.rules[export_stem(learning.id)] = learning
    return notes


def survey(root: str, client: str, notes: Notes, read: Read = read_verbatim) -> Survey:
    """Compare the export with these notes. Refuse if its folder leads out of the repository."""
    form = FORMATS[client]
    folder = os.path.join(root, form.folder)
    require_inside(root, folder)
    result = Survey()
    wanted = _wanted(root, client, notes, result.remarks)
    result.exported = len(wanted)
    present = [name.removesuffix(form.ending) for name in names_in(folder, FILE_PREFIX, form.ending)]
    for stem in sorted({*wanted, *present, *notes.unreadable}):
        file = export_file(root, client, stem)
        if stem in notes.unreadable:
            result.problems[file] = notes.unreadable[stem]
        else:
            _compare(result, root, Change(file, _text_of(file, read), wanted.get(stem)), stem)
    return result


def require_inside(root: str, path: str) -> None:
    if not is_within(path, root) or is_within(path, os.path.join(root, ".git")):
        cause = f"{os.path.relpath(path, root)} leads out of the repository, to {os.path.realpath(path)}."
        raise Refused("outside_repository", cause, "Make it a folder in the repository; nothing is exported there.")


def _learning_in(file: str, read: Read) -> Learning | None:
    text = read(file)
    if text is None:
        return None
    note = _parsed(text.removeprefix("\ufeff")[:MAX_NOTE_BYTES], file)
    if note.broken:
        cause = f"{file} cannot be read, so its export is left as it is: {'; '.join(note.faults)}."
        raise Refused("broken_file", cause, "Mend the note.")
    return note.learning


@lru_cache(maxsize=4096)
def _parsed(text: str, file: str) -> Note:
    """Parse a note once, though every card of a review and every step of a batch looks at all."""
    return parse_note(text, file, in_project=True)


def _is_public(learning: Learning) -> bool:
    """Return false for a private note that was copied into the repository."""
    return learning.destination in (REPO.name, None) and not is_private(learning.adopted_from or "")


def _wanted(root: str, client: str, notes: Notes, remarks: list[str]) -> dict[str, str]:
    title = FORMATS[client].title
    sources = {learning.adopted_from for learning in notes.rules.values()}
    own = {file for file in sources if file and loads_itself(client, root, file)}
    texts = {}
    for stem, learning in notes.rules.items():
        translated = globs_for(client, learning.applies_to.paths)
        if learning.adopted_from in own:
            remarks.append(f"{learning.id} is left out: {title} has it from {learning.adopted_from}.")
        elif not translated.globs:
            remarks.append(f"{learning.id} is left out: its paths match no file.")
        else:
            texts[stem] = export_text(client, learning)
            remarks += [f"{learning.id}: {remark}." for remark in (*translated.remarks, *_bare_folders(root, learning))]
    return texts


def _bare_folders(root: str, learning: Learning) -> list[str]:
    globs = filter(is_plain, map(clean_glob, split_exclusions(learning.applies_to.paths)[0]))
    folders = [glob for glob in globs if os.path.isdir(os.path.join(root, glob))]
    return [f"`{folder}` matches the folder and no file in it; `{folder}/` matches those" for folder in folders]


def _text_of(file: str, read: Read) -> str | None:
    """Return no text for a link, or for what cannot be read: Chain did not write it so."""
    try:
        return "" if os.path.islink(file) else read(file)
    except (HubError, OSError):
        return ""


def _compare(result: Survey, root: str, change: Change, stem: str) -> None:
    label = os.path.relpath(change.file, root)
    if change.before is None:
        if change.after:
            result.changes.append(change)
    elif not is_export(change.before, stem):
        if change.after:
            cause = f"{label} has the name of an export, but Chain did not write it."
            result.problems[change.file] = Refused("not_ours", cause, "Rename or delete it.")
    elif not is_unedited(change.before):
        result.edited.append(change)
        result.problems[change.file] = _edited_by_hand(label)
    elif essence(change.before) != essence(change.after or ""):
        result.changes.append(change)


def _edited_by_hand(label: str) -> Refused:
    remedy = (
        "Move what you want to keep into the rule (`chain edit`) or into a file of your own, "
        "then delete this file and try again."
    )
    return Refused("edited_export", f"{label} is generated, and was edited by hand.", remedy)
