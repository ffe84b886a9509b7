"""The rules that a project has on file, and proposing to adopt them."""

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery, JSONBody

from hub.home.projects import Place
from hub.pipeline.intake.adoption.listing import RuleRow, rule_row
from hub.pipeline.intake.adoption.proposing import Adoption, adoptable
from hub.pipeline.proposals.snapshot import snapshot
from hub.server.adopting import adopt_for_request, project_meant
from hub.server.bodies import Camel, Count
from hub.store.database import Store

_TAGS = ["Proposals"]


class RulesOnFile(Camel, frozen=True):
    rules: list[RuleRow]
    total: int
    problems: list[str]


class Adopting(Camel, frozen=True):
    project: str | None = None
    all: bool = False
    with_model: bool = False


@get("/api/adopt", tags=_TAGS, sync_to_thread=True)
def get_rules_on_file(
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    limit: Count = 200,
    offset: Count = 0,
) -> RulesOnFile:
    """The rules in a linked project's instruction files; by default, of the one in which the hub was started."""
    with snapshot(store, place) as now:
        _, found = adoptable(now, project_meant(store.home, place, project))
    rules = found.rules
    return RulesOnFile([rule_row(rule) for rule in rules[offset : offset + limit]], len(rules), found.problems)


@post("/api/adopt", tags=_TAGS, status_code=200, sync_to_thread=True)
def adopt_rules(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    data: JSONBody[Adopting | None] = None,
) -> Adoption:
    """Propose those to which Chain can add a check or reach, or `all`. `withModel` asks the model that is set."""
    given = data or Adopting()
    return adopt_for_request(store, place, given.project, actor, every=given.all, with_model=given.with_model)


routes = [get_rules_on_file, adopt_rules]
