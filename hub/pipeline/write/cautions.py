"""What a reviewer should know of the files that a plan writes."""

import os

from hub.clients.registry import SHARED_INSTRUCTIONS
from hub.clients.stand_ins import stand_in_below
from hub.home.destinations import HUB, MEMORY
from hub.home.text import one_line, shorten
from hub.knowledge.generated import generated_notice
from hub.pipeline.destinations.repo import stand_in
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.actions import NEW_WORDING, REINFORCE
from hub.pipeline.write.plan import edit_at_stake, edited_line, subject_of
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def plan_warnings(plan: WritePlan, proposal: Proposal, where: Route) -> list[str]:
    found = list(plan.warnings)
    if edited := edit_at_stake(plan.now, proposal, where):
        found.append(f"The line that it removes {_as_edited(edited)}")
    may_take_check = proposal.action == REINFORCE and proposal.suggested_check
    if may_take_check and (edited := edited_line(plan.now, *subject_of(plan.now, proposal, where))):
        found.append(f"Taking the check writes the rule's line anew. That {_as_edited(edited)}")
    if where.line_file is None or proposal.action not in NEW_WORDING:
        return found
    elsewhere = _another_place(proposal, where)
    if notice := generated_notice(plan.now.text(where.line_file) or ""):
        cause = f"{where.line_in} is generated (“{shorten(notice, 100)}”), so its tool may remove this line."
        found.append(f"{cause} {elsewhere}")
    folder, name = os.path.split(plan.now.home.path(where.line_file))
    if name == SHARED_INSTRUCTIONS and (hidden := stand_in(folder) or stand_in_below(folder)):
        found.append(f"It creates {where.line_in}, which some clients then read in place of {hidden}. {elsewhere}")
    return found


def _as_edited(line: str) -> str:
    return f"was edited by hand, and now reads: {shorten(one_line(line), 400)}"


def _another_place(proposal: Proposal, where: Route) -> str:
    edit = f"chain edit {proposal.id}"
    if where.project:
        return f"Keep it in {MEMORY.phrase}, from where hooks deliver it: `{edit} --destination {MEMORY.name}`."
    return f"Choose another place: `{edit} --destination {HUB.name} --skill NAME`."
