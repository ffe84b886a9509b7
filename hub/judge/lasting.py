"""Judges, with no language model, which of a user's turns hold something that should last."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hub.home.paths import Home
from hub.home.text import one_line
from hub.judge.corrections import _passages, _score
from hub.judge.wording_verbs import is_plain

_TRIVIAL = re.compile(r"(?:(?:please|go|on|ahead|continue|ok|okay|yes|no|thanks|thank|you)\b\W*){0,6}")
_ORDER = re.compile(r"(?:^|[,:] |\b(?:also|and|so|you|we|please) )(?:always|never) (\w+)|from now on|going forward")


@dataclass(frozen=True)
class Verdict:
    rules: list[str]  # explicit standing rules, each in the user's own words
    candidate: str | None  # with no rules: the passage most likely to hold a lesson, if it is worth a look
    score: float  # ranks candidates; from 0.5 it plainly reads like a correction or a convention
    reason: str


def is_trivial(text: str) -> bool:
    """Whether a turn is a bare go-ahead, thanks, yes or no."""
    return bool(_TRIVIAL.fullmatch(text.strip().lower()))


def judge_turns(home: Home, turns: Sequence[tuple[str, str]]) -> list[Verdict]:
    """Judges each (text, setting). The setting is `opening`, `reply`, `answer`, `refusal` or `dialog`."""
    verdicts = []
    for text, setting in turns:
        scores, _ = _score(home, [(passage, setting == "answer") for passage in _passages(text)])
        if is_trivial(text) or not scores:
            verdicts.append(Verdict([], None, 0.0, "Holds no lesson"))
            continue
        sentences = [one_line(part).lstrip("-* ") for part in re.split(r"(?<=[.!?])\s+|\n", text)]
        rules = [sentence for sentence in sentences if _is_rule(sentence)]
        best = max(scores, key=scores.__getitem__)
        if rules:
            verdicts.append(Verdict(rules, None, 1.0, "States a standing rule"))
        else:
            verdicts.append(Verdict([], best[0] if scores[best] > 0.1 else None, scores[best], "Reads as a correction"))
    return verdicts


def _is_rule(sentence: str) -> bool:
    order = _ORDER.search(sentence.lower())
    return bool(order and (not order[1] or is_plain(order[1]))) or ", never " in sentence
