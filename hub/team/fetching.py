"""What comes down in a sync: the `team` source is made to match the hub's learnings.

The files themselves are compared, so whatever an interrupted sync or a hand edit left is mended by the next one.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hub.home import layout
from hub.home.files import names_in, remove
from hub.home.paths import Home
from hub.home.progress import Progress
from hub.team import wire
from hub.team.client import HubClient


@dataclass
class Fetched:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)  # folders, and notes that are held here


def held_names(home: Home) -> list[str]:
    root = layout.TEAM_NOTES.path(home)
    names: list[str] = []
    for folder in names_in(root):
        names.extend(f"{folder}/{name}" for name in names_in(os.path.join(root, folder)))
    return list(filter(wire.is_shared_name, names))


def fetch_learnings(home: Home, hub: HubClient, fetched: Fetched, progress: Progress) -> None:
    """Write and remove files until they match the hub's. `fetched` records each, even if a later one fails."""
    root = Path(layout.TEAM_NOTES.path(home))
    held = {name: wire.file_digest((root / name).read_bytes()) for name in held_names(home)}
    listing = hub.ask(f"/api/team/learnings?partial=true&have={wire.manifest_digest(held)}", wire.Listing)
    fetched.withheld = [name for name in listing.withheld if name in held or "/" not in name]
    if listing.unchanged:
        return
    if not all(map(wire.is_shared_name, listing.files)):
        raise hub.not_a_hub()
    wanted = [name for name, digest in listing.files.items() if held.get(name) != digest]
    for name, text in _download(hub, wanted, progress):
        _write(home, root / name, text)
        fetched.written.append(name)
    withheld = set(fetched.withheld)
    for name in held.keys() - listing.files.keys():
        if name not in withheld and name.partition("/")[0] not in withheld:
            remove(root / name)
            fetched.removed.append(name)


def _download(hub: HubClient, wanted: list[str], progress: Progress) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each file that the hub still has. What did not fit in a reply is asked for again."""
    total = len(wanted)
    while wanted:
        progress(total - len(wanted), total)
        asked = wanted[: wire.MOST_FILES]
        files = hub.ask("/api/team/files", wire.Files, wire.FileRequest(asked)).files
        if not files or not files.keys() <= set(asked):
            raise hub.not_a_hub()
        for name, text in files.items():
            if text is not None:
                yield name, text
        unanswered = [name for name in asked if name not in files]
        wanted = unanswered + wanted[len(asked) :]


def _write(home: Home, file: Path, text: str) -> None:
    """Replace the file in one step. It is not flushed, since a torn file is fetched again."""
    file.parent.mkdir(parents=True, exist_ok=True)
    arriving = Path(layout.ARRIVING_NOTE.path(home))
    arriving.unlink(missing_ok=True)
    arriving.write_bytes(text.encode())
    arriving.chmod(0o444)
    arriving.replace(file)
