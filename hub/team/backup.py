"""A SQLite hub as one `.tar.gz`: the home's files and its database, as they were at one moment."""

import io
import json
import os
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from hub import __version__
from hub.errors import Invalid, Refused
from hub.home.clock import iso
from hub.home.files import read_bytes, remove, sync_folder
from hub.home.paths import Home, is_within
from hub.home.progress import Progress, silently
from hub.home.remote import token_file
from hub.inbox.batches import batch_lock
from hub.inbox.capture import inbox_lock
from hub.pipeline.write.journal import pipeline_lock
from hub.store.database import database_url, open_store
from hub.store.migrate import known_revisions

LABEL = "chain-backup.json"  # the first member
FORMAT = 1
SCRATCH_PREFIXES = (".chain-replaced-", ".chain-restoring-")  # folders in the home that a restore makes


@dataclass(frozen=True)
class Saved:
    file: str
    files: int
    bytes: int


def back_up(home: Home, file: str, progress: Progress = silently) -> Saved:
    """The hub may be running: decisions and runs wait meanwhile, and captures do not."""
    refuse_postgres(home)
    file = os.path.abspath(os.path.expanduser(file))
    if os.path.isdir(file):
        file = os.path.join(file, f"chain-backup-{iso().replace(':', '').replace('.', '')}.tar.gz")
    if not os.path.isdir(home.root):
        raise Refused("no_home", f"There is no home at {home.root}.", "Give it with --chain-home.")
    if is_within(file, home.root):
        raise Invalid("backup_in_home", "A backup inside the home would be lost with it.", "Give a place outside it.")
    if os.path.lexists(file):
        raise Refused("backup_exists", f"{file} exists already.", "Give another name.")
    if not os.path.isdir(os.path.dirname(file)):
        raise Invalid("no_folder", f"There is no folder {os.path.dirname(file)}.", "Make it, or give another place.")
    descriptor, partial = tempfile.mkstemp(".part", ".chain-backup-", os.path.dirname(file))  # for its owner only
    try:
        with open(descriptor, "wb") as out:
            with open_store(home) as store, pipeline_lock(store), batch_lock(home):
                count = _write(home, out, progress)
            out.flush()
            os.fsync(descriptor)
        os.rename(partial, file)
    finally:
        remove(partial)
    sync_folder(os.path.dirname(file))
    return Saved(file, count, os.path.getsize(file))


def refuse_postgres(home: Home) -> None:
    if database_url(home).database != home.database:
        cause = "This is for a hub on its own SQLite database, and CHAIN_DATABASE_URL names another."
        raise Refused("not_sqlite", cause, "Use pg_dump and a copy of the home, as docs/team.md describes.")


def _write(home: Home, out: io.BufferedWriter, progress: Progress) -> int:
    paths, count = list(_contents(home, home.root)), 0
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=3) as archive:
        label = json.dumps({"format": FORMAT, "schema": known_revisions()[-1], "version": __version__, "at": iso()})
        info = tarfile.TarInfo(LABEL)
        info.size = len(label)
        archive.addfile(info, io.BytesIO(label.encode()))
        for done, path in enumerate(paths):
            progress(done, len(paths))
            try:
                count += _add(home, archive, path)
            except FileNotFoundError:
                continue  # a hook's passing file
    return count


def _add(home: Home, archive: tarfile.TarFile, path: str) -> bool:
    """Whether it is a file or link. A link within the home is kept as a link, and what it leads to is not followed."""
    status, info = os.lstat(path), tarfile.TarInfo(f"home/{home.relative(path)}")
    info.mode, info.mtime = stat.S_IMODE(status.st_mode), int(status.st_mtime)
    if _is_folder(home, path):
        info.type = tarfile.DIRTYPE
        archive.addfile(info)
        return False
    if stat.S_ISLNK(status.st_mode) and path != home.database:
        info.type, info.linkname = tarfile.SYMTYPE, os.readlink(path)
        archive.addfile(info)
    elif not os.path.isfile(path):
        return False
    elif _is_database(home, path):
        with tempfile.NamedTemporaryFile() as copy:
            _copy_database(path, copy.name)
            info.size = os.path.getsize(copy.name)
            archive.addfile(info, copy)
    else:
        data = _read_inbox(home) if path == home.inbox else read_bytes(path) or b""
        info.size = len(data)
        archive.addfile(info, io.BytesIO(data))
    return True


def _contents(home: Home, folder: str) -> Iterator[str]:
    left_out = (home.cache, home.path(".chain-hub", "cache"), token_file(home))
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        stem, _, ending = path.rpartition("-")
        passing = name.endswith(".chain-tmp") or (ending in ("wal", "shm", "journal") and _is_database(home, stem))
        a_lock = name.endswith(".lock") and path.startswith((home.state, home.queue))
        if not (path in left_out or passing or a_lock or name.startswith(SCRATCH_PREFIXES)):
            yield path
            if _is_folder(home, path):
                yield from _contents(home, path)


def _is_folder(home: Home, path: str) -> bool:
    """A link counts as one where it stands for a folder of Chain's own, whose content is the point of a backup."""
    own = (home.queue, home.archive, home.drafts, home.notes, home.workspaces, home.state)
    return os.path.isdir(path) and (not os.path.islink(path) or any(f"{f}/".startswith(f"{path}/") for f in own))


def _is_database(home: Home, path: str) -> bool:
    return path == home.database or (path.endswith(".db") and path.startswith(home.state + os.sep))


def _copy_database(path: str, copy: str) -> None:
    """Through SQLite, which takes in the write-ahead log and whatever commits meanwhile."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.DatabaseError as error:
        raise Refused("broken_file", f"{path} cannot be copied: {error}.", "`chain doctor` says more.") from error


def _read_inbox(home: Home) -> bytes:
    with inbox_lock(home):
        return read_bytes(home.inbox) or b""
