"""Which learnings a prompt is about, if any.

A threshold on the cosine alone transfers badly: a long note shares a few words with any prompt, and among a thousand
notes one is always near. So the score is the log odds of "this learning" against "none", from nearness, shared words,
the note's length, how many notes there are, and whether several are near, as they are to a prompt from their field.
`training/recall.py` fits the weights.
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
from hub.knowledge.words import STOP_WORDS, parse_query

Features = tuple[float, ...]

FEATURES = ("cosine", "in_note", "in_head", "found", "missed", "length", "crowd", "richness", "company", "one")
WITH_MODEL = (17.17, 5.57, 1.37, 1.28, -1.11, -0.73, -0.59, -2.06, 8.03, -0.28)
WORDS_ALONE = (0.00, -2.09, 8.80, 10.57, -2.42, -1.42, -0.51, 1.82, 0.00, 2.54)

_CANDIDATES = 40
_COMPANY = 10
_MOST_CHARACTERS = 8000
_LONG_PROMPT_WORDS = 25
_SENTENCE_COST = 1.5  # each further reading of a prompt is a further chance of a false match
_HEAD = "{title summary tags cues}"
_NOTE = "{title summary tags cues body}"  # not the scope, which is matched exactly
# Words that any request to an agent may have. With a handful of notes, counting cannot tell that they are common.
_EVERYDAY_WORDS = """add added adding adds ahead alright always back change changes check code continue create done file
    files find fine first fix function give go going good great hello help hi implement instead js keep last like look
    looks make md need needs never new next nice now ok okay perfect put py right rs run second set show sounds stop
    sure tell thank thanks thing things think try ts two update use used uses using wait way work works write wrong
    yes"""
_EVERYDAY = frozenset(f'"{word}"' for word in (*_EVERYDAY_WORDS.split(), *STOP_WORDS))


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
    terms = {text: parse_query(text).words for text in _readings(prompt)}
    texts = [
        text for text, words in terms.items() if not _EVERYDAY.issuperset(words)
    ]  # "ok, go ahead" is about nothing
    if not lengths or not texts:
        return []
    near: list[dict[int, float]] = [{} for _ in texts]
    if use_model and (embedder := load_embedder(table.home)):
        from hub.delivery.meaning import nearness

        near = nearness(table, embedder, texts)
    holders = _holders(table, {term for text in texts for term in terms[text]}, set(lengths))
    return [
        _features({term: holders[term] for term in terms[text]}, cosines, lengths)
        for text, cosines in zip(texts, near, strict=True)
    ]


def _score(features: Features) -> float:
    weights = WITH_MODEL if features[0] else WORDS_ALONE
    return sum(weight * value for weight, value in zip(weights, features, strict=True))


def _readings(prompt: str) -> list[str]:
    """A long prompt asks for its work at the start or the end, and pastes the rest."""
    half = _MOST_CHARACTERS // 2
    prompt = (prompt if len(prompt) <= _MOST_CHARACTERS else f"{prompt[:half]}\n{prompt[-half:]}").strip()
    if len(prompt.split()) <= _LONG_PROMPT_WORDS:
        return [prompt]
    sentences = [part[:400] for part in re.split(r"(?<=[.!?])\s+|\n", prompt) if len(part.split()) >= 4]
    return list(dict.fromkeys([prompt, *sentences[:2], *sentences[-2:]]))


def _holders(table: Table, terms: set[str], visible: set[int]) -> dict[str, tuple[set[int], set[int]]]:
    """For each term, the visible notes that have it anywhere, and those that have it in their head."""

    def having(index: sqlite3.Connection, match: str) -> set[int]:
        (numbers,) = index.execute("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", (match,)).fetchone()
        return visible.intersection(json.loads(f"[{numbers or ''}]"))

    def looked_up(index: sqlite3.Connection) -> dict[str, tuple[set[int], set[int]]]:
        return {term: (having(index, f"{_NOTE}: {term}"), having(index, f"{_HEAD}: {term}")) for term in terms}

    if table.index:
        return looked_up(table.index)
    (basis,) = table.select("SELECT basis FROM progress")[0]
    if index := connect_to_read(f"{table.home.cache}/index.db", schema.VERSION):
        with closing(index):
            if index.execute("SELECT epoch FROM meta").fetchone()[0] in basis:  # else its numbers mean other notes
                return looked_up(index)
    return {term: (set(), set()) for term in terms}


def _features(
    holders: dict[str, tuple[set[int], set[int]]], cosines: dict[int, float], lengths: dict[int, int]
) -> dict[int, Features]:
    count = len(lengths)
    in_note: dict[int, float] = defaultdict(float)
    worths = {}
    for term, (anywhere, _) in holders.items():
        # From 0 to 1, as if there were twenty more notes without the word, so that it also works with one note.
        rarity = math.log((count + 20) / (len(anywhere) + 0.5)) / math.log((count + 20) / 0.5)
        worths[term] = worth = rarity * (0.3 if term in _EVERYDAY else 1)
        for number in anywhere:
            in_note[number] += worth
    total = sum(worths.values())
    all_words = sum(lengths.values())
    richness = all_words / (all_words + 5000)
    nearest = heapq.nlargest(_COMPANY, cosines.values()) or [0]
    corpus = (math.log(count), richness, richness * sum(nearest) / len(nearest), 1.0)
    telling = set().union(*(anywhere for term, (anywhere, _) in holders.items() if term not in _EVERYDAY))
    candidates = {
        *heapq.nlargest(_CANDIDATES, telling, key=in_note.__getitem__),
        *heapq.nlargest(_CANDIDATES, cosines, key=cosines.__getitem__),
    }
    described: dict[int, Features] = {}
    for number in candidates:
        found = in_note.get(number, 0)
        in_head = sum(worths[term] for term, (_, heads) in holders.items() if number in heads)
        words = (found / (total + 0.3), in_head / (total + 0.3), math.log1p(found), math.log1p(max(total - found, 0)))
        described[number] = (cosines.get(number, 0.0), *words, math.log(lengths[number] + 5), *corpus)
    return described
