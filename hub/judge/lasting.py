"""Judges, with no language model, which of a user's turns hold something that should last.

Words and a small embedding cannot tell a lesson from a one-off fix well enough to propose it. So only explicit rules
are taken; the other turns are ranked for a person to pick from.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hub.home.paths import Home
from hub.home.text import folded, one_line
from hub.judge.lasting_cues import sentence_cues
from hub.judge.scorer import load_scorer
from hub.judge.standing import points_back, standing_rules
from hub.knowledge.embedding import load_embedder
from hub.language.passages import Passage, both_ends, in_pieces, passages
from hub.language.words import word_set

_WHOLE_UP_TO = 300  # characters; of a longer turn, a passage is offered
_LONGEST_PASSAGE = 600
_MOST_SENTENCES = 60
_MOST_EMBEDDED = 4  # of a turn's sentences, the best by words alone
_HOPELESS = 0.02
_PLAINLY = 0.5
# A refusal is evidence in itself, and so is the trouble of typing a reason into its dialog.
_LEAST_SCORE = {"dialog": 0.6, "refusal": 0.15}
_BORROWED_WEIGHT = 0.4

_PLAIN_CORRECTION = re.compile(
    r"(?i)(?:no|nope|actually|wrong|that'?s (?:wrong|not right))\W+(?:please )?(?:use|we|don'?t|do not|never|always)\b"
    r"|(?:please )?(?:don'?t|do not|stop|never) (?:use|using|do that)\b|that'?s (?:wrong|not right), \w"
)
_TRIVIAL_WORDS = word_set("""
    please pls go on ahead continue proceed resume carry keep going next do it that this for ok okay k kk yes yep yeah
    yup y sure no nope n thanks thank you thx ty cheers great good nice cool perfect awesome excellent fine done lgtm
    looks sounds right alright all works now try again retry and hi hello hey very much lot a let's agreed approved
    sí si dale gracias vale sigue seguí continúa continua adelante listo por favor sim não obrigado obrigada pode oui
    non merci vas ja nein danke weiter bitte grazie да нет ок спасибо продолжай давай дальше 好 好的 继续 请继续 谢谢
    是 是的 可以 はい いいえ 続けて ありがとう お願いします 네 응 계속 감사합니다
""")
_REASONS = {
    "told": "Repeats an earlier instruction",
    "rules file": "Speaks of the agent's instructions",
    "remember": "Asks the agent to remember something",
    "you did": "Objects to what the agent did",
    "asks why you": "Objects to what the agent did",
    "contrast": "Names one way in place of another",
    "forbids": "Tells the agent not to do something",
    "custom": "States a preference or a convention",
    "wish": "States a preference or a convention",
    "we do": "Says how things are done here",
    "this place": "Says how things are done here",
    "setup": "Describes the user's setup",
    "belongs": "Says where something belongs",
    "standing": "May be meant for every time",
}


@dataclass(frozen=True)
class Verdict:
    rules: list[str]  # explicit standing rules, each in the user's own words
    candidate: str | None  # with no rules: the passage most likely to hold a lesson, if it is worth a look
    score: float  # ranks candidates; from 0.5 it plainly reads like a correction or a convention
    reason: str


def is_trivial(text: str) -> bool:
    """Return whether a turn is a bare go-ahead, thanks, yes or no."""
    if len(text) > 80:
        return False
    words = re.findall(r"[^\W\d_]+(?:'s)?", folded(text).replace("’", "'"))
    return _TRIVIAL_WORDS.issuperset(words)


def judge_turns(home: Home, turns: Sequence[tuple[str, str]]) -> list[Verdict]:
    """Judge each (text, setting). The setting is `opening`, `reply`, `answer`, `refusal` or `dialog`."""
    said = [_said(text, setting) for text, setting in turns]
    rules = [standing_rules(parts) for parts in said]
    to_rank = [[] if found else _to_rank(parts) for parts, found in zip(said, rules, strict=True)]
    scores = _score_sentences(home, to_rank)
    verdicts = []
    for (text, setting), parts, found in zip(turns, to_rank, rules, strict=True):
        if found:
            verdicts.append(Verdict(found, None, 1.0, "States a standing rule"))
        else:
            verdicts.append(_rank(text, setting, parts, scores))
    return verdicts


def _said(text: str, setting: str) -> list[Passage]:
    if is_trivial(text):
        return []
    parts = passages(text)
    if not parts and setting == "dialog":  # a bare command is an answer too
        return [Passage(one_line(text)[:_WHOLE_UP_TO], borrowed=True)]
    return parts


def _to_rank(parts: list[Passage]) -> list[Passage]:
    pieces = [piece for part in parts for piece in in_pieces(part)]
    return both_ends(pieces, _MOST_SENTENCES)


def _score_sentences(home: Home, turns: list[list[Passage]]) -> dict[str, float]:
    cues = {part.text: sentence_cues(part.text) for parts in turns for part in parts}
    by_words = load_scorer("lasting-words")
    scores = {text: by_words.probability(cues[text]) for text in cues}
    hopeful: list[str] = []
    for parts in turns:
        ranked = sorted({part.text for part in parts}, key=lambda text: (-scores[text], text))
        hopeful += [text for text in ranked[:_MOST_EMBEDDED] if scores[text] > _HOPELESS]
    embedder = load_embedder(home) if hopeful else None
    if embedder is None:
        return scores
    by_meaning = load_scorer("lasting")
    for text, vector in zip(hopeful, embedder.embed(hopeful), strict=True):
        scores[text] = by_meaning.probability(cues[text], vector)
    return scores


def turn_score(sentence_scores: Sequence[float]) -> float:
    """Score a turn by its best sentence and, a little, the next two. More would only measure length."""
    best, *others = sorted(sentence_scores, reverse=True)[:3]
    return 1 - (1 - best) * math.prod(1 - score / 3 for score in others)


def _rank(text: str, setting: str, parts: list[Passage], scores: dict[str, float]) -> Verdict:
    if not parts:
        return Verdict([], None, 0.0, "Holds no lesson")
    weighed = [scores[part.text] * (_BORROWED_WEIGHT if part.borrowed else 1) for part in parts]
    least = _LEAST_SCORE.get(setting, 0.0)
    score = least + (1 - least) * turn_score(weighed)
    if _PLAIN_CORRECTION.match(parts[0].text.replace("’", "'")):
        score = max(score, _PLAINLY)
    if score < load_scorer("lasting-words").threshold:
        return Verdict([], None, score, "Holds no lesson")
    best = weighed.index(max(weighed))
    return Verdict([], _passage(text, parts, best), score, _reason(parts[best].text, setting, score))


def _passage(text: str, parts: list[Passage], best: int) -> str:
    if len(text) <= _WHOLE_UP_TO and "```" not in text:
        return one_line(text)
    part = parts[best]
    if part.lead and len(part.whole_list) <= _WHOLE_UP_TO:
        return part.whole_list
    if best and points_back(part.text):
        both = f"{parts[best - 1].text} {part.text}"
        if len(both) <= _LONGEST_PASSAGE and both in one_line(text):
            return both
    return part.text


def _reason(sentence: str, setting: str, score: float) -> str:
    if setting == "dialog":
        return "Typed when refusing a tool call"
    cues = sentence_cues(sentence)
    otherwise = "Reads as a correction" if score >= _PLAINLY else "May hold a lesson"
    return next((reason for cue, reason in _REASONS.items() if cue in cues), otherwise)
