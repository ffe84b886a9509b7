"""What `doctor` says about delivery. Hooks fail in silence, so this is where their failures show."""

import sqlite3

from hub.delivery.log import failure_file
from hub.delivery.lookup import read_table
from hub.delivery.mutes import muted
from hub.errors import HubError
from hub.home.clock import DAY, iso, now, parse_time
from hub.home.diagnosis import Diagnosis
from hub.home.files import read_json
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place
from hub.home.text import counted

_FAILURE_SHOWN_DAYS = 7


def delivery_checks(home: Home) -> list[Diagnosis]:
    return [_table(home), *_failure(home), *_mutes(home)]


def _table(home: Home) -> Diagnosis:
    try:
        table = read_table(home, Place(None, None))
        if table is None:
            return Diagnosis("Delivery", "ok", "The delivery table is not built yet; the first session builds it.")
        with table:
            (rules,) = table.select("SELECT count(DISTINCT key) FROM rules")[0]
            (guards,) = table.select("SELECT count(DISTINCT key) FROM triggers JOIN rules USING (number) WHERE blocks")[
                0
            ]
    except (sqlite3.Error, OSError) as error:
        return Diagnosis("Delivery", "error", f"Hooks cannot read the delivery table: {error}.", "Run `chain reindex`.")
    return Diagnosis("Delivery", "ok", f"{counted(rules, 'learning')} can be pushed, with {counted(guards, 'guard')}.")


def _failure(home: Home) -> list[Diagnosis]:
    try:
        failure = read_json(failure_file(home), {})
    except (HubError, OSError):
        return []
    moment = parse_time(str(failure.get("at"))) if failure else None
    if moment is None or now() - moment.timestamp() > _FAILURE_SHOWN_DAYS * DAY:
        return []
    detail = f"A hook last failed at {iso(moment)} ({failure.get('doing')}): {failure.get('cause')}"
    remedy = f"The agent went on without Chain. Once this is mended, delete {with_tilde(failure_file(home))}."
    return [Diagnosis("Hooks", "warning", detail, remedy)]


def _mutes(home: Home) -> list[Diagnosis]:
    keys = muted(home)
    return (
        [Diagnosis("Mutes", "ok", f"{counted(len(keys), 'learning')} muted; `chain mute` lists them.")] if keys else []
    )
