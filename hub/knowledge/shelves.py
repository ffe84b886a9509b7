"""The folders that the index covers, here called shelves, and the quick listing that shows what changed in one."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import attrgetter

from hub.home.paths import Home, is_within, repo_notes
from hub.home.projects import Place, Project, key_by_name, linked_checkout, list_projects
from hub.knowledge.learning import OWN_SOURCE
from hub.knowledge.sources import TEAM_SOURCE, list_sources

NOTE, EVENTS, SIDECAR = range(3)
UNLINKED = "unlinked:"  # leads the project id of a note whose project is not linked here, so that none is given it

# A file's stamp by its path within the shelf. Paths are bytes, since a name need not be UTF-8.
Listing = dict[bytes, int]

_STAMPED = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_DOT = ord(".")
_SKIPPED_FOLDERS = (b"node_modules", b"__pycache__")
_NOTE_ENDINGS = (b".md", b".MD", b".Md", b".markdown")


@dataclass(frozen=True)
class Shelf:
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
        return json.dumps(list(vars(self).values()))

    def path(self, name: bytes) -> str:
        return os.path.join(self.folder, os.fsdecode(name))


def shelves_at(home: Home, place: Place | None) -> list[Shelf]:
    """What is visible from `place`. Its checkout stands for its project; the linked one stands for each other."""
    projects = list_projects(home)
    shelves = [Shelf(home.notes, "own")]
    for project in projects:
        shelves.append(Shelf(project.folder(home), "own", OWN_SOURCE, project.name, project.id))
        here = place.checkout if place and place.project and place.project.id == project.id else None
        if root := here.root if here else linked_checkout(home, project):
            shelves.append(checkout_shelf(project, root))
    for source in list_sources(home):
        project_id = source.project_id or (source.project and UNLINKED + source.project)
        teams = projects if source.name == TEAM_SOURCE else []
        known = [(key, each.id, each.name) for each in teams for key in (*each.keys, key_by_name(each))]
        shelves.append(Shelf(source.path, source.kind, source.name, source.project, project_id, None, tuple(known)))
    return shelves


def checkout_shelf(project: Project, root: str) -> Shelf:
    return Shelf(repo_notes(root), "own", OWN_SOURCE, project.name, project.id, root)


def role_of(shelf: Shelf, name: bytes) -> int | None:
    """Whether a file is a note, a note's events or its sidecar, by its name alone."""
    if shelf.kind == "orbit":
        return NOTE if name.endswith(b"/learning.yaml") else None
    if name.endswith(_NOTE_ENDINGS):
        return NOTE
    return EVENTS if name.endswith(b".events.jsonl") else SIDECAR if name.endswith(b".entities.yaml") else None


def note_of_sidecar(name: bytes) -> bytes:
    return name.removesuffix(b".entities.yaml").removesuffix(b".md") + b".md"


def list_shelf(shelf: Shelf, *, sidecars: bool = True) -> Listing:
    """The stamp of each file that counts. Every search runs this, so it makes one system call a file."""
    endings: tuple[bytes, ...] = (*_NOTE_ENDINGS, b".events.jsonl", *([b".entities.yaml"] if sidecars else []))
    if shelf.kind == "orbit":
        names = (name + b"/learning.yaml" for name in _subfolders(os.fsencode(shelf.folder)))
        return {name: stamp for name in names if (stamp := stamp_of(shelf, name)) is not None}
    if shelf.checkout and not is_within(shelf.folder, shelf.checkout):
        return {}
    listing: Listing = {}
    pending = list(_reflect_folders(os.fsencode(shelf.folder))) if shelf.kind == "reflect" else [b""]
    while pending:
        inner = _list_folder(shelf, pending.pop(), endings, listing)
        if shelf.kind == "markdown":
            pending += inner
    if shelf.kind == "reflect":
        _drop_second_copies(shelf, listing)
    if shelf.kind == "own":
        listing.pop(b"README.md", None)  # tells people what the folder is; as a note it would be delivered as a rule
    return listing


def stamp_of(shelf: Shelf, name: bytes) -> int | None:
    """None unless it is a plain file; in a repository, which others write to, also if it links out of there."""
    path = os.fsencode(shelf.folder) + b"/" + name
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode) or (shelf.checkout and not is_within(shelf.path(name), shelf.checkout)):
        return None
    return hash(_STAMPED(status))


def _list_folder(shelf: Shelf, prefix: bytes, endings: tuple[bytes, ...], listing: Listing) -> list[bytes]:
    """Adds the folder's files to `listing`, and returns its subfolders."""
    folder = os.path.join(os.fsencode(shelf.folder), prefix)
    inner = []
    with suppress(OSError), os.scandir(folder) as entries, _opened(folder) as descriptor:
        for entry in entries:
            name = entry.name
            if name[0] == _DOT:
                continue
            if not entry.is_file(follow_symlinks=False):
                if entry.is_dir(follow_symlinks=False):
                    inner += [] if name in _SKIPPED_FOLDERS else [prefix + name + b"/"]
                elif name.endswith(endings) and (stamp := stamp_of(shelf, prefix + name)) is not None:
                    listing[prefix + name] = stamp
            elif name.endswith(endings):
                try:
                    listing[prefix + name] = hash(_STAMPED(os.stat(name, dir_fd=descriptor)))
                except OSError:
                    continue
    return inner


@contextmanager
def _opened(folder: bytes) -> Iterator[int]:
    """Names looked up from here spare the kernel the walk down the whole path."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _reflect_folders(root: bytes) -> Iterator[bytes]:
    """reflect and ainb each read one folder of a KB, and each shard is a KB of its own."""
    if not os.path.isdir(root + b"/documents"):
        yield b""
    bases = [b""]
    for project in _subfolders(root + b"/shards"):
        shard = b"shards/" + project + b"/"
        bases += [
            shard,
            *(shard + b"branches/" + name + b"/" for name in _subfolders(root + b"/" + shard + b"branches")),
        ]
    for base in bases:
        yield from (base + folder for folder in (b"documents/", b"documents/learnings/", b"archived/"))


def _drop_second_copies(shelf: Shelf, listing: Listing) -> None:
    """A note that was put in both folders, for the sake of both readers, is one note."""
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
