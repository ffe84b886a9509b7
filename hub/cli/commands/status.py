"""Show what waits: captures, proposals, unlinked projects, and rules that are applied but not committed.

Example:
  chain status
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.next_steps import next_steps, say_steps
from hub.cli.output import say, say_json
from hub.doctor.glance import take_glance
from hub.home.paths import Home, with_tilde
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.intake.status import LooseEnds, loose_ends, pipeline_status
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    pass


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        status = pipeline_status(store)
        ends = loose_ends(store)
    if args.json:
        here = {"home": home.root, "project": place.name, "linked": place.project is not None}
        say_json(here | {"pendingProposals": status.pending} | asdict(status) | asdict(ends))
        return
    say(f"Home       {with_tilde(home.root)}")
    if place.name:
        unlinked = "" if place.project else " (not linked)"
        say(f"Project    {place.name}{unlinked}")
    inbox = counted(status.inbox.total, "capture")
    if status.inbox.noise:
        inbox += f", of which {status.inbox.noise:,} look like noise"
    if ends.unprocessed_drafts:
        inbox += f"; {counted(ends.unprocessed_drafts, 'reflection')} not yet proposed"
    say(f"Inbox      {inbox}")
    say(f"Proposals  {status.pending:,} to review, {status.approved:,} approved and not yet applied")
    _say_loose_ends(ends)
    say_steps(next_steps(take_glance(home)))


def _say_loose_ends(ends: LooseEnds) -> None:
    lists = {
        "Not linked, so their proposals wait; `chain review` can link them:": ends.unlinked_projects,
        "Unreadable inbox lines were set aside in:": ends.quarantined,
        "Applied, but not committed:": ends.uncommitted,
        "Their notes went before they were committed; `chain apply ID` writes them again:": ends.vanished,
    }
    for heading, items in lists.items():
        if items:
            say(f"\n{heading}")
        for item in items:
            say(f"  {with_tilde(item)}")
