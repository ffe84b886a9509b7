"""The team's lines of `chain doctor`. A hub for one person, with no tokens and no remote, has none."""

import os
from collections.abc import Iterator

from sqlalchemy import text

from hub.errors import HubError
from hub.home import layout
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, is_within
from hub.home.remote import read_remote
from hub.home.settings import settings_or_defaults
from hub.home.text import counted
from hub.store.database import Store, open_store
from hub.team.client import HubClient
from hub.team.membership import membership
from hub.team.readiness import unready_parts
from hub.team.sync import read_token
from hub.team.tokens import list_tokens
from hub.team.wire import Identity


def team_diagnoses(home: Home) -> list[Diagnosis]:
    diagnoses: list[Diagnosis] = []
    for subject, part in (("team hub", _as_laptop), ("team server", _as_server)):
        try:
            diagnoses.extend(part(home))
        except HubError as error:
            if error.code == "hub_unreachable":  # a laptop may just be offline
                diagnoses.append(Diagnosis(subject, "warning", error.cause, error.remedy))
            else:
                diagnoses.append(Diagnosis.of_error(subject, error))
    return diagnoses


def _as_laptop(home: Home) -> Iterator[Diagnosis]:
    remote = read_remote(home)
    member = membership(home)
    if remote is None or member is None:
        return
    token = read_token(home, remote)
    token_file = layout.REMOTE_TOKEN.path(home)
    if os.stat(token_file).st_mode & 0o077:
        yield Diagnosis("team token", "warning", "Other users can read it.", f"Run `chmod 600 {token_file}`.")
    if member.error or not member.synced_at:
        detail = f"The last sync failed. {member.error}" if member.error else "There has been none yet."
        yield Diagnosis("team sync", "warning", detail, "Run `chain sync`.")
    else:
        held = f"{counted(member.learnings, 'learning')} held, {counted(member.unsent, 'capture')} to send"
        yield Diagnosis("team sync", "ok", f"Last at {member.synced_at}; {held}.")
    with HubClient(remote.url, token, patient=False) as hub:
        me = hub.ask("/api/team/me", Identity)
    yield Diagnosis("team hub", "ok", f"{remote.url} knows this machine as {me.name} ({me.role}).")


def _as_server(home: Home) -> Iterator[Diagnosis]:
    database_url = os.environ.get("CHAIN_DATABASE_URL")
    if not database_url and not os.path.exists(home.database):
        return
    try:
        store = open_store(home)
    except HubError:
        if database_url:
            raise
        return  # one person's SQLite database, which doctor reports on by itself
    with store:
        if store.is_team:
            yield from _postgres_diagnoses(store)
        yield from _token_diagnoses(store)


def _token_diagnoses(store: Store) -> Iterator[Diagnosis]:
    tokens = list_tokens(store)
    live = [token for token in tokens if token.revoked_at is None]
    if any(token.role == "admin" for token in live):
        yield Diagnosis("tokens", "ok", f"{counted(len(live), 'token')} in use; every request needs one.")
    elif tokens or store.is_team or settings_or_defaults(store.home)["team.publicUrl"]:
        yield Diagnosis("tokens", "warning", "No admin has a token.", "Run `chain token create NAME --role admin`.")


def _postgres_diagnoses(store: Store) -> Iterator[Diagnosis]:
    for part, cause in unready_parts(store).items():
        yield Diagnosis(f"team {part}", "error", cause, "Replicas need the database, and a volume that supports flock.")
    with store.reading() as session:
        version = session.scalar(text("SHOW server_version"))
        encoding = session.scalar(text("SHOW server_encoding"))
    if encoding == "UTF8":
        yield Diagnosis("team database", "ok", f"The {store.name} answers; version {version.split()[0]}.")
    else:
        yield Diagnosis("team database", "error", f"Its encoding is {encoding}.", "Make it with `createdb -E UTF8`.")
    if is_within(store.home.cache, store.home.root):
        remedy = "With several replicas, give each its own CHAIN_CACHE_DIR on a local disk."
        yield Diagnosis("team cache", "warning", "The cache lies in the home, which replicas share.", remedy)
