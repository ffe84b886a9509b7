"""Tells the turns that correct an agent, or state a lasting preference, from the rest of what a user types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hub.home.paths import Home
from hub.home.text import one_line
from hub.judge.corrections_cues import turn_cues
from hub.judge.scorer import load_scorer
from hub.knowledge.embedding import load_embedder

_WHOLE_UP_TO = 300  # characters; a longer turn is judged by its sentences
_MOST_SENTENCES = 12
_HOPELESS = 0.03  # by words alone, so the embedding is not worth its time
# A refusal is evidence in itself. A first prompt has nothing to correct, so only a clear preference counts.
_THRESHOLD_SHIFT = {"dialog": -0.4, "refusal": -0.2, "opening": 0.2}
_LASTING = ("standing", "custom", "we do", "this place")
_REASONS = {
    "told": "Repeats an earlier instruction",
    "you did": "Objects to what the agent did",
    "asks why you": "Objects to what the agent did",
    "contrast": "Names one way in place of another",
    "forbids": "Tells the agent not to do something",
    "standing": "States a standing rule",
    "custom": "States a preference or a convention",
    "we do": "Says how things are done here",
    "this place": "Says how things are done here",
    "belongs": "Says where something belongs",
}


@dataclass(frozen=True)
class Correction:
    text: str  # the whole turn if it is short, else the sentences that correct
    reason: str
    score: float


def find_corrections(home: Home, turns: Sequence[tuple[str, str]]) -> list[Correction | None]:
    """Judges each (text, setting). The setting is `opening`, `reply`, `answer`, `refusal` or `dialog`."""
    passages = [_passages(text) for text, _ in turns]
    asked = {(passage, turn[1] == "answer") for turn, parts in zip(turns, passages, strict=True) for passage in parts}
    scores, threshold = _score(home, sorted(asked))
    return [
        _verdict({part: scores[part, setting == "answer"] for part in parts}, setting, threshold)
        for (_, setting), parts in zip(turns, passages, strict=True)
    ]


def _passages(text: str) -> list[str]:
    if len(text) <= _WHOLE_UP_TO and "```" not in text:
        return [one_line(text)]
    # Code, quoted replies and indented output are pasted, not said.
    prose = re.sub(r"(?s:```.*?(?:```|\Z))|(?m:^(?:>|\t| {4}).*)", "\n", text)
    if len(prose) <= _WHOLE_UP_TO:
        return [one_line(prose)] if prose.strip() else []
    sentences = [one_line(part) for part in re.split(r"(?<=[.!?])\s+|\n", prose) if 8 < len(part.strip()) <= 600]
    if len(sentences) > _MOST_SENTENCES:  # people speak before or after what they paste
        del sentences[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    return sentences


def _score(home: Home, asked: list[tuple[str, bool]]) -> tuple[dict[tuple[str, bool], float], float]:
    cues = {key: turn_cues(key[0], answers_question=key[1]) for key in asked}
    scorer = load_scorer("corrections-words")
    scores = {key: scorer.probability(cues[key]) for key in asked}
    hopeful = [key for key in asked if scores[key] > _HOPELESS]
    if hopeful and (embedder := load_embedder(home)):
        scorer = load_scorer("corrections")
        vectors = embedder.embed([text for text, _ in hopeful])
        scores |= {key: scorer.probability(cues[key], vector) for key, vector in zip(hopeful, vectors, strict=True)}
    return scores, scorer.threshold


def _verdict(scores: dict[str, float], setting: str, threshold: float) -> Correction | None:
    threshold = max(_HOPELESS, threshold + _THRESHOLD_SHIFT.get(setting, 0))
    # Each further sentence is one more chance of a false alarm.
    threshold = 1 - (1 - threshold) / max(1, len(scores)) ** 0.7
    chosen = sorted((part for part in scores if scores[part] >= threshold), key=scores.__getitem__)[-3:]
    if not chosen:
        return None
    text = " ".join(part for part in scores if part in chosen)
    cues = turn_cues(text)
    if setting == "opening" and "new work" in cues and cues.keys().isdisjoint(_LASTING):
        return None  # "Fix the test and don't change the API" holds for one task
    reason = next((reason for cue, reason in _REASONS.items() if cue in cues), "Reads as a correction")
    return Correction(text, "Typed when refusing a tool call" if setting == "dialog" else reason, scores[chosen[-1]])
