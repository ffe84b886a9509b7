"""What to tell a person about an undo. It depends on what the proposal had done."""

from hub.pipeline.proposals.actions import REINFORCE, RETIRE, UPDATE
from hub.pipeline.proposals.lifecycle import PENDING
from hub.pipeline.review.views import ProposalView


def undone(view: ProposalView) -> str:
    """Describe a proposal that `chain undo` has just taken back."""
    if view.status == PENDING:
        return f"Undid the merge. {view.id} has its evidence again, and waits for review."
    if view.action == RETIRE:
        return f"Undid {view.id}: {view.learning_id} is in force again."
    effects = {UPDATE: "the rule that it replaced is back", REINFORCE: "the rule stays, without that evidence"}
    effect = effects.get(view.action, "its rule is gone")
    return f"Undid {view.id}: {effect}. `chain reopen {view.id}` brings it back to review."
