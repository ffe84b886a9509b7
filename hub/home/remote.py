"""The team hub that this machine syncs with, and what its user has chosen to share: `remote.json` in the state."""

import os
from dataclasses import asdict, dataclass, field

from hub.errors import Refused
from hub.home.files import read_json, write_json
from hub.home.paths import Home


@dataclass(frozen=True)
class Remote:
    url: str
    projects: list[str] = field(default_factory=list)  # the ids of the shared ones
    hub_wide: bool = False  # whether captures with no project are shared


def remote_file(home: Home) -> str:
    return os.path.join(home.state, "remote.json")


def token_file(home: Home) -> str:
    """Apart from the rest, so that a backup can leave it out."""
    return os.path.join(home.state, "remote-token")


def team_folder(home: Home, *parts: str) -> str:
    return os.path.join(home.state, "team", *parts)


def read_remote(home: Home) -> Remote | None:
    if not (record := read_json(remote_file(home), {})):
        return None
    url, projects = record.get("url"), record.get("projects", [])
    if not isinstance(url, str) or not isinstance(projects, list) or not all(isinstance(p, str) for p in projects):
        cause = f"{remote_file(home)} needs a `url` and a list of `projects`."
        raise Refused("broken_file", cause, "Delete it, and run `chain remote set` again.")
    return Remote(url, projects, record.get("hub_wide") is True)


def write_remote(home: Home, remote: Remote) -> None:
    write_json(remote_file(home), asdict(remote), mode=0o600)
