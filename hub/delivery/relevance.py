"""Which learnings a prompt is about, if any.

A threshold on the cosine alone transfers badly: a long note shares a few words with any prompt, and among a thousand
notes one is always near. So the score is the log odds of "this learning" against "none", from nearness, shared words,
the note's length and how many notes there are. `training/recall.py` fits the weights.
"""

import heapq
import json
import math
import re
import sqlite3
from collections import defaultdict
from contextlib import closing

from hub.delivery.lookup import Table, connect_to_read
from hub.knowledge import schema
from hub.knowledge.embedding import load_embedder
from hub.knowledge.words import parse_query

Features = tuple[float, ...]

FEATURES = ("cosine", "in_note", "in_head", "found", "missed", "length", "crowd", "richness", "one")
WITH_MODEL = (20.0, 4.0, 3.0, 1.2, -1.2, -0.77, -0.49, 0.5, -0.5)
WORDS_ALONE = (0.0, 2.6, 10.0, 5.0, -0.74, -1.33, -0.46, 1.0, 1.5)

_CANDIDATES = 40
_MOST_CHARACTERS = 8000
_LONG_PROMPT_WORDS = 25
_SENTENCE_COST = 1.5  # each further reading of a prompt is a further chance of a false match
_HEAD = "{title summary tags cues}"
# Words that any request to an agent may have. With a handful of notes, counting cannot tell that they are common.
_EVERYDAY = """add added adding adds always change changes check code create file files find fix function give go good
    help implement instead keep like look looks make need needs never new now ok okay put run set show sure tell thank
    thanks thing things think try two update use used uses using way work works write yes"""


def relevant(table: Table, prompt: str) -> dict[int, float]:
    """Scores of the likeliest learnings, by number. Above 0, one is worth pushing."""
    scores: dict[int, float] = {}
    for reading, candidates in enumerate(describe(table, prompt)):
        for number, features in candidates.items():
            score = _score(features) - _SENTENCE_COST * bool(reading)
            scores[number] = max(score, scores.get(number, score))
    return scores


def describe(table: Table, prompt: str, *, use_model: bool = True) -> list[dict[int, Features]]:
    """The candidates' features, for the whole prompt and then for the sentences of a long one."""
    lengths: dict[int, int] = dict(table.select(f"SELECT number, words FROM rules WHERE {table.visible}", seen=True))
    texts = _readings(prompt)
    if not lengths or not texts:
        return []
    near: list[dict[int, float]] = [{} for _ in texts]
    if use_model and (embedder := load_embedder(table.home)):
        from hub.delivery.meaning import nearness

        near = nearness(table, embedder, texts)
    terms = [_terms(text) for text in texts]
    holders = _holders(table, {term for each in terms for term in each}, set(lengths))
    return [
        _features({term: holders[term] for term in each}, cosines, lengths)
        for each, cosines in zip(terms, near, strict=True)
    ]


def _score(features: Features) -> float:
    weights = WITH_MODEL if features[0] else WORDS_ALONE
    return sum(weight * value for weight, value in zip(weights, features, strict=True))


def _readings(prompt: str) -> list[str]:
    """A long prompt asks for its work at the start or the end, and pastes the rest."""
    half = _MOST_CHARACTERS // 2
    prompt = (prompt if len(prompt) <= _MOST_CHARACTERS else f"{prompt[:half]}\n{prompt[-half:]}").strip()
    if len(prompt.split()) <= _LONG_PROMPT_WORDS:
        return [prompt] if any(map(str.isalnum, prompt)) else []
    sentences = [part[:400] for part in re.split(r"(?<=[.!?])\s+|\n", prompt) if len(part.split()) >= 4]
    return list(dict.fromkeys([prompt, *sentences[:2], *sentences[-2:]]))


def _terms(text: str) -> tuple[str, ...]:
    return parse_query(text).words


def _holders(table: Table, terms: set[str], visible: set[int]) -> dict[str, tuple[set[int], set[int]]]:
    """For each term, the visible notes that have it anywhere, and those that have it in their head."""

    def having(index: sqlite3.Connection, match: str) -> set[int]:
        (numbers,) = index.execute("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", (match,)).fetchone()
        return visible.intersection(json.loads(f"[{numbers or ''}]"))

    if table.index:
        return {term: (having(table.index, term), having(table.index, f"{_HEAD}: {term}")) for term in terms}
    (basis,) = table.select("SELECT basis FROM progress")[0]
    if index := connect_to_read(f"{table.home.cache}/index.db", schema.VERSION):
        with closing(index):
            if index.execute("SELECT epoch FROM meta").fetchone()[0] in basis:  # else its numbers mean other notes
                return {term: (having(index, term), having(index, f"{_HEAD}: {term}")) for term in terms}
    return {term: (set(), set()) for term in terms}


def _features(
    holders: dict[str, tuple[set[int], set[int]]], cosines: dict[int, float], lengths: dict[int, int]
) -> dict[int, Features]:
    count, everyday = len(lengths), _EVERYDAY.split()
    in_note: dict[int, float] = defaultdict(float)
    worths = {}
    for term, (anywhere, _) in holders.items():
        # From 0 to 1, as if there were twenty more notes without the word, so that it also works with one note.
        rarity = math.log((count + 20) / (len(anywhere) + 0.5)) / math.log((count + 20) / 0.5)
        worths[term] = worth = rarity * (0.3 if term.strip('"') in everyday else 1)
        for number in anywhere:
            in_note[number] += worth
    total = sum(worths.values())
    all_words = sum(lengths.values())
    corpus = (math.log(count), all_words / (all_words + 5000), 1.0)
    candidates = {n for by in (in_note, cosines) for n in heapq.nlargest(_CANDIDATES, by, key=by.__getitem__)}
    described: dict[int, Features] = {}
    for number in candidates:
        found = in_note.get(number, 0)
        in_head = sum(worths[term] for term, (_, heads) in holders.items() if number in heads)
        words = (found / (total + 0.3), in_head / (total + 0.3), math.log1p(found), math.log1p(max(total - found, 0)))
        described[number] = (cosines.get(number, 0.0), *words, math.log(lengths[number] + 5), *corpus)
    return described
