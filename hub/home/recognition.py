"""Which linked project a checkout is. It only reads, and says "none" unless it is sure; `doubts` has the rest."""

from __future__ import annotations

import os

from hub.home import layout
from hub.home.addresses import is_remote_key, usual_key
from hub.home.checkouts import Checkout, ancestors, find_checkout, path_key
from hub.home.paths import Home
from hub.home.project_files import Project, list_projects, project_with
from hub.home.sightings import Marks, Sighting, folder_marks, read_sightings

_SECOND = 10**9


class Recognition:
    """What is known of one checkout."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.marks = Marks(checkout)
        self.sighting: Sighting | None = None  # of this very checkout, here or before a move
        self.is_exact = False  # known by its own marks, not by the times that a copy keeps
        self.is_copy = False  # of a checkout that is still there
        self.project: Project | None = None
        self.left: Project | None = None  # what it was before its remote changed, if it is not taken for that now

    @property
    def own_key(self) -> str:
        """A key for when its folder's key is another checkout's. It differs from that even if there are no marks."""
        mark = next(iter(self.marks.exact), "")
        return path_key(f"{self.checkout.main_root} {mark}")

    @property
    def is_news(self) -> bool:
        """Whether it differs from what was recorded, in a way that should be."""
        seen = self.sighting
        if not self.marks.exact or self.left:
            return False
        if seen is None:
            return bool(self.project) or self.is_copy
        is_as_seen = seen.folder == self.checkout.main_root and seen.marks[:1] == self.marks.exact[:1]
        if self.project is None:
            return not is_as_seen
        return not (is_as_seen and seen.project in self.project.ids and seen.remote == self.checkout.remote)


class Recogniser:
    """The linked projects and this machine's sightings, read once."""

    def __init__(self, home: Home, projects: list[Project] | None = None) -> None:
        self.home = home
        self.projects = list_projects(home) if projects is None else projects
        self.sightings = read_sightings(home)

    def at(self, folder: str) -> Recognition | None:
        """Recognise the checkout around a folder. Without git, that is the nearest linked folder above it."""
        checkout = find_checkout(self.home, folder)
        if checkout is None:
            return None
        found = self._recognise(checkout)
        if checkout.is_git or found.project or not self.projects:
            return found
        for root in ancestors(checkout.root)[1:]:
            above = self._recognise(Checkout(root, root))
            if above.project:
                return above
        return found

    def key_of(self, found: Recognition) -> str:
        """Return the key that its captures carry. A path's key stays with the first checkout that lay there."""
        if found.checkout.keys:
            return usual_key(found.checkout.keys[-1])
        if found.project and found.project.keys:
            known = (found.sighting.key if found.sighting else "", path_key(found.checkout.main_root))
            return next((key for key in known if key in found.project.keys), found.project.usual_keys[-1])
        if found.sighting and found.sighting.key and not found.left:
            return found.sighting.key
        if origin := self._origin(found.checkout):
            return self.key_of(origin)
        key = path_key(found.checkout.main_root)
        is_taken = any(key in project.keys for project in self.projects)
        if is_taken or any(sighting.key == key for sighting in self.sightings):
            return found.own_key
        return key

    def stands(self, sighting: Sighting) -> bool:
        """Return whether the checkout is still where it was seen."""
        folder = sighting.folder
        checkout = find_checkout(self.home, folder)
        if checkout and sighting.has(Marks(checkout).exact):
            return True
        as_bare_repository = Checkout(folder, folder, folder)
        return sighting.has(Marks(as_bare_repository).exact)

    def standing(self, project: Project) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.project in project.ids and self.stands(sighting)]

    def _recognise(self, checkout: Checkout, *, follow: bool = True) -> Recognition:
        found = Recognition(checkout)
        self._find_sighting(found)
        seen = found.sighting
        before = project_with(self.projects, seen.project) if seen else None
        if seen and before and seen.remote == checkout.remote:
            found.project = before
            return found
        found.project = self._by_remote(checkout)
        if found.project is None and follow and (origin := self._origin(checkout)):
            found.project = origin.project
        if seen and before and found.project is not before:
            self._weigh_new_remote(found, seen, before)
        elif found.project is None:
            found.project = self._by_path(found)
        return found

    def _weigh_new_remote(self, found: Recognition, seen: Sighting, before: Project) -> None:
        """A renamed repository and a clone that starts a new project look alike. The linked one is taken as renamed."""
        if found.project:
            found.left = before if seen.confirmed else None
        elif found.is_exact and (seen.confirmed or all(other is seen for other in self.standing(before))):
            found.project = before
        else:
            found.left = before

    def _find_sighting(self, found: Recognition) -> None:
        if not self.sightings:
            return
        found.sighting = self._marked(found.marks.exact)
        if found.sighting is None and found.checkout.is_git:
            found.sighting = self._marked(folder_marks(found.checkout.main_root))  # seen before `git init`
        found.is_exact = found.sighting is not None
        if found.is_exact:
            return
        for sighting in self.sightings:
            if not self._is_carried_from(found, sighting):
                continue
            if self.stands(sighting):
                found.is_copy = True
            else:
                found.sighting = sighting

    def _marked(self, marks: list[str]) -> Sighting | None:
        return next((sighting for sighting in self.sightings if sighting.has(marks)), None)

    def _is_carried_from(self, found: Recognition, sighting: Sighting) -> bool:
        """Return whether it has the very times of that checkout, or their seconds after `tar`, and its history."""
        for name, time in found.marks.times.items():
            known = sighting.times.get(name)
            if isinstance(known, int) and time in (known, known - known % _SECOND):
                project = project_with(self.projects, sighting.project)
                return project is None or _may_have_history(found.checkout, project)
        return False

    def _by_remote(self, checkout: Checkout) -> Project | None:
        if not (checkout.remote and self.projects):
            return None
        # A record may hold an alias as it was written, from before aliases were followed.
        written = [checkout.remote] if is_remote_key(checkout.remote) else []
        for key in map(usual_key, [*written, *reversed(checkout.keys)]):
            for project in self.projects:
                if key in project.usual_keys:
                    return project
        return None

    def _origin(self, checkout: Checkout) -> Recognition | None:
        """Recognise the checkout on this machine that this one was cloned from."""
        origin = find_checkout(self.home, checkout.origin) if checkout.origin else None
        if origin is None or origin.root != checkout.origin or not origin.is_git or origin.origin:
            return None
        return self._recognise(origin, follow=False)

    def _by_path(self, found: Recognition) -> Project | None:
        """Go by the folder alone, for a checkout that this machine has no marks of as a project's."""
        folder = found.checkout.main_root
        earlier = [sighting for sighting in self.sightings if sighting.was_at(folder)]
        if earlier and not os.path.isdir(folder):  # as an old session names it
            return project_with(self.projects, earlier[-1].project)
        key = found.sighting.key if found.sighting else path_key(folder)
        for project in self.projects:
            if not found.marks.exact and found.own_key in project.keys:
                return project
            if key not in project.keys or (found.checkout.remote and any(map(is_remote_key, project.keys))):
                continue
            was_another = any(sighting.project in project.ids for sighting in earlier)
            if not was_another and self._may_be(found, project):
                return project
        return None

    def _may_be(self, found: Recognition, project: Project) -> bool:
        if not os.path.isdir(found.checkout.main_root):
            return True
        if project.root_commits:
            return _may_have_history(found.checkout, project)
        if not found.marks.times:
            return True
        # With no sign but the path, a repository in which everything is younger than the record is another one.
        recorded = os.stat(layout.PROJECT.path(self.home, project.id)).st_ctime_ns
        with os.scandir(found.checkout.main_root) as entries:
            times = [entry.stat(follow_symlinks=False).st_mtime_ns for entry in entries]
        return min(*times, *found.marks.times.values()) <= recorded


def _may_have_history(checkout: Checkout, project: Project) -> bool:
    from hub.home.commits import has_any_commit

    return not project.root_commits or has_any_commit(checkout, project.root_commits)
