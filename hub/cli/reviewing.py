"""Opening a review, for `chain review` and `chain start`."""

from collections.abc import Sequence

from hub.cli.output import held_back_line, interactive, say, warn
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_proposals
from hub.home.projects import Place
from hub.pipeline.intake.adoption.following import follow_hand_edits
from hub.pipeline.intake.runs import process_inbox
from hub.pipeline.intake.unattended import scan_linked
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.proposals.snapshot import snapshot
from hub.pipeline.review.queue import list_proposals, proposal_ids
from hub.pipeline.review.views import ProposalView, get_proposals
from hub.store.database import Store

_COMMANDS = """
  chain show ID                         its evidence and diff
  chain approve ID --confirm --apply    write it
  chain edit ID --summary "…"           reword it
  chain reject ID [REASON]              it will not come back"""
_WITH_CHECK = "  Add --with-check to `approve`, to have the suggested check stop the mistake."


def process_for_review(store: Store, place: Place, *, quiet: bool) -> None:
    """Turn all that was captured into proposals. With `quiet`, nothing goes to stdout."""
    with progress_bar("Processing the inbox") as progress:
        scan_linked(store.home, progress)
        processed = process_inbox(store, actor=local_actor(), place=place, progress=progress)
    with snapshot(store, place) as now:
        follow_hand_edits(now)
    for bad in processed.set_aside[:20]:
        warn(f"Inbox line {bad.line} was set aside. {bad.cause}")
    if processed.held_back and not quiet:
        say(held_back_line(processed.held_back))


def open_review(store: Store, place: Place, project: str | None) -> None:
    """Go through the queue on a terminal; anywhere else, list it."""
    if interactive():
        review_these(store, place, proposal_ids(store, project=project) if project else _from_here_on(store, place))
    else:
        views, _ = list_proposals(store, project=project, by_project=True, place=place)
        _list(views)


def _from_here_on(store: Store, place: Place) -> list[str]:
    """Return the whole queue, starting with the project that the reviewer is in and so has in mind."""
    here = place.project.id if place.project else place.name
    first = proposal_ids(store, project=here) if here else []
    return list(dict.fromkeys([*first, *proposal_ids(store)]))


def review_these(store: Store, place: Place, ids: Sequence[str]) -> None:
    if interactive():
        from hub.cli.review.session import Review

        Review(store, place).go_through(ids)
    else:
        _list(get_proposals(store, ids, place=place))


def _list(views: list[ProposalView]) -> None:
    if not views:
        say("Nothing to review. `chain note`, `chain capture` or `chain scan` records a lesson.")
        return
    say_proposals(views)
    say(_COMMANDS)
    if any(view.suggested_check for view in views):
        say(_WITH_CHECK)
    unlinked = {view.project: view.blocked for view in views if view.blocked_code == "project_not_linked"}
    for reason in unlinked.values():
        say(f"\n{reason}")
