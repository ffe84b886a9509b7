"""What `doctor` says about delivery. Hooks fail in silence, so this is where their failures show."""

import sqlite3
from collections.abc import Iterator

from hub.delivery.lookup import read_table
from hub.delivery.mutes import muted
from hub.home import layout
from hub.home.clock import DAY, iso, now, parse_time
from hub.home.diagnosis import Diagnosis
from hub.home.files import read_disposable
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place
from hub.home.text import counted

_FAILURE_SHOWN_DAYS = 7
_COUNT_GUARDS = "SELECT count(DISTINCT key) FROM triggers JOIN rules USING (number) WHERE blocks"


def delivery_diagnoses(home: Home) -> list[Diagnosis]:
    diagnoses = [_table_diagnosis(home), *_last_hook_failure(home)]
    if keys := muted(home):
        detail = f"{counted(len(keys), 'learning')} muted; `chain mute` lists them."
        diagnoses.append(Diagnosis("Mutes", "ok", detail))
    return diagnoses


def _table_diagnosis(home: Home) -> Diagnosis:
    try:
        table = read_table(home, Place(None, None))
        if table is None:
            return Diagnosis("Delivery", "ok", "The delivery table is not built yet; the first session builds it.")
        with table:
            (rules,) = table.select("SELECT count(DISTINCT key) FROM rules")[0]
            (guards,) = table.select(_COUNT_GUARDS)[0]
    except (sqlite3.Error, OSError) as error:
        return Diagnosis("Delivery", "error", f"Hooks cannot read the delivery table: {error}.", "Run `chain reindex`.")
    return Diagnosis("Delivery", "ok", f"{counted(rules, 'learning')} can be pushed, with {counted(guards, 'guard')}.")


def _last_hook_failure(home: Home) -> Iterator[Diagnosis]:
    file = layout.HOOK_FAILURE.path(home)
    failure = read_disposable(file)
    moment = parse_time(str(failure.get("at"))) if failure else None
    if moment and now() - moment.timestamp() <= _FAILURE_SHOWN_DAYS * DAY:
        detail = f"A hook last failed at {iso(moment)} ({failure.get('doing')}): {failure.get('cause')}"
        remedy = f"The agent went on without Chain. Once this is mended, delete {with_tilde(file)}."
        yield Diagnosis("Hooks", "warning", detail, remedy)
