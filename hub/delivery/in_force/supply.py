"""Lapses that are no one note's: a source that has gone, a sync that fails, settings that are ignored."""

import os
from collections.abc import Iterator

from hub.delivery.in_force.comparing import Accepts
from hub.delivery.in_force.lapses import IF_MEANT, Lapse
from hub.delivery.sessions import short_hash
from hub.errors import HubError, as_hub_error
from hub.home import layout
from hub.home.clock import DAY, now, parse_time
from hub.home.files import read_bytes, read_disposable, write_json
from hub.home.paths import Home, with_tilde
from hub.home.remote import read_remote
from hub.home.restoring import half_restored, is_half_restored
from hub.home.settings import load_settings
from hub.home.text import storable
from hub.knowledge.index import Index
from hub.knowledge.sources import TEAM_SOURCE, Source, list_sources

_OFFLINE_DAYS = 3


def source_lapses(index: Index, accepts: Accepts) -> list[Lapse]:
    """Report the sources whose notes agents were given.

    Their list is in the state, so what it held is kept in the cache: the loss of either is then seen or harmless.
    """
    home = index.home
    file = layout.PUSHED_SOURCES.path(home)
    before = read_disposable(file)
    expected = {name: path for name, path in before.items() if not accepts(name)}
    sources = list_sources(home)
    sizes = index.sizes()
    found = {}
    kept = {}
    for source in sources:
        was_pushed = expected.pop(source.name, None)
        if source.push and sizes.get(source.name):
            kept[source.name] = source.path
        elif source.push and (lapse := _dried_up(source, had_notes=bool(was_pushed))):
            found[source.name] = lapse
    for name, path in expected.items():
        if lapse := _forgotten(home, name, str(path)):
            found[name] = lapse
    kept |= {name: before[name] for name in found if name in before}
    if kept != before and not index.in_memory:
        write_json(file, kept)
    return list(found.values())


def _dried_up(source: Source, *, had_notes: bool) -> Lapse | None:
    if source.name == TEAM_SOURCE:
        return None
    if not os.access(source.path, os.R_OK | os.X_OK):
        state = "is missing or cannot be read"
    elif had_notes:
        state = "has no notes any more"
    else:
        return None
    cause = f"The source {source.name} is not delivered: {with_tilde(source.path)} {state}."
    return Lapse(
        cause, f"Bring it back, or run `chain source remove {source.name}`.", project_id=source.project_id or ""
    )


def _forgotten(home: Home, name: str, path: str) -> Lapse | None:
    """Report a source whose record is gone. `chain source remove` and `chain remote` leave theirs in place."""
    if name == TEAM_SOURCE:
        record = layout.REMOTE.path(home)
        subject = "The team's rules are"
        command = "chain remote set URL"
    else:
        record = layout.SOURCES.path(home)
        subject = f"The source {name} is"
        command = f"chain source add {with_tilde(path)} --push"
    if (read_bytes(record) or b"").strip():
        return None
    return Lapse(
        f"{subject} not delivered: {with_tilde(record)} is gone or empty.", f"Run `{command}` again. {IF_MEANT}"
    )


def sync_lapses(home: Home) -> Iterator[Lapse]:
    """Report a sync that fails. A hub that cannot be reached is no news for a few days: laptops go offline."""
    record = read_disposable(layout.LAST_SYNC.path(home))
    if not record.get("error") or not os.path.exists(layout.REMOTE.path(home)):
        return
    succeeded_at = str(record.get("succeeded_at") or "")
    moment = parse_time(succeeded_at)
    is_recent = moment is not None and now() - moment.timestamp() < _OFFLINE_DAYS * DAY
    if is_recent and record.get("code") == "hub_unreachable":
        return
    if record.get("code") == "project_withheld":  # each such sync sets `succeeded_at`, and is no news again
        yield Lapse(f"The last sync left something out. {record['error']}", "Then run `chain sync`.")
        return
    since = f"since {succeeded_at[:10]}" if moment else "yet"
    cause = f"No sync has succeeded {since}, so the team's new rules do not arrive; those held still apply."
    mark = short_hash(f"sync {succeeded_at} {record.get('code')}")
    yield Lapse(f"{cause} {record['error']}", "Then run `chain sync`.", mark=mark)


def home_lapses(home: Home) -> Iterator[Lapse]:
    """Report a home that is only half there, and its records that cannot be read."""
    if is_half_restored(home):
        refusal = half_restored(home)
        yield Lapse(storable(refusal.cause), refusal.remedy)
    consequences = {
        load_settings: "The settings are ignored, and the defaults apply.",
        read_remote: "No sync can run, so the team's new rules do not arrive.",
    }
    for read, consequence in consequences.items():
        try:
            read(home)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            yield Lapse(f"{consequence} {storable(failure.cause)}", failure.remedy)
