"""What `chain doctor` says about the database, and how a damaged one is set aside."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from sqlalchemy import text

from hub.errors import HubError, Unavailable
from hub.home import layout
from hub.home.clock import iso
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, with_tilde
from hub.home.text import counted, one_line
from hub.pipeline.intake.generate import unprocessed_reflections
from hub.pipeline.write.journal import finish_interrupted
from hub.store.database import Store, open_store
from hub.team.tokens import LOST_CAUSE, LOST_REMEDY, has_lost_tokens

_SIGNS_OF_DAMAGE = ("damaged", "malformed", "not a database", "no such")
_DAMAGE_REMEDY = (
    "Restore a backup, or run `chain doctor --fix`: it sets the file aside and makes the proposals again from the "
    "archive. Learnings are not in it; past decisions and history are."
)


def database_diagnoses(home: Home) -> list[Diagnosis]:
    return [_hub_diagnosis(home), *_access_diagnoses(home), *_state_diagnoses(home)]


def _hub_diagnosis(home: Home) -> Diagnosis:
    try:
        with open_store(home) as store:
            _refuse_damage(store)
            finish_interrupted(store)
            waiting = unprocessed_reflections(store)
    except HubError as error:
        return Diagnosis("database", "error", error.cause, _remedy(error))
    if waiting:
        detail = f"{counted(len(waiting), 'reflection')} in the archive not yet turned into proposals."
        return Diagnosis("database", "warning", detail, "Run `chain reflect --improve`.")
    return Diagnosis("database", "ok", "PostgreSQL" if store.is_team else "SQLite")


def _access_diagnoses(home: Home) -> list[Diagnosis]:
    with suppress(HubError), open_store(home) as store:  # a failing database has its own line
        if has_lost_tokens(store):
            return [Diagnosis("tokens", "error", LOST_CAUSE, LOST_REMEDY)]
    return []


def _state_diagnoses(home: Home) -> Iterator[Diagnosis]:
    """Report each damaged database that holds only counts and reminders."""
    for entry in layout.ENTRIES:
        path = entry.path(home)
        if entry.loss == layout.MEMORY and path.endswith(".db") and os.path.isfile(path) and _is_damaged(path):
            remedy = f"Delete it. That costs {entry.loss}."
            yield Diagnosis("state", "warning", f"{with_tilde(path)} is damaged.", remedy)


def _is_damaged(path: str) -> bool:
    try:
        with closing(sqlite3.connect(path)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError:
        return False  # busy
    except sqlite3.DatabaseError:
        return True
    return bool(verdict != "ok")


def set_aside_if_damaged(home: Home) -> str | None:
    """Rename a damaged database, so that a new one is made. Return its new name."""
    if _hub_diagnosis(home).remedy != _DAMAGE_REMEDY:
        return None
    moment = iso()[:19].replace(":", "")
    aside = layout.DAMAGED_DATABASE.path(home, moment)
    with layout.PIPELINE_LOCK.lock(home):
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(home.database + suffix):
                os.rename(home.database + suffix, aside + suffix)
    return aside


def _refuse_damage(store: Store) -> None:
    if store.is_team:
        return
    with store.reading() as session:
        verdict = session.scalar(text("PRAGMA quick_check(1)"))
    if verdict != "ok":
        raise Unavailable("database_error", f"{store.home.database} is damaged: {one_line(verdict)}.", "")


def _remedy(error: HubError) -> str:
    if error.code != "database_error":
        return error.remedy
    if os.environ.get("CHAIN_DATABASE_URL"):
        return "Check that the server is up and that CHAIN_DATABASE_URL is right."
    if any(sign in error.cause for sign in _SIGNS_OF_DAMAGE):
        return _DAMAGE_REMEDY
    return "Check the free space and the permissions of its folder."
