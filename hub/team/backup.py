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
from fnmatch import fnmatchcase

from hub import __version__
from hub.errors import Invalid, Refused
from hub.home import layout
from hub.home.clock import iso
from hub.home.files import TEMPORARY_SUFFIX, read_bytes, remove, sync_folder
from hub.home.paths import Home, is_within
from hub.home.progress import Progress, silently
from hub.pipeline.write.journal import pipeline_lock
from hub.store.database import database_url, open_store
from hub.store.migrate import known_revisions

LABEL = "chain-backup.json"  # the first member
FORMAT = 1
SCRATCH_PREFIXES = (layout.REPLACED.relative(), layout.RESTORING.relative())
# Where a link stands for one of these, the backup follows it, since their content is the point of a backup.
_OWN_FOLDERS = (layout.QUEUE, layout.ARCHIVE, layout.REFLECTIONS, layout.NOTES, layout.WORKSPACES, layout.STATE)


@dataclass(frozen=True)
class Saved:
    file: str
    files: int
    bytes: int
    left_out: list[str]  # unreadable files whose loss costs only counts and reminders


def back_up(home: Home, file: str, progress: Progress = silently) -> Saved:
    """Write a backup. The hub may be running: decisions and runs wait meanwhile, and captures do not."""
    refuse_postgres(home)
    file = _new_file(home, file)
    descriptor, partial = tempfile.mkstemp(".part", ".chain-backup-", os.path.dirname(file))  # for its owner only
    try:
        with open(descriptor, "wb") as out:
            with open_store(home) as store, pipeline_lock(store), layout.BATCH_LOCK.lock(home):
                count, left_out = _write(home, out, progress)
            out.flush()
            os.fsync(descriptor)
        os.rename(partial, file)
    finally:
        remove(partial)
    sync_folder(os.path.dirname(file))
    return Saved(file, count, os.path.getsize(file), left_out)


def refuse_postgres(home: Home) -> None:
    if database_url(home).database != home.database:
        cause = "This is for a hub on its own SQLite database, and CHAIN_DATABASE_URL names another."
        raise Refused("not_sqlite", cause, "Use pg_dump and a copy of the home, as docs/team.md describes.")


def _new_file(home: Home, file: str) -> str:
    """Return the backup's full path, or refuse the place. In a folder, it is named after the time."""
    file = os.path.abspath(os.path.expanduser(file))
    if os.path.isdir(file):
        moment = iso().replace(":", "").replace(".", "")
        file = os.path.join(file, f"chain-backup-{moment}.tar.gz")
    if not os.path.isdir(home.root):
        raise Refused("no_home", f"There is no home at {home.root}.", "Give it with --chain-home.")
    if is_within(file, home.root):
        raise Invalid("backup_in_home", "A backup inside the home would be lost with it.", "Give a place outside it.")
    if os.path.lexists(file):
        raise Refused("backup_exists", f"{file} exists already.", "Give another name.")
    if not os.path.isdir(os.path.dirname(file)):
        raise Invalid("no_folder", f"There is no folder {os.path.dirname(file)}.", "Make it, or give another place.")
    return file


def _write(home: Home, out: io.BufferedWriter, progress: Progress) -> tuple[int, list[str]]:
    """Write the archive. Return how many files it has, and those that had to be left out."""
    paths = list(_contents(home))
    count = 0
    left_out = []
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=3) as archive:
        label = json.dumps({"format": FORMAT, "schema": known_revisions()[-1], "version": __version__, "at": iso()})
        info = tarfile.TarInfo(LABEL)
        info.size = len(label)
        archive.addfile(info, io.BytesIO(label.encode()))
        for done, path in enumerate(paths):
            progress(done, len(paths))
            try:
                if _add(home, archive, path):
                    count += 1
            except FileNotFoundError:
                continue  # a hook's passing file
            except (Refused, PermissionError):
                if not _is_disposable(home, path):
                    raise
                left_out.append(home.relative(path))
    return count, left_out


def _is_disposable(home: Home, path: str) -> bool:
    patterns = [entry.pattern for entry in layout.ENTRIES if entry.loss == layout.MEMORY]
    name = home.relative(path)
    return any(fnmatchcase(name, pattern) or name.startswith(f"{pattern}/") for pattern in patterns)


def _add(home: Home, archive: tarfile.TarFile, path: str) -> bool:
    """Add a path to the archive, and return whether it is a file or link. A link is kept, not followed."""
    status = os.lstat(path)
    info = tarfile.TarInfo(f"home/{home.relative(path)}")
    info.mode = stat.S_IMODE(status.st_mode)
    info.mtime = int(status.st_mtime)
    if _is_folder(home, path):
        info.type = tarfile.DIRTYPE
        archive.addfile(info)
        return False
    if stat.S_ISLNK(status.st_mode) and path != home.database:
        info.type = tarfile.SYMTYPE
        info.linkname = os.readlink(path)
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


def _contents(home: Home) -> Iterator[str]:
    """Yield all that is in the home, people's own files too, but for caches, credentials and passing files."""
    left_out = {home.cache}
    for entry in layout.ENTRIES:
        if entry is layout.CACHE or entry.loss == layout.SECRET:
            left_out.add(home.path(entry.relative()))
    return _walk(home, home.root, left_out)


def _walk(home: Home, folder: str, left_out: set[str]) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if path in left_out or name.startswith(SCRATCH_PREFIXES) or _is_passing(home, path):
            continue
        yield path
        if _is_folder(home, path):
            yield from _walk(home, path, left_out)


def _is_passing(home: Home, path: str) -> bool:
    """Return whether this is a lock, a half-written file, or what SQLite keeps beside a database."""
    stem, _, ending = path.rpartition("-")
    if ending in ("wal", "shm", "journal"):
        return _is_database(home, stem)
    if path.endswith(".lock"):
        return path.startswith((home.state, home.queue))  # elsewhere it is a person's, such as a skill's uv.lock
    return path.endswith(TEMPORARY_SUFFIX)


def _is_folder(home: Home, path: str) -> bool:
    if not os.path.isdir(path):
        return False
    if not os.path.islink(path):
        return True
    return any(f"{own.path(home)}/".startswith(f"{path}/") for own in _OWN_FOLDERS)


def _is_database(home: Home, path: str) -> bool:
    return path == home.database or (path.endswith(".db") and path.startswith(home.state + os.sep))


def _copy_database(path: str, copy: str) -> None:
    """Copy it through SQLite, which takes in the write-ahead log and whatever commits meanwhile."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.DatabaseError as error:
        raise Refused("broken_file", f"{path} cannot be copied: {error}.", "`chain doctor` says more.") from error


def _read_inbox(home: Home) -> bytes:
    with layout.INBOX_LOCK.lock(home):
        return read_bytes(home.inbox) or b""
