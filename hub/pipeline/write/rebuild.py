"""Rebuild: Chain's lines are made to agree with the notes, and no word that a person wrote is removed."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hub.clients.registry import SHARED_INSTRUCTIONS
from hub.errors import HubError, Refused
from hub.home import layout
from hub.home.destinations import DESTINATIONS, HUB, REPO, Destination
from hub.home.files import names_in
from hub.home.git import ask_git
from hub.home.in_place import is_same_file
from hub.home.paths import repo_notes, with_tilde
from hub.home.projects import Place
from hub.knowledge import bullets
from hub.knowledge.conflicts import resolved
from hub.knowledge.graph.entities import is_learning_id
from hub.knowledge.learning import Learning
from hub.pipeline.destinations import repo
from hub.pipeline.destinations.route import INSTRUCTIONS_OPENING
from hub.pipeline.destinations.routing import line_file_of
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write import steps
from hub.pipeline.write.exports import plan_exports
from hub.pipeline.write.journal import pipeline_lock, write_from_notes
from hub.pipeline.write.write_plan import WritePlan
from hub.store.database import Store

_LINES_WITHOUT_ID = {INSTRUCTIONS_OPENING.strip(), *(f"## {each.heading}" for each in DESTINATIONS.values())}


@dataclass
class Rebuilt:
    changed: list[str] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)  # those among them that had a conflict
    kept: list[str] = field(default_factory=list)  # what disagrees with the notes and was left, with the reason
    failures: list[str] = field(default_factory=list)
    diff: str = ""


@dataclass
class _Target:
    file: str
    destination: Destination
    learnings: dict[str, Learning] = field(default_factory=dict)


def rebuild(store: Store, files: Sequence[str] = (), *, dry_run: bool = False, place: Place | None = None) -> Rebuilt:
    """Rebuild these files, or all in the current checkout and the home. A global file has to be named."""
    result = Rebuilt()
    checkout = place.checkout.root if place and place.checkout else None
    with pipeline_lock(store), snapshot(store, place) as now:
        plan = WritePlan(now, checkout)
        for target in _chosen(now, _targets(now, checkout, result), files):
            try:
                _plan_file(plan, target, result, is_named=bool(files))
            except HubError as error:
                result.failures.append(str(error))
        plan_exports(plan)
        result.kept += plan.warnings
        if not dry_run:
            write_from_notes(store.home, plan)
        result.changed = [plan.label(file) for file, text in plan.after.items() if text != now.text(file)]
        result.diff = plan.diff()
    return result


def _targets(now: Snapshot, checkout: str | None, result: Rebuilt) -> list[_Target]:
    """Return each file that a note has its line in."""
    targets: dict[str, _Target] = {}
    for note_file in _note_files(now, checkout):
        learning = now.note(note_file)
        if learning is None:
            result.failures.append(f"{with_tilde(note_file)} cannot be read. Mend it, or resolve its conflict.")
            continue
        try:
            file = _line_file(now, note_file, learning)
        except Refused as refusal:
            result.kept.append(str(refusal))
            continue
        if file:
            destination = REPO if repo.checkout_of(note_file) else DESTINATIONS.get(learning.destination or "", HUB)
            target = targets.setdefault(os.path.realpath(now.home.path(file)), _Target(file, destination))
            target.learnings[learning.id] = learning
    if checkout:
        usual = os.path.join(checkout, repo.agents_file(now.place.project if now.place else None, checkout))
        targets.setdefault(os.path.realpath(usual), _Target(usual, REPO))
    return list(targets.values())


def _note_files(now: Snapshot, checkout: str | None) -> Iterator[str]:
    folders = [repo_notes(checkout)] if checkout else []
    for folder in (*folders, layout.NOTES.relative()):
        for name in names_in(now.home.path(folder), "L-", ".md"):
            yield os.path.join(folder, name)


def _line_file(now: Snapshot, note_file: str, learning: Learning) -> str | None:
    """Return the file that a note names. It can come from anyone's commit, so it may not name a script."""
    file = line_file_of(now, note_file, learning) if is_learning_id(learning.id) else None
    if file is None or file.lower().endswith(repo.TEXT_ENDINGS) or "<!-- L-" in (now.text(file) or ""):
        return file
    cause = f"{learning.id} names {learning.line_in}, which is no instruction file."
    raise Refused("not_an_instruction_file", cause, f"Mend `line_in` in {with_tilde(note_file)}.")


def _chosen(now: Snapshot, targets: list[_Target], files: Sequence[str]) -> list[_Target]:
    chosen = []
    for file in files:
        path = os.path.abspath(os.path.expanduser(file))
        named = [target for target in targets if is_same_file(now.home.path(target.file), path)]
        if not named:
            raise Refused("no_lines_there", f"No note has its line in {file}.", "Run it in that file's repository.")
        chosen += named
    return chosen or targets


def _plan_file(plan: WritePlan, target: _Target, result: Rebuilt, *, is_named: bool) -> None:
    label = plan.label(target.file)
    before = plan.text(target.file)
    in_conflict = bullets.in_mid_merge(before or "")
    text = _without_conflict(plan, target, before or "") if in_conflict else before
    text = _without_outdated(text, target, label, result.kept) if text else text
    text = _with_missing(text, target)
    if text == before:
        return
    if before is None and not _may_be_made(target):
        result.kept.append(f"{label} is gone, and notes have their lines in it. Restore it, or mend their `line_in`.")
        return
    if target.destination.needs_confirmation and not is_named:
        result.kept.append(f"Every project reads {label}, so it is rebuilt only by name: `chain rebuild {label}`.")
        return
    plan.add(steps.Put(target.file, text, before))
    if in_conflict:
        result.resolved.append(label)


def _may_be_made(target: _Target) -> bool:
    """An asset is more than its lines, and a new shared file would hide the one that a client reads in its place."""
    folder, name = os.path.split(target.file)
    hides_another = name == SHARED_INSTRUCTIONS and repo.stand_in(folder)
    return target.destination is not HUB and not hides_another


def _without_conflict(plan: WritePlan, target: _Target, text: str) -> str:
    folder, name = os.path.split(os.path.realpath(plan.now.home.path(target.file)))
    base = ask_git(folder, "cat-file", "blob", f":1:./{name}") or ""
    merged = resolved(text, base, target.destination.heading, _LINES_WITHOUT_ID)
    if merged is None:
        cause = f"The conflict in {plan.label(target.file)} holds text that a person wrote, so nothing was changed."
        raise Refused("mid_merge", cause, "Resolve that part by hand, and run `chain rebuild` for the rest.")
    return merged


def _without_outdated(text: str, target: _Target, label: str, kept: list[str]) -> str:
    """Remove the lines of learnings that are out of use and second copies, and renew those whose note was reworded."""
    items = bullets.chain_items(text)
    edited = [item for item in items if not _is_as_written(item, target)]
    kept += [_why_kept(item, target, label) for item in edited]
    standing = {item.id for item in edited}
    for item in reversed(items):
        if item in edited:
            continue
        learning = target.learnings[item.id]
        if learning.status != "active" or item.id in standing:
            text = bullets.remove_line(text, item.line)
        elif not bullets.says(item.line.text, learning.summary):
            text = bullets.replace_line(text, item.line, bullets.bullet_for(learning.summary, item.id))
        standing.add(item.id)
    return text


def _is_as_written(item: bullets.Item, target: _Target) -> bool:
    """Whether its note has the same words: as the rule, or as the first paragraph, which the rule began as."""
    learning = target.learnings.get(item.id)
    if learning is None:
        return False
    first_paragraph = learning.body.replace("\r\n", "\n").strip().partition("\n\n")[0]
    return bullets.says(item.line.text, learning.summary) or bullets.says(item.line.text, first_paragraph)


def _why_kept(item: bullets.Item, target: _Target, label: str) -> str:
    learning = target.learnings.get(item.id)
    if learning is None:
        return f"{label} has a line of {item.id}, which has no note here. Restore the note, or remove the line."
    if learning.status != "active":
        return f"{item.id} is {learning.status}, but its line in {label} was edited by hand. Remove it or its id."
    return f"The line of {item.id} in {label} was edited by hand. `chain edit {item.id}` takes over its words."


def _with_missing(text: str | None, target: _Target) -> str | None:
    heading = target.destination.heading
    for learning in sorted(target.learnings.values(), key=lambda each: (each.created or "", each.id)):
        line = bullets.bullet_for(learning.summary, learning.id)
        if learning.status == "active" and not bullets.find_text(text or "", bullets.without_marker(line)):
            text = steps.AddLine(target.file, line, learning.id, heading, INSTRUCTIONS_OPENING).take(text)
    return text
