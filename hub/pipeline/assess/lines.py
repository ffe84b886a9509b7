"""Finds the hand-written rules that already say what a new lesson says, or the opposite."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hub.inbox.finders import SCAN
from hub.judge.on_file import MOST_LINES, Match, match_lines
from hub.judge.on_file_model import Answer, LineQuestions
from hub.judge.rewording import comparing_model
from hub.knowledge.on_file.rule import WrittenRule
from hub.pipeline.assess.relations import Entry
from hub.pipeline.assess.verdicts import line_name
from hub.pipeline.assess.written import checkout_of, written_rules
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


@dataclass(frozen=True)
class _Group:
    """Lessons that are compared with the same rules."""

    lessons: list[Proposal]
    rules: list[WrittenRule]


def find_lines(
    now: Snapshot, proposals: Sequence[Proposal], routes: Mapping[str, Route], *, ask_models: bool = True
) -> dict[str, list[Entry]]:
    """Return the entries for each proposal's `related`, best first."""
    groups = list(_groups(now, proposals, routes))
    if not groups:
        return {}
    asker = _Asker(now) if ask_models else None
    found = {}
    for group in groups:
        guesses = match_lines(now.home, [lesson.summary for lesson in group.lessons], group.rules)
        answers = asker.answers(group) if asker else {}
        for lesson, matches in zip(group.lessons, guesses, strict=True):
            relations = _combined(matches, answers.get(lesson.id, Answer()))
            found[lesson.id] = [_entry(group.rules[position], relation) for position, relation in relations]
    return found


def _groups(now: Snapshot, proposals: Sequence[Proposal], routes: Mapping[str, Route]) -> Iterator[_Group]:
    by_files = defaultdict(list)
    for proposal in proposals:
        where = routes[proposal.id]
        if not proposal.adopts:
            by_files[checkout_of(now, proposal, where), where.line_file].append(proposal)
    # A target file that is among the checkout's makes no group of its own.
    by_rules: dict[tuple[WrittenRule, ...], list[Proposal]] = defaultdict(list)
    for lessons in by_files.values():
        rules = written_rules(now, lessons[0], routes[lessons[0].id])
        by_rules[tuple(rules)] += lessons
    for shared, lessons in by_rules.items():
        if shared:
            yield _Group(lessons, list(shared))


class _Asker:
    """Gets what models say of a group. Private rules and scanned words go only to the model named for transcripts."""

    def __init__(self, now: Snapshot) -> None:
        model, self._is_trusted = comparing_model(now.home)
        self._questions = LineQuestions(now.home, model) if model else None

    def answers(self, group: _Group) -> dict[str, Answer]:
        found = _said_in_a_scan(group)
        lessons = [lesson for lesson in group.lessons if lesson.id not in found and self._may_send(lesson)]
        positions = [n for n, rule in enumerate(group.rules) if self._is_trusted or not rule.is_private]
        if self._questions is None:
            return found
        answers = self._questions.ask([lesson.summary for lesson in lessons], [group.rules[n] for n in positions])
        for number, answer in answers.items():
            relations = {positions[n]: relation for n, relation in answer.relations.items()}
            found[lessons[number].id] = Answer({positions[n] for n in answer.read}, relations)
        return found

    def _may_send(self, lesson: Proposal) -> bool:
        return not lesson.noise and (self._is_trusted or lesson.found_by != SCAN)


def _said_in_a_scan(group: _Group) -> dict[str, Answer]:
    """Return what the model that found a lesson said of these rules, if it was shown them all or named one."""
    extracted = [lesson for lesson in group.lessons if lesson.extraction]
    if not extracted:
        return {}
    positions = defaultdict(list)
    for position, rule in enumerate(group.rules):
        positions[line_name(rule.text)].append(position)
    found = {}
    for lesson in extracted:
        answer = Answer()
        for relation in ("same", "conflict"):
            for name in lesson.extraction.get(relation, ()):
                answer.relations |= dict.fromkeys(positions.get(name, ()), relation)
        if lesson.extraction.get("compared"):
            answer.read.update(n for n, rule in enumerate(group.rules) if rule.is_rule)
        if answer.read or answer.relations:
            found[lesson.id] = answer
    return found


def _combined(guesses: Sequence[Match], answer: Answer) -> list[tuple[int, str]]:
    """Put a model's answer in place of the guesses about the rules that it read.

    What the words leave in no doubt stays, and any other `same` or `conflict` is still shown, as `related`.
    """
    relations = {guess.position: guess.relation for guess in guesses if guess.is_certain}
    for position, relation in answer.relations.items():
        relations.setdefault(position, relation)
    for guess in guesses:
        if guess.position not in answer.read:
            relations.setdefault(guess.position, guess.relation)
        elif guess.relation != "related":
            relations.setdefault(guess.position, "related")
    return sorted(relations.items(), key=lambda item: item[1] == "related")[:MOST_LINES]


def _entry(rule: WrittenRule, relation: str) -> Entry:
    return {
        "id": rule.id,
        "kind": "bullet",
        "summary": rule.text,
        "relation": relation,
        "text": rule.source,
        "file": rule.file,
        "paths": list(rule.paths),
        "private": rule.is_private,
    }
