"""The graph of one learning: what it names, and only the relationships that it states.

The learning is itself an entity, named by its id. Two things that it names are joined only when the words between
them say how; otherwise they meet through the learning.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

from hub.home.text import one_line, shorten
from hub.knowledge.graph.entities import RELATES_TO, Entity, Fragment, Relationship, entity_key, note_entity
from hub.knowledge.graph.mentions import Kind, Mention, find_mentions, tool_of
from hub.knowledge.learning import Learning
from hub.language.stance import NEGATION, has_negation, speaks_against
from hub.matching.scope_kinds import SCOPE_NAMES

# reflect's checker accepts six entity types, so the description carries the finer kind.
_TYPES: dict[Kind, tuple[str, str]] = {
    "tool": ("tool", "Tool"),
    "command": ("tool", "Command"),
    "file": ("concept", "File or path"),
    "symbol": ("function", "Symbol"),
    "error": ("error", "Error"),
    "term": ("concept", "Term"),
}
_KIND_IN_SCOPE: dict[str, Kind] = {"paths": "file", "commands": "command", "symbols": "symbol"}
_STATED, _SCOPED, _NAMED, _TAGGED, _FILED = 8, 7, 5, 4, 3  # strengths
_MOST_TAGS = 20
_LONGEST_RULE = 2000  # a summary's limit; a note that was edited by hand may pass it


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_USE = r"(?:use|using|run|running|call|calling|invoke|import|prefer)"
_CLAUSE_BREAK = _words(r"[;:,!?—]|\.\s|\bbut\b")
_SUPPOSITION = _words(r"\b(?:if|unless|whether|when|in case|may|might|could)\b")
# An instruction or a standing fact, as against a complaint: "you keep using npm" advises nothing.
_ENDS_IN_ADVICE = _words(
    r"(?:(?:^|\b(?:always|only|please|must|should|we|and|then|so|instead|remember to|sure to))\s*"
    r"(?:use|run|call|invoke|import|prefer|(?:install|build|test|format|lint)(?: \w+)? with)"
    r"|\b(?:repo|repository|project|codebase|team) uses)\s+(?:the\s+)?$"
)
# An order, as against a description: "it does not use npm" and "it returns a list, not None" ban nothing.
_ENDS_IN_BAN = _words(rf"(?:(?<!does )(?!doesn){NEGATION}\s+{_USE}|^\s*(?!not\b){NEGATION})\s+$")
_ENDS_CLAUSE = _words(r"\s*(?:[.,;:!—]|$|here\b|because\b|in this\b)")
_REPLACES = _words(rf",? (?:and )?{NEGATION}(?: (?:with|use|using|run))?| over")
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
_INSTEAD = re.compile(r",? instead\b(?! of)")
_OR = _words(r",? (?:or|nor)")
# "Use nextest, not ctest" names two things, even if we know neither.
_NAME = r"(?!(?:the|an?|it|this|that|them|these|those|one|your|our|my|only|just|always)\b)[^\W\d][\w+#-]{1,40}"
_CHOICE = _words(
    rf"\b(?:use|prefer) ({_NAME})(?:,? {NEGATION}| over) ({_NAME})"
    r"(?=[,;!]|\.(?!\w)|$| (?:for|in|when|here|because)\b)"
)


def extract(learning: Learning) -> Fragment:
    lesson = learning.id
    rule = one_line(learning.summary)[:_LONGEST_RULE]
    mentions = _mentions(rule)
    scoped = _scoped(learning)
    named = [(mention.name, mention.kind) for mention in mentions] + scoped
    entities = [Entity(lesson, "pattern", shorten(rule, 280) or "Learning")]
    entities += (Entity(name, *_TYPES[kind]) for name, kind in named)
    relationships = []
    for source, kind, target in _stated(lesson, rule, mentions):
        relationships.append(Relationship(source, target, kind, shorten(rule, 160), _STATED))
    relationships += _loose(lesson, [name for name, _ in scoped], mentions, relationships)
    for entity, relationship in chain(_tools(named), _owners(learning), _succession(learning)):
        entities.append(entity)
        relationships.append(relationship)
    return _without_repeats(entities, relationships)


def infer(learning: Learning, ref: str = "") -> Fragment:
    """Read a note that declares no entities, such as an Orbit record, as `extract` does, and add its tags."""
    lesson = note_entity(learning.source, learning.id, ref)
    older = learning.supersedes and note_entity(learning.source, learning.supersedes)
    newer = learning.superseded_by and note_entity(learning.source, learning.superseded_by)
    found = extract(replace(learning, id=lesson, supersedes=older, superseded_by=newer))
    entities = list(found.entities)
    relationships = list(found.relationships)
    named = {entity_key(entity.name) for entity in entities}
    for tag in map(one_line, learning.tags[:_MOST_TAGS]):
        if entity_key(tag) not in named:
            entities.append(Entity(tag, "tool" if tool_of(tag) == tag else "concept", "Tag"))
            relationships.append(Relationship(lesson, tag, RELATES_TO, strength=_TAGGED))
    fragment = _without_repeats(entities, relationships)
    return replace(fragment, inferred=True) if fragment.relationships else Fragment()


def _scoped(learning: Learning) -> list[tuple[str, Kind]]:
    scoped: list[tuple[str, Kind]] = []
    for scope_name in SCOPE_NAMES:
        kind = _KIND_IN_SCOPE.get(scope_name, "term")
        for name in filter(str.strip, getattr(learning.applies_to, scope_name)):
            is_tool = kind == "command" and " " not in name
            scoped.append((name, "tool" if is_tool else kind))
    return scoped


def _loose(lesson: str, scoped: list[str], mentions: list[Mention], stated: list[Relationship]) -> list[Relationship]:
    """Join the learning to each name that no stated relationship joins it to."""
    joined = {entity_key(edge.target) for edge in stated if edge.source == lesson}
    edges = [Relationship(lesson, name, RELATES_TO, "The learning applies to it", _SCOPED) for name in scoped]
    edges += [Relationship(lesson, each.name, RELATES_TO, "The learning names it", _NAMED) for each in mentions]
    return [edge for edge in edges if entity_key(edge.target) not in joined]


def _tools(named: list[tuple[str, Kind]]) -> Iterator[tuple[Entity, Relationship]]:
    for name, kind in named:
        tool = tool_of(name) if kind == "command" else None
        if tool:
            yield Entity(tool, *_TYPES["tool"]), Relationship(name, tool, "part_of", f"A command of {tool}", _NAMED)


def _owners(learning: Learning) -> Iterator[tuple[Entity, Relationship]]:
    for owner, what in ((learning.asset, "Asset"), (learning.project, "Project")):
        if owner:
            edge = Relationship(learning.id, owner, "part_of", f"The learning's {what.lower()}", _FILED)
            yield Entity(owner, "concept", what), edge


def _succession(learning: Learning) -> Iterator[tuple[Entity, Relationship]]:
    why = "Replaced in review"
    if older := learning.supersedes:
        yield Entity(older, "pattern", "Learning"), Relationship(learning.id, older, "supersedes", why, 10)
    if newer := learning.superseded_by:
        yield Entity(newer, "pattern", "Learning"), Relationship(newer, learning.id, "supersedes", why, 10)


def _mentions(rule: str) -> list[Mention]:
    mentions = find_mentions(rule)
    for match in _CHOICE.finditer(rule):
        for start, end in (match.span(1), match.span(2)):
            if not any(known.start < end and start < known.end for known in mentions):
                name = rule[start:end]
                mentions.append(Mention(name, "tool" if tool_of(name) else "term", start, end))
    return sorted(mentions, key=lambda mention: mention.start)


def _stated(lesson: str, rule: str, mentions: list[Mention]) -> Iterator[tuple[str, str, str]]:
    """Yield the source, type and target of each relationship that the rule states."""
    for mention in mentions:
        if _is_advised(rule, mention):
            yield lesson, "uses", mention.name
    banned = [mention for mention in mentions if _is_banned(rule, mention)]
    yield from _between_mentions(rule, mentions, banned)
    for mention in banned:
        if mention.kind != "file":
            yield lesson, "prevents", mention.name


def _between_mentions(rule: str, mentions: list[Mention], banned: list[Mention]) -> Iterator[tuple[str, str, str]]:
    """Yield what the rule states of neighbouring mentions. One that another replaces is added to `banned`."""
    winner = None
    for first, second in pairwise(mentions):
        between = rule[first.end : second.start].rstrip()
        if not _OR.fullmatch(between):  # in "use A instead of B or C", A wins twice
            winner = first if _REPLACES.fullmatch(between) and _is_advised(rule, first) else None
        if winner:
            yield winner.name, "supersedes", second.name
            banned.append(second)
        elif first in banned and _is_offered_instead(rule, second):
            yield second.name, "supersedes", first.name
        else:
            yield from _linked(rule, first, between, second)


def _linked(rule: str, first: Mention, between: str, second: Mention) -> Iterator[tuple[str, str, str]]:
    """Yield the relationship that the words between two mentions state, if any."""
    if _BEFORE.fullmatch(between) and _is_advised(rule, first):
        yield second.name, "requires", first.name
    for pattern, kind, backwards in _LINKS:
        if pattern.fullmatch(between) and _is_asserted(rule, first):
            source, target = (second, first) if backwards else (first, second)
            yield source.name, kind, target.name


def _lead_in(rule: str, mention: Mention) -> str:
    return _CLAUSE_BREAK.split(rule[: mention.start])[-1]


def _is_negated(rule: str, mention: Mention) -> bool:
    """Return whether the words before a mention deny it or speak against it."""
    return has_negation(_lead_in(rule, mention)) or speaks_against(rule[: mention.end], mention.start, mention.end)


def _is_asserted(rule: str, mention: Mention) -> bool:
    return not (_SUPPOSITION.search(_lead_in(rule, mention)) or _is_negated(rule, mention))


def _is_advised(rule: str, mention: Mention) -> bool:
    return bool(_ENDS_IN_ADVICE.search(_lead_in(rule, mention))) and not _is_negated(rule, mention)


def _is_offered_instead(rule: str, mention: Mention) -> bool:
    return bool(_INSTEAD.match(rule, mention.end)) and _is_advised(rule, mention)


def _is_banned(rule: str, mention: Mention) -> bool:
    """Return whether the rule bans it outright, which "never run X on Fridays" does not."""
    is_ordered = _ENDS_CLAUSE.match(rule, mention.end) and _ENDS_IN_BAN.search(_lead_in(rule, mention))
    return bool(is_ordered) and speaks_against(rule, mention.start, mention.end)


def _without_repeats(entities: list[Entity], relationships: list[Relationship]) -> Fragment:
    """Keep the first of each. Edges take its spelling, since readers match names letter for letter."""
    by_key: dict[str, Entity] = {}
    for entity in entities:
        by_key.setdefault(entity_key(entity.name), entity)
    edges: dict[tuple[str, str, str], Relationship] = {}
    for edge in relationships:
        source = by_key[entity_key(edge.source)].name
        target = by_key[entity_key(edge.target)].name
        if source != target:
            kept = Relationship(source, target, edge.type, edge.description, edge.strength)
            edges.setdefault((source, target, edge.type), kept)
    return Fragment(tuple(by_key.values()), tuple(edges.values()))
