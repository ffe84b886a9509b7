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
from collections import defaultdict

from hub.delivery.lookup import Table
from hub.home import layout
from hub.knowledge import queries
from hub.knowledge.prepared_model import prompt_embedder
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
# Words that any request to an agent may have. With a handful of notes, counting cannot tell that they are common.
_EVERYDAY_WORDS = """add added adding adds ahead alright always back change changes check code continue create done file
    files find fine first fix function give go going good great hello help hi implement instead js keep last like look
    looks make md need needs never new next nice now ok okay perfect put py right rs run second set show sounds stop
    sure tell thank thanks thing things think try ts two update use used uses using wait way work works write wrong
    yes"""
_EVERYDAY = frozenset(f'"{word}"' for word in (*_EVERYDAY_WORDS.split(), *STOP_WORDS))


def relevant(table: Table, prompt: str) -> dict[int, float]:
    """Score the likeliest learnings, by number. Above 0, one is worth pushing."""
    scores: dict[int, float] = {}
    for reading, candidates in enumerate(describe(table, prompt)):
        cost = _SENTENCE_COST if reading else 0
        for number, features in candidates.items():
            score = _score(features) - cost
            scores[number] = max(score, scores.get(number, score))
    return scores


def describe(table: Table, prompt: str, *, use_model: bool = True) -> list[dict[int, Features]]:
    """Return the candidates' features, for the whole prompt and then for the sentences of a long one."""
    terms = {}
    for text in _readings(prompt):
        words = parse_query(text).words
        if not _EVERYDAY.issuperset(words):  # "ok, go ahead" is about nothing
            terms[text] = words
    numbers, all_words = table.census() if terms else ([], 0)
    if not numbers:
        return []
    holders = _holders(table, set().union(*terms.values()), set(numbers))
    shared = {text: _Shared({term: holders[term] for term in words}, len(numbers)) for text, words in terms.items()}
    near = _nearness(table, shared, numbers) if use_model else {}
    described = []
    for text, by_words in shared.items():
        cosines = near.get(text, {})
        candidates = {*by_words.nearest, *heapq.nlargest(_CANDIDATES, cosines, key=cosines.__getitem__)}
        corpus = _corpus_features(cosines, len(numbers), all_words)
        lengths = table.lengths(candidates)
        described.append(
            {
                number: (cosines.get(number, 0.0), *by_words.features(number), math.log(lengths[number] + 5), *corpus)
                for number in candidates
            }
        )
    return described


class _Shared:
    """The words that one reading of a prompt shares with each of so many notes, weighed by their rarity."""

    def __init__(self, holders: queries.Holders, notes: int) -> None:
        in_note: dict[int, float] = defaultdict(float)
        worths = {}
        telling: set[int] = set()
        for term, (anywhere, _) in holders.items():
            worth = _rarity(len(anywhere), notes)
            if term in _EVERYDAY:
                worth *= 0.3
            else:
                telling |= anywhere
            worths[term] = worth
            for number in anywhere:  # the hot loop of a prompt hook
                in_note[number] += worth
        self._holders = holders
        self._in_note = in_note
        self._worths = worths
        self.nearest = heapq.nlargest(_CANDIDATES, telling, key=in_note.__getitem__)

    def features(self, number: int) -> Features:
        """Return a note's in_note, in_head, found and missed."""
        total = sum(self._worths.values())
        found = self._in_note.get(number, 0)
        in_head = sum(self._worths[term] for term, (_, heads) in self._holders.items() if number in heads)
        return found / (total + 0.3), in_head / (total + 0.3), math.log1p(found), math.log1p(max(total - found, 0))


def _nearness(table: Table, shared: dict[str, _Shared], numbers: list[int]) -> dict[str, dict[int, float]]:
    """Return each text's cosine with the rules that are nearest by meaning or by words; nothing without the model."""
    embedder = prompt_embedder(table.home)
    if embedder is None:
        return {}
    from hub.delivery.meaning import nearness

    by_words = {number for each in shared.values() for number in each.nearest}
    near = nearness(table, embedder, list(shared), numbers, most=_CANDIDATES, also=by_words)
    return dict(zip(shared, near, strict=True))


def _score(features: Features) -> float:
    weights = WITH_MODEL if features[0] else WORDS_ALONE
    return sum(weight * value for weight, value in zip(weights, features, strict=True))


def _readings(prompt: str) -> list[str]:
    """Return the prompt and, if it is long, its first and last sentences: the middle is often pasted."""
    half = _MOST_CHARACTERS // 2
    if len(prompt) > _MOST_CHARACTERS:
        prompt = f"{prompt[:half]}\n{prompt[-half:]}"
    prompt = prompt.strip()
    if len(prompt.split()) <= _LONG_PROMPT_WORDS:
        return [prompt]
    sentences = [part[:400] for part in re.split(r"(?<=[.!?])\s+|\n", prompt) if len(part.split()) >= 4]
    return list(dict.fromkeys([prompt, *sentences[:2], *sentences[-2:]]))


def _holders(table: Table, terms: set[str], visible: set[int]) -> queries.Holders:
    if table.index:
        return queries.holders(table.index, terms, visible)
    (basis,) = table.select("SELECT basis FROM progress")[0]
    epoch = json.loads(basis)[0] if basis.startswith("[") else ""  # the spare table follows no index
    return queries.holders_in_file(layout.INDEX.path(table.home), epoch, terms, visible)


def _rarity(holders: int, notes: int) -> float:
    """Rate a word from 0 to 1, as if twenty more notes lacked it, so that it also works with one note."""
    return math.log((notes + 20) / (holders + 0.5)) / math.log((notes + 20) / 0.5)


def _corpus_features(cosines: dict[int, float], notes: int, all_words: int) -> Features:
    """Return the features that all candidates share: crowd, richness, company and one."""
    richness = all_words / (all_words + 5000)
    nearest = heapq.nlargest(_COMPANY, cosines.values()) or [0]
    company = richness * sum(nearest) / len(nearest)
    return math.log(notes), richness, company, 1.0
