"""Vectors, computed once for each text, and the matrix of all notes' vectors in a file that maps in at no cost."""

import hashlib
import io
import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hub.home import layout
from hub.home.files import remove, replace_atomically
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.knowledge import cache, queries
from hub.knowledge.embedding import WEIGHTS, WIDTH, load_embedder, model_folder
from hub.knowledge.index import Index
from hub.knowledge.passages import VIEWS, passage
from hub.knowledge.records import load_learning

Matrix = NDArray[np.float32]

_SCHEMA = "CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)"
_ROW = np.dtype([("number", np.int64), ("vector", np.float32, WIDTH)])
_TEXTS_A_STEP = 64
_MOST_TO_LOOK_UP = 10_000  # for a caller that will not wait for a whole backlog


@dataclass(frozen=True)
class NoteVectors:
    """Row i of `matrix` belongs to note `numbers[i]`: active notes of every checkout, in order of number."""

    numbers: NDArray[np.int64]
    matrix: Matrix
    missing: int = 0  # how many notes are left for a later call to embed


def embed_cached(
    home: Home, texts: Sequence[str], progress: Progress = silently, *, limit: int | None = None
) -> Matrix | None:
    """Return one normalised row for each text, or None without the model.

    Only texts never seen before reach the model: the first `limit` of them, and the rest get rows of zeros.
    """
    vectors = _vectors_for(home, texts, limit, progress)
    if vectors is None:
        return None
    zeros = np.zeros(WIDTH, np.float32)
    return np.array([vectors.get(text, zeros) for text in texts], np.float32).reshape(-1, WIDTH)


def note_vectors(
    index: Index, *, view: str = "gist", at_most: int | None = None, progress: Progress = silently
) -> NoteVectors | None:
    """Return one view (see `passages`) of the active notes, embedding `at_most` new texts; None without the model."""
    folder = model_folder(index.home)
    if folder is None:
        return None
    name = f"{view}-{_digest(folder, index.epoch).hex()}"
    saved = _read_matrix(layout.VECTOR_MATRIX.path(index.home, name))
    (listed,) = index.query("SELECT group_concat(number) FROM notes WHERE status = 'active'")[0]
    active = np.array(json.loads(f"[{listed or ''}]"), np.int64)
    kept = np.isin(saved["number"], active)
    wanted = np.setdiff1d(active, saved["number"], assume_unique=True).tolist()
    if not wanted and kept.all():
        return NoteVectors(saved["number"], saved["vector"])
    texts = note_passages(index, view, wanted if at_most is None else wanted[-_MOST_TO_LOOK_UP:])
    vectors = _vectors_for(index.home, list(texts.values()), at_most, progress)
    if vectors is None:
        return None
    added = np.array([(number, vectors[text]) for number, text in texts.items() if text in vectors], _ROW)
    rows = np.concatenate([saved[kept], added])
    rows = rows[np.argsort(rows["number"], kind="stable")]
    if not index.in_memory and (len(added) or not kept.all()):
        _write_matrix(index.home, view, name, rows)
    return NoteVectors(rows["number"], rows["vector"], len(wanted) - len(added))


def embed_notes(index: Index, progress: Progress = silently) -> None:
    """Give every active note its vectors."""
    for view in VIEWS:
        note_vectors(index, view=view, progress=progress)


def note_passages(index: Index, view: str, numbers: list[int]) -> dict[int, str]:
    notes = queries.with_cues(index, numbers)
    return {number: passage(view, learning, cues) for number, learning, cues in notes}


def prune_vectors(index: Index) -> None:
    """Keep only the active notes' vectors: not those of earlier wordings, of past proposals or of another model."""
    folder = model_folder(index.home)
    if folder is None:
        return
    records = index.query("SELECT cues, learning FROM notes JOIN records USING (number) WHERE status = 'active'")
    wanted: set[tuple[bytes]] = set()
    for cues, record in records:
        learning = load_learning(record)
        wanted.update((_digest(folder, passage(view, learning, cues)),) for view in VIEWS)

    def prune(connection: sqlite3.Connection) -> None:
        unwanted = set(connection.execute("SELECT digest FROM vectors")) - wanted
        if unwanted:
            with cache.transaction(connection):
                connection.executemany("DELETE FROM vectors WHERE digest = ?", unwanted)
            connection.execute("VACUUM")

    _use_store(index.home, prune)


def _vectors_for(home: Home, texts: Sequence[str], at_most: int | None, progress: Progress) -> dict[str, Matrix] | None:
    folder = model_folder(home)
    if folder is None:
        return None
    digests = {text: _digest(folder, text) for text in texts}
    vectors = _recall(home, digests)
    new = [text for text in digests if text not in vectors][:at_most]
    for start in range(0, len(new), _TEXTS_A_STEP):
        embedder = load_embedder(home)
        if embedder is None:
            return None
        step = new[start : start + _TEXTS_A_STEP]
        vectors.update(zip(step, embedder.embed(step), strict=True))
        _remember(home, [(digests[text], vectors[text].tobytes()) for text in step])
        progress(start + len(step), len(new))
    return vectors


def _digest(folder: str, text: str) -> bytes:
    """Hash a text with the folder's name, which is the model's revision, so that models share no vectors."""
    material = f"{os.path.basename(folder)}/{WEIGHTS}\n{text}"
    return hashlib.blake2b(material.encode(errors="surrogatepass"), digest_size=16).digest()


def _recall(home: Home, digests: dict[str, bytes]) -> dict[str, Matrix]:
    found: dict[str, Matrix] = {}

    def look_up(connection: sqlite3.Connection) -> None:
        for text, digest in digests.items():
            row = connection.execute("SELECT vector FROM vectors WHERE digest = ?", (digest,)).fetchone()
            if row and isinstance(row[0], bytes) and len(row[0]) == WIDTH * 4:
                found[text] = np.frombuffer(row[0], np.float32)

    _use_store(home, look_up)
    return found


def _remember(home: Home, rows: list[tuple[bytes, bytes]]) -> None:
    def insert(connection: sqlite3.Connection) -> None:
        with cache.transaction(connection):
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    _use_store(home, insert)


def _use_store(home: Home, action: Callable[[sqlite3.Connection], None]) -> None:
    """Run `action` on the stored vectors. They only save time, so a failure is passed over."""
    file = layout.VECTORS.path(home)
    with suppress(sqlite3.Error), closing(cache.Database(file, _SCHEMA, 1)) as database:
        cache.with_recovery(database, lambda: action(database.connection))


def _read_matrix(file: str) -> NDArray[np.void]:
    try:
        rows: NDArray[np.void] = np.lib.format.open_memmap(file, mode="r")
    except Exception:  # numpy parses the header as Python, so a damaged one can raise nearly anything
        return np.empty(0, _ROW)
    return rows if rows.dtype == _ROW and rows.ndim == 1 else np.empty(0, _ROW)


def _write_matrix(home: Home, view: str, name: str, rows: NDArray[np.void]) -> None:
    content = io.BytesIO()
    np.save(content, rows)
    with suppress(OSError):
        replace_atomically(layout.VECTOR_MATRIX.path(home, name), content.getvalue())
        for other in layout.VECTOR_MATRIX.names(home):
            if other.startswith(f"{view}-") and other != name:
                remove(layout.VECTOR_MATRIX.path(home, other))
