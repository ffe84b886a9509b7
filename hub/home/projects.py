"""Which project a folder, a capture's tag or a name means, and where this machine keeps its checkout."""

from __future__ import annotations

import os

from hub.errors import HubError, Invalid, NotFound
from hub.home.addresses import PATH_KEY, usual_key
from hub.home.checkouts import Checkout, superproject
from hub.home.paths import Home
from hub.home.project_files import Project as Project
from hub.home.project_files import known_checkouts as known_checkouts
from hub.home.project_files import list_projects as list_projects
from hub.home.project_files import read_project as read_project
from hub.home.recognition import Recogniser, Recognition
from hub.home.text import name_key

HUB_WIDE = "hub-wide"  # in a filter by project: what belongs to none


class Place:
    """Where a command runs: the checkout, if any, and its project, if that is linked."""

    def __init__(
        self, checkout: Checkout | None, project: Project | None, basis: tuple[Recogniser, Recognition] | None = None
    ) -> None:
        self.checkout = checkout
        self.project = project
        self.basis = basis

    @property
    def name(self) -> str | None:
        if self.project:
            return self.project.name
        return self.checkout.name if self.checkout else None

    @property
    def key(self) -> str | None:
        """What captures made here carry as `project_key`."""
        if self.basis is None:
            return None
        known, found = self.basis
        return known.key_of(found)


def locate(home: Home, folder: str | None = None, *, remember: bool = True) -> Place:
    """Find a folder's checkout and project. Capture and delivery both ask here, so they always agree.

    A first sight, a move or a new remote is recorded at once, since a hook may be all that ever runs there.
    Without `remember`, nothing is written.
    """
    try:
        folder = folder or os.getcwd()
    except FileNotFoundError:  # the current folder was deleted
        return Place(None, None)
    known = Recogniser(home)
    found = known.at(folder)
    if found is None:
        return Place(None, None)
    if remember and found.is_news and _try_to_remember(home, folder):
        known = Recogniser(home)
        found = known.at(folder) or found
    return Place(found.checkout, found.project, (known, found))


def _try_to_remember(home: Home, folder: str) -> bool:
    from hub.home.remembering import remember_folder

    try:
        remember_folder(home, folder, wait=False)
    except (OSError, HubError):  # the home is busy or read-only; it is still news next time
        return False
    return True


def ruling_place(home: Home, place: Place, *, remember: bool = True) -> Place:
    """Return the place whose rules hold: for a submodule that is not linked, the linked project around it."""
    inner = place.checkout
    while inner and inner.is_git and not place.project:
        outer = superproject(home, inner)
        if outer is None:
            break
        around = locate(home, outer.root, remember=remember)
        if around.project:
            return around
        inner = outer
    return place


def matching_projects(projects: list[Project], name: str | None, key: str | None = None) -> list[Project]:
    """Return the projects that a capture's tag may mean: by its key if it has one, else by name."""
    if key:
        for project in projects:
            if usual_key(key) in project.usual_keys:
                return [project]
        projects = [project for project in projects if not project.keys]
    return [project for project in projects if name and project.answers_to(name)]


def portable_keys(project: Project) -> tuple[str, ...]:
    """Return what other machines know the project by. The last is the best: its newest remote, if it has any."""
    if not project.keys:
        return (key_by_name(project),)
    return tuple(sorted(project.keys, key=lambda key: not key.startswith(PATH_KEY)))


def key_by_name(project: Project) -> str:
    """Return a stand-in key for a project that a team hub knows by its name alone."""
    return f"name:{name_key(project.name)}"


def find_project(home: Home, name: str) -> Project:
    """Return the linked project with this name or id."""
    projects = list_projects(home)
    by_id = [project for project in projects if name in project.ids]
    found = by_id or matching_projects(projects, name)
    if not found:
        raise NotFound("unknown_project", f"No linked project is called {name!r}.", "Run `chain memory init` in it.")
    if len(found) > 1:
        choices = ", ".join(project.id for project in found)
        raise Invalid("ambiguous_project", f"{name!r} fits several projects: {choices}.", "Give one of these ids.")
    return found[0]


def note_visit(home: Home, place: Place) -> None:
    """Record where a capture's project lies, so that it can be linked from a review elsewhere."""
    if place.basis is None:
        return
    _, found = place.basis
    checkout = found.checkout
    if place.project:
        is_known = all(usual_key(key) in place.project.usual_keys for key in checkout.keys)
    else:
        is_marked = bool(found.sighting or not found.marks.exact)
        is_known = is_marked and known_checkouts(home).get(place.key or "") == checkout.main_root
    if not is_known:
        from hub.home.remembering import remember_folder

        remember_folder(home, checkout.root)


def is_checkout_of(home: Home, folder: str, project_id: str) -> bool:
    """Return whether the folder is still there, and is taken for that project."""
    project = locate(home, folder).project if os.path.isdir(folder) else None
    return project is not None and project_id in project.ids


def linked_checkout(home: Home, project: Project) -> str | None:
    """Return the folder in which this machine linked the project, if the project is still in it."""
    for folder in _linked_folders(home, project):
        found = Recogniser(home, [project]).at(folder) if os.path.isdir(folder) else None
        if found and found.project:
            return folder
    return None


def last_checkout(home: Home, project: Project) -> str | None:
    """Return the folder in which it was last linked or seen, whatever is there now."""
    return next(iter(_linked_folders(home, project)), None)


def _linked_folders(home: Home, project: Project) -> list[str]:
    folders = known_checkouts(home)
    return [folders[record_id] for record_id in project.ids if isinstance(folders.get(record_id), str)]
