"""How a replay looks in the terminal."""

from hub.cli.output import say
from hub.curation.replay import Replay, replay, subject_of
from hub.home.paths import Home
from hub.home.text import counted
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.lifecycle import APPROVED, PENDING
from hub.pipeline.review.views import ProposalView

_QUICK_BYTES = 8 * 1024 * 1024


def say_replay(result: Replay) -> None:
    say(result.headline)
    for example in result.examples:
        day = (example.at or "")[:10]
        say(f"  {day:<10}  {example.client:<6}  {example.text}")
    if not (result.before and result.since and result.sessions):
        return
    approved_on = (result.approved_at or "")[:10]
    say(f"\nRuns of {', '.join(result.applies_to.commands)}; approved on {approved_on}")
    for label, period in (("Before", result.before), ("Since", result.since)):
        runs = counted(period.sessions, "session")
        if period.sessions:
            runs = f"{period.per_session:g} a session: {period.runs:,} in {runs}"
        if period.stopped:
            runs += f", and {period.stopped:,} stopped"
        say(f"  {label:<8}{runs}")


def say_quick_replay(home: Home, view: ProposalView) -> None:
    """Replay a waiting, scoped proposal on as many of the newest sessions as can be read without a pause."""
    if not view.applies_to or view.status not in (PENDING, APPROVED) or view.action not in NEW_WORDING:
        return
    result = replay(home, subject_of(view), most_bytes=_QUICK_BYTES)
    if result.sessions:
        say()
        say_replay(result)
    if result.unread:
        say(f"\n`chain replay {view.id}` tries it on all your past sessions.")
