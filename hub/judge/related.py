"""Finds the rules that a new one repeats or contradicts."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.text import folded

if TYPE_CHECKING:
    from hub.knowledge.index import Index

_NEGATIONS = {"never", "not", "no", "don't", "avoid"}


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    project: str | None = None  # a linked project's id, another string for an unlinked one, None for hub-wide


@dataclass(frozen=True)
class Relation:
    id: str
    summary: str
    relation: str  # same, conflict or related
    score: float
    project: str | None = None


def relate(
    home: Home, index: "Index", new: Sequence[Rule], others: Sequence[Rule], progress: Progress = silently
) -> dict[str, list[Relation]]:
    """For each new rule, its related rules, best first."""
    learnings = [Rule(row.id, row.summary, row.project_id) for row in index.learnings(status="active")]
    rules = [*new, *others, *learnings]
    words = [set(re.findall(r"[\w']+", folded(rule.text))) - {"always", "do"} for rule in rules]
    holders = defaultdict(list)
    for number, own in enumerate(words):
        for word in own:
            holders[word].append(number)
    found: dict[str, list[Relation]] = {}
    for number, rule in enumerate(new):
        shared = Counter(n for word in words[number] for n in holders[word][:50] if n != number)
        found[rule.id] = []
        for n, _ in shared.most_common(5):
            a, b, other = words[number], words[n], rules[n]
            score, differing = len(a & b) / len(a | b), a ^ b
            opposed = differing and all(word in _NEGATIONS or word.isdigit() for word in differing)
            label = "conflict" if opposed else "related" if differing else "same"
            if score >= 0.6 and (other.project in (None, rule.project) or label == "same"):
                found[rule.id].append(Relation(other.id, other.text, label, score, other.project))
        progress(number + 1, len(new))
    return found
