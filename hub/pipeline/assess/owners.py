"""Which project each capture's tag means, and the names that it may have had in a lesson's key."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, select

from hub.home.addresses import usual_key
from hub.home.projects import Project, matching_projects
from hub.home.text import name_key
from hub.inbox.record import Capture
from hub.pipeline.proposals.records import owner_of
from hub.store.tables import Proposal

Tag = tuple[str | None, str | None]  # a project's name and key


@dataclass(frozen=True)
class Owner:
    project: Project | None
    names: tuple[str, ...]  # the present one first


def tag_of(capture: Capture) -> Tag:
    return capture.get("repo_hint"), capture.get("project_key")


def find_owners(linked: list[Project], session: Session, captures: Sequence[Capture]) -> dict[Tag, Owner]:
    tags = {tag_of(capture) for capture in captures}
    earlier = session.exec(select(Proposal.project_name, Proposal.project_key).distinct())
    keys_by_name: defaultdict[str, set[str]] = defaultdict(set)
    for name, key in (*tags, *earlier):
        if name and key:
            keys_by_name[name_key(name)].add(key)
    return {(name, key): _owner(linked, name, key, keys_by_name[name_key(name or "")]) for name, key in tags}


def _owner(linked: list[Project], name: str | None, key: str | None, keys_seen: set[str]) -> Owner:
    """`keys_seen` are the keys that have come with this name."""
    projects = matching_projects(linked, name, key)
    project = projects[0] if len(projects) == 1 else None
    names = [owner_of(project, name, key)]
    if project:
        names += project.keys + project.usual_keys
    namesakes = matching_projects(linked, name)
    is_unambiguous = namesakes == [project] if namesakes else len(set(map(usual_key, keys_seen))) <= 1
    if name and is_unambiguous:
        names.append(name_key(name))
        if project is None:
            names += keys_seen
    return Owner(project, tuple(dict.fromkeys(names)))
