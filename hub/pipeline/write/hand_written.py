"""Plans that change a rule which a person wrote."""

from hub.knowledge import bullets
from hub.pipeline.destinations.route import Route
from hub.pipeline.write import steps
from hub.pipeline.write.lines import plan_swap, rule_changed
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def plan_hand_written_replacement(plan: WritePlan, proposal: Proposal, where: Route) -> None:
    old = proposal.replaced_text or ""
    if where.line_file:
        text = plan.text(where.line_file) or ""
        if bullets.find_text(text, old) or bullets.find_line(text, proposal.learning_id):
            plan_swap(plan, steps.RemoveLine(where.line_file, old, None), proposal, where)
            return
    raise rule_changed(proposal, f"The rule that it replaces is no longer in {where.line_in}.")
