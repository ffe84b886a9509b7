"""Work on many proposals at once: generating, applying, deciding in bulk, and rolling back."""

from typing import Annotated, Any, Literal

import msgspec
from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody

from hub.home.projects import Place
from hub.pipeline.intake.runs import generate_proposals, get_run
from hub.pipeline.review.bulk import approve_all_low_risk, approve_many, low_risk, reject_many
from hub.pipeline.review.choices import Choice
from hub.pipeline.review.queue import archive_proposals, list_proposals
from hub.pipeline.review.views import ProposalView, get_proposals
from hub.pipeline.write.apply import Outcome, apply
from hub.pipeline.write.undo import RolledBack, roll_back
from hub.server.api.reflect import Archived
from hub.server.bodies import Camel, Count, Narrowing
from hub.server.engine import require_engine
from hub.store.database import Store

_MOST_SHOWN = 200


class Generate(Camel, frozen=True):
    max_proposals: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] | None = None


class Generated(Camel, frozen=True):
    run_id: str
    generated: int
    proposals: list[ProposalView]


class Apply(Narrowing, frozen=True):
    proposal_ids: list[str] | None = None
    digests: dict[str, str] | None = None  # by id, as they were shown


class Applied(Camel, frozen=True):
    run_id: str
    applied: int
    failed: int
    validation: Literal["ok", "failed"]
    outcomes: list[Outcome]


class Seen(Camel, frozen=True):
    id: str
    digest: str | None = None


class Shown(Narrowing, frozen=True):
    proposals: list[Seen] | None = None


class Selection(Camel, frozen=True):
    proposals: list[Seen]
    decision: Literal["approve", "reject"]
    reason: str | None = None
    with_check: bool = False


class Outcomes(Camel, frozen=True):
    outcomes: list[Outcome]


class LowRiskPreview(Camel, frozen=True):
    proposals: list[ProposalView]
    total: int
    skipped: int


class LowRiskApplied(Camel, frozen=True):
    run_id: str
    applied: int
    failed: int
    skipped: int


class RunDetails(Camel, frozen=True):
    run: dict[str, Any]
    proposals: list[ProposalView]


@post("/api/improve/proposals/generate", tags=["Runs"], status_code=200, sync_to_thread=True)
def generate(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    data: JSONBody[Generate | None] = None,
) -> Generated:
    """Make proposals from the reflections that are not yet processed. The reply shows the first 200."""
    run = generate_proposals(store, actor=actor, max_proposals=data.max_proposals if data else None)
    views = get_proposals(store, run.proposal_ids[:_MOST_SHOWN], place=place)
    return Generated(run.run_id, run.generated, views)


@post("/api/improve/apply", tags=["Runs"], status_code=200, sync_to_thread=True)
def apply_proposals(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    data: JSONBody[Apply | None] = None,
) -> Applied:
    """Write these proposals, or all that are approved. It skips those not approved, and goes on past a failure."""
    given = data or Apply()
    run = apply(store, given.proposal_ids, actor=actor, seen=given.digests, place=place)
    return Applied(run.run_id, run.applied, run.failed, "failed" if run.failed else "ok", run.outcomes)


@post("/api/improve/proposals/decide", tags=["Runs"], status_code=200, sync_to_thread=True)
def decide_on_selection(
    store: NamedDependency[Store], actor: NamedDependency[str], place: NamedDependency[Place], data: JSONBody[Selection]
) -> Outcomes:
    """Approve or reject several. One that has changed, needs a choice or is global is left, with the reason."""
    seen = {proposal.id: proposal.digest for proposal in data.proposals}
    if data.decision == "reject":
        return Outcomes(reject_many(store, seen, data.reason, actor=actor))
    return Outcomes(approve_many(store, seen, actor=actor, choice=Choice(with_check=data.with_check), place=place))


@get("/api/improve/proposals/low-risk", tags=["Runs"], sync_to_thread=True)
def preview_low_risk(
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    limit: Count = 200,
    offset: Count = 0,
) -> LowRiskPreview:
    """What approve-all-low-risk would write now. `skipped` counts those that are blocked, as by an unlinked project."""
    found = low_risk(store, project=project, place=place)
    return LowRiskPreview(found.ready[offset : offset + limit], len(found.ready), len(found.waiting))


@post("/api/improve/proposals/approve-all-low-risk", tags=["Runs"], status_code=200, sync_to_thread=True)
def apply_low_risk(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    data: JSONBody[Shown | None] = None,
) -> LowRiskApplied:
    """Approve and apply all that is pending at low risk; with `proposals`, those if unchanged. Needs the engine."""
    require_engine(store.home)
    shown = None
    if data is not None and data.proposals is not None:
        shown = {row.id: row.digest for row in data.proposals}
    run = approve_all_low_risk(store, shown, actor=actor, place=place)
    return LowRiskApplied(run.run_id, run.applied, run.failed, run.skipped)


@post("/api/improve/proposals/archive", tags=["Runs"], status_code=200, sync_to_thread=True)
def archive_decided_proposals(store: NamedDependency[Store]) -> Archived:
    """Leave the applied, rejected and failed proposals out of the listing. They are still remembered."""
    return Archived(archive_proposals(store))


@get("/api/improve/runs/{run_id:str}", tags=["Runs"], sync_to_thread=True)
def show_run(store: NamedDependency[Store], place: NamedDependency[Place], run_id: FromPath[str]) -> RunDetails:
    """One run, with the first 200 current proposals."""
    run = get_run(store, run_id)
    views, _ = list_proposals(store, status="all", with_archived=False, limit=_MOST_SHOWN, place=place)
    return RunDetails(run, views)


@post("/api/improve/runs/{run_id:str}/rollback", tags=["Runs"], status_code=200, sync_to_thread=True)
def roll_back_run(store: NamedDependency[Store], actor: NamedDependency[str], run_id: FromPath[str]) -> RolledBack:
    """Undo what an apply run wrote. Edits made since then stay, as does whatever a later run applied again."""
    return roll_back(store, run_id, actor=actor)


routes = [
    generate,
    apply_proposals,
    decide_on_selection,
    preview_low_risk,
    apply_low_risk,
    archive_decided_proposals,
    show_run,
    roll_back_run,
]
