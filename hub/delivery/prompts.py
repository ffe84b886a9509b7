"""What a prompt sets off: the paths, symbols, commands and tags that it names, and the learnings that it is about."""

import re
from itertools import islice, pairwise

from hub.delivery import triggers
from hub.delivery.choice import scored
from hub.delivery.lookup import DeliveryRule, Match, Table
from hub.delivery.relevance import relevant
from hub.home.clock import DAY, now
from hub.knowledge.events import HALF_LIFE_DAYS

_MOST_CHARACTERS = 20_000
_MOST_BEHIND_BEST = 5  # in log odds: beside a sure match, a doubtful one is noise
_COMPANY_DISCOUNT = 1.5  # the runner-up is often the right one, and costs little once Chain speaks at all
_FEW_LEARNINGS = 30
_MOST_FOR_A_TAG = 50
_SPECIFICITY_WORTH = 0.5  # in log odds


def prompt_matches(
    table: Table, prompt: str, cwd: str, given: dict[Match, float] | None = None
) -> tuple[dict[Match, float], list[tuple[float, DeliveryRule]]]:
    """Return the two arguments of `choose`, on one scale. `given` are triggers that the caller knows of besides."""
    text = prompt[:_MOST_CHARACTERS]
    words = re.findall(r"[./@-]{0,3}\w(?:[\w./@:+-]*\w)?", text)
    named = scored(triggers.in_prompt(table, text, words, cwd)) | (given or {})
    matches = {match: score * _SPECIFICITY_WORTH for match, score in named.items()}
    tags = triggers.tag_matches(table, {*words, *map("".join, pairwise(words))})
    return matches, _related(table, prompt, matches) + _tagged(table, tags)


def _related(table: Table, prompt: str, matches: dict[Match, float]) -> list[tuple[float, DeliveryRule]]:
    """Score the rules that the prompt is about. One whose trigger it names passes however low its relevance."""
    scores = relevant(table, prompt)
    best = max(scores.values(), default=0)
    least = max(-_COMPANY_DISCOUNT, best - _MOST_BEHIND_BEST) if best > 0 else 0
    related = []
    for rule in table.numbered(scores):
        score = scores[rule.number]
        bonuses = [matches[match] for match in table.triggers_of(rule) if match in matches]
        if bonuses:
            related.append((max(score, 0) + max(bonuses) + _merit(rule), rule))
        elif score > least:
            related.append((score + _merit(rule), rule))
    return related


def _tagged(table: Table, tags: set[Match]) -> list[tuple[float, DeliveryRule]]:
    """Return the rules with these tags, since a reviewer's tag is a wish to hear of the lesson.

    A large source's are left out: where `testing` is on every fifth note, tags only add to relevance.
    """
    if not tags:
        return []
    (count,) = table.select(f"SELECT count(*) FROM rules WHERE {table.visible}", seen=True)[0]
    rules: list[DeliveryRule] = []
    for match in tags:
        for group in table.triggered(match):
            rules += islice(group, _MOST_FOR_A_TAG)
    return [(_merit(rule), rule) for rule in rules if rule.key == rule.id or count <= _FEW_LEARNINGS]


def _merit(rule: DeliveryRule) -> float:
    """Rate priority, votes and recency: enough to settle close calls, never to pass the gate."""
    worth = 2 ** min(rule.standing - now() / DAY / HALF_LIFE_DAYS, 10)
    return rule.priority / (abs(rule.priority) + 5) + worth / (worth + 2)
