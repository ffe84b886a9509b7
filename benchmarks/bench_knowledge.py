"""Search quality, and the speed of indexing, searching, browsing and the map.

Quality (needs --data): the active notes of `corpora/orbit` and `corpora/compound` are sources, and each answerable
query goes through `chain search --json`. The baselines are computed in the same run from each note's title, tags and
body: plain FTS5 (porter unicode61, OR of all words), and its reciprocal rank fusion (k = 60) with the cosine of the
first 256 tokens. The queries are the model-labelled `data/recall-held-out.jsonl`, on which nothing is tuned.

Speed: generated notes of about 150 words drawn by Zipf's law from 30,000, each with a sidecar of three entities.
Commands are timed against `python -c pass`; before each search one note is edited. The hubs of 1,000 and 100,000 notes
run side by side without their schedule, and take the same requests in turn over loopback.
"""

import functools
import itertools
import json
import random
import re
import shutil
import sqlite3
import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.measure import Figure, interpreter_starts, seconds
from hub.knowledge.embedding import load_embedder
from hub.knowledge.index import open_index
from tests.support.chain import Chain
from tests.support.fresh import fresh_chain
from tests.support.server import serving

Ranker = Callable[[str], list[str]]

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_WORDS = ["".join(parts) for parts in itertools.islice(itertools.product(_SYLLABLES, repeat=3), 30_000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_SENTENCE = " ".join(_WORDS[rank] for rank in (0, 3, 20, 150, 900, 4000))
_REQUESTS = {
    "Browse page": "/knowledge",
    "Browse page, three filters": "/knowledge?scope=project&confidence=high&category=topic-3",
    "GET /api/learnings": "/api/learnings?limit=50",
    "BM25 query, a rare word": f"/api/search?mode=bm25&q={_WORDS[4000]}",
    "BM25 query, a sentence": f"/api/search?mode=bm25&q={_SENTENCE}",
    "BM25 query, three words each in a tenth of the notes": f"/api/search?mode=bm25&q={' '.join(_WORDS[120:123])}",
    "BM25 query, a word in every note": f"/api/search?mode=bm25&q={_WORDS[0]}",
    "BM25 query, eight words in most notes": f"/api/search?mode=bm25&q={' '.join(_WORDS[:8])}",
    "Map of the busiest entity": f"/api/graph/map?entity={_WORDS[0]}",
    "Map of the busiest entity, 2 hops": f"/api/graph/map?entity={_WORDS[0]}&hops=2",
}


def run(data: Path | None) -> Iterator[Figure]:
    if data:
        yield from quality(data)
    yield from commands(10_000)
    yield from hubs(1_000, 100_000)


def quality(data: Path) -> Iterator[Figure]:
    with fresh_chain(model=True) as chain:
        chain.run("source", "add", data / "corpora/orbit/learnings")
        chain.run("source", "add", data / "corpora/compound")
        plain_words, plain_fusion = _baselines(chain)
        file = Path(__file__).parent / "data/recall-held-out.jsonl"
        queries = [query for query in map(json.loads, file.read_text().splitlines()) if query["relevant"]]
        hybrid, hits = _measure(queries, functools.partial(_searched, chain, "--json"))
        words, word_hits = _measure(queries, functools.partial(_searched, chain, "--json", "--bm25"))
        fusion, fts = _measure(queries, plain_fusion)[0], _measure(queries, plain_words)[0]
        label = f"held-out set ({len(queries)} queries)"
        yield Figure(f"{label}: hybrid MRR@10", hybrid, unit="")
        yield Figure(f"{label}: its lead over plain fusion ({fusion:.3f})", hybrid - fusion, at_least=0.02, unit="")
        yield Figure(f"{label}: hybrid hit@5", hits, at_least=0.9, unit="")
        yield Figure(f"{label}: --bm25 MRR@10", words, unit="")
        yield Figure(f"{label}: its lead over plain FTS5 ({fts:.3f})", words - fts, at_least=0, unit="")
        yield Figure(f"{label}: --bm25 hit@5", word_hits, unit="")


def commands(size: int) -> Iterator[Figure]:
    with fresh_chain() as chain:
        folder = write_notes(Path(chain.home.notes), size)
        query = ["search", "--bm25", _SENTENCE]
        cold = interpreter_starts(chain, query, runs=3, before=lambda: shutil.rmtree(chain.home.cache, True))
        yield Figure(f"full word index of {size:,} notes, by the first search", cold, at_most=300)
        yield Figure(f"chain reindex, {size:,} notes", interpreter_starts(chain, ["reindex"], runs=3), at_most=300)
        yield Figure(f"chain search --bm25, {size:,} notes", interpreter_starts(chain, query), at_most=12)

        def edit() -> None:
            with (folder / "note-7.md").open("a") as note:
                note.write("edited\n")

        yield Figure("the same, just after an edit", interpreter_starts(chain, query, before=edit), at_most=12)


def hubs(small: int, large: int) -> Iterator[Figure]:
    with ExitStack() as stack:
        clients = []
        for size in (small, large):
            chain = stack.enter_context(fresh_chain())
            chain.spawn("source", "add", write_notes(chain.user_home / "notes", size))
            url = stack.enter_context(serving(chain))
            clients.append(stack.enter_context(httpx.Client(base_url=url, timeout=600, trust_env=False)))
        for name, path in _REQUESTS.items():
            rounds = [[_request_seconds(client, path) for client in clients] for _ in range(22)][1:]
            at_small, at_large = map(statistics.median, zip(*rounds, strict=True))
            yield Figure(f"{name}: {large:,} notes ({at_large * 1000:.0f} ms) over {small:,}", at_large / at_small, 10)


def write_notes(folder: Path, count: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    dice = random.Random(1)
    for number in range(count):
        words = dice.choices(_WORDS, cum_weights=_ZIPF, k=150)
        (folder / f"note-{number}.md").write_text(
            f"---\ntitle: {' '.join(words[:7])}\nkey_insight: {' '.join(words[7:25])}\n"
            f"tags: [{', '.join(words[25:28])}]\n"
            f"category: topic-{dice.randrange(12)}\nconfidence: {dice.choice(('high', 'medium', '0.3'))}\n"
            f"scope: {dice.choice(('project', 'universal'))}\nproject: project-{dice.randrange(20)}\n"
            f"created: 2026-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}\n---\n\n"
            f"## Problem\n\n{' '.join(words[28:90])}\n\n## Solution\n\n{' '.join(words[90:])}\n"
        )
        (folder / f"note-{number}.entities.yaml").write_text(
            "entities:\n"
            + "".join(f"- {{name: {name}, type: tool}}\n" for name in words[:3])
            + "relationships:\n"
            + "".join(f"- {{source: {words[0]}, target: {name}, type: uses}}\n" for name in words[1:3])
        )
    return folder


def _request_seconds(client: httpx.Client, path: str) -> float:
    return seconds(lambda: client.get(path).raise_for_status())


def _searched(chain: Chain, *arguments: str) -> list[str]:
    *flags, query = arguments
    return [row["id"] for row in json.loads(chain.run("search", *flags, "--", query).stdout)]


def _measure(queries: list[dict], ranker: Ranker) -> tuple[float, float]:
    """MRR@10 and hit@5."""
    reciprocals = [
        next((1 / rank for rank, found in enumerate(ranker(query["query"])[:10], 1) if found in query["relevant"]), 0)
        for query in queries
    ]
    return statistics.mean(reciprocals), statistics.mean(value >= 1 / 5 for value in reciprocals)


def _baselines(chain: Chain) -> tuple[Ranker, Ranker]:
    with open_index(chain.home) as index:
        notes = [(note.id, note.title, " ".join(note.tags), note.body) for note in index.learnings(status="active")]
    plain = sqlite3.connect(":memory:")
    plain.execute(
        "CREATE VIRTUAL TABLE notes USING fts5 (id UNINDEXED, title, tags, body, tokenize='porter unicode61')"
    )
    plain.executemany("INSERT INTO notes VALUES (?, ?, ?, ?)", notes)
    embedder = load_embedder(chain.home)
    vectors = embedder.embed(["\n".join(note[1:]) for note in notes])

    def by_words(query: str) -> list[str]:
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return [found for (found,) in plain.execute("SELECT id FROM notes WHERE notes MATCH ? ORDER BY rank", [terms])]

    def fused(query: str) -> list[str]:
        by_meaning = [notes[row][0] for row in (-vectors @ embedder.embed([query])[0]).argsort()]
        scores = dict.fromkeys(by_meaning, 0.0)
        for ranking in (by_words(query), by_meaning):
            for rank, found in enumerate(ranking, 1):
                scores[found] += 1 / (60 + rank)
        return sorted(scores, key=scores.__getitem__, reverse=True)

    return by_words, fused
