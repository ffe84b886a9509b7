"""What `doctor` says about delivery. Hooks fail in silence, so this is where their failures show."""

import sqlite3
from collections.abc import Iterator

from hub.checks.guards import grown_reach
from hub.delivery.lookup import Table, read_table
from hub.delivery.mutes import muted
from hub.delivery.spare import read_spare
from hub.delivery.timeouts import recent_timeouts
from hub.home import layout
from hub.home.clock import DAY, iso, now, parse_time
from hub.home.diagnosis import Diagnosis
from hub.home.files import read_disposable
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place
from hub.home.text import counted

_FAILURE_SHOWN_DAYS = 7
_MOST_LISTED = 20


def delivery_diagnoses(home: Home) -> list[Diagnosis]:
    diagnoses = [*_table_diagnoses(home), *_slow_expressions(home), *_last_hook_failure(home)]
    if keys := muted(home):
        detail = f"{counted(len(keys), 'learning')} muted; `chain mute` lists them."
        diagnoses.append(Diagnosis("Mutes", "ok", detail))
    return diagnoses


def _table_diagnoses(home: Home) -> list[Diagnosis]:
    nowhere = Place(None, None)
    try:
        table = read_table(home, nowhere)
        if table is None:
            unbuilt = Diagnosis("Delivery", "ok", "The delivery table is not built yet; the first session builds it.")
            spare = read_spare(home, nowhere)
            if spare is None:
                return [unbuilt]
            with spare:
                return [unbuilt, *_grown_guards(spare)]
        with table:
            rules, checked = table.counts()
            detail = f"{counted(rules, 'learning')} can be pushed, {checked:,} with a check."
            return [Diagnosis("Delivery", "ok", detail), *_grown_guards(table)]
    except (sqlite3.Error, OSError) as error:
        detail = f"Hooks cannot read the delivery table: {error}."
        return [Diagnosis("Delivery", "error", detail, "Run `chain reindex`.")]


def _grown_guards(table: Table) -> Iterator[Diagnosis]:
    """List the guards that stop more than their words as written, which is all that Chain 0.1.0 compared."""
    sentences = []
    for ref, patterns, advised in table.scope_guards():
        for pattern in patterns:
            if reach := grown_reach(pattern, advised):
                sentences.append(f"{ref} guards `{pattern}`. It now also stops {reach}.")
    if not sentences:
        return
    if len(sentences) > _MOST_LISTED:
        sentences[_MOST_LISTED:] = [f"And {len(sentences) - _MOST_LISTED:,} more."]
    remedy = "If one stops too much, give it a check with `unless`: `chain edit ID --check JSON`."
    yield Diagnosis("Guards", "ok", " ".join([*sentences, remedy]))


def _slow_expressions(home: Home) -> Iterator[Diagnosis]:
    for ref, (at, expression) in list(recent_timeouts(home).items())[:_MOST_LISTED]:
        detail = f"In {ref}, the expression `{expression}` ran out of time at {iso(at)}, so a change was let through."
        yield Diagnosis("Checks", "warning", detail, f"Make it simpler with `chain edit {ref} --check JSON`.")


def _last_hook_failure(home: Home) -> Iterator[Diagnosis]:
    file = layout.HOOK_FAILURE.path(home)
    failure = read_disposable(file)
    moment = parse_time(str(failure.get("at"))) if failure else None
    if moment and now() - moment.timestamp() <= _FAILURE_SHOWN_DAYS * DAY:
        detail = f"A hook last failed at {iso(moment)} ({failure.get('doing')}): {failure.get('cause')}"
        remedy = f"The agent went on without Chain. Once this is mended, delete {with_tilde(file)}."
        yield Diagnosis("Hooks", "warning", detail, remedy)
