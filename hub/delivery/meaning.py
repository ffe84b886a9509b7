"""The vectors in the delivery table, and how near a prompt is to each. Only this module of delivery loads numpy."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING

import numpy as np

from hub.delivery.lookup import Table
from hub.home.progress import Progress
from hub.knowledge import cache, queries
from hub.knowledge.embedding import WIDTH, Embedder, model_folder
from hub.knowledge.passages import VIEWS, passage

if TYPE_CHECKING:
    from hub.knowledge.index import Index

_SCALE = 400  # no component of a unit vector of this width gets near 127 / 400, so one byte each is enough
_NOTES_A_STEP = 256
_MOST_EMBEDDED_NOW = 8
_RULE_HANDICAP = 0.05  # short texts are nearer to everything


def store_vectors(db: sqlite3.Connection, index: Index, progress: Progress) -> None:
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
        pairs = as_bytes.reshape(-1, len(VIEWS) * WIDTH)
        sql = "INSERT OR REPLACE INTO vectors SELECT number, ? FROM rules WHERE number = ? AND key = ?"
        with cache.transaction(db):
            for (number, _, _), pair in zip(notes, pairs, strict=True):
                db.execute(sql, (pair.tobytes(), number, keys[number]))
        progress(start + len(keys), len(missing))


def nearness(table: Table, embedder: Embedder, texts: list[str]) -> list[dict[int, float]]:
    """Return each text's cosine with each visible rule that has vectors, by number."""
    rows = table.select(
        f"SELECT number, vector FROM rules LEFT JOIN vectors USING (number) WHERE {table.visible}", seen=True
    )
    size = len(VIEWS) * WIDTH
    stored = {number: vector for number, vector in rows if len(vector or b"") == size}
    matrix = np.frombuffer(b"".join(stored.values()), np.int8).reshape(-1, WIDTH)
    asked = embedder.embed(texts)
    cosines = np.einsum("nw,tw->tn", matrix, asked, dtype=np.float32) / _SCALE
    to_rule = cosines[:, 0::2] - _RULE_HANDICAP
    to_gist = cosines[:, 1::2]
    best = np.maximum(to_gist, to_rule).tolist()
    near = [dict(zip(stored, row, strict=True)) for row in best]
    # A lesson approved a moment ago has no vectors yet, and is the likeliest to matter.
    missing = sorted(number for number, _ in rows if number not in stored)
    fresh = table.numbered(missing[-_MOST_EMBEDDED_NOW:])
    for each, vector in zip(fresh, embedder.embed([each.summary for each in fresh]), strict=True):
        for row, cosine in zip(near, (asked @ vector).tolist(), strict=True):
            row[each.number] = cosine
    return near
