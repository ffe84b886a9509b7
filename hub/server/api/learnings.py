"""Browsing learnings: Chain's own, and those of its sources."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from hub.home.paths import Home
from hub.home.projects import Place
from hub.knowledge.browse import browse
from hub.knowledge.detail import detail
from hub.knowledge.graph.sidecars import fragment_of
from hub.server.bodies import Count
from hub.server.knowledge import served_index


@dataclass(frozen=True)
class LearningList:
    learnings: list[dict[str, Any]]
    total: int
    counts: dict[str, dict[str, int]]


@get("/api/learnings", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def list_learnings(
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    reach: Annotated[str | None, QueryParameter(name="scope")] = None,  # Litestar reserves the name `scope`
    confidence: FromQuery[str | None] = None,
    category: FromQuery[str | None] = None,
    source: FromQuery[str | None] = None,
    project: FromQuery[str | None] = None,
    status: FromQuery[str | None] = None,
    limit: Count = 200,
    offset: Count = 0,
) -> LearningList:
    """Learnings, newest first; by default the active ones. `counts` says what each other filter value would give."""
    filters = {"scope": reach, "confidence": confidence, "category": category, "source": source, "project": project}
    with served_index(home, place) as index:
        found = browse(index, filters | {"status": status}, limit=limit, offset=offset)
        counts = {name: dict(pairs) for name, pairs in found.counts.items()}
        return LearningList(index.rows(found.learnings), found.total, counts)


@get("/api/learnings/{learning_id:str}", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def get_learning(
    home: NamedDependency[Home], place: NamedDependency[Place], learning_id: FromPath[str]
) -> dict[str, Any]:
    """One learning's row, with its Markdown body, searched fields, graph, provenance, evidence and lineage."""
    with served_index(home, place) as index:
        found = detail(index, learning_id)
        learning = found.learning
        return index.rows([learning])[0] | {
            "body": learning.body,
            **asdict(fragment_of(learning, found.ref)),
            "fields": found.fields,
            "provenance": found.provenance,
            "evidence": [asdict(citation) for citation in found.evidence],
            "supersedes": next(iter(index.refs(found.supersedes)), learning.supersedes),
            "superseded_by": next(iter(index.refs(found.superseded_by)), learning.superseded_by),
        }


routes = [list_learnings, get_learning]
