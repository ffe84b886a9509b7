"""Joining a team hub, choosing what to share with it, and leaving it."""

import os
import shutil
from dataclasses import dataclass, replace

from hub.delivery.table import publish
from hub.errors import Invalid, NotFound, Unavailable
from hub.home import layout
from hub.home.addresses import is_remote_key
from hub.home.files import remove, replace_atomically
from hub.home.paths import Home
from hub.home.project_links import confirm_keys, link_folder
from hub.home.projects import Place, Project, find_project, list_projects, matching_projects
from hub.home.remote import Remote, read_remote, write_remote
from hub.home.text import name_key
from hub.inbox.outbox import Shares, open_outbox
from hub.team.client import HubClient, clean_url
from hub.team.fetching import held_names
from hub.team.sending import unsent
from hub.team.sync import last_sync, looks_like_a_token, required_remote
from hub.team.wire import Identity


@dataclass(frozen=True)
class Membership:
    url: str
    projects: list[str]  # the names of the shared ones
    hub_wide: bool
    unsent: int
    learnings: int
    synced_at: str | None
    error: str | None


def membership(home: Home) -> Membership | None:
    remote = read_remote(home)
    if remote is None:
        return None
    shares = Shares(home, remote)
    last = last_sync(home)
    with open_outbox(home) as outbox:
        waiting = len(unsent(home, outbox, shares).captures)
    names = [project.name for project in shares.projects]
    learnings = sum(name.endswith(".md") for name in held_names(home))
    return Membership(remote.url, names, remote.hub_wide, waiting, learnings, last.succeeded_at, last.error)


def join(home: Home, url: str, token: str) -> Identity | Unavailable:
    """Join a hub. Return who it takes the token for, or why it could not be asked.

    A token that it refuses is not kept. Another hub inherits no shares: they were given to the old one.
    """
    url = clean_url(url)
    token = token.strip()
    if not looks_like_a_token(token):
        raise Invalid("invalid_token", "That is not a token.", "An admin makes one with `chain token create`.")
    try:
        with HubClient(url, token, patient=False) as hub:
            answer: Identity | Unavailable = hub.ask("/api/team/me", Identity)
    except Unavailable as error:
        answer = error
    with layout.SYNC_LOCK.lock(home):
        before = read_remote(home)
        if before and before.url != url:
            _leave(home, before)
        replace_atomically(layout.REMOTE_TOKEN.path(home), token + "\n", mode=0o600)
        write_remote(home, before if before and before.url == url else Remote(url))
    return answer


def leave(home: Home) -> Remote:
    with layout.SYNC_LOCK.lock(home):
        remote = required_remote(home)
        _leave(home, remote)
    return remote


def set_share(home: Home, place: Place, name: str | None, *, shared: bool) -> Project | None:
    """Start or stop sharing a project's captures. `.` names the project at `place`, and None the hub-wide ones."""
    required_remote(home)
    with layout.SYNC_LOCK.lock(home):
        remote = required_remote(home)
        project = None if name is None else _project(home, place, name, link=shared)
        if project:
            others = [project_id for project_id in remote.projects if project_id not in project.ids]
            changed = replace(remote, projects=[*others, project.id] if shared else others)
        else:
            changed = replace(remote, hub_wide=shared)
        if project and shared:
            confirm_keys(home, project)
        if shared:
            write_remote(home, changed)
        else:
            _narrow(home, remote, changed)
    return project


def has_remote_key(project: Project) -> bool:
    return any(map(is_remote_key, project.keys))


def _project(home: Home, place: Place, name: str, *, link: bool) -> Project:
    """Find the named project. With `link`, link this folder if it is the one meant.

    The team's lessons are delivered only in a linked project.
    """
    is_here = name == "." or name_key(name) == name_key(place.name or "")
    if is_here and link and place.checkout and not place.project:
        if name != ".":
            _refuse_namesakes(home, name)
        return link_folder(home, place.checkout.root)
    if name != ".":
        return find_project(home, name)
    if place.project is None:
        raise NotFound("unknown_project", "This folder is in no linked project.", "Give a project's name.")
    return place.project


def _refuse_namesakes(home: Home, name: str) -> None:
    """Refuse a name that also fits a linked project, since a guess could send a private project's captures."""
    if namesakes := matching_projects(list_projects(home), name):
        choices = ", ".join(project.id for project in namesakes)
        cause = f"{name!r} fits both this folder and the linked project {choices}, so nothing was shared."
        raise Invalid("ambiguous_project", cause, "Give that id, or `.` for this folder.")


def _narrow(home: Home, before: Remote, after: Remote) -> None:
    """Share less. Captures that were left for the team and have not gone will be reviewed here."""
    with open_outbox(home) as outbox:
        stranded = {capture["id"] for capture in unsent(home, outbox, Shares(home, before)).captures}
    if not stranded:
        write_remote(home, after)
        return
    from hub.pipeline.intake.teamwork import review_here_again
    from hub.pipeline.write.journal import pipeline_lock
    from hub.store.database import open_store

    with open_store(home) as store, pipeline_lock(store):
        review_here_again(store, stranded)
        write_remote(home, after)


def _leave(home: Home, remote: Remote) -> None:
    _narrow(home, remote, Remote(remote.url))
    with open_outbox(home) as outbox:
        outbox.start_again()
        outbox.drop_votes(outbox.votes())
    if os.path.isdir(layout.TEAM_NOTES.path(home)):
        shutil.rmtree(layout.TEAM_NOTES.path(home))
        publish(home)
    for entry in (layout.LAST_SYNC, layout.REMOTE_TOKEN, layout.REMOTE):
        remove(entry.path(home))
