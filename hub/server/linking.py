"""Linking a project from a page or the API, where there is no current folder."""

import os

from hub.errors import Invalid, Refused
from hub.home.destinations import IN_PROJECT
from hub.home.paths import Home
from hub.home.projects import Project, known_checkouts, locate
from hub.home.text import storable
from hub.pipeline.destinations.linking import link_by_tag, link_checkout


def link_project(
    home: Home, *, folder: str | None, name: str | None, key: str | None, destination: str | None
) -> Project:
    """Link a project by its folder, as `chain memory init` does, or else by the tag and key of its captures."""
    if destination not in (None, *IN_PROJECT):
        remedy = f"Use {' or '.join(IN_PROJECT)}."
        raise Invalid("invalid_destination", f"The destination cannot be {destination!r}.", remedy)
    if folder is None:
        if destination:
            raise Invalid("invalid_folder", "A destination is set on a checkout.", "Give the project's folder too.")
        return link_by_tag(home, name or "", key and storable(key))
    return link_checkout(home, _full_path(folder), name, destination)


def require_no_other_project(home: Home, folder: str, name: str) -> None:
    """Refuse a folder that is linked under another name, since linking it as `name` would rename that project."""
    project = locate(home, _full_path(folder)).project
    if project and not project.answers_to(name):
        raise Refused("already_linked", f"That folder is linked as {project.name}.", f"Give the folder of {name}.")


def folder_seen(home: Home, key: str | None) -> str | None:
    """Return the folder in which captures with this key were made, if it is on this machine."""
    folder = known_checkouts(home).get(key or "")
    return folder if folder and os.path.isdir(folder) else None


def _full_path(folder: str) -> str:
    path = os.path.expanduser(storable(folder))
    if not (os.path.isabs(path) and os.path.isdir(path)):
        raise Invalid("invalid_folder", f"{storable(folder)!r} is not a folder.", "Give a full path, from / or ~/.")
    return path
