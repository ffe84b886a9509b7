"""Reads the spare copy of the checks, which holds while the cache is missing, damaged or of another version."""

from __future__ import annotations

from hub.delivery.check_marks import GUARD_MARK
from hub.delivery.lookup import VERSION, Table, connect_to_read, spare_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from hub.home.paths import Home
    from hub.home.projects import Place

_GUARDS_ONLY_VERSION = 2  # what Chain 0.1.0 leaves, until the first refresh after an upgrade


def read_spare(home: Home, place: Place) -> Table | None:
    file = spare_file(home)
    for version in range(VERSION, _GUARDS_ONLY_VERSION, -1):  # an earlier one holds until the first refresh
        if connection := connect_to_read(file, version):
            return Table(home, place, connection)
    connection = connect_to_read(file, _GUARDS_ONLY_VERSION)
    if connection is None:
        return None
    return Table(home, place, _with_checks(connection))


def _with_checks(old: Connection) -> Connection:
    """Return a copy in memory, with its guards filed as checks."""
    import sqlite3

    from hub.checks.levels import BLOCK
    from hub.delivery.check_filing import CHECK_TABLES, guard_check, store_check

    db = sqlite3.connect(":memory:", isolation_level=None)
    old.backup(db)
    old.close()
    db.executescript(CHECK_TABLES)
    guards: dict[tuple[int, str], list[str]] = {}
    for number, summary, pattern in db.execute(
        "SELECT number, summary, pattern FROM triggers JOIN rules USING (number) WHERE blocks"
    ):
        guards.setdefault((number, summary), []).append(pattern)
    for (number, summary), patterns in guards.items():
        store_check(db, number, guard_check("", summary, patterns), BLOCK.name, GUARD_MARK)
    return db
