"""Which repository or folder a path belongs to. It reads git's files, since starting git would double a capture."""

import os

from hub.home.addresses import PATH_KEY, PUBLIC_HOSTS, host_of, remote_key
from hub.home.git_config import read_text, remote_url
from hub.home.paths import Home, is_within


class Checkout:
    """One working copy. Its worktrees differ in `root`, and agree in all else."""

    def __init__(self, root: str, main_root: str, git_folder: str | None = None) -> None:
        self.root = root
        self.main_root = main_root
        self.git_folder = git_folder  # the one that its worktrees share
        self.is_git = git_folder is not None
        self.remote = ""  # the key of its remote, as that is written
        self.origin: str | None = None  # the folder that it was cloned from, if its remote is one
        self._url = remote_url(git_folder) if git_folder else None
        self._keys: list[str] | None = None
        if self._url:
            self.remote = remote_key(self._url) or ""
        if self._url and not self.remote:
            folder = os.path.realpath(os.path.join(main_root, self._url.removeprefix("file://")))
            self.origin = folder.removesuffix("/.git")
            self.remote = path_key(self.origin)

    @property
    def name(self) -> str:
        return os.path.basename(self.main_root).removesuffix(".git")

    @property
    def keys(self) -> list[str]:
        """The keys of its remote, the best last; none if it has no remote, or only a checkout without one."""
        if self._keys is None:
            self._keys = self._find_keys()
        return self._keys

    def _find_keys(self) -> list[str]:
        if not (self._url and self.git_folder):
            return []
        if self.origin is None:
            return _keys_of(self._url, self.git_folder)
        theirs = os.path.join(self.origin, ".git")
        if not os.path.exists(theirs):
            return [self.remote]  # a bare repository
        return _keys_of(remote_url(theirs) or "", theirs)


def path_key(folder: str) -> str:
    try:
        from _blake2 import blake2b  # what hashlib uses, without loading OpenSSL in every hook
    except ImportError:
        from hashlib import blake2b

    return PATH_KEY + blake2b(os.fsencode(folder), digest_size=8).hexdigest()


def find_checkout(home: Home, folder: str) -> Checkout | None:
    """Return the repository around `folder`, else the folder itself.

    The user's home folder, the hub home and `/` are no checkout.
    """
    folder = os.path.realpath(folder)
    nowhere = (os.path.realpath(os.path.expanduser("~")), os.path.realpath(home.root), os.sep)
    for root in ancestors(folder):
        if root in nowhere:  # so a repository of dotfiles does not claim every folder below it
            break
        if git_folder := _git_folder(root):
            return _git_checkout(root, git_folder)
    if folder in nowhere or is_within(folder, home.root):
        return None
    return Checkout(folder, folder)


def superproject(home: Home, checkout: Checkout) -> Checkout | None:
    """Return the repository of which this one is a submodule."""
    outer = find_checkout(home, os.path.dirname(checkout.root))
    if outer is None or not outer.is_git:
        return None
    path = os.path.relpath(checkout.root, outer.root)
    for line in read_text(os.path.join(outer.root, ".gitmodules")).split("\n"):
        name, _, value = line.partition("=")
        if name.strip().lower() == "path" and value.strip().strip('"') == path:
            return outer
    is_absorbed = "/.git/modules/" in (_git_folder(checkout.root) or "")
    return outer if is_absorbed else None


def ancestors(folder: str) -> list[str]:
    """Return the folder and those above it, nearest first."""
    found = [folder]
    while os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        found.append(folder)
    return found


def _keys_of(url: str, git_folder: str) -> list[str]:
    written = remote_key(url)
    if written is None:
        return []
    if host_of(written) in PUBLIC_HOSTS:
        return [written]
    from hub.home.aliases import keys_behind

    return keys_behind(url, written, git_folder)


def _git_folder(root: str) -> str | None:
    marker = os.path.join(root, ".git")
    if os.path.isdir(marker):
        return marker
    pointer = read_text(marker)  # a worktree or a submodule
    if not pointer.startswith("gitdir:"):
        return None
    return os.path.join(root, pointer.removeprefix("gitdir:").strip())


def _git_checkout(root: str, git_folder: str) -> Checkout:
    main_root = root
    if common := read_text(os.path.join(git_folder, "commondir")):
        git_folder = os.path.realpath(os.path.join(git_folder, common))
        is_bare = not os.path.basename(git_folder).startswith(".")
        main_root = git_folder if is_bare else os.path.dirname(git_folder)
    return Checkout(root, main_root, git_folder)
