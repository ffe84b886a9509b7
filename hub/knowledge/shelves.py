"""The folders that the index covers, here called shelves, and the quick listing that shows what changed in one."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import NamedTuple

from hub.home.paths import Home, is_within, repo_notes
from hub.home.projects import Place, Project, key_by_name, linked_checkout, list_projects
from hub.knowledge.events import EVENTS_ENDING
from hub.knowledge.learning import OWN_SOURCE
from hub.knowledge.sources import TEAM_SOURCE, Source, list_sources

NOTE, EVENTS, SIDECAR = range(3)
UNLINKED = "unlinked:"  # leads the project id of a note whose project is not linked here, so that none is given it

# A file's stamp by its path within the shelf. Paths are bytes, since a name need not be UTF-8.
Listing = dict[bytes, int]

_STAMPED = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_DOT = ord(".")
_SKIPPED_FOLDERS = (b"node_modules", b"__pycache__")
_NOTE_ENDINGS = (b".md", b".MD", b".Md", b".markdown")
_EVENTS_ENDING = EVENTS_ENDING.encode()


class Shelf(NamedTuple):  # not a dataclass, which takes every search a millisecond to define
    folder: str
    kind: str  # `own`, or a source's kind
    source: str = OWN_SOURCE
    project: str | None = None
    project_id: str | None = None
    checkout: str | None = None
    known_projects: tuple[tuple[str, str, str], ...] = ()  # key, id and name, where notes give their own project

    @property
    def key(self) -> str:
        """All that decides how its notes are read: when that changes, they are read again."""
        return json.dumps(self)

    @classmethod
    def from_key(cls, key: str) -> "Shelf":
        return cls(*json.loads(key))

    def path(self, name: bytes) -> str:
        return os.path.join(self.folder, os.fsdecode(name))


def shelves_at(home: Home, place: Place | None) -> list[Shelf]:
    """List what is visible from `place`. Its checkout stands for its project; the linked one stands for each other."""
    projects = list_projects(home)
    shelves = [Shelf(home.notes, "own")]
    for project in projects:
        shelves += [Shelf(folder, "own", OWN_SOURCE, project.name, project.id) for folder in project.folders(home)]
        if root := _standing_checkout(home, project, place):
            shelves.append(checkout_shelf(project, root))
    return shelves + [_source_shelf(source, projects) for source in list_sources(home)]


def _standing_checkout(home: Home, project: Project, place: Place | None) -> str | None:
    if place and place.checkout and place.project and place.project.id == project.id:
        return place.checkout.root
    return linked_checkout(home, project)


def _source_shelf(source: Source, projects: list[Project]) -> Shelf:
    project_id = source.project_id
    if source.project and not project_id:
        project_id = UNLINKED + source.project
    known: list[tuple[str, str, str]] = []
    if source.name == TEAM_SOURCE:
        for project in projects:
            known += [(key, project.id, project.name) for key in (*project.usual_keys, key_by_name(project))]
    return Shelf(source.path, source.kind, source.name, source.project, project_id, known_projects=tuple(known))


def checkout_shelf(project: Project, root: str) -> Shelf:
    return Shelf(repo_notes(root), "own", OWN_SOURCE, project.name, project.id, root)


def role_of(shelf: Shelf, name: bytes) -> int | None:
    """Tell by its name whether a file is a note, a note's events or its sidecar."""
    if shelf.kind == "orbit":
        return NOTE if name.endswith(b"/learning.yaml") else None
    if name.endswith(_NOTE_ENDINGS):
        return NOTE
    if name.endswith(_EVENTS_ENDING):
        return EVENTS
    return SIDECAR if name.endswith(b".entities.yaml") else None


def note_of_sidecar(name: bytes) -> bytes:
    return name.removesuffix(b".entities.yaml").removesuffix(b".md") + b".md"


def list_shelf(shelf: Shelf, *, sidecars: bool = True) -> Listing:
    """Return the stamp of each file that counts."""
    if shelf.kind == "orbit":
        return _list_orbit(shelf)
    if shelf.checkout and not is_within(shelf.folder, shelf.checkout):
        return {}
    endings: tuple[bytes, ...] = (*_NOTE_ENDINGS, _EVENTS_ENDING)
    if sidecars:
        endings += (b".entities.yaml",)
    listing: Listing = {}
    if shelf.kind == "own":
        _list_folder(shelf, b"", endings, listing)
        listing.pop(b"README.md", None)  # tells people what the folder is; as a note it would be delivered as a rule
    elif shelf.kind == "reflect":
        for folder in _reflect_folders(os.fsencode(shelf.folder)):
            _list_folder(shelf, folder, endings, listing)
        _drop_second_copies(shelf, listing)
    else:
        _list_tree(shelf, endings, listing)
    return listing


def _list_tree(shelf: Shelf, endings: tuple[bytes, ...], listing: Listing) -> None:
    """List each folder once: by its own path if it has one in the source, else through the first link to it."""
    root = os.path.join(os.fsencode(shelf.folder), b"")
    pending = [b""]
    links: list[bytes] = []
    seen = set()
    while pending or links:
        prefix = pending.pop() if pending else links.pop()
        try:
            status = os.stat(root + prefix)
        except OSError:
            continue
        if (status.st_dev, status.st_ino) in seen:
            continue
        seen.add((status.st_dev, status.st_ino))
        for inner in sorted(_list_folder(shelf, prefix, endings, listing), reverse=True):
            path = root + inner.removesuffix(b"/")
            if not os.path.islink(path):
                pending.append(inner)
            elif not _holds_far_more(os.fsdecode(path), shelf):
                links.append(inner)


def _holds_far_more(link: str, shelf: Shelf) -> bool:
    """Return whether a link leads up, to a folder around the source or around the user's home folder."""
    return is_within(shelf.folder, link) or is_within(os.path.expanduser("~"), link)


def stamp_of(shelf: Shelf, name: bytes) -> int | None:
    """Return a plain file's stamp. A link out of a repository has none, since others write to that."""
    path = os.fsencode(shelf.folder) + b"/" + name
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if shelf.checkout and not is_within(shelf.path(name), shelf.checkout):
        return None
    return hash(_STAMPED(status))


def _list_orbit(shelf: Shelf) -> Listing:
    listing: Listing = {}
    for folder in _subfolders(os.fsencode(shelf.folder)):
        _add_stamp(shelf, folder + b"/learning.yaml", listing)
    return listing


def _add_stamp(shelf: Shelf, name: bytes, listing: Listing) -> None:
    stamp = stamp_of(shelf, name)
    if stamp is not None:
        listing[name] = stamp


def _list_folder(shelf: Shelf, prefix: bytes, endings: tuple[bytes, ...], listing: Listing) -> list[bytes]:
    """Add the folder's files to `listing`, and return its subfolders.

    Every search runs this loop for every file, so a plain file costs one system call and no call of our own.
    """
    folder = os.path.join(os.fsencode(shelf.folder), prefix)
    inner = []
    with suppress(OSError), os.scandir(folder) as entries, _opened(folder) as descriptor:
        for entry in entries:
            name = entry.name
            if name[0] == _DOT:
                continue
            if entry.is_file(follow_symlinks=False):
                if name.endswith(endings):
                    try:
                        listing[prefix + name] = hash(_STAMPED(os.stat(name, dir_fd=descriptor)))
                    except OSError:
                        continue
            elif os.path.isdir(entry):
                if name not in _SKIPPED_FOLDERS:
                    inner.append(prefix + name + b"/")
            elif name.endswith(endings):
                _add_stamp(shelf, prefix + name, listing)
    return inner


@contextmanager
def _opened(folder: bytes) -> Iterator[int]:
    """Open a folder, so that looking up a name in it spares the kernel the walk down the whole path."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _reflect_folders(root: bytes) -> Iterator[bytes]:
    """Yield the folders with notes. reflect and ainb each read one folder of a KB, and each shard is a KB."""
    if not os.path.isdir(root + b"/documents"):
        yield b""
    bases = [b""]
    for project in _subfolders(root + b"/shards"):
        shard = b"shards/" + project + b"/"
        bases.append(shard)
        for branch in _subfolders(root + b"/" + shard + b"branches"):
            bases.append(shard + b"branches/" + branch + b"/")
    for base in bases:
        for folder in (b"documents/", b"documents/learnings/", b"archived/"):
            yield base + folder


def _drop_second_copies(shelf: Shelf, listing: Listing) -> None:
    """Count a note once if it was put in both folders, for the sake of both readers."""
    import filecmp

    for name in [name for name in listing if b"documents/learnings/" in name and name.endswith(_NOTE_ENDINGS)]:
        twin = name.replace(b"documents/learnings/", b"documents/")
        try:
            if twin in listing and filecmp.cmp(shelf.path(name), shelf.path(twin), shallow=False):
                del listing[twin]
        except OSError:
            continue  # reading the note reports it


def _subfolders(folder: bytes) -> list[bytes]:
    try:
        with os.scandir(folder) as entries:
            return [entry.name for entry in entries if entry.is_dir() and not entry.name.startswith(b".")]
    except OSError:
        return []
