"""What an edited rule takes along to its new note: its citations, its votes and its reinforcements."""

import os
from collections.abc import Iterator
from dataclasses import replace

from hub.delivery.staleness import cited_path, cited_paths, find_gone
from hub.delivery.tree import read_tree
from hub.knowledge.events import Event, event_line, events_file, read_events
from hub.knowledge.learning import Citation, Learning
from hub.matching.scope import Scope
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.proposals.versions import is_next_version
from hub.pipeline.write import steps
from hub.pipeline.write.to_learning import fit_to_publish
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def with_inheritance(
    now: Snapshot, learning: Learning, proposal: Proposal, where: Route, old: Learning | None
) -> Learning:
    """Return the new learning with the evidence and the confidence of the version before it."""
    if old is None or not is_next_version(proposal, old):
        return learning
    root = now.checkout(where.project) if where.project else None
    own = {citation.capture for citation in learning.evidence}
    kept = [each for each in _kept_evidence(old, where, root) if each.capture not in own]
    confidence = max(learning.confidence or 0, old.confidence or 0)
    return replace(learning, evidence=(*kept, *learning.evidence), confidence=confidence)


def plan_inherited_events(plan: WritePlan, proposal: Proposal, where: Route, old: Learning | None) -> None:
    """Plan to copy the old version's votes and reinforcements beside the plan's new note."""
    if old is None or plan.note_file is None or not is_next_version(proposal, old):
        return
    if text := "".join(event_line(_published(event, where)) for event in read_events(old.file)):
        file = events_file(plan.note_file)
        plan.add(steps.Create(file, text), steps.Delete(file))


def _kept_evidence(old: Learning, where: Route, root: str | None) -> Iterator[Citation]:
    """Leave out the files that are gone. The edit confirms the rule without them, so they must not make it stale."""
    gone = _lost_files(old, root) if root else ()
    for citation in old.evidence:
        refs = [ref for ref in citation.refs if cited_path(ref, root or "") not in gone]
        yield replace(citation, refs=tuple(fit_to_publish(refs, where)))


def _lost_files(old: Learning, root: str) -> tuple[str, ...]:
    if all(os.path.lexists(os.path.join(root, path)) for path in cited_paths(old, root)):
        return ()  # the usual case, which needs no git
    tree = read_tree(root)
    return find_gone(tree, [replace(old, applies_to=Scope())], {})[0].files if tree else ()


def _published(event: Event, where: Route) -> Event:
    refs = event.get("refs")
    return event | {"refs": fit_to_publish(list(map(str, refs)), where)} if isinstance(refs, list) else event
