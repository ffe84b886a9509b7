"""Linking and unlinking projects, and joining two that are one. Nothing is written outside the home."""

import os
from collections.abc import Sequence

from hub.errors import Invalid, Refused
from hub.home import layout
from hub.home.addresses import is_remote_key, usual_key
from hub.home.checkouts import Checkout, path_key
from hub.home.commits import is_a_clone
from hub.home.git import ask_git
from hub.home.paths import Home, is_within
from hub.home.project_files import (
    Project,
    damaged_projects,
    known_checkouts,
    list_projects,
    read_project,
    save_project,
)
from hub.home.projects import find_project, last_checkout, linked_checkout, locate, matching_projects
from hub.home.recognition import Recogniser, Recognition
from hub.home.remembering import add_keys, assume_rename, remember, set_checkout
from hub.home.remote import read_remote
from hub.home.text import one_line, slugify, storable
from hub.home.unlinking import link_again, mark_unlinked


def link_folder(
    home: Home,
    folder: str,
    name: str | None = None,
    destination: str | None = None,
    agents_file: str | None = None,
    *,
    same_as: str | None = None,
) -> Project:
    """Link the project around `folder`, or change how it is linked. `same_as` names the project that it is."""
    with layout.PROJECTS_LOCK.lock(home):
        known = Recogniser(home)
        found = _found_at(known, folder)
        checkout = found.checkout
        key = known.key_of(found)
        if same_as:
            project = _said_to_be(home, found, same_as)
        elif found.project:
            project = found.project
            assume_rename(found, project)
        else:
            project = _adopt_or_create(home, name or checkout.name, key)
        if name:
            project.name = _checked_name(name)
        project.destination = destination or project.destination
        if agents_file:
            project.agents_file = _inside_checkout(checkout.root, agents_file)
        project.keys = _earlier_keys(known, found) + project.keys
        add_keys(project, checkout.keys or [key])
        project.root_commits = list(dict.fromkeys(project.root_commits + _root_commits(checkout)))
        found.project = project
        remember(known, found, confirmed=True)
        # A worktree may go at any time, so the main checkout stands for the project.
        has_main = os.path.exists(os.path.join(checkout.main_root, ".git"))
        set_checkout(home, project.id, checkout.main_root if has_main else checkout.root)
    return project


def set_apart(home: Home, folder: str) -> None:
    """Record that the checkout around `folder` is none of the linked projects, so that linking it makes a new one."""
    with layout.PROJECTS_LOCK.lock(home):
        known = Recogniser(home)
        found = _found_at(known, folder)
        if found.project and not _give_up_remote(home, found.project, found.checkout):
            return
        for project in known.projects:
            if last_checkout(home, project) == found.checkout.main_root:
                for record_id in project.ids:
                    set_checkout(home, record_id, None)
        if found.sighting and found.sighting.project:
            found.sighting.project = ""
            found.sighting.key = ""
            found.project = None
            remember(known, found)


def link_tag(home: Home, name: str, key: str | None = None, other_keys: Sequence[str] = ()) -> Project:
    """Link a project known only from its captures, with its checkout if one was seen on this machine.

    `other_keys` are what it was also known by, as before its repository was renamed.
    """
    folder = known_checkouts(home).get(key or "")
    if key and folder and os.path.isdir(folder) and locate(home, folder).key == usual_key(key):
        return link_folder(home, folder)
    with layout.PROJECTS_LOCK.lock(home):
        projects = list_projects(home)
        found = matching_projects(projects, None if key else name, key)
        for other in other_keys:
            found = found or matching_projects(projects, None, other)
        project = found[0] if found else _adopt_or_create(home, name, key)
        if key and key not in project.keys:  # as it is spelt, since its sender looks for that in the hub's notes
            project.keys.append(key)
        unclaimed = [other for other in other_keys if not matching_projects(projects, None, other)]
        project.keys = list(dict.fromkeys(unclaimed + project.keys))
        save_project(home, project)
    return project


def join_projects(home: Home, kept: str, other: str) -> Project:
    """Make two projects one, under the first one's name and settings. It is one write, and no note is moved."""
    with layout.PROJECTS_LOCK.lock(home):
        project = find_project(home, kept)
        second = find_project(home, other)
        if project.id == second.id and len(project.ids) == 1:
            raise Invalid(
                "same_project", f"Both name {project.id}.", "Give two projects; `chain memory list` has them."
            )
        _refuse_to_share(home, project, second)
        project.joined = list(dict.fromkeys([*project.ids, *second.ids]))[1:]
        save_project(home, project)
        return find_project(home, project.id)


def unlink_project(home: Home, name: str) -> Project:
    """Have Chain treat the project as one that it does not know. No note is removed."""
    with layout.PROJECTS_LOCK.lock(home):
        project = find_project(home, name)
        if is_shared(home, project):
            remedy = f"First run `chain remote unshare {project.id}`."
            raise Refused("still_shared", f"{project.name} is shared with your team.", remedy)
        mark_unlinked(home, project)
    return project


def learn_signs(home: Home) -> None:
    """Give the projects that are linked here the signs that they lack: their checkout's marks, and their history."""
    for project in list_projects(home):
        folder = linked_checkout(home, project)
        checkout = locate(home, folder).checkout if folder else None
        commits = _root_commits(checkout) if checkout and not project.root_commits else []
        if not commits:
            continue
        with layout.PROJECTS_LOCK.lock(home):
            for current in list_projects(home):
                if current.id == project.id:
                    current.root_commits = commits
                    save_project(home, current)


def confirm_keys(home: Home, project: Project) -> None:
    """Record that a person vouches for the keys that Chain had assumed."""
    with layout.PROJECTS_LOCK.lock(home):
        for record_id in project.ids:
            if record := read_project(home, record_id):
                record.assumed = []
                save_project(home, record)


def is_shared(home: Home, project: Project) -> bool:
    remote = read_remote(home)
    return remote is not None and not set(remote.projects).isdisjoint(project.ids)


def _found_at(known: Recogniser, folder: str) -> Recognition:
    found = known.at(folder)
    if found is None:
        raise Refused("no_project", f"{folder} is not a project.", "Run this in the repository to be linked.")
    return found


def _said_to_be(home: Home, found: Recognition, name: str) -> Project:
    project = find_project(home, name)
    if found.project and found.project.id != project.id:
        remedy = f"If the two are one, run `chain memory join {project.id} {found.project.id}`."
        raise Refused("already_linked", f"This checkout is linked as {found.project.name}.", remedy)
    return project


def _give_up_remote(home: Home, project: Project, checkout: Checkout) -> bool:
    """Take back the keys that the project got when this checkout changed its remote. Return whether there were any."""
    own = [usual_key(key) for key in (*checkout.keys, *project.assumed)]
    rest = [key for key in project.keys if usual_key(key) not in own]
    if rest == project.keys or not any(map(is_remote_key, rest)):
        return False
    project.keys = rest
    project.assumed = []
    save_project(home, project)
    return True


def _refuse_to_share(home: Home, one: Project, other: Project) -> None:
    if is_shared(home, one) == is_shared(home, other):
        return
    shared, private = (one, other) if is_shared(home, one) else (other, one)
    cause = f"{shared.id} is shared with your team and {private.id} is not, so joining would send its captures."
    remedy = f"First run `chain remote share {private.id}` or `chain remote unshare {shared.id}`."
    raise Refused("partly_shared", cause, remedy)


def _root_commits(checkout: Checkout) -> list[str]:
    if checkout.git_folder is None or os.path.exists(os.path.join(checkout.git_folder, "shallow")):
        return []
    return (ask_git(checkout.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or "").split()


def _earlier_keys(known: Recogniser, found: Recognition) -> list[str]:
    """Return the keys that its captures had before it was linked, unless a project has them."""
    checkout = found.checkout
    keys = [found.sighting.key] if found.sighting and found.sighting.key else []
    by_path = path_key(checkout.main_root)
    # A clone had a remote from the start, so captures with its folder's key were made in something else.
    is_anothers = is_a_clone(checkout) or any(sighting.key == by_path for sighting in known.sightings)
    if not keys and not is_anothers and by_path in known_checkouts(known.home):
        keys.append(by_path)
    if checkout.remote in known_checkouts(known.home):
        keys.append(checkout.remote)
    own = [usual_key(key) for key in checkout.keys]
    return [key for key in keys if usual_key(key) not in own and not matching_projects(known.projects, None, key)]


def _adopt_or_create(home: Home, name: str, key: str | None) -> Project:
    name = _checked_name(name)
    for error in damaged_projects(home).values():
        raise error  # it may be this very project's record, which must not get a twin
    link_again(home, key, name)
    linked_by_name = matching_projects(list_projects(home), name, key)
    if len(linked_by_name) == 1 and not is_shared(home, linked_by_name[0]):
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
