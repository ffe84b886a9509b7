"""When a checkout may be a linked project and Chain cannot be sure. Its rules do not hold there until a person says."""

from __future__ import annotations

import os

from hub.home.addresses import is_remote_key, usual_key
from hub.home.checkouts import path_key
from hub.home.commits import has_any_commit, is_a_clone
from hub.home.paths import Home
from hub.home.project_files import Project, project_with
from hub.home.projects import Place, last_checkout, linked_checkout
from hub.home.recognition import Recogniser, Recognition


class Doubt:
    def __init__(self, project: Project, reason: str, taken_for: Project | None = None) -> None:
        self.project = project
        self.reason = f"This may be the project {project.name}: {reason}."
        self.cause = f"{self.reason} Its rules are not in force here."
        same = f"chain memory init --same-as {project.id}"
        other = "chain memory init --new"
        if taken_for:
            same = f"chain memory join {taken_for.id} {project.id}"
            other = "chain memory init"
        self.remedy = f"If it is, run `{same}` in this checkout; if not, `{other}`."


class Past:
    def __init__(self, project: Project | None, *, is_sure: bool) -> None:
        self.project = project
        self.is_sure = is_sure


def doubt_at(home: Home, place: Place) -> Doubt | None:
    """Return the likeliest project that this checkout may be, and is not taken for. It starts no git."""
    known = Recogniser(home)
    found = known.at(place.checkout.root) if place.checkout and known.projects else None
    if found is None:
        return None
    if found.left and found.project:
        return Doubt(found.left, f"it was, until it got the remote of {found.project.name}", found.project)
    if found.left:
        return Doubt(found.left, "it was, until its remote changed")
    if found.project:
        return None
    for sign, reason in _SIGNS:
        for project in known.projects:
            if sign(known, found, project) and not (known.standing(project) or linked_checkout(home, project)):
                return Doubt(project, reason)
    return None


def sharing_doubt(home: Home, place: Place) -> tuple[str, str] | None:
    """Return the cause and the remedy, if the captures of a shared project stay here since its remote changed."""
    project = place.project
    if project is None or place.key not in [usual_key(key) for key in project.assumed]:
        return None
    from hub.home.project_links import is_shared

    if not is_shared(home, project):
        return None
    cause = f"The remote of {project.name} has changed. Its rules hold, but new captures do not go to your team."
    remedy = f"If it is still that project, run `chain remote share {project.id}`; if not, `chain memory init --new`."
    return cause, remedy


def displaced(home: Home, projects: list[Project]) -> list[tuple[Project, Project]]:
    """Return each project that has no checkout left, with the one that is now linked in its folder."""
    known = Recogniser(home, projects)
    pairs = []
    for project in projects:
        folder = last_checkout(home, project)
        found = known.at(folder) if folder and os.path.isdir(folder) else None
        if found and found.project and found.project is not project and not known.standing(project):
            pairs.append((project, found.project))
    return pairs


def folder_at(place: Place, time: str | None) -> Past:
    """Return what the place's folder held at a time, as far as that is known."""
    from hub.home.clock import parse_time

    moment = parse_time(time) if time else None
    if place.basis is None or moment is None:
        return Past(place.project, is_sure=True)
    known, found = place.basis
    if moment.timestamp() * 10**9 >= min(found.marks.times.values(), default=0):
        return Past(place.project, is_sure=True)
    folder = found.checkout.main_root
    earlier = [each for each in known.sightings if each.was_at(folder) and each is not found.sighting]
    if earlier:
        return Past(project_with(known.projects, earlier[-1].project), is_sure=False)
    return Past(place.project, is_sure=not is_a_clone(found.checkout))


def _lay_here(known: Recogniser, found: Recognition, project: Project) -> bool:
    folder = found.checkout.main_root
    return last_checkout(known.home, project) == folder or path_key(folder) in project.keys


def _shares_history(known: Recogniser, found: Recognition, project: Project) -> bool:
    return has_any_commit(found.checkout, project.root_commits)


def _shares_name(known: Recogniser, found: Recognition, project: Project) -> bool:
    """A name is all that is left of a project that has neither a remote nor a known history."""
    if project.root_commits or not project.keys or any(map(is_remote_key, project.keys)):
        return False
    folder = last_checkout(known.home, project) or ""
    return project.answers_to(found.checkout.name) or os.path.basename(folder) == found.checkout.name


_SIGNS = (
    (_shares_history, "it has the same first commit, and no other checkout of that is known"),
    (_lay_here, "that was linked in this folder, which now seems to hold something else"),
    (_shares_name, "it has the same name, and no other checkout of that is known"),
)
