"""Records what was learned of a checkout: its marks, where it lies now, and a remote that is new to its project."""

from hub.home import layout
from hub.home.addresses import is_remote_key, usual_key
from hub.home.files import replace_atomically
from hub.home.light import json
from hub.home.paths import Home
from hub.home.project_files import Project, known_checkouts, save_project
from hub.home.recognition import Recogniser, Recognition
from hub.home.sightings import Sighting, write_sightings


def remember_folder(home: Home, folder: str, *, wait: bool = True) -> None:
    with layout.PROJECTS_LOCK.lock(home, wait=wait):
        known = Recogniser(home)  # afresh, now that nobody else can write
        found = known.at(folder)
        if found is None or found.left:
            return
        if found.project is None:
            set_checkout(home, known.key_of(found), found.checkout.main_root)
        remember(known, found)


def remember(known: Recogniser, found: Recognition, *, confirmed: bool = False) -> None:
    """Write the sighting last, so that whatever a kill leaves undone is news again. The caller holds the lock."""
    checkout = found.checkout
    sighting = found.sighting or Sighting(checkout.main_root)
    if project := found.project:
        assume_rename(found, project)
        add_keys(project, checkout.keys)
        save_project(known.home, project)
        _follow_checkout(known.home, found, project, sighting)
        sighting.project = project.id
    if not found.marks.exact:
        return
    if not checkout.remote:
        sighting.key = known.key_of(found)
    if sighting.folder != checkout.main_root:
        sighting.former = [folder for folder in (*sighting.former, sighting.folder) if folder != checkout.main_root]
        sighting.folder = checkout.main_root
    sighting.marks = found.marks.exact
    sighting.times |= found.marks.own_times
    sighting.remote = checkout.remote
    sighting.confirmed |= confirmed
    others = [other for other in known.sightings if other is not sighting and not _is_replaced(other, sighting)]
    write_sightings(known.home, [*others, sighting])


def assume_rename(found: Recognition, project: Project) -> None:
    """Give the project the key of its checkout's new remote, or of its lack of one, and mark that key as assumed.

    The checkout may as well have become the start of something else, whose captures must not go to this team.
    """
    if not any(map(is_remote_key, project.keys)):
        return
    keys = found.checkout.keys
    seen = found.sighting
    if seen and seen.remote not in ("", found.checkout.remote) and not keys:
        seen.key = found.own_key
        keys = [seen.key]
    if set(project.usual_keys).isdisjoint(map(usual_key, keys)):
        add_keys(project, keys)
        project.assumed += keys


def add_keys(project: Project, keys: list[str]) -> None:
    """Add those of which it has no spelling yet."""
    for key in keys:
        if usual_key(key) not in project.usual_keys:
            project.keys.append(key)


def set_checkout(home: Home, id_or_key: str, folder: str | None) -> None:
    before = known_checkouts(home)
    after = {name: known for name, known in (before | {id_or_key: folder}).items() if known}
    if after != before:
        replace_atomically(layout.CHECKOUTS.path(home), json.dumps(after))


def _follow_checkout(home: Home, found: Recognition, project: Project, sighting: Sighting) -> None:
    """If this is the checkout in which the project was linked, keep it so wherever it lies now."""
    checkout = found.checkout
    folders = known_checkouts(home)
    for record_id in project.ids:
        if folders.get(record_id) == sighting.folder:
            sighting.confirmed = True
            set_checkout(home, record_id, checkout.main_root)
        elif folders.get(record_id) == checkout.root:  # a bare repository's worktree
            sighting.confirmed = True


def _is_replaced(old: Sighting, new: Sighting) -> bool:
    """Return whether the project was cloned again in the same folder, as a build machine does for every run."""
    return bool(new.project and new.remote) and (old.project, old.folder) == (new.project, new.folder)
