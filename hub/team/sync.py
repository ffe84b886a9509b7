"""One sync with the team hub. It may be repeated or interrupted at any point."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from hub.errors import HubError, Refused, as_hub_error
from hub.home.clock import iso
from hub.home.files import Lock, read_bytes, read_json, write_json
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.remote import Remote, read_remote, team_folder, token_file
from hub.inbox.outbox import Shares, open_outbox
from hub.team.client import HubClient
from hub.team.fetching import Fetched, fetch_learnings, held_names, notes_folder
from hub.team.sending import send_captures, send_counts, send_votes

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


@dataclass(frozen=True)
class LastSync:
    succeeded_at: str | None = None
    error: str | None = None  # of the latest try


def sync(
    home: Home, *, again: bool = False, wait: bool = True, stage: Stage = lambda _: nullcontext(silently)
) -> Synced:
    """`again` sends everything anew. Without `wait`, it raises BlockingIOError if another sync is under way."""
    required_remote(home)
    with sync_lock(home, wait=wait):
        remote = required_remote(home)  # as it is now that no `chain remote` can change it
        try:
            synced = _exchange(home, remote, again, stage)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            write_json(_last_file(home), vars(LastSync(last_sync(home).succeeded_at, str(failure))))
            raise
        write_json(_last_file(home), vars(LastSync(iso())))
    return synced


def sync_lock(home: Home, *, wait: bool = True) -> Lock:
    return Lock(team_folder(home, "sync.lock"), wait=wait)


def last_sync(home: Home) -> LastSync:
    try:
        return LastSync(**read_json(_last_file(home), {}))
    except (HubError, TypeError):
        return LastSync()  # the next sync writes it again


def required_remote(home: Home) -> Remote:
    if (remote := read_remote(home)) is None:
        raise Refused("no_remote", "This machine has no team hub.", "Choose one with `chain remote set URL`.")
    return remote


def read_token(home: Home, remote: Remote) -> str:
    token = (read_bytes(token_file(home)) or b"").decode("utf-8-sig", "replace").strip()
    if not looks_like_a_token(token):
        raise Refused(
            "no_token", "This machine has no token for its team hub.", f"Run `chain remote set {remote.url}`."
        )
    return token


def looks_like_a_token(text: str) -> bool:
    return text.isascii() and text.isprintable() and len(text.split()) == 1 and len(text) <= 500


def _exchange(home: Home, remote: Remote, again: bool, stage: Stage) -> Synced:
    synced, shares = Synced(remote.url), Shares(home, remote)
    with HubClient(remote.url, read_token(home, remote)) as hub, open_outbox(home) as outbox:
        if again:
            outbox.start_again()
        synced.votes = send_votes(hub, outbox)
        with stage("Fetching") as progress:  # before the captures: a session has just begun, and those can wait
            _fetch(home, hub, synced, progress)
        with stage("Sending") as progress:
            for outcome in send_captures(home, hub, outbox, shares, progress):
                if isinstance(outcome, int):
                    synced.sent += outcome
                else:
                    synced.refused.append(outcome)
        team_ids = {os.path.basename(name).removesuffix(".md") for name in held_names(home)}
        synced.counts = send_counts(home, hub, outbox, shares, team_ids)
    return synced


def _fetch(home: Home, hub: HubClient, synced: Synced, progress: Progress) -> None:
    fetched, unpublished = Fetched(), team_folder(home, "unpublished")
    # The mark outlives a sync that is killed after writing, so that the next one still tells the hooks.
    interrupted = os.path.exists(unpublished)
    os.close(os.open(unpublished, os.O_WRONLY | os.O_CREAT, 0o666))
    try:
        fetch_learnings(home, hub, fetched, progress)
    finally:
        if interrupted or fetched.written or fetched.removed:
            from hub.delivery.table import publish

            changed = [os.path.join(notes_folder(home), name) for name in fetched.written + fetched.removed]
            publish(home, None if interrupted else changed, progress=progress)
        os.remove(unpublished)
    synced.fetched = sum(name.endswith(".md") for name in fetched.written)
    synced.removed = sum(name.endswith(".md") for name in fetched.removed)


def _last_file(home: Home) -> str:
    return team_folder(home, "last-sync.json")
