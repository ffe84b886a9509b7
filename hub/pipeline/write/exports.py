"""Keeps a repository's exports current as a part of each apply and undo. Plans; never writes."""

from hub.clients.exports import export_stem
from hub.errors import HubError
from hub.pipeline.destinations.repo import checkout_of
from hub.pipeline.write.export_survey import Notes, Survey, clients_exported, export_file, read_notes, survey
from hub.pipeline.write.export_text import is_export
from hub.pipeline.write.steps import Put
from hub.pipeline.write.write_plan import WritePlan


def plan_exports(plan: WritePlan, *, force: bool = False) -> None:
    """Add the steps that make the exports agree with the notes as the plan leaves them. They need no inverse.

    A fault stops the plan only if it is in the export of a rule that the plan changes, and `force` gives up an edit
    by hand there. Any other file that cannot be written stays as it is, with a warning.
    """
    for root in dict.fromkeys([plan.checkout, *map(checkout_of, plan.notes())]):  # a rule may move out of its checkout
        if root and (clients := clients_exported(root)):
            _plan_checkout(plan, root, clients, force)


def plan_own_exports_to_go(plan: WritePlan, learning_id: str) -> None:
    """Add what `plan_exports` would for the exports of a rule that ends. This reads no other note, so a list can."""
    if plan.checkout is None:
        return
    stem = export_stem(learning_id)
    for client in clients_exported(plan.checkout):
        file = export_file(plan.checkout, client, stem)
        text = plan.text(file)
        if text and is_export(text, stem):
            plan.add(Put(file, None, was=text))


def _plan_checkout(plan: WritePlan, root: str, clients: list[str], force: bool) -> None:
    planned = [file for file in plan.notes() if checkout_of(file) == root]
    after = read_notes(root, plan.text, planned)
    changed = _changed(read_notes(root, plan.now.text), after)
    for client in clients:
        at_stake = {export_file(root, client, stem) for stem in changed}
        try:
            found = survey(root, client, after, plan.text)
        except HubError as error:
            if at_stake:
                raise
            plan.warnings.append(str(error))
        else:
            _add_steps(plan, found, at_stake, force)


def _add_steps(plan: WritePlan, found: Survey, at_stake: set[str], force: bool) -> None:
    overruled = [change for change in found.edited if force and change.file in at_stake]
    for change in overruled:
        del found.problems[change.file]
    for change in (*found.changes, *overruled):
        try:
            plan.add(Put(change.file, change.after, was=change.before))
        except HubError as error:
            found.problems[change.file] = error
    for file, problem in found.problems.items():
        if file in at_stake:
            raise problem
        plan.warnings.append(str(problem))


def _changed(before: Notes, after: Notes) -> set[str]:
    """Return the stems of the rules that come, go or say something else."""

    def exported(notes: Notes) -> set[tuple[str, str, tuple[str, ...]]]:
        return {(stem, rule.summary, rule.applies_to.paths) for stem, rule in notes.rules.items()}

    return {stem for stem, _, _ in exported(before) ^ exported(after)}
