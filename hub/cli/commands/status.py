"""Show what waits: captures, proposals, unlinked projects, and rules that are applied but not committed.

Example:
  chain status
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.home.paths import Home, with_tilde
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.intake.status import loose_ends, pipeline_status
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    pass


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        status, ends = pipeline_status(store), loose_ends(store)
    if args.json:
        here = {"home": home.root, "project": place.name, "linked": place.project is not None}
        say_json(here | {"pendingProposals": status.pending} | asdict(status) | asdict(ends))
        return
    say(f"Home       {with_tilde(home.root)}")
    if place.name:
        say(f"Project    {place.name}" + ("" if place.project else " (not linked: run `chain memory init`)"))
    noise = f", of which {status.inbox.noise:,} look like noise" if status.inbox.noise else ""
    drafts = f"; {counted(ends.unprocessed_drafts, 'draft')} not yet proposed" if ends.unprocessed_drafts else ""
    say(f"Inbox      {counted(status.inbox.total, 'capture')}{noise}{drafts}")
    say(f"Proposals  {status.pending:,} to review, {status.approved:,} approved and not yet applied")
    lists = {
        "Not linked, so their proposals wait; `chain review` can link them:": ends.unlinked_projects,
        "Unreadable inbox lines were set aside in:": ends.quarantined,
        "Applied, but not committed:": ends.uncommitted,
        "Their notes went before they were committed; `chain apply ID` writes them again:": ends.vanished,
    }
    for heading, items in lists.items():
        if items:
            say("\n".join(["", heading, *(f"  {with_tilde(item)}" for item in items)]))
    if status.inbox.total or status.pending or ends.unprocessed_drafts:
        say("\nNext: `chain review`, or `chain hub`.")
    elif status.approved:
        say("\nNext: `chain apply`.")
