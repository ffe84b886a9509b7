"""The home and the files around it, each read once for one piece of work."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from hub.errors import HubError, Refused
from hub.home.assets import Assets
from hub.home.files import read_verbatim
from hub.home.git import project_files
from hub.home.paths import Home
from hub.home.projects import Place, Project, linked_checkout, list_projects, matching_projects
from hub.home.settings import Settings, settings_or_defaults
from hub.knowledge import queries
from hub.knowledge.index import Index, open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.notes import read_note
from hub.knowledge.on_file.finding import OnFile, rules_on_file
from hub.store.database import Store

MAX_FILE_BYTES = 16 * 1024 * 1024


class Snapshot:
    def __init__(self, store: Store, place: Place | None, resources: ExitStack) -> None:
        self.store = store
        self.home = store.home
        self.place = place
        self._resources = resources
        self._texts: dict[str, str | None] = {}
        self._notes: dict[str, Learning | None] = {}
        self._listings: dict[str, list[str] | None] = {}
        self.ignored: dict[tuple[str, str | None], list[str]] = {}  # warnings, by checkout and instruction file
        self._checkouts: dict[str, str | None] = {}
        self._on_file: dict[str, OnFile] = {}
        self._adopted: dict[str, list[Learning]] = {}

    @cached_property
    def settings(self) -> Settings:
        return settings_or_defaults(self.home)

    @cached_property
    def projects(self) -> list[Project]:
        return list_projects(self.home)

    @cached_property
    def assets(self) -> Assets:
        return Assets(self.home)

    @cached_property
    def index(self) -> Index:
        return self._resources.enter_context(open_index(self.home, place=self.place))

    def project(self, project_id: str | None) -> Project | None:
        return next((project for project in self.projects if project_id in project.ids), None)

    def projects_tagged(self, project_id: str | None, name: str | None, key: str | None = None) -> list[Project]:
        """Return the linked project with this id, or else all that the name and key fit."""
        project = self.project(project_id)
        return [project] if project else matching_projects(self.projects, name, key)

    def checkout(self, project: Project) -> str | None:
        """Return the checkout that the command runs in, if it is this project's; else the linked one."""
        place = self.place
        if place and place.checkout and place.project and place.project.id == project.id:
            return place.checkout.root
        if project.id not in self._checkouts:
            self._checkouts[project.id] = linked_checkout(self.home, project)
        return self._checkouts[project.id]

    def text(self, file: str) -> str | None:
        if file not in self._texts:
            self._texts[file] = read_target(self.home, file)
        return self._texts[file]

    def note(self, file: str) -> Learning | None:
        if file not in self._notes:
            path = self.home.path(file)
            try:
                self._notes[file] = read_note(path) if os.path.isfile(path) else None
            except HubError:
                self._notes[file] = None
        return self._notes[file]

    def files_in(self, checkout: str) -> list[str] | None:
        if checkout not in self._listings:
            self._listings[checkout] = project_files(checkout)
        return self._listings[checkout]

    def on_file(self, checkout: str) -> OnFile:
        if checkout not in self._on_file:
            self._on_file[checkout] = rules_on_file(checkout)
        return self._on_file[checkout]

    def adopted(self, project_id: str) -> list[Learning]:
        """Return the project's active learnings that stand for a hand-written rule."""
        if project_id not in self._adopted:
            self._adopted[project_id] = queries.adopted(self.index, project_id, OWN_SOURCE)
        return self._adopted[project_id]

    def forget_files(self) -> None:
        """Drop what was read, for whoever is about to write and must plan against the files as they are now."""
        self._texts.clear()
        self._notes.clear()
        self._on_file.clear()
        self._adopted.clear()
        self.__dict__.pop("settings", None)


@contextmanager
def snapshot(store: Store, place: Place | None = None) -> Iterator[Snapshot]:
    with ExitStack() as resources:
        yield Snapshot(store, place, resources)


def read_target(home: Home, file: str) -> str | None:
    """Return the text of a file that may be written, or None if it does not exist."""
    path = home.path(file)
    if os.path.exists(path) and not os.path.isfile(path):
        raise Refused("not_a_file", f"{path} is not a file.", "Move it away, or choose another destination.")
    if os.path.exists(path) and os.path.getsize(path) > MAX_FILE_BYTES:
        raise Refused("file_too_large", f"{path} is over 16 MiB.", "Shorten it, or choose another destination.")
    try:
        return read_verbatim(path)
    except OSError as error:
        cause = f"{path} cannot be read: {error.strerror}."
        raise Refused("unreadable_file", cause, "Mend it or its permissions, and try again.") from None
