"""The hub's learnings as laptops get them: a list of digests, and the files that a laptop finds it lacks.

It is read from the files and keeps no log or cursor. So replicas agree, and a hand edit or a restored backup reaches
the laptops as any approval does.
"""

import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from hub.delivery.in_force.baseline import open_baseline
from hub.errors import HubError
from hub.home.files import folder_changed_at, read_bytes
from hub.home.paths import Home
from hub.home.project_files import damaged_projects
from hub.home.projects import HUB_WIDE, list_projects, portable_keys
from hub.knowledge.note_text import field_text, with_field
from hub.knowledge.notes import MAX_NOTE_BYTES, read_note
from hub.knowledge.on_file.rule import is_private
from hub.knowledge.shelves import Shelf, list_shelf
from hub.team.wire import Listing, Manifest, file_digest, is_shared_name, manifest_digest, withheld_error

_REPLY_CHARACTERS = 4 * 1024 * 1024
_REST_AFTER_LOOKING = 10  # times as long as the look took
_CLOCK_TICK_NS = 20_000_000


@dataclass(frozen=True)
class _Folder:
    path: str
    keys: tuple[str, ...] = ()


class Feed:
    """One for each replica. It reads a file again only when that has changed."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._digests: dict[tuple[str, int, tuple[str, ...]], str | None] = {}
        self._listed: tuple[str, Manifest] = ("", {})
        self._basis: object = None
        self._fresh_until = 0.0

    def manifest(self) -> tuple[str, Manifest]:
        """Return the manifest's digest and the manifest.

        Chain's own writes show at once. An edit in place shows after a rest that grows with the time a look takes.
        """
        with self._lock:
            folders = self._folders()
            changed_at = [folder_changed_at(folder.path) for folder in folders.values()]
            started = time.monotonic()
            if (folders, changed_at) != self._basis or started > self._fresh_until:
                settled = time.time_ns() - max(changed_at) > _CLOCK_TICK_NS  # or the next write may not move the time
                self._look(folders)
                self._basis = (folders, changed_at) if settled else None
                ended = time.monotonic()
                self._fresh_until = ended + min(10, (ended - started) * _REST_AFTER_LOOKING)
            return self._listed

    def listing(self, have: str | None, *, partial: bool) -> Listing:
        """Answer a laptop. One that cannot keep a withheld folder gets no list, or it would delete those lessons."""
        withheld = set(damaged_projects(self._home))
        digest, files = self.manifest()
        withheld.update(damaged_projects(self._home))  # in case one was damaged or mended meanwhile
        if withheld and not partial:
            raise withheld_error(sorted(withheld))
        if have == digest:
            return Listing(True, {}, sorted(withheld))
        return Listing(False, files, sorted(withheld) + self._lost(files))

    def _lost(self, files: Manifest) -> list[str]:
        """Return the notes that were in force here, and have gone or grown too large with nobody deciding so."""
        lost = []
        with suppress(OSError), open_baseline(self._home) as baseline:
            for folder, entries in baseline.entries.items():
                path = self._home.path(folder.path)
                if folder.checkout or not (folder.project_id or path == self._home.notes):
                    continue
                prefix = os.path.basename(path) if folder.project_id else HUB_WIDE
                unlisted = [name for name in map(os.fsdecode, entries) if f"{prefix}/{name}" not in files]
                lost += [f"{prefix}/{name}" for name in unlisted if not _can_be_sent(os.path.join(path, name))]
        return sorted(filter(is_shared_name, lost))

    def look_again(self) -> None:
        self._basis = None

    def files(self, names: list[str]) -> dict[str, str | None]:
        """Return the text of as many of these files as fit in one reply; None for one that has gone."""
        folders = self._folders()
        found: dict[str, str | None] = {}
        size = 0
        for name in names:
            folder = folders.get(name.partition("/")[0])
            text = _shared_text(folder, name) if folder else None
            found[name] = text
            size += len(text or "")
            if size > _REPLY_CHARACTERS:
                break
        return found

    def _folders(self) -> dict[str, _Folder]:
        folders = {}
        for project in list_projects(self._home):
            for record_id, path in zip(project.ids, project.folders(self._home), strict=True):
                folders[record_id] = _Folder(path, portable_keys(project))
        folders[HUB_WIDE] = _Folder(self._home.notes)
        return folders

    def _look(self, folders: dict[str, _Folder]) -> None:
        digests = {}
        manifest = {}
        for prefix, folder in folders.items():
            for raw, stamp in list_shelf(Shelf(folder.path, "own"), sidecars=False).items():
                name = f"{prefix}/{os.fsdecode(raw)}"
                version = (name, stamp, folder.keys)
                if version in self._digests:
                    digest = self._digests[version]
                else:
                    text = _shared_text(folder, name)
                    digest = None if text is None else file_digest(text.encode())
                digests[version] = digest
                if digest:
                    manifest[name] = digest
        self._digests = digests
        if manifest != self._listed[1] or not manifest:
            self._listed = manifest_digest(manifest), manifest


def _shared_text(folder: _Folder, name: str) -> str | None:
    """Return a file as laptops get it: a project's note also says which keys its project has."""
    if not is_shared_name(name):
        return None
    path = os.path.join(folder.path, os.path.basename(name))
    if not _can_be_sent(path):
        return None
    data = read_bytes(path)
    if data is None:
        return None
    text = data.decode("utf-8-sig", "replace")
    if "adopted_from" in text and _is_privately_adopted(path):
        return None
    if folder.keys and name.endswith(".md"):
        return with_field(text, "project_keys", field_text("project_keys", list(folder.keys)))
    return text


def _can_be_sent(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) <= MAX_NOTE_BYTES


def _is_privately_adopted(path: str) -> bool:
    """A hub may once have been one person's home, whose own instruction files are nobody else's business."""
    try:
        source = read_note(path).adopted_from
    except HubError:
        return True
    return bool(source and is_private(source))
