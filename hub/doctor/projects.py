"""Whether each checkout is taken for the right project, and which projects look like one."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hub.home.diagnosis import Diagnosis
from hub.home.doubts import displaced, doubt_at, sharing_doubt
from hub.home.paths import Home, with_tilde
from hub.home.project_links import learn_signs
from hub.home.projects import Place, Project, last_checkout, list_projects, locate


def identity_diagnoses(home: Home) -> Iterator[Diagnosis]:
    with suppress(OSError):  # a home that cannot be written has a line of its own
        learn_signs(home)
    projects = list_projects(home)
    for root, place in known_places(home, projects).items():
        if doubt := doubt_at(home, place):
            yield Diagnosis(f"checkout {with_tilde(root)}", "error", doubt.cause, doubt.remedy)
        if held_back := sharing_doubt(home, place):
            yield Diagnosis(f"checkout {with_tilde(root)}", "warning", *held_back)
    for project, successor in displaced(home, projects):
        detail = f"Its folder is now linked as {successor.id}, so its own rules hold nowhere on this machine."
        join = f"chain memory join {project.id} {successor.id}"
        remedy = f"If the two are one, run `{join}`; else `chain memory init` where it lies now."
        yield Diagnosis(f"project {project.name}", "warning", detail, remedy)
    for project in projects:
        if len(project.ids) > 1:
            yield Diagnosis(f"records of {project.name}", "ok", f"{', '.join(project.ids)} count as one project.")


def known_places(home: Home, projects: list[Project]) -> dict[str, Place]:
    """Return the place where the command runs, and those where projects were linked, by their root."""
    folders = [last_checkout(home, project) for project in projects]
    places = [locate(home), *(locate(home, folder) for folder in folders if folder and os.path.isdir(folder))]
    return {place.checkout.root: place for place in places if place.checkout}
