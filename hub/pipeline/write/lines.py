"""Plans for a learning's line in an instruction file."""

from dataclasses import replace

from sqlmodel import Session

from hub.errors import Refused
from hub.home import layout
from hub.home.assets import Asset
from hub.knowledge import bullets
from hub.knowledge.list_items import without_mark
from hub.pipeline.destinations.route import Route
from hub.pipeline.write import steps
from hub.pipeline.write.places import Surroundings
from hub.pipeline.write.spreading import line_to_precede
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Lead, Proposal


def plan_line(plan: WritePlan, proposal: Proposal, where: Route) -> None:
    file = where.line_file
    if file is None:
        return
    is_new_file = plan.text(file) is None
    text = where.opening if is_new_file else plan.text(file) or ""
    heading = where.facts.heading
    line = bullets.bullet_for(proposal.summary, proposal.learning_id)
    if not bullets.find_line(text, proposal.learning_id):
        if bullets.find_text(text, bullets.without_marker(line)):
            return  # the same words are there already, without an id
        _, lead = bullets.insertion(text, heading)
        if lead:
            plan.lead = Lead(file=file, text=lead, opening=where.opening if is_new_file else None)
    following = line_to_precede(where.checkout, text, heading) if where.checkout else None
    if following:
        line = _in_style_of(following.line.text, line)
    before_id = following.id if following else None
    add = steps.AddLine(file, line, proposal.learning_id, heading, where.opening, before_id=before_id)
    plan.add(add, add.opposite())
    if is_new_file and file.startswith(f"{layout.SKILLS.relative()}/"):
        slug = Asset.parse(proposal.asset).slug
        plan.add(steps.ListSkill(layout.SKILLS_REGISTRY.relative(), slug, listed=True))


def plan_cut(plan: WritePlan, file: str, start: int, end: int) -> None:
    """Plan to remove exactly that span of the file, which undo puts back."""
    text = plan.text(file) or ""
    around = Surroundings.of(text, start, end)
    cut = steps.Cut(file, text[start:end], around.above, around.below)
    plan.add(cut, cut.opposite())


def plan_swap(plan: WritePlan, old: steps.RemoveLine, proposal: Proposal, where: Route) -> None:
    """Plan to put the proposal's line in the place of one that would otherwise be removed."""
    new_id = proposal.learning_id
    new = bullets.bullet_for(proposal.summary, new_id)
    if old.learning_id or old.line.lstrip()[:1].isdigit():
        new = _in_style_of(old.line, new)
    else:
        new = old.line.removesuffix(old.line.lstrip()) + new
    heading = where.facts.heading
    swap = steps.SwapLine(old.file, old.line, old.learning_id, new, new_id, heading)
    plan.add(swap, swap.opposite())


def _in_style_of(item: str, line: str) -> str:
    """Give Chain's line the indent and the list mark of another, so that their list stays one list."""
    start = item.removesuffix(without_mark(item))
    return start + without_mark(line) if start else line


def with_lead(session: Session, step: steps.Step) -> steps.Step:
    """Have a step that removes a line also remove the heading, or the file, that was made for Chain's lines."""
    lead = session.get(Lead, step.file)
    if lead and isinstance(step, steps.RemoveLine):
        return replace(step, lead=lead.text, opening=lead.opening)
    return step


def rule_changed(proposal: Proposal, cause: str) -> Refused:
    return Refused("rule_changed", cause, f"Run `chain reopen {proposal.id}` and review it again.")
