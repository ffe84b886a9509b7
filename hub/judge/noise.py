"""Tells captures that hold no lesson from those that do. Flagging a real lesson is the worse error."""

import functools
import re
from collections.abc import Sequence

from hub.home.paths import Home
from hub.judge.noise_cues import noise_cues
from hub.judge.scorer import Scorer, load_scorer
from hub.knowledge.vectors import embed_cached
from hub.language.lexicon import find_senses
from hub.language.words import stem, tokens, word_set

REASONS = {
    "chatter": "Reads like conversation, with nothing to do differently next time.",
    "trial": "Reads like a test of capturing, or a placeholder.",
    "progress": "Reports progress on a task, not a lesson from it.",
    "one-off": "Describes one moment, with no cause or remedy that would hold next time.",
    "platitude": "Too general to change what an agent does.",
}
# Below this probability by words alone, a capture is kept without asking the model: most real lessons never load it.
PLAINLY_A_LESSON = 0.1
# What hooks write when they capture every event of a session.
_BOOKKEEPING = re.compile(
    r"(?:session|context|conversation) (?:started|ended|resumed|compacted|cleared)"
    r"(?: \([^)]*\)|, continuing[\w ]*)?\W*",
    re.IGNORECASE,
)
_BOOKKEEPING_REASON = "Records an event of the session, not a lesson from it."
_COMMAND = re.compile(
    r"(?!(?:\w{2,}(?:(?<!e)ed|ing|(?<!s)s)|ran|wrote|made|got|sent|built|found|did|took|left|had|lost|spent|forgot"
    r"|redid|undid|is|not|no|for|at|in|on|of|all|only|just|what) )[a-z]+ (?:the|each|every|all) \w",
    re.IGNORECASE,
)
_DIRECTIVES = word_set("use prefer always never no avoid don't")


def noise_reasons(home: Home, summaries: Sequence[str]) -> list[str | None]:
    """Return for each summary why it looks like noise, or None if it may be a lesson."""
    reasons = {}
    doubtful = []
    for text in dict.fromkeys(summaries):
        if _BOOKKEEPING.fullmatch(text):
            reasons[text] = _BOOKKEEPING_REASON
        elif _by_words(text) >= PLAINLY_A_LESSON:
            doubtful.append(text)
    for text in _noise_among(home, doubtful):
        reasons[text] = _reason(text)
    return [reasons.get(text) for text in summaries]


def _noise_among(home: Home, texts: list[str]) -> list[str]:
    """Judge by meaning, or by words alone if there is no embedding model."""
    vectors = embed_cached(home, texts) if texts else None
    if vectors is None:
        return [text for text in texts if _by_words(text) >= load_scorer("noise-words").threshold]
    scorer = load_scorer("noise")
    noise = []
    for text, vector in zip(texts, vectors, strict=True):
        if scorer.probability(noise_cues(text), vector) >= scorer.threshold:
            noise.append(text)
    return noise


@functools.lru_cache(maxsize=20_000)  # the server is asked about the same inbox again and again
def _by_words(text: str) -> float:
    scorer = load_scorer("noise-words")
    return 0.0 if _is_spared(text, scorer) else scorer.probability(noise_cues(text))


def _is_spared(text: str, scorer: Scorer) -> bool:
    """Recognise lessons that give a scorer too little: "Freeze the clock", or a language new to it."""
    if _COMMAND.match(text) and not {"now", "vague", "praise", "question"} & noise_cues(text).keys():
        return True
    words = [word for word in tokens(text[:600]) if word.isalpha() or "'" in word]
    unknown = [word for word in words if f"has:{stem(word)}" not in scorer.cues]
    if _is_short_directive(words, unknown):
        return True
    is_mostly_unknown = len(words) >= 3 and len(unknown) >= len(words) / 2
    return is_mostly_unknown and not "".join(unknown).isascii()


def _is_short_directive(words: list[str], unknown: list[str]) -> bool:
    """Recognise "no jQuery": a few words of advice that name a tool, or something unknown."""
    if not 0 < len(words) <= 5 or words[0] not in _DIRECTIVES:
        return False
    senses = find_senses([stem(word) for word in words])
    return bool(unknown) or any(sense.kind == "rivals" for _, sense in senses)


def _reason(text: str) -> str:
    cues = noise_cues(text)
    return REASONS[max(REASONS, key=lambda kind: load_scorer(f"noise-{kind}").probability(cues))]
