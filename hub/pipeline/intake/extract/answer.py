"""Tests a model's answer against the turns that it was shown. Nothing in it is believed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hub.home.ids import derived_id
from hub.home.text import folded, one_line, storable
from hub.inbox.finders import MODEL
from hub.inbox.redact import redact
from hub.llm.check_writing import offered_clauses
from hub.pipeline.intake.extract.known import Known, KnownRule, owner_at
from hub.pipeline.intake.extract.question import REACHES, known_label
from hub.pipeline.intake.human_turns import HumanTurn
from hub.transcripts.ledger import Finding
from hub.transcripts.quotes import Typed

_LONGEST_RULE = 600
_FEWEST_LETTERS = 3
_MOST_IN_A_TURN = 20
_ADDRESS = re.compile(r"(?i)\b[a-z]+://([\w.-]*\w)")


@dataclass(frozen=True)
class Offer:
    """The check that came with a rule. It has not been tested yet."""

    clauses: list[Any]  # none if the model takes the rule for advice
    was_broken: bool | None


@dataclass
class Verified:
    findings: dict[str, list[Finding]] = field(default_factory=dict)  # by turn id
    dropped: list[str] = field(default_factory=list)  # a reason for each entry
    offers: dict[str, Offer] = field(default_factory=dict)  # by finding id


class _Dropped(Exception):
    """An entry that does not stand the test."""


class Verifier:
    def __init__(self, batch: Sequence[HumanTurn], known: Known, model_name: str, excerpt_limit: int) -> None:
        self._batch = batch
        self._typed = [Typed(turn.text) for turn in batch]
        self._known = known
        self._model_name = model_name
        self._excerpt_limit = excerpt_limit
        self._labels = {known_label(position): rule for position, rule in enumerate(known.rules)}

    def verify(self, entries: Sequence[object]) -> Verified:
        verified = Verified()
        for entry in entries:
            try:
                self._add(entry if isinstance(entry, dict) else {}, verified)
            except _Dropped as reason:
                verified.dropped.append(str(reason))
        return verified

    def _add(self, entry: dict[str, Any], verified: Verified) -> None:
        rule = _clean(entry.get("rule")).removeprefix("- ")
        if len(rule) > _LONGEST_RULE or sum(map(str.isalpha, rule)) < _FEWEST_LETTERS:
            raise _Dropped("having no usable wording")
        turn, words = self._source(entry)
        if any(host.lower() not in turn.text.lower() for host in _ADDRESS.findall(rule)):
            raise _Dropped("a URL that you did not type")
        in_turn = verified.findings.setdefault(turn.id, [])
        finding_id = derived_id("T", f"{turn.id} model {folded(rule)}".encode())
        if len(in_turn) == _MOST_IN_A_TURN or any(finding.id == finding_id for finding in in_turn):
            raise _Dropped("repeating another from the same turn")
        marks = self._marks(entry, turn)
        reason = f"Found by {self._model_name}"
        limit = self._excerpt_limit
        finding = turn.finding(finding_id, "correction", words, reason, excerpt_limit=limit, rule=rule, marks=marks)
        in_turn.append(finding)
        if "check" in entry:
            was_broken = entry["broken"] if isinstance(entry.get("broken"), bool) else None
            verified.offers[finding_id] = Offer(offered_clauses(entry["check"]), was_broken)
        # A repeat of a repeat names the first, so that no chain has to be followed.
        first = marks.get("same_as", finding.capture_id)
        self._labels.setdefault(_label(entry.get("id")), KnownRule(first, rule, "waiting", owner_at(turn.place)))

    def _source(self, entry: dict[str, Any]) -> tuple[HumanTurn, str]:
        """Return the turn that holds the quote, and its words there. A wrong number is forgiven if one turn fits."""
        quote = entry.get("quote")
        found = {}
        for number, (turn, typed) in enumerate(zip(self._batch, self._typed, strict=True), 1):
            if isinstance(quote, str) and (words := typed.passage(quote)):
                found[str(number)] = (turn, words)
        named = str(entry.get("turn")).strip()
        if named in found:
            return found[named]
        if len(found) != 1:
            raise _Dropped("a quote that is not in what you typed")
        return found.popitem()[1]

    def _marks(self, entry: dict[str, Any], turn: HumanTurn) -> dict[str, Any]:
        paths = _grounded_paths(entry.get("paths"), turn)
        reach = _label(entry.get("reach"))
        if reach not in REACHES or (reach == "paths" and not paths):
            reach = "project"
        marks = {"found_by": MODEL, "model": self._model_name, "reach": reach, "compared": self._known.is_complete}
        if reach == "paths":
            marks["suggested_paths"] = paths
        same = self._visible([entry.get("same")], turn)
        conflicts = self._visible(entry.get("conflicts"), turn)
        if conflicts:
            marks["conflicts_with"] = [rule.name for rule in conflicts]
        if same and same[0] not in conflicts:
            marks["same_as"] = same[0].name
        return marks

    def _visible(self, labels: object, turn: HumanTurn) -> list[KnownRule]:
        """Return the rules with these labels that are hub-wide, or of the turn's project."""
        named = [self._labels.get(_label(label)) for label in _items(labels) if _label(label)]
        return [rule for rule in named if rule and rule.owner in (None, owner_at(turn.place))]


def _grounded_paths(given: object, turn: HumanTurn) -> list[str]:
    """Keep the globs inside the project whose words the exchange uses.

    An invented one would keep the rule from everyone.
    """
    exchange = " ".join([*turn.before, turn.said, turn.text, *turn.after, turn.reply])
    used = _words(exchange)
    grounded = []
    for path in dict.fromkeys(map(_clean, _items(given))):
        folders = _words(path.rpartition("/")[0])
        is_inside = not path.startswith(("/", "~")) and ".." not in path.split("/")
        if is_inside and len(path) <= 200 and folders <= used and _words(path) & used:
            grounded.append(path)
    return grounded


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", text.casefold())}


def _items(value: object) -> list[object]:
    return value[:5] if isinstance(value, list) else [value]


def _label(value: object) -> str:
    return value.strip().lower() if isinstance(value, str) else ""


def _clean(value: object) -> str:
    return one_line(redact(storable(value))) if isinstance(value, str) else ""
