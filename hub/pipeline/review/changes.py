"""The changes that a person can ask for, and how each is checked and set on a proposal."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from hub.checks.clauses import parse_clauses
from hub.checks.levels import FOR_ACCEPTED_CHECK, LEVELS, REMIND, stops
from hub.checks.scoping import following_scope
from hub.errors import Invalid
from hub.home.assets import KINDS, Asset
from hub.home.destinations import BY_FILE, BY_PROJECT, DESTINATIONS, GLOBAL, IN_PROJECT, Destination
from hub.home.paths import from_root
from hub.home.projects import Project
from hub.home.text import one_line, storable
from hub.inbox.fields import clean_list, clean_summary
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.destinations.global_file import allowed_file
from hub.pipeline.destinations.routing import not_on_a_team_hub, route
from hub.pipeline.proposals.records import set_scope
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.adopting import require_own_place
from hub.pipeline.review.suggestions import forget_suggestion
from hub.store.tables import MAX_PRIORITY, Proposal


@dataclass(frozen=True)
class Changes:
    """None leaves a field as it is; an empty list clears it."""

    summary: str | None = None
    destination: str | None = None
    skill: str | None = None
    target: str | None = None  # the asset's kind
    repo: str | None = None  # a project's name or id
    global_file: str | None = None
    scope: Mapping[str, list[str]] = field(default_factory=dict)  # the kinds that change, by name
    tags: list[str] | None = None
    enforce: str | None = None
    check: list[Any] | None = None  # clauses, as a person gave them
    priority: int | None = None

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Changes":
        """Read flags, a form or a request's body, where each kind of scope is a field of its own."""
        given = {name: value for name, value in fields.items() if value is not None}
        scope = {name: given.pop(name) for name in SCOPE_NAMES if name in given}
        return cls(scope=scope, **given)


def change_fields(now: Snapshot, proposal: Proposal, changes: Changes) -> None:
    project_before = _project_tag(proposal)
    paths_before = proposal.paths
    if changes.summary is not None:
        proposal.summary = one_line(clean_summary(changes.summary))
    set_scope(proposal, {name: _clean_lines(name, patterns) for name, patterns in changes.scope.items()})
    if changes.tags is not None:
        proposal.tags = _clean_lines("tags", changes.tags)
    if changes.skill is not None or changes.target is not None:
        _change_asset(now, proposal, changes)
    if changes.priority is not None:
        _change_priority(proposal, changes.priority)
    before = route(now, proposal) if proposal.adopts else None
    _change_place(now, proposal, changes)
    if before:
        require_own_place(now, proposal, before, left_project=_project_tag(proposal) != project_before)
    if _project_tag(proposal) != project_before:
        forget_suggestion(proposal)  # it was tested on another project's history
    if changes.scope.get("paths"):
        proposal.paths = from_root(proposal.paths, _checkout(now, proposal))
        _move_checks(proposal, paths_before)
    if changes.check is not None:
        _change_check(proposal, _clean_check(changes.check, _checkout(now, proposal)))
    _change_level(proposal, changes)


def _move_checks(proposal: Proposal, old_paths: list[str]) -> None:
    """Have the clauses that held for just the old scope hold for the new one."""
    if not (old_paths and proposal.paths) or set(old_paths) == set(proposal.paths):
        return
    if proposal.check:
        proposal.check = parse_clauses(following_scope(proposal.check, old_paths, proposal.paths))
    if proposal.suggested_check:
        proposal.suggested_check = parse_clauses(following_scope(proposal.suggested_check, old_paths, proposal.paths))


def _project_tag(proposal: Proposal) -> tuple[str | None, ...]:
    return proposal.project_id, proposal.project_name, proposal.project_key


def _checkout(now: Snapshot, proposal: Proposal) -> str | None:
    project = route(now, proposal).project
    return now.checkout(project) if project else None


def _change_asset(now: Snapshot, proposal: Proposal, changes: Changes) -> None:
    slug = Asset.parse(proposal.asset).slug if changes.skill is None else changes.skill
    kind = _one_of("target", changes.target, KINDS) if changes.target else None
    asset = now.assets.named(slug, kind)
    proposal.asset = str(asset)
    proposal.category = asset.slug


def _clean_check(given: object, checkout: str | None) -> list[dict[str, Any]] | None:
    """Return the canonical clauses, with any absolute path in the checkout given from its root."""
    clauses: list[dict[str, Any]] = parse_clauses(given)
    for clause in clauses:
        for key in clause.keys() & {"paths", "except"}:
            clause[key] = from_root(clause[key], checkout)
    return parse_clauses(clauses) or None


def _change_check(proposal: Proposal, check: list[dict[str, Any]] | None) -> None:
    """Set a person's check, and the level that follows from it unless they name one."""
    if check == proposal.check:
        return
    if check and not proposal.check and not stops(proposal.enforce):
        proposal.enforce = FOR_ACCEPTED_CHECK.name
    elif not check and not _stays_a_guard(proposal):
        proposal.enforce = REMIND.name
    proposal.check = check
    proposal.suggested_check = None  # accepting it later would overwrite this
    if proposal.check_proof.get("clauses") != check:
        proposal.check_proof = {}


def _stays_a_guard(proposal: Proposal) -> bool:
    """Whether a rule that loses its check goes on to stop its scope's commands.

    At the level that came with the check it does not: nobody asked to stop those, and they may be the right ones.
    """
    return bool(proposal.commands) and proposal.enforce != FOR_ACCEPTED_CHECK.name


def _change_level(proposal: Proposal, changes: Changes) -> None:
    if changes.enforce is not None:
        proposal.enforce = _one_of("enforce", changes.enforce, LEVELS)
    elif "commands" not in changes.scope:
        return  # a note that was edited by hand into having nothing to stop can still be reworded or retired
    if stops(proposal.enforce) and not (proposal.check or proposal.commands):
        cause = f"A rule at `{proposal.enforce}` needs a command to stop, or a check."
        raise Invalid("guard_without_command", cause, 'Give one: --command "npm install", or --check.')


def _change_priority(proposal: Proposal, priority: int) -> None:
    if abs(priority) > MAX_PRIORITY:
        raise Invalid("invalid_priority", "The priority is out of range.", f"Keep it within ±{MAX_PRIORITY}.")
    proposal.priority = priority


def _change_place(now: Snapshot, proposal: Proposal, changes: Changes) -> None:
    destination = _asked_destination(now, changes)
    if destination is None:
        if changes.repo:
            _assign(now, proposal, changes.repo)
        return
    if destination.placed_by == BY_PROJECT:
        _put_in_project(now, proposal, destination, changes.repo)
    elif changes.repo:
        cause = f"A {destination.name} lesson has no project."
        raise Invalid("hub_wide_with_project", cause, "Give one or the other.")
    else:
        proposal.project_id = proposal.project_name = proposal.project_key = None
    if destination.placed_by == BY_FILE:
        file = changes.global_file or proposal.global_file
        proposal.global_file = allowed_file(now, storable(file or ""))
    else:
        proposal.global_file = None
    proposal.destination = destination.name


def _asked_destination(now: Snapshot, changes: Changes) -> Destination | None:
    if changes.destination:
        destination = DESTINATIONS[_one_of("destination", changes.destination, DESTINATIONS)]
    elif changes.global_file:
        destination = GLOBAL
    else:
        return None
    if now.store.is_team and not destination.on_team_hub:
        raise not_on_a_team_hub(destination.name)
    return destination


def _put_in_project(now: Snapshot, proposal: Proposal, destination: Destination, name: str | None) -> None:
    """Give the proposal the named project. If it has none and none is named, take the one at hand."""
    if name:
        _assign(now, proposal, name)
    elif proposal.project_name is None:
        if not (now.place and now.place.project):
            cause = f"The {destination.name} destination needs a project."
            raise Invalid("no_project", cause, "Name one with --repo.")
        _assign(now, proposal, now.place.project.id)


def _assign(now: Snapshot, proposal: Proposal, name: str) -> None:
    name = one_line("".join(clean_list("repo", name)))
    project = _linked_project(now, name)
    if project is None:
        proposal.project_id = proposal.project_key = None
        proposal.project_name = name
    elif project == route(now, proposal).project:
        return
    else:
        proposal.project_id = project.id
        proposal.project_name = project.name
        proposal.project_key = project.keys[-1] if project.keys else None
    proposal.checkout = None
    if proposal.destination not in IN_PROJECT:
        proposal.destination = proposal.global_file = None


def _linked_project(now: Snapshot, name: str) -> Project | None:
    if not name:
        raise Invalid("invalid_project_name", "The project's name is empty.", "`chain memory list` shows the names.")
    found = now.projects_tagged(name, name)  # it may be an id
    if len(found) > 1:
        choices = ", ".join(project.id for project in found)
        raise Invalid("ambiguous_project", f"{name!r} fits several projects: {choices}.", "Give one of these ids.")
    return found[0] if found else None


def _clean_lines(name: str, values: list[str]) -> list[str]:
    return [one_line(value) for value in clean_list(name, values)]


def _one_of(name: str, value: str, choices: Collection[str]) -> str:
    if value.lower() not in choices:
        raise Invalid(f"invalid_{name}", f"`{name}` cannot be {value!r}.", f"Use {', '.join(choices)}.")
    return value.lower()
