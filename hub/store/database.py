"""The database: SQLite in the home, or PostgreSQL at `CHAIN_DATABASE_URL`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlmodel import Session

from hub.errors import Invalid, Refused, Unavailable
from hub.home.paths import Home
from hub.store.migrate import migrate

T = TypeVar("T")


class Store:
    """Safe to share between threads. Each piece of work opens its own session."""

    def __init__(self, home: Home, url: URL) -> None:
        self.home = home
        self.is_team = url.get_backend_name() == "postgresql"
        self.engine = _postgres_engine(url) if self.is_team else _sqlite_engine(url)
        self._file = None if self.is_team else url.database
        self._migrated: object = None

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, committed unless the block raises."""
        engine = self.engine.execution_options(writer=True)
        with self._explained(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            if self._migrated != self._identity():  # also when the file was deleted or replaced under a running hub
                self.engine.dispose()
                migrate(self.home, self.engine)
                self._migrated = self._identity()
            yield
        except IntegrityError as error:
            raise Refused("conflict", "Someone else changed the same thing just now.", "Try again.") from error
        except DBAPIError as error:
            where = "The PostgreSQL database" if self.is_team else f"The database {self._file}"
            cause = f"{where} failed: {str(error.orig).splitlines()[0]}."
            raise Unavailable("database_error", cause, "No learning is lost. `chain doctor` says more.") from error

    def _identity(self) -> int:
        return os.stat(self._file).st_ino if self._file and os.path.exists(self._file) else 0


def open_store(home: Home, url: str | None = None) -> Store:
    """The store, migrated to this release. One from a newer release is refused untouched."""
    store = Store(home, database_url(home, url))
    with store.reading():
        return store


def database_url(home: Home, given: str | None = None) -> URL:
    if not (text := given or os.environ.get("CHAIN_DATABASE_URL")):
        return URL.create("sqlite", database=home.database)
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql", "sqlite"):
        raise Invalid("invalid_database_url", "The database URL is not valid.", "Use postgresql://user@host/name.")
    return url if url.get_backend_name() == "sqlite" else url.set(drivername="postgresql+psycopg")


def in_chunks(values: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Pieces small enough for one `IN (…)`."""
    return (values[start : start + size] for start in range(0, len(values), size))


def _postgres_engine(url: URL) -> Engine:
    try:
        return create_engine(url, pool_pre_ping=True, max_overflow=40, connect_args={"connect_timeout": 5})
    except ImportError:
        remedy = "Install `chain-learnings[postgres]`; in a checkout, run `make dev`."
        raise Unavailable("no_postgres_driver", "The PostgreSQL driver is not installed.", remedy) from None


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, max_overflow=-1, connect_args={"timeout": 60})

    @event.listens_for(engine, "connect")
    def leave_transactions_to_us(connection: Any, _: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer that starts as a reader fails at once when another has written meanwhile.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writer") else "BEGIN")

    return engine
