"""Plans that remove, reword or replace a rule which a person wrote."""

import os

from hub.errors import Refused
from hub.home.in_place import is_same_file
from hub.home.text import one_line
from hub.knowledge import bullets
from hub.knowledge.generated import generated_notice
from hub.knowledge.list_items import without_mark
from hub.knowledge.on_file.finding import path_of
from hub.knowledge.on_file.parsing import lines_of, statements_in
from hub.knowledge.on_file.rule import RuleFile, WrittenRule
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.actions import RETIRE, UPDATE
from hub.pipeline.write import steps
from hub.pipeline.write.lines import plan_cut, plan_line, plan_swap, rule_changed
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def stays_hand_written(proposal: Proposal) -> bool:
    """Whether it only removes or mends a person's line, as the audit proposes, and so makes no learning."""
    return proposal.subject_id is None and proposal.origin.startswith("audit:")


def why_not_removable(rule: WrittenRule, text: str) -> str | None:
    """Say why Chain would not take this rule out of its file, whose text this is."""
    if rule.is_managed or generated_notice(text):
        return "another tool writes it"
    return None if rule.is_whole else "other lines belong to it"


def plan_hand_written_replacement(plan: WritePlan, proposal: Proposal, where: Route) -> None:
    """Plan to change the lines `replaced_text` in `replaced_file`, or else in the file of the proposal's own line."""
    old = proposal.replaced_text or ""
    name = proposal.replaced_file or where.line_in or ""
    is_own_file, file = _file_named(plan, proposal, where)
    text = (plan.text(file) if file else None) or ""
    rule = _find(text, proposal)
    if is_own_file and proposal.action == UPDATE and not stays_hand_written(proposal):
        is_written = bullets.find_line(text, proposal.learning_id)
        if is_written or (bullets.find_text(text, old) and _can_swap(rule)):
            plan_swap(plan, steps.RemoveLine(file, old, None), proposal, where)
            return
    if rule is None:
        raise rule_changed(proposal, f"The rule that it replaces is no longer in {name}.")
    if proposal.action == UPDATE and stays_hand_written(proposal):
        swap = steps.SwapLine(file, old, None, _reworded(proposal, rule), None, where.facts.heading)
        plan.add(swap, swap.opposite())
        return
    if reason := why_not_removable(rule, text):
        remedy = f"Change it by hand, or keep both: `chain reopen {proposal.id}`, then approve it with --append."
        raise Refused("cannot_replace", f"Chain leaves {name}:{rule.line} as it is, since {reason}.", remedy)
    if proposal.action == RETIRE:
        _require_the_other(plan, proposal, where)
    plan_cut(plan, file, *_span(text, rule))
    if proposal.action == UPDATE:
        plan_line(plan, proposal, where)


def _file_named(plan: WritePlan, proposal: Proposal, where: Route) -> tuple[bool, str]:
    """Return whether the rule is in the file that the proposal's own line goes to, and its file's path."""
    if proposal.replaced_file in (None, where.line_in):
        return where.line_file is not None, where.line_file or ""
    path = _path(plan, where, proposal.replaced_file or "")
    if path and where.line_file and is_same_file(path, plan.now.home.path(where.line_file)):
        return True, where.line_file
    return False, path


def _path(plan: WritePlan, where: Route, name: str) -> str:
    root = where.checkout or (plan.now.checkout(where.project) if where.project else None)
    path = path_of(root or "", name)
    return path if os.path.isabs(path) else ""


def _find(text: str, proposal: Proposal) -> WrittenRule | None:
    """Find the lines. Of several copies it is the last, unless another's lead-in shows that that one was meant."""
    copies = _copies(text, proposal.replaced_text or "")
    meant = {proposal.own_words, *(entry["summary"] for entry in proposal.related)}
    return max(copies, key=lambda rule: (rule.text in meant, rule.line), default=None)


def _copies(text: str, source: str) -> list[WrittenRule]:
    wanted = one_line(source)
    return [rule for rule in statements_in(text, RuleFile("", "")) if one_line(rule.source) == wanted]


def _can_swap(rule: WrittenRule | None) -> bool:
    """Whether a new rule can stand in its place. Under "Never:" it would say the opposite."""
    return rule is None or (rule.form == "bullet" and not rule.lead)


def _reworded(proposal: Proposal, rule: WrittenRule) -> str:
    """Return the new lines as the audit laid them out, unless the reviewer has changed the words."""
    if bullets.says(proposal.details, proposal.summary):
        return proposal.details
    return rule.source.removesuffix(without_mark(rule.source)) + proposal.summary


def _require_the_other(plan: WritePlan, proposal: Proposal, where: Route) -> None:
    """Refuse to remove a rule for the sake of another that has gone meanwhile, which would leave neither."""
    for entry in proposal.related:
        if entry["kind"] != "bullet":
            continue
        path = _path(plan, where, entry["file"])
        copies = _copies((plan.text(path) if path else None) or "", entry["text"])
        is_twin = entry["file"] == proposal.replaced_file and one_line(entry["text"]) == one_line(
            proposal.replaced_text or ""
        )
        if len(copies) < (2 if is_twin else 1):
            cause = f"This would go for the sake of a rule that is no longer in {entry['file']}."
            raise Refused("rule_changed", cause, f"Run `chain reject {proposal.id}`.")


def _span(text: str, rule: WrittenRule) -> tuple[int, int]:
    """Return the rule's lines, with the blank one below if it would leave two in a row."""
    start = int(text.startswith("\ufeff"))
    lines = lines_of(text[start:])
    above = lines[: rule.line - 1]
    taken = lines[rule.line - 1 : rule.last_line]
    below = lines[rule.last_line : rule.last_line + 1]
    if below and not below[0].strip() and not "".join(above[-1:]).strip():
        taken += below
    start += sum(map(len, above))
    return start, start + sum(map(len, taken))
