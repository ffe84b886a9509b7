"""What a page says once a decision is made. Each is worded from what happened, not from the button."""

import os
from collections.abc import Sequence

from litestar.response import Redirect

from hub.home.text import counted
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, REINFORCE, RETIRE, UPDATE
from hub.pipeline.review.choices import ChoiceNeeded
from hub.pipeline.review.views import ProposalView
from hub.server.diffs import split_diff
from hub.server.rendering import redirect

_UNDONE = {
    ADD: "the rule is out of force",
    UPDATE: "the earlier rule is in force again",
    REINFORCE: "the rule stays, without this evidence",
    RETIRE: "the rule is in force again",
}


def added(view: ProposalView) -> str:
    return _on_file_already(view) or f"Added to `{view.target_path}`."


def applied(view: ProposalView) -> str:
    if view.action == REINFORCE:
        return f"Counted as evidence for {view.learning_id}."
    if view.hand_written:
        done = "Removed the line from" if view.action == RETIRE else "Changed the line in"
        return f"{done} `{view.target_path}`."
    if view.action == RETIRE:
        return "Retired. Agents no longer get it."
    done = "Adopted" if view.adopts and view.action == ADD else "Applied"
    if view.check:
        done += " with its check"
    if view.adopts:
        return f"{done}. `{view.adopts.file}` stays as it is."
    in_place = ", in place of the earlier rule" if view.action == UPDATE else ""
    return _on_file_already(view) or f"{done} to `{view.target_path}`{in_place}."


def _on_file_already(view: ProposalView) -> str | None:
    """Say so if a new rule got no line, since its file had these very words."""
    written = [os.path.basename(file.path) for file in split_diff(view.diff_preview)]
    if view.action != ADD or os.path.basename(view.target_path) in written:
        return None
    return f"`{view.target_path}` has these words already, so only the rule's note was written."


def undone(before: ProposalView, after: ProposalView) -> str:
    result = _UNDONE[before.action]
    if before.adopts and before.action == ADD:
        result = "its note is gone, and your file stays as it is"
    waits = " The proposal waits for you." if after.status == lifecycle.PENDING else ""
    return f"Undone: {result}.{waits}"


def of_many(done: str, decided: Sequence[ProposalView], refused: int) -> str:
    notice = f"{done} {counted(len(decided), 'proposal')}"
    unchecked = sum(bool(view.suggested_check) for view in decided if view.status != lifecycle.REJECTED)
    notice += f", {unchecked:,} without the suggested check." if unchecked else "."
    if refused:
        notice += f" {refused:,} could not be decided with the rest."
    return notice


def to_its_card(refusal: ChoiceNeeded) -> Redirect:
    """Lead to the proposal of a rule that was typed and not written, since its card has the choices."""
    notice = "Nothing is written yet: it conflicts with a rule in force. Choose what becomes of the two."
    return redirect(f"/proposals/{refusal.proposal_id}", notice)
