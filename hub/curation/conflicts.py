"""Pairs of rules in force that contradict each other."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from hub import __version__
from hub.curation.finding import AuditFinding, Fix
from hub.curation.reach import files_reached
from hub.delivery.tree import Tree
from hub.home import layout
from hub.home.files import read_disposable, replace_atomically
from hub.home.progress import Progress
from hub.home.text import shorten
from hub.judge.related import RuleText, relate
from hub.knowledge.embedding import model_folder
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.matching.scope import Scope


def conflict_findings(
    index: Index, pushed: Sequence[Learning], trees: Mapping[str | None, Tree | None], progress: Progress
) -> Iterator[AuditFinding]:
    """Yield a finding for each pair, about its older rule."""
    by_id = {learning.id: learning for learning in pushed}
    for pair in _pairs(index, list(by_id.values()), progress):
        old, new = sorted((by_id[each] for each in pair), key=lambda each: (each.created or "", each.id))
        if new.supersedes == old.id or _never_meet(old, new, trees.get(old.project_id or new.project_id)):
            continue
        detail = f"It conflicts with {new.id}: “{shorten(new.summary, 200)}”"
        # A project's exception is no reason to take a hub-wide rule from all the others.
        loser, winner = (new, old) if new.project_id and not old.project_id else (old, new)
        advice = f"Choose: retire {loser.id}, or reject that and run `chain retire {winner.id}`."
        both_own = old.source == new.source == OWN_SOURCE
        yield AuditFinding("conflict", old, detail, (Fix(loser, "retire", advice),) if both_own else ())


def _never_meet(one: Learning, other: Learning, tree: Tree | None) -> bool:
    """Return whether the rules apply to different files only, where they may well differ."""
    scopes = (one.applies_to, other.applies_to)
    if tree is None or not all(scope.paths and scope == Scope(paths=scope.paths) for scope in scopes):
        return False
    ones, others = (files_reached(tree, scope.paths) for scope in scopes)
    return ones.isdisjoint(others)


def _pairs(index: Index, learnings: list[Learning], progress: Progress) -> list[list[str]]:
    """Return the ids of each pair. The last answer is kept, since audits outnumber changes to rules."""
    rules = {each.id: RuleText(each.id, each.summary, each.project_id) for each in learnings}
    basis = [__version__, bool(model_folder(index.home)), [list(vars(rules[key]).values()) for key in sorted(rules)]]
    digest = hashlib.sha256(json.dumps(basis).encode()).hexdigest()
    file = layout.CONFLICTS.path(index.home)
    kept = read_disposable(file)
    if digest in kept:
        return list(kept[digest])
    found = relate(index.home, index, list(rules.values()), [], progress) if len(rules) > 1 else {}
    pairs = set()
    for key, relations in found.items():
        for other in relations:
            is_audited = other.id in rules and other.summary == rules[other.id].text
            if other.relation == "conflict" and is_audited:
                pairs.add(tuple(sorted((key, other.id))))
    listed = [list(pair) for pair in sorted(pairs)]
    with suppress(OSError):
        replace_atomically(file, json.dumps({digest: listed}))
    return listed
