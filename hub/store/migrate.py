"""Brings a database to this release's schema. Revisions are numbered files in `migrations/versions`."""

import os
from contextlib import closing

from sqlalchemy import Connection, Engine, func, inspect, select, text

from hub.errors import Refused
from hub.home.files import Lock, names_in
from hub.home.paths import Home, bundled

LOCK_SPACE = 0x6368616E  # the first half of each advisory lock's key, which keeps them apart from other programs'


def known_revisions() -> list[str]:
    return [name.partition("_")[0] for name in names_in(bundled("migrations", "versions"), suffix=".py")]


def moved_file(home: Home) -> str:
    """What `chain database move` leaves of the SQLite database."""
    return home.database + ".moved"


def migrate(home: Home, engine: Engine) -> None:
    if engine.name == "sqlite":
        # A new, empty database would have no tokens, and would propose every archived capture again.
        if os.path.exists(moved_file(home)) and not os.path.exists(engine.url.database or ""):
            remedy = f"Set CHAIN_DATABASE_URL; or, to go back to how it was then, rename {moved_file(home)} to hub.db."
            raise Refused("database_moved", "This hub's database was moved to PostgreSQL.", remedy)
        os.makedirs(os.path.dirname(engine.url.database or home.database), exist_ok=True)
    with engine.connect() as connection:
        if is_current(connection):
            return
    if engine.name != "sqlite":
        with engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(LOCK_SPACE, 0)))
            if not is_current(connection):  # else another replica was first
                _upgrade(connection)
        return
    with Lock(os.path.join(home.state, "migrate.lock")), engine.execution_options(writer=True).connect() as connection:
        with closing(connection.connection.cursor()) as cursor:  # neither pragma works inside a transaction
            cursor.execute("PRAGMA journal_mode = WAL")
            cursor.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table would take its children along
        with connection.begin():
            _upgrade(connection)
        connection.invalidate()


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in known_revisions():
        cause = f"The database was written by a newer release of Chain (schema {revision}), so it was left untouched."
        raise Refused("newer_database", cause, "Upgrade Chain to use it.")
    return bool(revision == known_revisions()[-1])


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", bundled("migrations").replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
