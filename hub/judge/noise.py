"""Tells captures that hold no lesson from those that do. Flagging a real lesson is the worse error."""

import functools
from collections.abc import Sequence

from hub.home.paths import Home
from hub.judge.noise_cues import noise_cues
from hub.judge.scorer import load_scorer
from hub.knowledge.vectors import embed_cached

REASONS = {
    "chatter": "Reads like conversation, with nothing to do differently next time.",
    "trial": "Reads like a test of capturing, or a placeholder.",
    "progress": "Reports progress on a task, not a lesson from it.",
    "one-off": "Describes one moment, with no cause or remedy that would hold next time.",
    "platitude": "Too general to change what an agent does.",
}
# Below this probability by words alone, a capture is kept without asking the model: most real lessons never load it.
PLAINLY_A_LESSON = 0.1


def noise_reasons(home: Home, summaries: Sequence[str]) -> list[str | None]:
    """For each summary, why it looks like noise, or None if it may be a lesson."""
    doubtful = [text for text in dict.fromkeys(summaries) if _by_words(text) >= PLAINLY_A_LESSON]
    vectors = embed_cached(home, doubtful) if doubtful else None
    if vectors is None:
        noise = [text for text in doubtful if _by_words(text) >= load_scorer("noise-words").threshold]
    else:
        scorer = load_scorer("noise")
        pairs = zip(doubtful, vectors, strict=True)
        noise = [text for text, vector in pairs if scorer.probability(noise_cues(text), vector) >= scorer.threshold]
    reasons = {text: _reason(text) for text in noise}
    return [reasons.get(text) for text in summaries]


@functools.lru_cache(maxsize=20_000)  # the server is asked about the same inbox again and again
def _by_words(text: str) -> float:
    return load_scorer("noise-words").probability(noise_cues(text))


def _reason(text: str) -> str:
    cues = noise_cues(text)
    return REASONS[max(REASONS, key=lambda kind: load_scorer(f"noise-{kind}").probability(cues))]
