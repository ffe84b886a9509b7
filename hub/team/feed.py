"""The hub's learnings as laptops get them: a list of digests, and the files that a laptop finds it lacks.

It is read from the files and keeps no log or cursor. So replicas agree, and a hand edit or a restored backup reaches
the laptops as any approval does.
"""

import os
import threading
import time
from dataclasses import dataclass

from hub.home.files import folder_changed_at, read_bytes
from hub.home.paths import Home
from hub.home.projects import list_projects, portable_keys
from hub.knowledge.note_text import field_text, with_field
from hub.knowledge.notes import MAX_NOTE_BYTES
from hub.knowledge.shelves import Shelf, list_shelf
from hub.team.wire import Manifest, file_digest, is_shared_name, manifest_digest

_HUB_WIDE = "hub-wide"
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
        self._home, self._lock = home, threading.Lock()
        self._digests: dict[tuple[str, int, tuple[str, ...]], str | None] = {}
        self._listed: tuple[str, Manifest] = ("", {})
        self._basis: object = None
        self._fresh_until = 0.0

    def manifest(self) -> tuple[str, Manifest]:
        """With its digest. Chain's own writes show at once; an edit in place may take ten times a look's length."""
        with self._lock:
            folders = self._folders()
            changed_at = [folder_changed_at(folder.path) for folder in folders.values()]
            started = time.monotonic()
            if (folders, changed_at) != self._basis or started > self._fresh_until:
                settled = time.time_ns() - max(changed_at) > _CLOCK_TICK_NS  # or the next write may not move the time
                self._look(folders)
                self._basis = (folders, changed_at) if settled else None
                self._fresh_until = time.monotonic() + min(10, (time.monotonic() - started) * _REST_AFTER_LOOKING)
            return self._listed

    def look_again(self) -> None:
        self._basis = None

    def files(self, names: list[str]) -> dict[str, str | None]:
        folders, found, size = self._folders(), dict[str, str | None](), 0
        for name in names:
            folder = folders.get(name.partition("/")[0]) if is_shared_name(name) else None
            found[name] = text = _text(folder, name.partition("/")[2]) if folder else None
            if (size := size + len(text or "")) > _REPLY_CHARACTERS:
                break
        return found

    def _folders(self) -> dict[str, _Folder]:
        projects = list_projects(self._home)
        of_projects = {project.id: _Folder(project.folder(self._home), portable_keys(project)) for project in projects}
        return of_projects | {_HUB_WIDE: _Folder(self._home.notes)}

    def _look(self, folders: dict[str, _Folder]) -> None:
        digests, manifest = {}, {}
        for prefix, folder in folders.items():
            for raw, stamp in list_shelf(Shelf(folder.path, "own"), sidecars=False).items():
                file = os.fsdecode(raw)
                name = f"{prefix}/{file}"
                if (version := (name, stamp, folder.keys)) in self._digests:
                    digest = self._digests[version]
                else:
                    text = _text(folder, file) if is_shared_name(name) else None
                    digest = None if text is None else file_digest(text.encode())
                digests[version] = digest
                if digest:
                    manifest[name] = digest
        self._digests = digests
        if manifest != self._listed[1] or not manifest:
            self._listed = manifest_digest(manifest), manifest


def _text(folder: _Folder, file: str) -> str | None:
    path = os.path.join(folder.path, file)
    data = read_bytes(path) if os.path.isfile(path) and os.path.getsize(path) <= MAX_NOTE_BYTES else None
    if data is None:
        return None
    text = data.decode("utf-8-sig", "replace")
    if folder.keys and file.endswith(".md"):
        return with_field(text, "project_keys", field_text("project_keys", list(folder.keys)))
    return text
