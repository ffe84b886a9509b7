"""Adopting a project's hand-written rules for a page or the API, whose caller waits for the answer."""

from hub.errors import Invalid, Refused
from hub.home.paths import Home
from hub.home.projects import Place, Project, find_project
from hub.pipeline.intake.adoption.proposing import Adoption, adopt
from hub.pipeline.intake.adoption.suggesting import model_for_rules
from hub.store.database import Store

MOST_CALLS = 3


def project_meant(home: Home, place: Place, typed: str | None) -> Project:
    if typed:
        return find_project(home, typed)
    if place.project is None:
        raise Invalid("no_project", "The hub was not started in a linked project.", "Name one as `project`.")
    return place.project


def adopt_for_request(
    store: Store, place: Place, typed: str | None, actor: str, *, every: bool, with_model: bool
) -> Adoption:
    project = project_meant(store.home, place, typed)
    model = model_for_rules(store.home) if with_model else None
    if with_model and model is None:
        raise Refused("no_model", "No model is set to find lessons or to draft rules.", "Name one in Settings.")
    return adopt(store, project, actor=actor, every=every, model=model, most_calls=MOST_CALLS, place=place)
