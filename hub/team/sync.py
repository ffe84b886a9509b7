"""One sync with the team hub. It may be repeated or interrupted at any point."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from hub.errors import HubError, Refused, as_hub_error
from hub.home import layout
from hub.home.clock import iso
from hub.home.files import read_bytes, read_disposable, write_json
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.project_files import damaged_projects
from hub.home.remote import Remote, read_remote
from hub.inbox.outbox import Shares, open_outbox
from hub.team.client import HubClient
from hub.team.fetching import Fetched, fetch_learnings, held_names
from hub.team.sending import send_captures, send_counts, send_votes
from hub.team.wire import withheld_error

Stage = Callable[[str], AbstractContextManager[Progress]]


@dataclass
class Synced:
    url: str
    sent: int = 0  # captures
    refused: list[str] = field(default_factory=list)
    fetched: int = 0  # learnings that are new, changed or retired
    removed: int = 0
    votes: int = 0
    counts: int = 0  # rows of delivery counts
    problems: list[str] = field(default_factory=list)  # what kept a project out of it, with the remedy


@dataclass(frozen=True)
class LastSync:
    succeeded_at: str | None = None
    error: str | None = None  # of the latest try
    code: str | None = None


def sync(
    home: Home, *, again: bool = False, wait: bool = True, stage: Stage = lambda _: nullcontext(silently)
) -> Synced:
    """Exchange captures, votes, learnings and counts with the team hub. `again` sends everything anew.

    Without `wait`, raise BlockingIOError if another sync is under way.
    """
    required_remote(home)
    with layout.SYNC_LOCK.lock(home, wait=wait):
        remote = required_remote(home)  # as it is now that no `chain remote` can change it
        try:
            synced = _exchange(home, remote, again, stage)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            failed = LastSync(last_sync(home).succeeded_at, str(failure), failure.code)
            write_json(layout.LAST_SYNC.path(home), vars(failed))
            raise
        problems = " ".join(synced.problems)
        last = LastSync(iso(), problems, "project_withheld") if problems else LastSync(iso())
        write_json(layout.LAST_SYNC.path(home), vars(last))
    return synced


def last_sync(home: Home) -> LastSync:
    record = read_disposable(layout.LAST_SYNC.path(home))
    return LastSync(record.get("succeeded_at"), record.get("error"), record.get("code"))


def required_remote(home: Home) -> Remote:
    remote = read_remote(home)
    if remote is None:
        raise Refused("no_remote", "This machine has no team hub.", "Choose one with `chain remote set URL`.")
    return remote


def read_token(home: Home, remote: Remote) -> str:
    saved = read_bytes(layout.REMOTE_TOKEN.path(home)) or b""
    token = saved.decode("utf-8-sig", "replace").strip()
    if not looks_like_a_token(token):
        remedy = f"Run `chain remote set {remote.url}`."
        raise Refused("no_token", "This machine has no token for its team hub.", remedy)
    return token


def looks_like_a_token(text: str) -> bool:
    return text.isascii() and text.isprintable() and len(text.split()) == 1 and len(text) <= 500


def _exchange(home: Home, remote: Remote, again: bool, stage: Stage) -> Synced:
    synced = Synced(remote.url)
    shares = Shares(home, remote)
    for record_id, error in damaged_projects(home).items():
        if record_id in remote.projects:
            synced.problems.append(f"{error.cause} Its captures wait here. {error.remedy}")
    with HubClient(remote.url, read_token(home, remote)) as hub, open_outbox(home) as outbox:
        if again:
            outbox.start_again()
        synced.votes = send_votes(hub, outbox)
        with stage("Fetching") as progress:  # before the captures: a session has just begun, and those can wait
            _fetch(home, hub, synced, progress)
        with stage("Sending") as progress:
            synced.sent, synced.refused = send_captures(home, hub, outbox, shares, progress)
        team_ids = {os.path.basename(name).removesuffix(".md") for name in held_names(home)}
        synced.counts = send_counts(home, hub, outbox, shares, team_ids)
    return synced


def _fetch(home: Home, hub: HubClient, synced: Synced, progress: Progress) -> None:
    fetched = Fetched()
    unpublished = layout.UNPUBLISHED_MARK.path(home)
    # The mark outlives a sync that is killed after writing, so that the next one still tells the hooks.
    interrupted = os.path.exists(unpublished)
    os.close(os.open(unpublished, os.O_WRONLY | os.O_CREAT, 0o666))
    try:
        fetch_learnings(home, hub, fetched, progress)
    finally:
        if interrupted or fetched.written or fetched.removed:
            from hub.delivery.table import publish

            notes = layout.TEAM_NOTES.path(home)
            changed = [os.path.join(notes, name) for name in fetched.written + fetched.removed]
            publish(home, None if interrupted else changed, progress=progress)
        os.remove(unpublished)
    if fetched.withheld:
        synced.problems.append(str(withheld_error(fetched.withheld)))
    synced.fetched = sum(name.endswith(".md") for name in fetched.written)
    synced.removed = sum(name.endswith(".md") for name in fetched.removed)
