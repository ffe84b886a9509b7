"""The graph of one learning: what it names, and only the relationships that it states.

The learning is itself an entity, named by its id. Two things that it names are joined only when the words between
them say how; otherwise they meet through the learning.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from hub.home.text import one_line, shorten
from hub.knowledge.graph.entities import RELATES_TO, Entity, Fragment, Relationship, entity_key, note_entity
from hub.knowledge.graph.mentions import Kind, Mention, find_mentions, tool_of
from hub.knowledge.learning import Learning

# reflect's checker accepts six entity types, so the description carries the finer kind.
_TYPES: dict[Kind, tuple[str, str]] = {
    "tool": ("tool", "Tool"),
    "command": ("tool", "Command"),
    "file": ("concept", "File or path"),
    "symbol": ("function", "Symbol"),
    "error": ("error", "Error"),
    "term": ("concept", "Term"),
}
_STATED, _SCOPED, _NAMED, _TAGGED, _FILED = 8, 7, 5, 4, 3  # strengths
_MOST_TAGS = 20
_LONGEST_RULE = 2000  # a summary's limit; a note that was edited by hand may pass it


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_USE = r"(?:use|using|run|running|call|calling|invoke|import|prefer)"
_NEGATION = _words(r"\b(?:never|not|no|avoid|stop|without|cannot|unless)\b|n['’]t\b|\bdont\b")
_CLAUSE_BREAK = _words(r"[;:,!?—]|\.\s|\bbut\b")
_SUPPOSITION = _words(r"\b(?:if|whether|when|in case|may|might|could)\b")
# An instruction or a standing fact, as against a complaint: "you keep using npm" advises nothing.
_ENDS_IN_ADVICE = _words(
    r"(?:(?:^|\b(?:always|only|please|must|should|we|and|then|so|instead|remember to|sure to))\s*"
    r"(?:use|run|call|invoke|import|prefer|(?:install|build|test|format|lint)(?: \w+)? with)"
    r"|\b(?:repo|repository|project|codebase|team) uses)\s+(?:the\s+)?$"
)
_ENDS_IN_BAN = _words(rf"(?:\b(?:never|do not|must not|don['’]?t|stop|avoid)\s+{_USE}|^\s*(?:never|avoid))\s+$")
_ENDS_CLAUSE = _words(r"\s*(?:[.,;:!—]|$|here\b|because\b|in this\b)")
_REPLACES = _words(r",? (?:and )?(?:instead of|rather than|in place of|not|never)(?: (?:with|use|using|run))?| over")
# The words between two mentions, the relationship that they state, and whether it runs from the second to the first.
_LINKS = (
    (_words(r" (?:requires|needs|depends on)"), "requires", False),
    (_words(r" (?:causes|raises|throws|leads to|fails with)"), "causes", False),
    (_words(r" (?:is |was )?caused by"), "caused_by", False),
    (_words(r" (?:fixes|solves|resolves|to (?:fix|solve|resolve))"), "solves", False),
    (_words(r" (?:prevents|to (?:prevent|avoid))"), "prevents", False),
    (_words(r" (?:replaces|supersedes)"), "supersedes", False),
    (_words(r" (?:is |was )?replaced by"), "supersedes", True),
    (_words(r" (?:configures)"), "configures", False),
    (_words(r" (?:triggers)"), "triggers", False),
    (_words(r" (?:uses|calls)"), "uses", False),
    (_words(r" (?:lives|is defined|belongs) in"), "part_of", False),
)
_BEFORE = _words(r" (?:first,? )?before(?: (?:you )?(?:run|running|call|calling|every|each|any))?")
_OR = _words(r",? (?:or|nor)")
# "Use nextest, not ctest" names two things, even if we know neither.
_NAME = r"(?!(?:the|an?|it|this|that|them|these|those|one|your|our|my|only|just|always)\b)[^\W\d][\w+#-]{1,40}"
_CHOICE = _words(
    rf"\b(?:use|prefer) ({_NAME})(?:,? (?:instead of|rather than|not|never)| over) ({_NAME})"
    r"(?=[,;!]|\.(?!\w)|$| (?:for|in|when|here|because)\b)"
)


def extract(learning: Learning) -> Fragment:
    rule, lesson = one_line(learning.summary)[:_LONGEST_RULE], learning.id
    mentions = _mentions(rule)
    scope = learning.applies_to
    scoped: list[tuple[str, Kind]] = [
        *((path, "file") for path in scope.paths),
        *((command, "command" if " " in command else "tool") for command in scope.commands),
        *((symbol, "symbol") for symbol in scope.symbols),
    ]
    named = [(name, kind) for name, kind in [*((m.name, m.kind) for m in mentions), *scoped] if name.strip()]
    entities = [Entity(lesson, "pattern", shorten(rule, 280) or "Learning")]
    entities += (Entity(name, *_TYPES[kind]) for name, kind in named)
    relationships = list(_stated(lesson, rule, mentions))

    typed = {entity_key(edge.target) for edge in relationships if edge.source == lesson}
    loose = [(name, "The learning applies to it", _SCOPED) for name, _ in scoped if name.strip()]
    loose += ((mention.name, "The learning names it", _NAMED) for mention in mentions)
    relationships += (
        Relationship(lesson, name, RELATES_TO, why, strength)
        for name, why, strength in loose
        if entity_key(name) not in typed
    )
    for name, kind in named:
        if kind == "command" and (tool := tool_of(name)):
            entities.append(Entity(tool, *_TYPES["tool"]))
            relationships.append(Relationship(name, tool, "part_of", f"A command of {tool}", _NAMED))
    for owner, what in ((learning.asset, "Asset"), (learning.project, "Project")):
        if owner:
            entities.append(Entity(owner, "concept", what))
            relationships.append(Relationship(lesson, owner, "part_of", f"The learning's {what.lower()}", _FILED))
    for newer, older in ((lesson, learning.supersedes), (learning.superseded_by, lesson)):
        if newer and older:
            entities += (Entity(name, "pattern", "Learning") for name in (newer, older))
            relationships.append(Relationship(newer, older, "supersedes", "Replaced in review", 10))
    return _without_repeats(entities, relationships)


def infer(learning: Learning) -> Fragment:
    """For a note that declares no entities, such as an Orbit record: the same reading, and its tags."""
    lesson = note_entity(learning.source, learning.id)
    older, newer = (id and note_entity(learning.source, id) for id in (learning.supersedes, learning.superseded_by))
    found = extract(replace(learning, id=lesson, supersedes=older, superseded_by=newer))
    named = {entity_key(entity.name) for entity in found.entities}
    tags = [tag for tag in map(one_line, learning.tags[:_MOST_TAGS]) if entity_key(tag) not in named]
    fragment = _without_repeats(
        [*found.entities, *(Entity(tag, "tool" if tool_of(tag) == tag else "concept", "Tag") for tag in tags)],
        [*found.relationships, *(Relationship(lesson, tag, RELATES_TO, strength=_TAGGED) for tag in tags)],
    )
    return replace(fragment, inferred=True) if fragment.relationships else Fragment()


def _mentions(rule: str) -> list[Mention]:
    mentions = find_mentions(rule)
    for match in _CHOICE.finditer(rule):
        for start, end in (match.span(1), match.span(2)):
            if not any(known.start < end and start < known.end for known in mentions):
                name = rule[start:end]
                mentions.append(Mention(name, "tool" if tool_of(name) else "term", start, end))
    return sorted(mentions, key=lambda mention: mention.start)


def _stated(lesson: str, rule: str, mentions: list[Mention]) -> Iterator[Relationship]:
    def edge(source: str, kind: str, target: str) -> Relationship:
        return Relationship(source, target, kind, shorten(rule, 160), _STATED)

    def lead_in(mention: Mention) -> str:
        return _CLAUSE_BREAK.split(rule[: mention.start])[-1]

    def is_advised(mention: Mention) -> bool:
        return bool(_ENDS_IN_ADVICE.search(lead_in(mention))) and not _NEGATION.search(lead_in(mention))

    # "Never run X without Y" and "never run X on Fridays" do not rule X out.
    banned = [m for m in mentions if _ENDS_IN_BAN.search(lead_in(m)) and _ENDS_CLAUSE.match(rule, m.end)]
    yield from (edge(lesson, "uses", mention.name) for mention in mentions if is_advised(mention))
    replacement = None
    for first, second in pairwise(mentions):
        between = rule[first.end : second.start].rstrip()
        if replacement and _OR.fullmatch(between):
            winner = replacement
        elif _NEGATION.search(lead_in(first)):
            replacement = None
            if first in banned and is_advised(second) and re.match(r",? instead\b(?! of)", rule[second.end :]):
                yield edge(second.name, "supersedes", first.name)
            continue
        elif _REPLACES.fullmatch(between) and is_advised(first):
            winner = first
        else:
            replacement = None
            if _BEFORE.fullmatch(between) and is_advised(first):
                yield edge(second.name, "requires", first.name)
            for pattern, kind, backwards in _LINKS:
                if pattern.fullmatch(between) and not _SUPPOSITION.search(lead_in(first)):
                    yield edge(second.name, kind, first.name) if backwards else edge(first.name, kind, second.name)
            continue
        replacement = winner
        yield edge(winner.name, "supersedes", second.name)
        banned.append(second)
    yield from (edge(lesson, "prevents", mention.name) for mention in banned if mention.kind != "file")


def _without_repeats(entities: list[Entity], relationships: list[Relationship]) -> Fragment:
    """The first of each wins, and edges take its spelling: readers match names letter for letter."""
    by_key: dict[str, Entity] = {}
    for entity in entities:
        by_key.setdefault(entity_key(entity.name), entity)
    edges: dict[tuple[str, str, str], Relationship] = {}
    for edge in relationships:
        source, target = (by_key[entity_key(name)].name for name in (edge.source, edge.target))
        if source != target:
            kept = Relationship(source, target, edge.type, edge.description, edge.strength)
            edges.setdefault((source, target, edge.type), kept)
    return Fragment(tuple(by_key.values()), tuple(edges.values()))
