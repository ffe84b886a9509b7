"""What can be seen of the set-up at once. Unlike `doctor`, it starts no hook, reads no note and writes nothing."""

import os
from dataclasses import dataclass, field

from hub.agents.setup.connect import read_registration, was_connected
from hub.clients.setup import Setup, all_setups
from hub.delivery.in_force.crashes import crash_lapses
from hub.delivery.in_force.lapses import Lapse, read_lapses
from hub.delivery.in_force.telling import is_blank, missing_home
from hub.errors import HubError, as_hub_error
from hub.home.doubts import doubt_at
from hub.home.git import ask_git
from hub.home.paths import Home, repo_notes
from hub.home.projects import Place, locate, ruling_place
from hub.pipeline.intake.backlog import Backlog, read_backlog


@dataclass
class Glance:
    home: Home
    has_home: bool
    place: Place
    backlog: Backlog | None = None  # None if it cannot be read
    connected: list[str] = field(default_factory=list)  # the titles of clients
    unconnected: list[str] = field(default_factory=list)  # of those that are installed
    lapses: list[Lapse] = field(default_factory=list)  # as of the last refresh; those of this place first
    doubt: Lapse | None = None  # whether this checkout is a linked project
    moved: Lapse | None = None  # agents are connected to a home that is not there
    uncommitted: bool = False  # this checkout's notes

    @property
    def can_be_linked(self) -> bool:
        """Whether this is a repository that is not linked. Any other folder is likelier to be no project."""
        checkout = self.place.checkout
        return bool(checkout and checkout.is_git and not self.place.project and not self.doubt)


def take_glance(home: Home) -> Glance:
    place = ruling_place(home, locate(home, remember=False), remember=False)
    glance = Glance(home, not is_blank(home), place)
    try:
        glance.backlog = read_backlog(home)
    except (HubError, OSError) as error:
        glance.lapses.append(_as_lapse(error))
    for client in all_setups():
        if client.installed:
            _add_client(glance, client)
    glance.lapses += crash_lapses(home).values()
    glance.lapses += sorted(read_lapses(home), key=lambda lapse: not lapse.concerns(place))
    if doubt := doubt_at(home, place):
        glance.doubt = Lapse(doubt.cause, doubt.remedy)
    glance.uncommitted = _has_uncommitted_notes(place)
    return glance


def _add_client(glance: Glance, client: Setup) -> None:
    try:
        is_connected = _is_connected(glance, client)
    except (HubError, OSError) as error:
        glance.lapses.append(_as_lapse(error))
        is_connected = False
    titles = glance.connected if is_connected else glance.unconnected
    titles.append(client.title)


def _is_connected(glance: Glance, client: Setup) -> bool:
    """Return whether the client's hooks serve this home, and add to the glance what has stopped them."""
    registration = read_registration(client)
    if registration.hook is None:
        if was_connected(glance.home, client):
            glance.lapses.append(Lapse(f"The hooks of {client.title} have been removed.", "Run `chain setup`."))
        return False
    if key := registration.switched_off_by:
        glance.lapses.append(Lapse(f"The setting `{key}` of {client.title} stops all hooks.", "Remove that setting."))
        return False
    served = Home(registration.hook.home or glance.home.root)
    if is_blank(served):
        if not glance.has_home:
            glance.moved = missing_home(served)
        return False
    return os.path.realpath(served.root) == os.path.realpath(glance.home.root)


def _has_uncommitted_notes(place: Place) -> bool:
    if not (place.project and place.checkout):
        return False
    notes = repo_notes(place.checkout.root)
    return os.path.isdir(notes) and bool(ask_git(place.checkout.root, "status", "--porcelain", "-uall", "--", notes))


def _as_lapse(error: HubError | OSError) -> Lapse:
    failure = as_hub_error(error)
    return Lapse(failure.cause, failure.remedy)
