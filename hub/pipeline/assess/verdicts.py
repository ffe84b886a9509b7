"""Puts what a model said of a new rule, "same" or "conflict", in place of the local guess."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from hub.judge.related import Relation, RuleText
from hub.knowledge.learning import OWN_SOURCE
from hub.pipeline.proposals.records import lesson_key
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


def line_name(text: str) -> str:
    """Return what a capture calls a hand-written rule. Its line number could change before the capture is reviewed."""
    return f"line:{lesson_key('', text)}"


def with_verdicts(
    now: Snapshot, guesses: dict[str, list[Relation]], new: Mapping[str, Proposal], known: Mapping[str, RuleText]
) -> dict[str, list[Relation]]:
    """Return each new proposal's relations. `known` holds the proposals, by their ids."""
    verdicts = _verdicts(now, new, known)
    found = {}
    for proposal in new.values():
        rest = [guess for guess in guesses.get(proposal.id, []) if guess.id not in verdicts[proposal.id]]
        if proposal.extraction.get("compared"):
            rest = [_overruled(now, guess, known[proposal.id]) for guess in rest]
        found[proposal.id] = [*verdicts[proposal.id].values(), *rest]
    return found


def _verdicts(
    now: Snapshot, new: Mapping[str, Proposal], known: Mapping[str, RuleText]
) -> defaultdict[str, dict[str, Relation]]:
    """Return what the models said of each pair of rules, under the ids of both."""
    verdicts: defaultdict[str, dict[str, Relation]] = defaultdict(dict)
    for proposal in new.values():
        own = known[proposal.id]
        for relation in ("same", "conflict"):
            for name in proposal.extraction.get(relation, ()):
                other = known.get(name) or _learning(now, name)
                if other is None or other.id == own.id or other.project not in (None, own.project):
                    continue
                verdicts[own.id][other.id] = Relation(other.id, other.text, relation, 1.0, other.project)
                verdicts[other.id][own.id] = Relation(own.id, own.text, relation, 1.0, own.project)
    return verdicts


def _learning(now: Snapshot, learning_id: str) -> RuleText | None:
    for learning in now.index.with_id(learning_id):
        if learning.source == OWN_SOURCE and learning.status == "active":
            return RuleText(learning.id, learning.summary, learning.project_id)
    return None


def _overruled(now: Snapshot, guess: Relation, own: RuleText) -> Relation:
    """Weaken a guess that the model did not share. It was not shown other projects' rules, or those of sources."""
    is_elsewhere = guess.project not in (None, own.project)
    in_a_source = any(learning.source != OWN_SOURCE for learning in now.index.with_id(guess.id))
    return guess if is_elsewhere or in_a_source else replace(guess, relation="related")
