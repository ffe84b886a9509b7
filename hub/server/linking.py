"""Linking a project from a page or the API, where there is no current folder."""

import os

from hub.errors import Invalid
from hub.home.destinations import IN_PROJECT
from hub.home.paths import Home
from hub.home.projects import Project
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
    path = os.path.expanduser(storable(folder))
    if not (os.path.isabs(path) and os.path.isdir(path)):
        raise Invalid("invalid_folder", f"{storable(folder)!r} is not a folder.", "Give a full path, from / or ~/.")
    return link_checkout(home, path, name, destination)
