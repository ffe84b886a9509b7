"""The team hub that this machine syncs with, and what its user has chosen to share."""

from dataclasses import asdict, dataclass, field

from hub.errors import Refused
from hub.home import layout
from hub.home.files import read_json, write_json
from hub.home.paths import Home
from hub.home.text import is_text_list


@dataclass(frozen=True)
class Remote:
    url: str
    projects: list[str] = field(default_factory=list)  # the ids of the shared ones
    hub_wide: bool = False  # whether captures with no project are shared


def read_remote(home: Home) -> Remote | None:
    file = layout.REMOTE.path(home)
    record = read_json(file, {})
    if not record:
        return None
    url = record.get("url")
    projects = record.get("projects", [])
    if not isinstance(url, str) or not is_text_list(projects):
        cause = f"{file} needs a `url` and a list of `projects`."
        raise Refused("broken_file", cause, "Delete it, and run `chain remote set` again.")
    return Remote(url, projects, record.get("hub_wide") is True)


def write_remote(home: Home, remote: Remote) -> None:
    write_json(layout.REMOTE.path(home), asdict(remote), mode=0o600)
