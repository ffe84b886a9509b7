"""Brings a backup back. All of it is unpacked and checked before the home is touched, and nothing is deleted.

A plan is then written beside what was unpacked. From there on the restore can be finished, however it was stopped.
"""

import gzip
import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from hub.errors import Invalid, NotFound, Refused
from hub.home import layout
from hub.home.clock import iso
from hub.home.files import Lock, names_in, read_disposable, remove, replace_atomically, sync_folder, write_json
from hub.home.paths import Home, is_within
from hub.home.progress import Progress, silently
from hub.home.restoring import PLAN
from hub.store.migrate import known_revisions
from hub.team.backup import FORMAT, LABEL, SCRATCH_PREFIXES, refuse_postgres
from hub.team.tokens import keep_closed

_DAMAGE = (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile, ValueError, sqlite3.DatabaseError)


@dataclass(frozen=True)
class Restored:
    home: str
    made_at: str
    files: int
    replaced: str | None  # the folder that holds what was in the home


def restore(home: Home, file: str, *, replace: bool = False, progress: Progress = silently) -> Restored:
    refuse_postgres(home)
    file = os.path.expanduser(file)
    if not os.path.isfile(file):
        raise NotFound("unknown_backup", f"There is no file {file}.", "Give one that `chain backup` made.")
    if finished := finish_restores(home).get(_identity(file)):
        return finished
    if _entries(home) and not replace:
        remedy = "Add --replace, which keeps what is there now in a folder inside it; or give another --chain-home."
        raise Refused("home_not_empty", f"{home.root} is not empty, so nothing was restored.", remedy)
    os.makedirs(home.root, exist_ok=True)
    # Inside the home, which may be a volume of its own: a rename does not cross from another.
    scratch = tempfile.mkdtemp(prefix=layout.RESTORING.relative(), dir=home.root)
    with _in_use(home, scratch):
        try:
            plan = _prepare(home, file, scratch, progress)
        except BaseException:
            shutil.rmtree(scratch)
            raise
        return _switch(home, scratch, plan)


def finish_restores(home: Home) -> dict[str, Restored]:
    """Finish each restore that was stopped midway, and drop those that had not begun. The key is the backup's."""
    finished = {}
    for name in layout.RESTORING.names(home):
        scratch = layout.RESTORING.path(home, name)
        with suppress(BlockingIOError), _in_use(home, scratch):
            if plan := read_disposable(os.path.join(scratch, PLAN)):
                finished[plan["backup"]] = _switch(home, scratch, plan)
            else:
                shutil.rmtree(scratch)
    return finished


def _in_use(home: Home, scratch: str) -> Lock:
    name = os.path.basename(scratch).removeprefix(layout.RESTORING.relative())
    return layout.RESTORE_LOCK.lock(home, name, wait=False)


def _identity(file: str) -> str:
    status = os.stat(file)
    return f"{os.path.realpath(file)} {status.st_size} {status.st_mtime_ns}"


def _prepare(home: Home, file: str, scratch: str, progress: Progress) -> dict[str, Any]:
    """Unpack and check the backup, then write and return the plan."""
    unpacked = os.path.join(scratch, "home")
    os.mkdir(unpacked)
    try:
        made_at, count = _unpack(file, unpacked, progress)
        _verify_database(Home(unpacked))
    except _DAMAGE as error:
        cause = f"{file} is damaged, or is no backup of Chain: {error}."
        raise Invalid("broken_backup", cause, "The home is as it was. Try another backup.") from None
    keep_closed(home, Home(unpacked))
    os.sync()  # one flush for all, since one for each file would take minutes
    aside = layout.REPLACED.relative(f"{iso()[:10]}-{os.urandom(4).hex()}")
    plan = {"backup": _identity(file), "at": made_at, "files": count, "names": names_in(unpacked), "aside": aside}
    write_json(os.path.join(scratch, PLAN), plan)
    return plan


def _switch(home: Home, scratch: str, plan: dict[str, Any]) -> Restored:
    """Move the home's content aside and the backup's in. Taken again, it does only what is left."""
    unpacked = os.path.join(scratch, "home")
    aside = home.path(plan["aside"])
    waiting = names_in(unpacked)
    if waiting == plan["names"] and _entries(home):
        with layout.PIPELINE_LOCK.lock(home), layout.BATCH_LOCK.lock(home), layout.INBOX_LOCK.lock(home):
            for name in _entries(home):
                _set_aside(home, name, aside)
    for name in waiting:
        if os.path.lexists(home.path(name)):  # a running hub or a capture has made it since
            _set_aside(home, name, aside)
        os.rename(os.path.join(unpacked, name), home.path(name))
    sync_folder(home.root)
    remove(os.path.join(scratch, PLAN))
    shutil.rmtree(scratch)
    replaced = os.path.join(aside, "home")
    return Restored(home.root, plan["at"], plan["files"], replaced if os.path.isdir(replaced) else None)


def _unpack(file: str, folder: str, progress: Progress) -> tuple[str, int]:
    """Unpack a backup into `folder`. Return when it was made, and how many files and links it has."""
    links = []
    files = 0
    with open(file, "rb") as raw, gzip.open(raw) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        made_at = _read_label(archive)
        for member in iter(archive.next, None):
            progress(raw.tell(), os.path.getsize(file))
            path = _target(folder, member.name)
            if member.isdir():
                os.makedirs(path, exist_ok=True)
            elif member.issym():
                links.append((member.linkname, path))  # made last, so that nothing is written through one
            else:
                _unpack_file(archive, member, path)
                files += 1
        while stream.read(1 << 20):  # the checksum is at the very end
            pass
    for target, path in links:
        if not is_within(os.path.dirname(path), folder):
            raise ValueError("a link lies outside the home")
        os.symlink(target, path)
    return made_at, files + len(links)


def _unpack_file(archive: tarfile.TarFile, member: tarfile.TarInfo, path: str) -> None:
    content = archive.extractfile(member) if member.isfile() else None
    if content is None:
        raise ValueError(f"{member.name} is not a file, a folder or a link")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with open(descriptor, "wb") as out:
        shutil.copyfileobj(content, out)
    os.chmod(path, member.mode & 0o777)
    os.utime(path, (member.mtime, member.mtime))


def _read_label(archive: tarfile.TarFile) -> str:
    """Return when the backup was made. Refuse one from a newer release."""
    first = archive.next()
    content = archive.extractfile(first) if first and first.name == LABEL and first.isfile() else None
    label = json.loads(content.read(10_000)) if content else None
    if not isinstance(label, dict):
        raise ValueError(f"it does not start with {LABEL}")
    if label.get("format") != FORMAT or label.get("schema") not in known_revisions():
        cause = f"The backup was made by a newer release of Chain ({label.get('version')})."
        raise Refused("newer_backup", cause, "Upgrade Chain to restore it.")
    return str(label.get("at"))


def _target(folder: str, name: str) -> str:
    top, *parts = name.split("/")
    if top != "home" or not parts or {"", ".", ".."} & set(parts):
        raise ValueError(f"{name} lies outside the home")
    return os.path.join(folder, *parts)


def _verify_database(home: Home) -> None:
    if not os.path.isfile(home.database):
        raise ValueError("it has no database")
    with closing(sqlite3.connect(home.database)) as database:
        (verdict,) = database.execute("PRAGMA quick_check").fetchone()
    if verdict != "ok":
        raise ValueError(verdict)


def _set_aside(home: Home, name: str, aside: str) -> None:
    folder = os.path.join(aside, "home")
    if not os.path.isdir(folder):
        os.makedirs(aside, mode=0o700, exist_ok=True)
        replace_atomically(os.path.join(aside, ".gitignore"), "*\n")
        os.mkdir(folder)
    if os.path.lexists(os.path.join(folder, name)):
        folder = tempfile.mkdtemp(prefix="since-", dir=aside)
    os.rename(home.path(name), os.path.join(folder, name))


def _entries(home: Home) -> list[str]:
    """Return the names in the home that a restore would replace."""
    names = [name for name in names_in(home.root) if name != "lost+found"]
    return [name for name in names if not name.startswith(SCRATCH_PREFIXES)]
