"""Plans for a learning's line in an instruction file."""

from hub.errors import Refused
from hub.home import layout
from hub.home.assets import Asset
from hub.knowledge import bullets
from hub.pipeline.destinations.route import Route
from hub.pipeline.write import steps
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
    add = steps.AddLine(file, line, proposal.learning_id, heading, where.opening)
    plan.add(add, steps.RemoveLine(file, line, proposal.learning_id))
    if is_new_file and file.startswith(f"{layout.SKILLS.relative()}/"):
        slug = Asset.parse(proposal.asset).slug
        plan.add(steps.ListSkill(layout.SKILLS_REGISTRY.relative(), slug, listed=True))


def plan_swap(plan: WritePlan, old: steps.RemoveLine, proposal: Proposal, where: Route) -> None:
    """Plan to put the proposal's line in the place of one that would otherwise be removed."""
    new_id = proposal.learning_id
    indent = old.line.removesuffix(old.line.lstrip())
    new = indent + bullets.bullet_for(proposal.summary, new_id)
    heading = where.facts.heading
    swap = steps.SwapLine(old.file, old.line, old.learning_id, new, new_id, heading)
    swap_back = steps.SwapLine(old.file, new, new_id, old.line, old.learning_id, heading)
    plan.add(swap, swap_back)


def rule_changed(proposal: Proposal, cause: str) -> Refused:
    return Refused("rule_changed", cause, f"Run `chain reopen {proposal.id}` and review it again.")
