"""Rules added, changed and retired by hand. Each is a proposal that the same request approves and applies."""

import msgspec
from litestar import get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody

from hub.home.paths import Home
from hub.home.projects import HUB_WIDE, Place, find_project
from hub.pipeline.intake.own_checks import proved
from hub.pipeline.review.rules import add_rule, edit_rule, retire
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.server.bodies import Camel, Count, Edit
from hub.server.memory import Memory, read_memory
from hub.store.database import Store


class NewRule(Edit, frozen=True):
    append: bool = True


class RuleEdit(NewRule, frozen=True):
    confirm_global: bool = msgspec.field(default=False, name="confirmGlobal")
    force: bool = False


class Retirement(Camel, frozen=True):
    confirm_global: bool = False
    force: bool = False


@get("/api/memory", tags=["Memory"], opt={"role": "agent"}, sync_to_thread=True)
def get_memory(
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    limit: Count = 200,
    offset: Count = 0,
) -> Memory:
    """A linked project's rules, or the hub-wide ones. `at_start` is `fits`, `left out` or null."""
    chosen = find_project(home, project) if project and project != HUB_WIDE else None
    return read_memory(home, place, chosen, limit=limit, offset=offset)


@post("/api/memory/rules", tags=["Memory"], sync_to_thread=True)
def create_rule(
    store: NamedDependency[Store], actor: NamedDependency[str], place: NamedDependency[Place], data: JSONBody[NewRule]
) -> ProposalView:
    """Add a rule to the project `repo`, or hub-wide, at once.

    With `append` false, one that conflicts with another answers 409 `choice_needed`, and waits as a proposal.
    """
    changes = data.changes()
    made = add_rule(store, changes, actor=actor, keep_both=data.append, place=place)
    return proved(store, made, changes, place)


@patch("/api/memory/rules/{learning_id:str}", tags=["Memory"], sync_to_thread=True)
def change_rule(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    learning_id: FromPath[str],
    data: JSONBody[RuleEdit],
) -> ProposalView:
    """Replace a rule. The new one has an id of its own, and the old note stays as superseded.

    A line that was edited by hand needs `force`. `append` is as for a new rule.
    """
    changes = data.changes()
    made = edit_rule(
        store,
        learning_id,
        changes,
        actor=actor,
        confirm_global=data.confirm_global,
        force=data.force,
        keep_both=data.append,
        place=place,
    )
    return proved(store, made, changes, place)


@post("/api/memory/rules/{learning_id:str}/retire", tags=["Memory"], status_code=200, sync_to_thread=True)
def retire_rule(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    learning_id: FromPath[str],
    data: JSONBody[Retirement | None] = None,
) -> ProposalView:
    """Take a rule out of use. Its line goes, and its note stays as retired. An edited line needs `force`."""
    given = data or Retirement()
    made = retire(store, learning_id, actor=actor, confirm_global=given.confirm_global, force=given.force, place=place)
    return get_proposal(store, made, place=place)


routes = [get_memory, create_rule, change_rule, retire_rule]
