"""A copy of the delivery table's vectors in a file that maps into memory, since fetching 10,000 rows is slow.

A note's number stands for one text for as long as the index keeps its epoch. So the copy may lag behind the table, but
is never wrong: a reader asks it only for the numbers that it wants, and the table for those that it lacks.
"""

from __future__ import annotations

import binascii
import mmap
import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from hub.home import layout
from hub.home.files import remove, replace_atomically
from hub.home.paths import Home
from hub.knowledge.embedding import WIDTH
from hub.knowledge.passages import VIEWS

if TYPE_CHECKING:
    from numpy.typing import NDArray

RULE_BYTES = len(VIEWS) * WIDTH
_NUMBER = np.dtype("<i8")
_MOST_BEHIND = 200  # rules; so many are quick to fetch, and not worth writing the file again


class RuleMatrix:
    """Row i of `vectors` belongs to rule `numbers[i]`. The file holds all the numbers, and then all the rows."""

    def __init__(self, content: bytes | mmap.mmap) -> None:
        count, rest = divmod(len(content), _NUMBER.itemsize + RULE_BYTES)
        if rest:
            count = 0
        self.numbers: NDArray[np.int64] = np.frombuffer(content, _NUMBER, count)
        vectors = np.frombuffer(content, np.int8, count * RULE_BYTES, offset=self.numbers.nbytes)
        self.vectors: NDArray[np.int8] = vectors.reshape(count, RULE_BYTES)

    def rows_of(self, numbers: NDArray[np.int64]) -> NDArray[np.intp]:
        """Return the row of each of these rules, or -1 for one that it lacks."""
        if not len(self.numbers):
            return np.full(len(numbers), -1)
        rows = self.numbers.searchsorted(numbers).clip(max=len(self.numbers) - 1)
        return np.where(self.numbers[rows] == numbers, rows, -1)


def read_matrix(home: Home, db: sqlite3.Connection) -> RuleMatrix:
    """Return the copy of this table's vectors, which is empty if there is none."""
    try:
        with open(layout.RULE_MATRIX.path(home, _name(db)), "rb") as file:
            return RuleMatrix(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):  # an empty file cannot be mapped
        return RuleMatrix(b"")


def keep_matrix(home: Home, db: sqlite3.Connection) -> None:
    """Write the copy again if the table has moved far from it. It only saves time, so a failure is passed over."""
    db.execute("BEGIN")  # the name and the rows are of one state
    with db:
        name = _name(db)
        stored = {number for (number,) in db.execute("SELECT number FROM vectors")}
        if len(stored.symmetric_difference(read_matrix(home, db).numbers.tolist())) <= _MOST_BEHIND:
            return
        sql = "SELECT number, vector FROM vectors WHERE length(vector) = ? ORDER BY number"
        vectors = dict(db.execute(sql, (RULE_BYTES,)))
    content = b"".join([np.array(list(vectors), _NUMBER).tobytes(), *vectors.values()])
    with suppress(OSError):
        replace_atomically(layout.RULE_MATRIX.path(home, name), content)
        for other in layout.RULE_MATRIX.names(home):
            if other != name:
                remove(layout.RULE_MATRIX.path(home, other))


def _name(db: sqlite3.Connection) -> str:
    """Name the copy after the table's basis, which has the index's epoch, and after the model and the rows' size."""
    basis, model = db.execute("SELECT basis, model FROM progress").fetchone()
    return f"{binascii.crc32(ascii((basis, model, RULE_BYTES)).encode()):08x}"
