"""What a prompt sets off: the paths, symbols, commands and tags that it names, and the learnings that it is about."""

import re
from itertools import islice, pairwise

from hub.delivery import triggers
from hub.delivery.choice import scored
from hub.delivery.lookup import DeliveryRule, Match, Table
from hub.delivery.relevance import relevant
from hub.home.clock import DAY, now
from hub.home.text import name_key
from hub.knowledge.events import HALF_LIFE_DAYS
from hub.language.mentions import named_paths
from hub.matching.effects import absolute, project_paths

_MOST_CHARACTERS = 20_000
_MOST_BEHIND_BEST = 5  # in log odds: beside a sure match, a doubtful one is noise
_COMPANY_DISCOUNT = 1.5  # the runner-up is often the right one, and costs little once Chain speaks at all
_FEW_LEARNINGS = 30
_MOST_FOR_A_TAG = 50
_SPECIFICITY_WORTH = 0.5  # in log odds


def prompt_matches(
    table: Table, prompt: str, cwd: str, given: dict[Match, float] | None = None
) -> tuple[dict[Match, float], list[tuple[float, DeliveryRule]]]:
    """The two arguments of `choose`, on one scale. `given` are triggers that the caller knows of besides."""
    text = prompt[:_MOST_CHARACTERS]
    words = re.findall(r"[./@-]{0,3}\w(?:[\w./@:+-]*\w)?", text)
    names = {name_key(name) for name in (*words, *map("".join, pairwise(words)))}
    named = _paths(table, text, cwd) | table.symbol_matches(text) | _commands(table, words)
    named |= table.exact_matches(triggers.SKILL, re.findall(r"(?<!\S)[/$](?:skill:)?([\w-]+)", text))
    tags = table.exact_matches(triggers.TAG, names)
    matches = {match: score * _SPECIFICITY_WORTH for match, score in (scored(named) | (given or {})).items()}
    scores = relevant(table, prompt)
    best = max(scores.values(), default=0)
    least = max(-_COMPANY_DISCOUNT, best - _MOST_BEHIND_BEST) if best > 0 else 0
    related = []
    for rule in table.numbered(scores):
        score = scores[rule.number]
        bonus = max((matches[match] for match in table.triggers_of(rule) if match in matches), default=None)
        if bonus is not None:
            related.append((max(score, 0) + bonus + _merit(rule), rule))
        elif score > least:
            related.append((score + _merit(rule), rule))
    return matches, related + _tagged(table, tags)


def _paths(table: Table, text: str, cwd: str) -> set[Match]:
    checkout = table.place.checkout
    if checkout is None:
        return set()
    named = named_paths(text)[:50]
    # `billing/api` may be a folder, and `and/or` matches no glob worth the name.
    maybe = [word.rstrip(".") for word in re.findall(r"[\w./-]+", text) if "/" in word and "//" not in word][:50]
    paths = [absolute(path, folder) for folder in dict.fromkeys((cwd, checkout.root)) for path in (*named, *maybe)]
    found = table.path_matches(project_paths(paths, checkout.root)) | table.name_matches(named)
    return {match for match in found if named or triggers.specificity(*match) >= 2}


def _commands(table: Table, words: list[str]) -> set[Match]:
    """A command that the prompt spells out is best warned of now. One word alone, such as `make`, may be English."""
    runs = [words[at : at + 4] for at in range(min(len(words), 500))]
    spelt = f" {' '.join(words)} "
    return {match for match in table.command_matches(runs) if " " in match[1] and f" {match[1]} " in spelt}


def _tagged(table: Table, tags: set[Match]) -> list[tuple[float, DeliveryRule]]:
    """A reviewer's tag is a wish to hear of the lesson. In a large source, where `testing` is on every fifth note,
    tags only add to relevance."""
    if not tags:
        return []
    (count,) = table.select(f"SELECT count(*) FROM rules WHERE {table.visible}", seen=True)[0]
    rules = [rule for match in tags for group in table.triggered(match) for rule in islice(group, _MOST_FOR_A_TAG)]
    return [(_merit(rule), rule) for rule in rules if rule.key == rule.id or count <= _FEW_LEARNINGS]


def _merit(rule: DeliveryRule) -> float:
    """Priority, votes and recency: enough to settle close calls, never to pass the gate."""
    worth = 2 ** min(rule.standing - now() / DAY / HALF_LIFE_DAYS, 10)
    return rule.priority / (abs(rule.priority) + 5) + worth / (worth + 2)
