"""The vectors in the delivery table, and how near a prompt is to each. It loads numpy, so import it late."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING

import numpy as np

from hub.delivery.lookup import Table
from hub.delivery.rule_matrix import RULE_BYTES, keep_matrix, read_matrix
from hub.home.progress import Progress
from hub.knowledge import cache, queries
from hub.knowledge.embedding import WIDTH, Embedder, model_folder
from hub.knowledge.passages import VIEWS, passage
from hub.knowledge.prepared_model import prepare_model

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from hub.knowledge.embedding import Matrix
    from hub.knowledge.index import Index

_SCALE = 400  # no component of a unit vector of this width gets near 127 / 400, so one byte each is enough
_NOTES_A_STEP = 256
_MOST_EMBEDDED_NOW = 8
_RULE_HANDICAP = 0.05  # short texts are nearer to everything


def store_vectors(db: sqlite3.Connection, index: Index, progress: Progress) -> None:
    """Give the rules their vectors, and keep what lets a prompt hook load those and the model quickly."""
    _embed_missing(db, index, progress)
    if not index.in_memory and db.execute("SELECT 1 FROM rules").fetchone():
        keep_matrix(index.home, db)
        prepare_model(index.home)


def _embed_missing(db: sqlite3.Connection, index: Index, progress: Progress) -> None:
    """Embed the rules that lack vectors, newest first, so that a lesson just approved never waits for the rest."""
    from hub.knowledge.vectors import embed_cached  # it brings the whole index, which a prompt hook does not need

    model = model_folder(index.home)
    if db.execute("SELECT model FROM progress").fetchone()[0] != model:
        with cache.transaction(db):
            db.execute("DELETE FROM vectors")
            db.execute("UPDATE progress SET model = ?", (model,))
    missing = db.execute("SELECT number, key FROM rules WHERE number NOT IN (SELECT number FROM vectors)").fetchall()
    missing.sort(reverse=True)
    for start in range(0, len(missing), _NOTES_A_STEP):
        keys = dict(missing[start : start + _NOTES_A_STEP])
        notes = queries.with_cues(index, keys)
        texts: list[str] = []
        for _, learning, cues in notes:
            texts += [passage(view, learning, cues) for view in VIEWS]
        vectors = embed_cached(index.home, texts)
        if vectors is None:
            return
        scaled = np.round(vectors * _SCALE)
        as_bytes = np.clip(scaled, -127, 127).astype(np.int8)
        pairs = as_bytes.reshape(-1, RULE_BYTES)
        sql = "INSERT OR REPLACE INTO vectors SELECT number, ? FROM rules WHERE number = ? AND key = ?"
        with cache.transaction(db):
            for (number, _, _), pair in zip(notes, pairs, strict=True):
                db.execute(sql, (pair.tobytes(), number, keys[number]))
        progress(start + len(keys), len(missing))


def nearness(
    table: Table, embedder: Embedder, texts: list[str], numbers: list[int], *, most: int, also: set[int]
) -> list[dict[int, float]]:
    """Return each text's cosines by number: with the `most` nearest of these rules at least, and with those in `also`.

    A rule that has no vectors is left out, unless it is among the newest.
    """
    asked = embedder.embed(texts)
    wanted = np.array(numbers, np.int64)
    cosines = _stored_cosines(table, asked, wanted)
    is_stored = ~np.isnan(cosines[0])
    stored = wanted[is_stored]
    is_named = np.isin(stored, list(also), kind="table") if also else False
    near = []
    for each_rule in cosines[:, is_stored]:
        least = np.sort(each_rule)[-most:].min(initial=np.inf)
        is_kept = (each_rule >= least) | is_named
        near.append(dict(zip(stored[is_kept].tolist(), each_rule[is_kept].tolist(), strict=True)))
    # A lesson approved a moment ago has no vectors yet, and is the likeliest to matter.
    missing = sorted(wanted[~is_stored].tolist())
    fresh = table.numbered(missing[-_MOST_EMBEDDED_NOW:])
    for each, vector in zip(fresh, embedder.embed([each.summary for each in fresh]), strict=True):
        for row, cosine in zip(near, (asked @ vector).tolist(), strict=True):
            row[each.number] = cosine
    return near


def _stored_cosines(table: Table, asked: Matrix, numbers: NDArray[np.int64]) -> Matrix:
    """Return a row for each text and a column for each rule, which is NaN if the rule has no vectors."""
    cosines = np.full((len(asked), len(numbers)), np.nan, np.float32)
    matrix = read_matrix(table.home, table.connection)
    rows = matrix.rows_of(numbers)
    copied = np.flatnonzero(rows >= 0)
    for start in range(0, len(copied), _NOTES_A_STEP):  # in steps, since fresh memory is slower than the sums
        columns = copied[start : start + _NOTES_A_STEP]
        cosines[:, columns] = _cosines(asked, matrix.vectors[rows[columns]])
    others = np.flatnonzero(rows < 0)
    sql = (
        "SELECT wanted.key, vector FROM json_each(?) AS wanted CROSS JOIN vectors"
        " WHERE number = wanted.value AND length(vector) = ?"
    )
    fetched = dict(table.select(sql, json.dumps(numbers[others].tolist()), RULE_BYTES))
    cosines[:, others[list(fetched)]] = _cosines(asked, np.frombuffer(b"".join(fetched.values()), np.int8))
    return cosines


def _cosines(asked: Matrix, vectors: NDArray[np.int8]) -> Matrix:
    """Return each text's cosine with the nearer view of each rule."""
    cosines: Matrix = np.einsum("nw,tw->tn", vectors.reshape(-1, WIDTH), asked, dtype=np.float32) / _SCALE
    to_rule = cosines[:, 0::2] - _RULE_HANDICAP
    to_gist = cosines[:, 1::2]
    best: Matrix = np.maximum(to_gist, to_rule)
    return best
