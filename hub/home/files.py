"""Reads that keep every byte, and writes that a crash or a second writer cannot tear."""

from __future__ import annotations

import errno
import fcntl
import os

from hub.errors import Refused
from hub.home.light import json

TYPE_CHECKING = False  # importing `typing` would cost `capture` a tenth of its time
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

TEMPORARY_SUFFIX = ".chain-tmp"
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EBADF, errno.EACCES, errno.EPERM)


class Lock:
    """An exclusive `flock`. It lives on a file of its own, since a lock stays with a replaced file's old inode.

    With `wait=False`, entering raises BlockingIOError if another holds it.
    """

    def __init__(self, path: str, *, wait: bool = True) -> None:
        self.path = path
        self._operation = fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB

    def __enter__(self) -> None:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(self._descriptor, self._operation)
        except BaseException:
            os.close(self._descriptor)
            raise

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


def read_bytes(path: str | os.PathLike[str]) -> bytes | None:
    """Return the file's bytes, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_verbatim(path: str | os.PathLike[str]) -> str | None:
    """Return the file's text with its BOM and line ends, or None if there is no such file."""
    data = read_bytes(path)
    try:
        return None if data is None else data.decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refused("not_utf8", f"{path} is not UTF-8 (line {line}).", "Save it as UTF-8 and try again.") from None


def read_json(path: str | os.PathLike[str], default: Any = None) -> Any:
    """Return the file's JSON value, or `default` if it is missing or blank. Refuse a value of another type."""
    text = (read_verbatim(path) or "").removeprefix("\ufeff")
    if not text.strip():
        return default
    remedy = "Mend the file; Chain leaves it as it is."
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"{path} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        raise Refused("broken_file", cause, remedy) from None
    except (ValueError, RecursionError):
        raise Refused("broken_file", f"{path} holds JSON that is too large or deep to read.", remedy) from None
    if default is not None and not isinstance(value, type(default)):
        wanted = "an object" if isinstance(default, dict) else "a list"
        raise Refused("broken_file", f"{path} must hold {wanted}, from line 1.", remedy)
    return value


def read_disposable(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the JSON object in a file that Chain can write again, or an empty one if it cannot be read."""
    try:
        record: dict[str, Any] = read_json(path, {})
    except (Refused, OSError):
        return {}
    return record


def write_json(path: str | os.PathLike[str], value: object, *, mode: int | None = None) -> None:
    replace_atomically(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n", mode=mode)


def replace_atomically(
    path: str | os.PathLike[str], content: str | bytes | Iterator[bytes], *, mode: int | None = None
) -> None:
    """Give the file new content in one step. A symbolic link stays a link, and the mode stays unless one is given.

    A hard link is parted. For a file that is the user's, there is `in_place.rewrite`.
    """
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    if mode is None and os.path.exists(target):
        mode = os.stat(target).st_mode & 0o7777
    temporary = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666)
        with open(descriptor, "wb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            data = content.encode() if isinstance(content, str) else content
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        remove(temporary)
        raise OSError(error.errno, error.strerror, target) from None
    sync_folder(folder)


def append_lines(path: str | os.PathLike[str], lines: bytes) -> None:
    """Append whole lines durably. After a torn line they start on a new one, so that only that one is spoilt."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
    try:
        size = os.fstat(descriptor).st_size
        if size and os.pread(descriptor, 1, size - 1) != b"\n":
            lines = b"\n" + lines
        if os.write(descriptor, lines) < len(lines):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.fsync(descriptor)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.close(descriptor)
    if not size:
        sync_folder(folder)


def sync_folder(folder: str) -> None:
    """Make a new name durable, where the file system can: shared and network ones often cannot."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
    finally:
        os.close(descriptor)


def remove(path: str | os.PathLike[str]) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        pass


def names_in(folder: str, prefix: str = "", suffix: str = "") -> list[str]:
    """Return the sorted names in a folder that may not exist."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(name for name in names if name.startswith(prefix) and name.endswith(suffix))


def folder_changed_at(folder: str) -> int:
    return os.stat(folder).st_mtime_ns if os.path.isdir(folder) else 0
