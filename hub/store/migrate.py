"""Brings a database to this release's schema. Revisions are numbered files in `migrations/versions`."""

import os
from contextlib import closing

from sqlalchemy import Connection, Engine, func, inspect, select, text

from hub.errors import Refused
from hub.home import layout
from hub.home.files import names_in
from hub.home.paths import Home, bundled

LOCK_SPACE = 0x6368616E  # the first half of each advisory lock's key, which keeps them apart from other programs'


def known_revisions() -> list[str]:
    return [name.partition("_")[0] for name in names_in(bundled("migrations", "versions"), suffix=".py")]


def migrate(home: Home, engine: Engine) -> None:
    is_sqlite = engine.name == "sqlite"
    if is_sqlite:
        _prepare_file(home, engine.url.database or home.database)
    with engine.connect() as connection:
        if is_current(connection):
            return
    if is_sqlite:
        _upgrade_sqlite(home, engine)
    else:
        _upgrade_postgres(engine)


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in known_revisions():
        cause = f"The database was written by a newer release of Chain (schema {revision}), so it was left untouched."
        raise Refused("newer_database", cause, "Upgrade Chain to use it.")
    return bool(revision == known_revisions()[-1])


def _prepare_file(home: Home, file: str) -> None:
    moved = layout.MOVED_DATABASE.path(home)
    # A new, empty database would have no tokens, and would propose every archived capture again.
    if os.path.exists(moved) and not os.path.exists(file):
        remedy = f"Set CHAIN_DATABASE_URL; or, to go back to how it was then, rename {moved} to hub.db."
        raise Refused("database_moved", "This hub's database was moved to PostgreSQL.", remedy)
    os.makedirs(os.path.dirname(file), exist_ok=True)


def _upgrade_postgres(engine: Engine) -> None:
    with engine.begin() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(LOCK_SPACE, 0)))
        if not is_current(connection):  # else another replica was first
            _upgrade(connection)


def _upgrade_sqlite(home: Home, engine: Engine) -> None:
    with layout.MIGRATE_LOCK.lock(home), engine.execution_options(writer=True).connect() as connection:
        with closing(connection.connection.cursor()) as cursor:  # neither pragma works inside a transaction
            cursor.execute("PRAGMA journal_mode = WAL")
            cursor.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table would take its children along
        with connection.begin():
            _upgrade(connection)
        connection.invalidate()


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", bundled("migrations").replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
