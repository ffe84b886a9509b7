"""How a Browse page, a BM25 query and a map slow down as a knowledge base grows from 1,000 notes to 100,000.

Both are reflect sources of generated notes, each with a sidecar. Words and entities are drawn with Zipf's law, so the
commonest entity's neighbours, and each word's notes, grow with the source. Two apps in this process answer in turn,
through the whole HTTP stack but no socket, with their polls off and after one request that reads the sidecars. A figure
is the ratio of the median times; the BM25 ones take the median over 20 queries of each kind.
"""

import random
import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import accumulate, product
from pathlib import Path

from litestar.testing import TestClient

from benchmarks.measure import Figure, fresh_chain, seconds
from hub.server.rendering import address
from tests.support.server import api_client

SMALL, LARGE = 1_000, 100_000
_SYLLABLES = [consonant + vowel for consonant in "bdkmp" for vowel in "aiou"]
_WORDS = ["".join(syllables) for syllables in product(_SYLLABLES, repeat=3)]
_TYPES = ("solves", "caused_by", "requires", "relates_to", "uses")
_RUNS = 21


def run(data: Path | None = None) -> Iterator[Figure]:
    chance = random.Random(1)

    def queries(*ranks: range) -> list[str]:
        texts = (" ".join(_WORDS[chance.choice(each)] for each in ranks) for _ in range(20))
        return [address("/api/search", q=text, mode="bm25") for text in texts]

    requests = {
        "Browse page": ["/knowledge"],
        "Browse page, three chips": ["/knowledge?scope=project&confidence=high&category=kind-1"],
        "BM25 query, two topical words": queries(range(100, 1000), range(1000, 5000)),
        "BM25 query, a sentence": queries(range(5), range(5, 30), range(30, 200), range(200, 1000), range(1000, 5000)),
        "BM25 query, one of the 10 commonest words": queries(range(10)),
        "Map of the commonest entity": ["/api/graph/map?entity=entity-0"],
        "Map page, 2 hops": ["/knowledge/graph?view=map&entity=entity-0&hops=2"],
    }
    with ExitStack() as stack:
        small, large = (_hub(stack, size) for size in (SMALL, LARGE))
        for name, addresses in requests.items():
            turns = [[_time(client, each) for client in (small, large)] for each in (addresses * _RUNS)[:_RUNS]]
            at_small, at_large = map(statistics.median, zip(*turns, strict=True))
            yield Figure(f"{name}: {LARGE:,} notes against {SMALL:,}", at_large / at_small, at_most=10)
            yield Figure(f"{name}: at {LARGE:,} notes", at_large * 1000, unit="ms")


def _hub(stack: ExitStack, size: int) -> TestClient:
    chain = stack.enter_context(fresh_chain())
    _write_notes(chain.user_home / "kb" / "documents" / "learnings", size)
    chain.run("source", "add", chain.user_home / "kb")
    chain.run("graph", "entity-0")
    return stack.enter_context(api_client(chain))


def _time(client: TestClient, path: str) -> float:
    return seconds(lambda: client.get(path).raise_for_status())


def _zipf(count: int) -> Sequence[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def _write_notes(folder: Path, size: int) -> None:
    folder.mkdir(parents=True)
    chance = random.Random(0)
    word_weights, entity_weights = _zipf(len(_WORDS)), _zipf(size // 2)

    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, cum_weights=word_weights, k=count))

    for number in range(size):
        (folder / f"note-{number}.md").write_text(
            f"---\ntitle: {words(6)}\nkey_insight: {words(14)}\ncategory: kind-{chance.randrange(12)}\n"
            f"scope: {chance.choice(('project', 'universal'))}\nproject: project-{chance.randrange(20)}\n"
            f"confidence: {chance.choice((0.3, 0.6, 0.9))}\ncreated: 2026-{chance.randint(1, 12):02}-15\n"
            f"---\n\n{words(60)}\n"
        )
        one, *others = names = chance.choices(range(size // 2), cum_weights=entity_weights, k=3)
        entities = "".join(f"- {{name: entity-{name}, type: tool, description: A tool}}\n" for name in names)
        edges = "".join(
            f"- {{source: entity-{one}, target: entity-{other}, type: {chance.choice(_TYPES)}, "
            f"strength: {chance.randint(1, 10)}}}\n"
            for other in others
        )
        (folder / f"note-{number}.entities.yaml").write_text(f"entities:\n{entities}relationships:\n{edges}")
