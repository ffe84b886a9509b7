"""What to tell a person about an undo. It depends on what the proposal had done."""

from hub.home.projects import Place
from hub.home.text import shorten
from hub.pipeline.assess.comparison import find_relations
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.proposals.actions import REINFORCE, RETIRE, UPDATE
from hub.pipeline.proposals.lifecycle import PENDING
from hub.pipeline.proposals.snapshot import snapshot
from hub.pipeline.review.views import ProposalView
from hub.store.database import Store


def undone(view: ProposalView) -> str:
    """Describe a proposal that `chain undo` has just taken back."""
    if view.status == PENDING:
        return f"Undid the merge. {view.id} has its evidence again, and waits for review."
    if view.action == RETIRE:
        return f"Undid {view.id}: {view.learning_id} is in force again."
    effects = {UPDATE: "the rule that it replaced is back", REINFORCE: "the rule stays, without that evidence"}
    effect = effects.get(view.action, "its rule is gone")
    return f"Undid {view.id}: {effect}. `chain reopen {view.id}` brings it back to review."


def conflict_after_undo(store: Store, view: ProposalView, place: Place | None) -> str:
    """Return a warning if undoing this proposal brought a rule back beside one that contradicts it, and else ""."""
    learning_id = view.learning_id if view.action == RETIRE else view.replaces
    with snapshot(store, place) as now, store.reading() as session:
        notes = now.index.with_id(learning_id or "")
        rules = [about_learning(now, note, UPDATE) for note in notes if note.status == "active"]
        for entries in find_relations(now, session, rules, ask_models=False).values():
            for entry in entries:
                if entry["relation"] == "conflict" and entry["kind"] != "proposal" and "elsewhere" not in entry:
                    return f"It conflicts with “{shorten(entry['summary'], 120)}”, and agents get both."
    return ""
