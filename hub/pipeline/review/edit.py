"""Changing a proposal. Any change sends it back to `draft`, because approval is bound to what was reviewed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session

from hub.errors import Invalid, Refused
from hub.home.assets import KINDS
from hub.home.paths import from_root
from hub.home.projects import Place, matching_projects
from hub.home.text import one_line, storable
from hub.inbox.fields import clean_list, clean_summary
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.assess.assessment import judge_wording, store_risk
from hub.pipeline.assess.relations import current_relations, neighbours_of
from hub.pipeline.destinations.routing import (
    DESTINATIONS,
    allowed_global,
    digest,
    not_allowed_global,
    not_on_a_team_hub,
    route,
)
from hub.pipeline.proposals.records import lesson_key, owner_of
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.decisions import back_to_draft, check_digest, deciding
from hub.pipeline.review.views import ProposalView
from hub.store.database import Store
from hub.store.tables import OPEN, Proposal

MAX_PRIORITY = 1000


@dataclass(frozen=True)
class Changes:
    """None leaves a field as it is; an empty list clears it."""

    summary: str | None = None
    destination: str | None = None
    skill: str | None = None
    target: str | None = None  # the asset's kind
    repo: str | None = None  # a project's name or id
    global_file: str | None = None
    paths: list[str] | None = None
    commands: list[str] | None = None
    symbols: list[str] | None = None
    tags: list[str] | None = None
    enforce: str | None = None
    priority: int | None = None
    scope: Mapping[str, list[str]] = field(default_factory=dict)  # the kinds that change, by name

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Changes":
        """Read flags, a form or a request's body, where each kind of scope is a field of its own."""
        given = {name: value for name, value in fields.items() if value is not None}
        scope = {name: given.pop(name) for name in SCOPE_NAMES if name in given}
        return cls(scope=scope, **given)


@dataclass(frozen=True)
class ModelDraft:
    """What a model made of a proposal. It may word it, and never place it."""

    record: dict[str, Any]  # kept as `drafting`: a suggested `paths`, `commands` or `symbols`, or why it fell back
    model: str | None = None  # set if the summary is the model's
    rationale: str | None = None
    category: str | None = None
    needs_rewording: bool = False


def edit(
    store: Store,
    proposal_id: str,
    changes: Changes,
    *,
    actor: str,
    digest: str | None = None,
    drafted: ModelDraft | None = None,
    place: Place | None = None,
) -> str:
    """Returns its id. `digest` is what the reviewer saw."""
    with deciding(store, proposal_id, place) as (now, session, proposal):
        if proposal.status not in OPEN:
            remedy = f"`chain {'undo' if proposal.status == 'applied' else 'reopen'} {proposal.id}` comes first."
            raise Refused("already_decided", f"Proposal {proposal.id} is already {proposal.status}.", remedy)
        where = route(now, proposal)
        check_digest(proposal, where, digest)
        related = current_relations(now, proposal, where, neighbours_of(session, [proposal]))
        conflicts = (rule.id for rule in related if rule.relation == "conflict")
        dangers = [*proposal.dangers, *(f"As it was first worded, it conflicts with {key}." for key in conflicts)]
        revise(now, session, proposal, changes)
        if drafted:
            proposal.drafting, proposal.needs_rewording = drafted.record, drafted.needs_rewording
            proposal.reworded_by = drafted.model or proposal.reworded_by
            proposal.rationale = drafted.rationale or proposal.rationale
            proposal.category = drafted.category or proposal.category
            if drafted.model:  # which cannot lower the risk
                proposal.dangers = list(dict.fromkeys(dangers + proposal.dangers))
            store_risk(now, session, [proposal])
    return proposal.id


def suggested_changes(view: ProposalView) -> Changes | None:
    """The edit that accepts a proposal's suggested reach, if it has one."""
    if view.suggests_everywhere:
        return Changes(destination="hub")
    scope = view.suggested_scope
    if scope:
        return Changes(paths=list(scope.paths), commands=list(scope.commands), symbols=list(scope.symbols))
    return None


def revise(now: Snapshot, session: Session, proposal: Proposal, changes: Changes) -> None:
    """For a caller that holds the lock and the transaction."""
    summary, before = proposal.summary, digest(proposal, route(now, proposal))
    change_fields(now, proposal, changes)
    where = route(now, proposal)
    if digest(proposal, where) == before:
        return
    if proposal.action in ("reinforce", "retire"):
        remedy = f"To change the learning itself, run `chain edit {proposal.subject_id}`."
        raise Refused("not_editable", f"A proposal to {proposal.action} has nothing to edit.", remedy)
    back_to_draft(proposal)
    proposal.needs_rewording = proposal.needs_rewording and proposal.summary == summary
    if proposal.extraction and (proposal.summary != summary or changes.repo or changes.destination == "hub"):
        # The model compared other words, or with another project's rules.
        proposal.extraction = proposal.extraction | {"compared": False}
    owner = owner_of(where.project, proposal.project_name, proposal.project_key)
    proposal.wording_key = lesson_key(owner, proposal.summary)
    judge_wording(now, session, [proposal])


def change_fields(now: Snapshot, proposal: Proposal, changes: Changes) -> None:
    if changes.summary is not None:
        proposal.summary = one_line(clean_summary(changes.summary))
    for name in ("paths", "commands", "symbols", "tags"):
        if (values := changes.scope.get(name, getattr(changes, name))) is not None:
            setattr(proposal, name, [one_line(value) for value in clean_list(name, values)])
    if changes.skill is not None or changes.target is not None:
        slug = proposal.asset.partition("/")[2] if changes.skill is None else changes.skill
        asset = now.assets.named(slug, changes.target and _one_of("target", changes.target, KINDS))
        proposal.asset, proposal.category = str(asset), asset.slug
    if changes.enforce is not None:
        proposal.enforce = _one_of("enforce", changes.enforce, ("remind", "block"))
    if proposal.enforce == "block" and not proposal.commands:
        raise Invalid("guard_without_command", "A guard needs a command to stop.", 'Give one: --command "npm install".')
    if changes.priority is not None:
        if abs(changes.priority) > MAX_PRIORITY:
            raise Invalid("invalid_priority", "The priority is out of range.", f"Keep it within ±{MAX_PRIORITY}.")
        proposal.priority = changes.priority
    _move(now, proposal, changes)
    if changes.paths or changes.scope.get("paths"):
        project = route(now, proposal).project
        proposal.paths = from_root(proposal.paths, now.checkout(project) if project else None)


def _move(now: Snapshot, proposal: Proposal, changes: Changes) -> None:
    destination = changes.destination or ("global" if changes.global_file else None)
    if destination:
        destination = _one_of("destination", destination, DESTINATIONS)
    if now.store.is_team and destination in ("repo", "global"):
        raise not_on_a_team_hub(destination)
    if changes.repo:
        if destination in ("hub", "global"):
            raise Invalid("hub_wide_with_project", f"A {destination} lesson has no project.", "Give one or the other.")
        _assign(now, proposal, changes.repo)
    if destination in ("hub", "global"):
        proposal.project_id = proposal.project_name = proposal.project_key = None
    elif destination and proposal.project_name is None:
        if not (now.place and now.place.project):
            raise Invalid("no_project", f"The {destination} destination needs a project.", "Name one with --repo.")
        _assign(now, proposal, now.place.project.id)
    if destination == "global":
        file = changes.global_file or proposal.global_file
        if not (allowed := allowed_global(now, storable(file or ""))):
            raise not_allowed_global(now, file)
        proposal.global_file = allowed
    elif destination:
        proposal.global_file = None
    proposal.destination = destination or proposal.destination


def _assign(now: Snapshot, proposal: Proposal, name: str) -> None:
    name = one_line("".join(clean_list("repo", name)))
    if not name:
        raise Invalid("invalid_project_name", "The project's name is empty.", "`chain memory list` shows the names.")
    found = [project for project in now.projects if project.id == name] or matching_projects(now.projects, name)
    if len(found) > 1:
        choices = ", ".join(project.id for project in found)
        raise Invalid("ambiguous_project", f"{name!r} fits several projects: {choices}.", "Give one of these ids.")
    if found and found[0] == route(now, proposal).project:
        return
    proposal.project_id, proposal.project_name = (found[0].id, found[0].name) if found else (None, name)
    proposal.project_key = found[0].keys[-1] if found and found[0].keys else None
    proposal.checkout = None
    if proposal.destination in ("hub", "global"):
        proposal.destination = proposal.global_file = None


def _one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value.lower() not in choices:
        raise Invalid(f"invalid_{name}", f"`{name}` cannot be {value!r}.", f"Use {', '.join(choices)}.")
    return value.lower()
