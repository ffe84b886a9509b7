"""Splitting: captures that were taken for one lesson get proposals of their own. Only a person asks for it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from sqlmodel import Session

from hub.errors import Refused
from hub.home.ids import pick_id
from hub.home.projects import Place
from hub.home.text import counted, folded
from hub.inbox.record import Capture
from hub.pipeline.assess.assessment import judge_wording, recount_evidence
from hub.pipeline.assess.lessons import Lessons
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import REINFORCE
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.records import evidence_for, normal_id
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.decisions import decide, deciding, route_as_seen
from hub.pipeline.review.suggestions import forget_suggestion
from hub.pipeline.write.merges import point_to
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal


def split(
    store: Store,
    proposal_id: str,
    capture_ids: Sequence[str] = (),
    *,
    actor: str,
    digest: str | None = None,
    place: Place | None = None,
) -> list[str]:
    """Move the named captures to one new proposal; with none named, each grouped wording to one of its own.

    Return the ids of the new proposals.
    """
    with deciding(store, proposal_id, place) as (now, session, proposal):
        lifecycle.require(proposal, lifecycle.SPLIT)
        route_as_seen(now, proposal, digest)
        evidence = evidence_for(session, [proposal])[proposal.id]
        parts = [_named(evidence, capture_ids)] if capture_ids else _by_wording(evidence)
        if not parts:
            cause = f"Proposal {proposal.id} has no capture that a model grouped with it."
            raise Refused("nothing_grouped", cause, "Name the captures to split off; `chain show` lists them.")
        made = _propose_apart(now, session, proposal, parts)
        staying = [row for row in evidence if row.proposal_id == proposal.id]
        recount_evidence(proposal, staying)
        if proposal.suggested_check:
            forget_suggestion(proposal)  # it may have been tested on a capture that has left
        if proposal.action == REINFORCE and not staying:
            point_to(proposal, made[0], evidence)
            decide(session, proposal, lifecycle.SPLIT, actor, f"Split into {made[0].id}.")
        log(session, "split", actor, f"{counted(len(made), 'proposal')} split from: {proposal.summary}", proposal)
    return [new.id for new in made]


def _named(evidence: list[Evidence], typed_ids: Sequence[str]) -> list[Evidence]:
    chosen = set()
    for typed in typed_ids:
        prefix = normal_id(typed, "C")
        matches = [row.capture_id for row in evidence if row.capture_id.lower().startswith(prefix.lower())]
        chosen.add(pick_id("evidence", typed, matches))
    return [row for row in evidence if row.capture_id in chosen]


def _by_wording(evidence: list[Evidence]) -> list[list[Evidence]]:
    parts: defaultdict[str, list[Evidence]] = defaultdict(list)
    for row in evidence:
        if "same_as" in row.capture:
            parts[folded(row.capture["summary"])].append(row)
    return list(parts.values())


def _propose_apart(now: Snapshot, session: Session, old: Proposal, parts: list[list[Evidence]]) -> list[Proposal]:
    lessons = Lessons(now, session, [cast(Capture, part[0].capture) for part in parts])
    made = []
    for part in parts:
        was_grouped = "same_as" in part[0].capture
        for row in part:
            row.capture = {name: value for name, value in row.capture.items() if name not in ("same_as", "rewords")}
        new = lessons.propose_apart(cast(Capture, part[0].capture))
        if new.lesson_key == old.lesson_key and not was_grouped:
            cause = f"{part[0].capture_id} says word for word what {old.id} began with."
            raise Refused("not_grouped", cause, "Split off the other captures instead.")
        session.add(new)
        session.flush()
        for row in part:
            row.proposal_id = new.id
        recount_evidence(new, part)
        made.append(new)
    judge_wording(now, session, made)
    return made
