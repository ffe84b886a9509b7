"""Rewriting a file that is the user's, so that it keeps its hard links, owner, group, mode and extended attributes."""

import errno
import os
from contextlib import suppress

from hub.home.files import TEMPORARY_SUFFIX, names_in, read_bytes, remove, replace_atomically, sync_folder

_SPARE_SUFFIX = ".chain-spare"


def rewrite(path: str, text: str) -> None:
    """Give the file new text. A new file takes its place if that can be made its equal; else it is overwritten."""
    target = os.path.realpath(path)
    content = text.encode()
    if not os.path.exists(target):
        replace_atomically(target, content)
        return
    try:
        if not _replace_by_equal(target, content):
            _overwrite(target, content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, target) from None


def clear_left_overs(path: str) -> None:
    """Mend the file if a crash tore it, and remove what a killed rewrite left beside it."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    for left_over in names_in(folder, f".{name[:100]}.", TEMPORARY_SUFFIX):
        remove(os.path.join(folder, left_over))
    spare = _beside(target, _SPARE_SUFFIX)
    saved = read_bytes(spare)
    if saved is None:
        return
    length, _, both = saved.partition(b"\n")
    if length.isdigit():
        old, new = both[: int(length)], both[int(length) :]
        if _is_torn(read_bytes(target), old, new):
            _write_over(target, new)
    remove(spare)


def is_same_file(one: str, other: str) -> bool:
    """Whether two paths lead to one file, through links of either kind."""
    with suppress(OSError):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)


def _replace_by_equal(target: str, content: bytes) -> bool:
    if os.stat(target).st_nlink > 1 or not hasattr(os, "listxattr"):  # macOS has attributes that Python cannot see
        return False
    temporary = _beside(target, f".{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            if not _make_equal(file.fileno(), target):
                return False
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        if error.errno == errno.EBUSY:  # the file itself is mounted, as in a container
            return False
        raise
    finally:
        if os.path.lexists(temporary):
            remove(temporary)
    sync_folder(os.path.dirname(target))
    return True


def _make_equal(descriptor: int, target: str) -> bool:
    """Give an open file the target's owner, attributes and mode, and return whether it could be given them all."""
    wanted = os.stat(target)
    try:
        os.fchown(descriptor, wanted.st_uid, wanted.st_gid)
        attributes = _attributes(target)
        given = _attributes(descriptor)  # by its folder, such as a default ACL
        for name in given.keys() - attributes.keys():
            os.removexattr(descriptor, name)
        for name, value in attributes.items() - given.items():
            os.setxattr(descriptor, name, value)
        os.fchmod(descriptor, wanted.st_mode & 0o7777)
    except OSError:
        return False
    return True


def _attributes(file: str | int) -> dict[str, bytes]:
    try:
        return {name: os.getxattr(file, name) for name in os.listxattr(file)}
    except OSError as error:
        if error.errno == errno.ENOTSUP:
            return {}
        raise


def _overwrite(target: str, content: bytes) -> None:
    """Write into the file itself. Both texts lie beside it meanwhile, for `clear_left_overs`."""
    old = read_bytes(target) or b""
    spare = _beside(target, _SPARE_SUFFIX)
    if os.path.islink(spare):
        remove(spare)
    replace_atomically(spare, b"%d\n%b%b" % (len(old), old, content), mode=0o600)
    try:
        _write_over(target, content)
    except OSError:
        _write_over(target, old)
        remove(spare)
        raise
    remove(spare)


def _write_over(target: str, content: bytes) -> None:
    """Cover all of the old text in one write, so that a kill before the cut leaves only blank lines too many."""
    with open(target, "r+b") as file:
        file.write(content.ljust(os.fstat(file.fileno()).st_size, b"\n"))
        file.flush()
        file.truncate(len(content))
        os.fsync(file.fileno())


def _is_torn(found: bytes | None, old: bytes, new: bytes) -> bool:
    """Whether the bytes are a mixture of the two texts, as against one of them or an edit by hand."""
    longest = max(len(old), len(new))
    if found is None or found in (old, new) or not min(len(old), len(new)) <= len(found) <= longest:
        return False
    choices = zip(old.ljust(longest, b"\0"), new.ljust(longest, b"\n"), strict=True)
    return all(byte in either for byte, either in zip(found, choices, strict=False))


def _beside(target: str, suffix: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:100]}{suffix}")
