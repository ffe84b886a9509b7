"""What `chain sync` calls. Every route here may be called twice with the same body."""

from functools import lru_cache

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery, JSONBody

from hub import __version__
from hub.home.paths import Home
from hub.server.auth import Caller, current_settings
from hub.server.rendering import WebRequest
from hub.store.database import Store
from hub.team import wire
from hub.team.feed import Feed
from hub.team.intake import take_captures, take_counts, take_votes
from hub.team.tokens import allow_captures

_AGENT = {"role": "agent"}


def allowance(store: Store, caller: Caller, wanted: int) -> tuple[int, int]:
    """Return how many captures the caller may send now, and how long the rest must wait. Only a token is limited."""
    if caller.token_id is None:
        return wanted, 0
    per_minute = current_settings(store.home)["team.capturesPerMinute"]
    return allow_captures(store, caller.token_id, wanted, per_minute)


@lru_cache(maxsize=1)
def _feed(home: Home) -> Feed:
    return Feed(home)


@get("/api/team/me", tags=["Team"], opt=_AGENT)
async def who_am_i(request: WebRequest) -> wire.Identity:
    """The name and role of the caller's token."""
    return wire.Identity(request.state.caller.name, request.state.caller.role, __version__)


@post("/api/team/captures", tags=["Team"], opt=_AGENT, status_code=200, sync_to_thread=True)
def send_captures(
    request: WebRequest, store: NamedDependency[Store], data: JSONBody[wire.CaptureBatch]
) -> wire.Receipt:
    """Queue up to 2,000 inbox lines. It takes as many as the rate limit allows, and answers 429 if that is none."""
    caller = request.state.caller
    taken, retry_after = allowance(store, caller, len(data.captures))
    refused = take_captures(store.home, data.captures[:taken], caller.name)
    return wire.Receipt(taken, refused, retry_after)


@get("/api/team/learnings", tags=["Team"], opt=_AGENT, sync_to_thread=True)
def list_shared_files(
    home: NamedDependency[Home], have: FromQuery[str | None] = None, partial: FromQuery[bool] = False
) -> wire.Listing:
    """A digest of each note and its votes. `have` is the digest of the caller's own list: if equal, none is sent.

    While a project's record is damaged the answer is 409, or with `partial` the rest, and its folder in `withheld`.
    """
    return _feed(home).listing(have, partial=partial)


@post("/api/team/files", tags=["Team"], opt=_AGENT, status_code=200, sync_to_thread=True)
def read_shared_files(home: NamedDependency[Home], data: JSONBody[wire.FileRequest]) -> wire.Files:
    """The text of files from that list, as many as fit in about 4 MiB."""
    return wire.Files(_feed(home).files(data.names))


@post("/api/team/votes", tags=["Team"], opt=_AGENT, status_code=200, sync_to_thread=True)
def send_votes(home: NamedDependency[Home], actor: NamedDependency[str], data: JSONBody[wire.Votes]) -> wire.Recorded:
    """Votes that were cast on a laptop. A task gives a learning one."""
    if recorded := take_votes(home, data.votes, actor):
        _feed(home).look_again()
    return wire.Recorded(recorded)


@post("/api/team/counts", tags=["Team"], opt=_AGENT, status_code=200, sync_to_thread=True)
def send_counts(store: NamedDependency[Store], data: JSONBody[wire.Counts]) -> wire.Recorded:
    """A laptop's running totals of deliveries, for Insights."""
    return wire.Recorded(take_counts(store, data))


routes = [who_am_i, send_captures, list_shared_files, read_shared_files, send_votes, send_counts]
