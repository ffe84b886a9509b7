"""The database: SQLite in the home, or PostgreSQL at `CHAIN_DATABASE_URL`."""

import os
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, Executable, Row, Update, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlmodel import Session

from hub.errors import Invalid, Refused, Unavailable
from hub.home.layout import LockFile
from hub.home.paths import Home
from hub.store.migrate import LOCK_SPACE, migrate

T = TypeVar("T")

# The holder may sit idle through a long run. If its machine goes silent, though, the lock must not stay for hours.
_WHILE_HOLDING_A_LOCK = select(
    func.set_config("idle_in_transaction_session_timeout", "0", True),
    func.set_config("tcp_keepalives_idle", "30", True),
    func.set_config("tcp_keepalives_interval", "5", True),
)


class Store:
    """Safe to share between threads. Each piece of work opens its own session."""

    def __init__(self, home: Home, url: URL) -> None:
        self.home = home
        self.is_team = url.get_backend_name() == "postgresql"
        self.engine = _postgres_engine(url) if self.is_team else _sqlite_engine(url)
        self._writer = self.engine.execution_options(writer=True)
        alone: dict[str, Any] = {"isolation_level": "AUTOCOMMIT"} if self.is_team else {"alone": True}
        self._alone = self.engine.execution_options(**alone)
        self._jotting = threading.Lock()
        self._file = None if self.is_team else url.database
        self._migrated: int | None = None  # the identity of the database that was last migrated

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Open one transaction, committed unless the block raises."""
        with self._explained(), Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def first_row(self, query: Executable, **values: object) -> Row[Any] | None:
        """Run one statement with no session or transaction around it, for what every request runs."""
        with self._explained(), self._alone.connect() as connection:
            return connection.execute(query, values).first()

    def jot(self, update: Update, **values: object) -> bool:
        """Run one update without waiting for the disk, so a power cut may lose it. Return whether it changed a row."""
        with self._explained(), self._alone.connect() as connection:
            if self.is_team:
                return connection.execute(_without_waiting(update), values).first() is not None
            with self._jotting:  # SQLite's own waiting is by ever longer sleeps
                connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
                try:
                    return connection.execute(update, values).rowcount > 0
                finally:
                    connection.exec_driver_sql("PRAGMA synchronous = FULL")

    @contextmanager
    def lock(self, entry: LockFile | str, name: str = "", *, wait: bool = True) -> Iterator[None]:
        """Hold a lock across the whole hub. With `wait=False`, entering raises BlockingIOError if it is taken.

        PostgreSQL drops its advisory locks when it restarts, without telling the holder, so the `flock` is kept too.
        """
        entry = LockFile(f".chain-hub/state/{entry}.lock") if isinstance(entry, str) else entry  # OLD
        key = os.path.basename(entry.relative(name)).removesuffix(".lock")
        advisory = self._advisory_lock(key, wait) if self.is_team else nullcontext()
        with entry.lock(self.home, name, wait=wait), advisory:
            yield

    @property
    def name(self) -> str:
        """What a message calls the database. A password may also stand in the query, so that is left out."""
        if not self.is_team:
            return f"database {self._file}"
        url = self.engine.url
        where = url.host or url.query.get("host") or "this machine"
        return f"PostgreSQL database {url.database} on {where}"

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _advisory_lock(self, name: str, wait: bool) -> Iterator[None]:
        key = (LOCK_SPACE, zlib.crc32(name.encode()) >> 1)
        with self._explained():
            connection = self.engine.connect()
        try:
            with self._explained():
                connection.execute(_WHILE_HOLDING_A_LOCK)
                # A transaction's lock, since a session's would stay held when its connection returned to the pool.
                if wait:
                    connection.execute(select(func.pg_advisory_xact_lock(*key)))
                elif not connection.scalar(select(func.pg_try_advisory_xact_lock(*key))):
                    raise BlockingIOError(f"Another replica holds the lock {name}")
            yield
        finally:
            with suppress(DBAPIError):  # the server has gone, and the lock with it
                connection.rollback()
            connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Migrate if need be, and turn the database's errors into ones with a remedy."""
        try:
            if self._migrated != self._identity():  # also when the file was deleted or replaced under a running hub
                self.engine.dispose()
                migrate(self.home, self.engine)
                self._migrated = self._identity()
            yield
        except IntegrityError as error:
            raise Refused("conflict", "Someone else changed the same thing just now.", "Try again.") from error
        except DBAPIError as error:
            first_line = str(error.orig).partition("\n")[0]
            cause = f"The {self.name} failed: {first_line.rstrip('.')}."
            raise Unavailable("database_error", cause, "No learning is lost. `chain doctor` says more.") from error
        except PoolTimeout as error:
            raise Unavailable("database_error", f"The {self.name} is too busy.", "Try again.") from error

    def _identity(self) -> int:
        return os.stat(self._file).st_ino if self._file and os.path.exists(self._file) else 0


def open_store(home: Home, url: str | None = None) -> Store:
    """Open the store, migrated to this release. One from a newer release is refused untouched."""
    store = Store(home, database_url(home, url))
    with store.reading():
        return store


def database_url(home: Home, given: str | None = None) -> URL:
    text = given or os.environ.get("CHAIN_DATABASE_URL")
    if not text:
        return URL.create("sqlite", database=home.database)
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql", "sqlite"):
        raise Invalid("invalid_database_url", "The database URL is not valid.", "Use postgresql://user@host/name.")
    return url if url.get_backend_name() == "sqlite" else url.set(drivername="postgresql+psycopg")


def in_chunks(values: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Cut the values into pieces small enough for one `IN (…)`."""
    return (values[start : start + size] for start in range(0, len(values), size))


@cache
def _without_waiting(update: Update) -> Executable:
    return update.returning(func.set_config("synchronous_commit", "off", True))  # for this statement's commit alone


def _postgres_engine(url: URL) -> Engine:
    try:
        # Three replicas at their busiest stay within PostgreSQL's default of 100 connections.
        pool = {"pool_pre_ping": True, "pool_size": 15, "max_overflow": 15}
        defaults = {"connect_timeout": 5, "application_name": "chain", "client_encoding": "utf8"}
        defaults |= {"keepalives_idle": 30, "keepalives_interval": 5, "tcp_user_timeout": 60_000}  # for a failover
        settings = {name: value for name, value in defaults.items() if name not in url.query}
        return create_engine(url, hide_parameters=True, connect_args=settings, **pool)
    except ImportError:
        remedy = "Install `chain-learnings[postgres]`; in a checkout, run `make dev`."
        raise Unavailable("no_postgres_driver", "The PostgreSQL driver is not installed.", remedy) from None


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, hide_parameters=True, pool_size=15, max_overflow=-1, connect_args={"timeout": 60})

    @event.listens_for(engine, "connect")
    def leave_transactions_to_us(connection: Any, _: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        options = connection.get_execution_options()
        if not options.get("alone"):
            # A writer that starts as a reader fails at once when another has written meanwhile.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writer") else "BEGIN")

    return engine
