"""The digest that binds an approval to what was reviewed.

Digests are stored, so a proposal's must never change from one release to the next. Anything new goes at the end,
and only for a proposal that has it.
"""

import hashlib
import json

from hub.errors import Refused
from hub.home.text import name_key
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.records import scope_of
from hub.store.tables import Proposal

_FIRST_KINDS = SCOPE_NAMES[:3]  # every digest has these, even when they are empty


def digest(proposal: Proposal, where: Route) -> str:
    """Return the digest of the proposal on this route. Linking its project does not change it."""
    scope = scope_of(proposal).lists()
    reviewed = [
        proposal.summary,
        proposal.action,
        name_key(proposal.project_name or ""),
        proposal.project_key,
        where.destination,
        where.line_in if proposal.action in NEW_WORDING else None,
        *(scope[name] for name in _FIRST_KINDS),
        proposal.tags,
        proposal.enforce,
        proposal.priority,
        proposal.subject_id,
        None if proposal.subject_id else proposal.replaced_text,
    ]
    for name, patterns in scope.items():
        if patterns and name not in _FIRST_KINDS:
            reviewed.append([name, *patterns])
    if proposal.check:
        reviewed.append(["check", json.dumps(proposal.check, sort_keys=True)])
    if proposal.adopts:
        reviewed.append(["adopts", proposal.adopts["file"], proposal.adopts["text"]])
    if proposal.replaced_file:
        reviewed.append(["replaced_file", proposal.replaced_file])
    return hashlib.sha256(json.dumps(reviewed).encode()).hexdigest()[:16]


def require_seen(proposal: Proposal, where: Route, seen: str | None) -> None:
    """Refuse if the proposal has changed since the reviewer saw the digest `seen`. None says that they saw none."""
    if seen is not None and seen != digest(proposal, where):
        raise outdated(proposal.id)


def outdated(proposal_id: str) -> Refused:
    cause = f"Proposal {proposal_id} has changed since it was shown."
    return Refused("outdated_digest", cause, "Look at it again, then decide.")
