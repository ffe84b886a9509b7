"""Linked projects (`memory/workspaces/<id>/project.json`), and where this machine keeps their checkouts."""

from __future__ import annotations

import os

from hub.errors import HubError, Invalid, NotFound, Refused
from hub.home import layout
from hub.home.checkouts import Checkout, ancestors, find_checkout, path_key, superproject
from hub.home.files import names_in, read_disposable, read_json, write_json
from hub.home.paths import Home, is_within
from hub.home.text import is_text_list, name_key, one_line, slugify, storable

HUB_WIDE = "hub-wide"  # in a filter by project: what belongs to none


class Project:
    def __init__(
        self, id: str, name: str, keys: list[str], destination: str | None = None, agents_file: str | None = None
    ) -> None:
        self.id = id
        self.name = name
        self.keys = keys
        self.destination = destination  # None: `repo` if the repository has notes, else `memory`
        self.agents_file = agents_file

    def folder(self, home: Home) -> str:
        return os.path.join(home.workspaces, self.id)

    def answers_to(self, name: str) -> bool:
        return name_key(name) == name_key(self.name) or name == self.id


class Place:
    """Where a command runs: the checkout, if any, and its project, if that is linked."""

    def __init__(self, checkout: Checkout | None, project: Project | None) -> None:
        self.checkout = checkout
        self.project = project

    @property
    def name(self) -> str | None:
        if self.project:
            return self.project.name
        return self.checkout.name if self.checkout else None


def list_projects(home: Home) -> list[Project]:
    """Return every linked project. One whose file is broken is left out here, and named by `validate`."""
    projects = []
    for project_id in names_in(home.workspaces):
        try:
            project = read_project(home, project_id)
        except HubError:
            continue
        if project:
            projects.append(project)
    return projects


def read_project(home: Home, project_id: str) -> Project | None:
    file = layout.PROJECT.path(home, project_id)
    record = read_json(file, {})
    if not record:
        return None
    name = record.get("name")
    keys = record.get("keys", [])
    if not isinstance(name, str) or not is_text_list(keys):
        raise Refused("broken_file", f"{file} needs a `name` and a list of `keys`.", "Mend the file.")
    if not isinstance(record.get("agents_file"), str | None):
        raise Refused("broken_file", f"In {file}, `agents_file` must be a path.", "Mend the file.")
    return Project(project_id, name, keys, record.get("destination"), record.get("agents_file"))


def locate(home: Home, folder: str | None = None) -> Place:
    """Find a folder's checkout and project. Capture and delivery both ask here, so they always agree."""
    try:
        checkout = find_checkout(home, folder or os.getcwd())
    except FileNotFoundError:  # the current folder was deleted
        checkout = None
    if checkout is None:
        return Place(None, None)
    by_key: dict[str, Project] = {}
    for project in list_projects(home):
        by_key.update(dict.fromkeys(project.keys, project))
    if not by_key:
        return Place(checkout, None)
    if checkout.is_git:
        return Place(checkout, _project_of_repository(checkout, by_key))
    for root in ancestors(checkout.root):
        if linked := by_key.get(path_key(root)):
            return Place(Checkout(root, root, None, is_git=False), linked)
    return Place(checkout, None)


def ruling_place(home: Home, place: Place) -> Place:
    """Return the place whose rules hold: for a submodule that is not linked, the linked project around it."""
    inner = place.checkout
    while inner and inner.is_git and not place.project:
        outer = superproject(home, inner)
        if outer is None:
            break
        around = locate(home, outer.root)
        if around.project:
            return around
        inner = outer
    return place


def _project_of_repository(checkout: Checkout, by_key: dict[str, Project]) -> Project | None:
    if checkout.key in by_key:
        return by_key[checkout.key]
    # It may have been linked before it had a remote. With another remote, it is another repository in a reused folder.
    earlier = by_key.get(path_key(checkout.main_root))
    if earlier and all(key.startswith("path:") for key in earlier.keys):
        return earlier
    return None


def matching_projects(projects: list[Project], name: str | None, key: str | None = None) -> list[Project]:
    """Return the projects that a capture's tag may mean: by its key if it has one, else by name."""
    if key:
        for project in projects:
            if key in project.keys:
                return [project]
        projects = [project for project in projects if not project.keys]
    return [project for project in projects if name and project.answers_to(name)]


def portable_keys(project: Project) -> tuple[str, ...]:
    """Return what other machines know the project by. The last is the best: its newest remote, if it has any."""
    if not project.keys:
        return (key_by_name(project),)
    return tuple(sorted(project.keys, key=lambda key: not key.startswith("path:")))


def key_by_name(project: Project) -> str:
    """Return a stand-in key for a project that a team hub knows by its name alone."""
    return f"name:{name_key(project.name)}"


def find_project(home: Home, name: str) -> Project:
    """Return the linked project with this name or id."""
    projects = list_projects(home)
    by_id = [project for project in projects if project.id == name]
    found = by_id or matching_projects(projects, name)
    if not found:
        raise NotFound("unknown_project", f"No linked project is called {name!r}.", "Run `chain memory init` in it.")
    if len(found) > 1:
        choices = ", ".join(project.id for project in found)
        raise Invalid("ambiguous_project", f"{name!r} fits several projects: {choices}.", "Give one of these ids.")
    return found[0]


def link_folder(
    home: Home, folder: str, name: str | None = None, destination: str | None = None, agents_file: str | None = None
) -> Project:
    """Link the project around `folder`, or change how it is linked. Writes only in the home."""
    with layout.PROJECTS_LOCK.lock(home):
        place = locate(home, folder)
        checkout = place.checkout
        if checkout is None:
            raise Refused("no_project", f"{folder} is not a project.", "Run this in the repository to be linked.")
        project = place.project or _adopt_or_create(home, name or checkout.name, checkout.key)
        if name:
            project.name = _checked_name(name)
        keys = [*_earlier_keys(home, checkout), *project.keys, checkout.key]
        project.keys = list(dict.fromkeys(keys))
        project.destination = destination or project.destination
        if agents_file:
            project.agents_file = _inside_checkout(checkout.root, agents_file)
        _save(home, project)
        # A worktree may go at any time, so the main checkout stands for the project.
        has_main = os.path.exists(os.path.join(checkout.main_root, ".git"))
        _remember(home, project.id, checkout.main_root if has_main else checkout.root)
    return project


def link_tag(home: Home, name: str, key: str | None = None) -> Project:
    """Link a project known only from its captures, with its checkout if one was seen on this machine."""
    folder = known_checkouts(home).get(key or "")
    if folder and os.path.isdir(folder):
        return link_folder(home, folder)
    with layout.PROJECTS_LOCK.lock(home):
        found = matching_projects(list_projects(home), name, key)
        project = found[0] if found else _adopt_or_create(home, name, key)
        if key and key not in project.keys:
            project.keys.append(key)
        _save(home, project)
    return project


def note_visit(home: Home, place: Place) -> None:
    """Record what a capture has learned: where an unlinked project lies, or that a linked one has a new remote."""
    checkout = place.checkout
    project = place.project
    if checkout is None:
        return
    if project and checkout.key not in project.keys:
        with layout.PROJECTS_LOCK.lock(home):
            project.keys.append(checkout.key)
            _save(home, project)
    elif not project and known_checkouts(home).get(checkout.key) != checkout.main_root:
        with layout.PROJECTS_LOCK.lock(home):
            _remember(home, checkout.key, checkout.main_root)


def linked_checkout(home: Home, project: Project) -> str | None:
    """Return the folder in which this machine linked the project, if it is still there."""
    folder = known_checkouts(home).get(project.id)
    return folder if folder and os.path.isdir(folder) else None


def known_checkouts(home: Home) -> dict[str, str]:
    """Return folders by project id, and by key for projects that are not linked yet."""
    return read_disposable(layout.CHECKOUTS.path(home))


def _earlier_keys(home: Home, checkout: Checkout) -> list[str]:
    """Return the key that its captures had before it had a remote, unless another project has taken that."""
    key = path_key(checkout.main_root)
    taken = any(key in project.keys for project in list_projects(home))
    return [key] if key in known_checkouts(home) and not taken else []


def _adopt_or_create(home: Home, name: str, key: str | None) -> Project:
    name = _checked_name(name)
    for project_id in names_in(home.workspaces):
        read_project(home, project_id)  # a broken file may be this very project's, which must not get a twin
    linked_by_name = matching_projects(list_projects(home), name, key)
    if len(linked_by_name) == 1:
        return linked_by_name[0]
    return Project(f"{slugify(name)[:40] or 'project'}-{os.urandom(3).hex()}", name, [])


def _checked_name(name: str) -> str:
    name = one_line(storable(name))
    if not 0 < len(name) <= 200:
        raise Invalid("invalid_project_name", "A project's name has 1 to 200 characters.", "Give another name.")
    return name


def _inside_checkout(root: str, file: str) -> str:
    path = os.path.join(root, os.path.expanduser(file))
    if not is_within(path, root) or is_within(path, os.path.join(root, ".git")) or os.path.isdir(path):
        raise Invalid("outside_repository", f"{file} is not a file in {root}.", "Give a path such as docs/AGENTS.md.")
    return os.path.relpath(path, root)


def _save(home: Home, project: Project) -> None:
    file = layout.PROJECT.path(home, project.id)
    fields = {key: value for key, value in vars(project).items() if value is not None}
    write_json(file, read_json(file, {}) | fields)


def _remember(home: Home, id_or_key: str, folder: str) -> None:
    write_json(layout.CHECKOUTS.path(home), known_checkouts(home) | {id_or_key: folder})
