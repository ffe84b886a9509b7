"""Moves a hub's SQLite database into PostgreSQL. The home's files stay where they are."""

import os
import sqlite3
from contextlib import closing

from sqlalchemy import Connection, Table, func, select, text
from sqlmodel import SQLModel

import hub.store.team_tables  # noqa: F401  # so that the metadata has every table
from hub.errors import Invalid, Refused
from hub.home import layout
from hub.home.files import remove, sync_folder
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.pipeline.write.journal import pipeline_lock
from hub.store.database import Store, database_url, open_store

_ROWS_A_STEP = 2000


def row_counts(connection: Connection) -> dict[str, int]:
    counts = {}
    for table in _tables():
        counts[table.name] = connection.scalar(select(func.count()).select_from(table)) or 0
    return counts


def move_to_postgres(home: Home, url: str | None, progress: Progress = silently) -> dict[str, int]:
    """Copy every table, and return the row counts. The copy is committed only if every count agrees."""
    if database_url(home, url).get_backend_name() != "postgresql":
        raise Invalid("no_database_url", "No PostgreSQL database is named.", "Set CHAIN_DATABASE_URL, or give a URL.")
    if not os.path.exists(home.database):
        state = "was moved already" if os.path.exists(layout.MOVED_DATABASE.path(home)) else "has no SQLite database"
        raise Refused("nothing_to_move", f"This hub {state}.", "Start it with CHAIN_DATABASE_URL set.")
    source = Store(home, database_url(home, "sqlite://").set(database=home.database))
    with (
        source,
        open_store(home, url) as target,
        source.lock(layout.RUN_LOCK),
        pipeline_lock(source),
        source.writing() as frozen,  # holds off other writers until the file is gone
    ):
        expected = row_counts(frozen.connection())
        with target.writing() as session:
            _require_empty(target, session.connection())
            _copy(frozen.connection(), session.connection(), sum(expected.values()), progress)
            _require_counts(expected, row_counts(session.connection()))
        _set_aside(home)
    return expected


def _require_empty(target: Store, connection: Connection) -> None:
    quote = connection.dialect.identifier_preparer.format_table
    names = ", ".join(map(quote, _tables()))
    connection.execute(text(f"LOCK TABLE {names} IN EXCLUSIVE MODE"))
    held = [f"{count:,} in {name}" for name, count in row_counts(connection).items() if count]
    if held:
        cause = f"The {target.name} already holds rows ({', '.join(held)}), so nothing was moved."
        raise Refused("database_not_empty", cause, "Give an empty database.")


def _copy(source: Connection, target: Connection, total: int, progress: Progress) -> None:
    done = 0
    for table in _tables():
        for rows in source.execute(select(table)).mappings().partitions(_ROWS_A_STEP):
            target.execute(table.insert(), [dict(row) for row in rows])
            done += len(rows)
            progress(done, total)
        column = table.autoincrement_column
        if column is not None:  # or the next row would be numbered 1 again
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            next_number = func.coalesce(func.max(column), 0) + 1
            target.execute(select(func.setval(sequence, next_number, False)))


def _require_counts(expected: dict[str, int], found: dict[str, int]) -> None:
    wrong = [f"{name} has {found[name]:,} of {count:,}" for name, count in expected.items() if found[name] != count]
    if wrong:
        cause = f"The counts differ ({'; '.join(wrong)}), so nothing was moved."
        raise Refused("counts_differ", cause, "Check the target database for triggers or rules.")


def _set_aside(home: Home) -> None:
    """Keep a copy of the SQLite database, and delete it. A rename would miss rows in the write-ahead log."""
    moved = layout.MOVED_DATABASE.path(home)
    remove(moved)
    with closing(sqlite3.connect(home.database)) as old, closing(sqlite3.connect(moved)) as kept:
        old.backup(kept)
    for ending in ("", "-wal", "-shm"):
        remove(home.database + ending)
    sync_folder(os.path.dirname(home.database))


def _tables() -> list[Table]:
    return SQLModel.metadata.sorted_tables  # a table comes after those that it refers to
