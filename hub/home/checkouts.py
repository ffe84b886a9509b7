"""Which repository or folder a path belongs to. It reads git's files, since starting git would double a capture."""

import os

from hub.home.files import read_bytes
from hub.home.light import re
from hub.home.paths import Home, is_within


class Checkout:
    """One working copy. Worktrees and clones of a project differ in `root` and agree in `key`."""

    def __init__(self, root: str, main_root: str, remote_key: str | None, *, is_git: bool) -> None:
        self.root = root
        self.main_root = main_root
        self.remote_key = remote_key
        self.is_git = is_git

    @property
    def name(self) -> str:
        return os.path.basename(self.main_root).removesuffix(".git")

    @property
    def key(self) -> str:
        return self.remote_key or path_key(self.main_root)


def path_key(folder: str) -> str:
    try:
        from _blake2 import blake2b  # what hashlib uses, without loading OpenSSL in every hook
    except ImportError:
        from hashlib import blake2b

    return "path:" + blake2b(os.fsencode(folder), digest_size=8).hexdigest()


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
    return Checkout(folder, folder, None, is_git=False)


def superproject(home: Home, checkout: Checkout) -> Checkout | None:
    """Return the repository of which this one is a submodule."""
    outer = find_checkout(home, os.path.dirname(checkout.root))
    if outer is None or not outer.is_git:
        return None
    path = os.path.relpath(checkout.root, outer.root)
    for line in _text(os.path.join(outer.root, ".gitmodules")).split("\n"):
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


def remote_key(url: str) -> str | None:
    """Return `host/path` in lower case, without scheme, credentials, port or `.git`; None for a local remote."""
    host, path = _usual_remote(url) or _any_remote(url) or ("", "")
    if not host:
        return None
    return f"{host}/{path.strip('/').lower().removesuffix('.git')}".lower()


def _usual_remote(url: str) -> tuple[str, str] | None:
    """Split the two commonest forms without an expression, which a hook has no time for."""
    for start, separator in (("https://", "/"), ("git@", ":")):
        host, _, path = url.removeprefix(start).partition(separator)
        is_plain = host.replace(".", "").replace("-", "").isalnum() and "@" not in path and path[:1].isalnum()
        if url.startswith(start) and is_plain:
            return host, path
    return None


def _any_remote(url: str) -> tuple[str, str] | None:
    match = re.match(r"\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.+)|(?:[^/@]*@)?([^/:]+):(?!//)(.+)", url)
    if match is None:
        return None
    host, path = filter(None, match.groups())
    return host, path


def _git_folder(root: str) -> str | None:
    marker = os.path.join(root, ".git")
    if os.path.isdir(marker):
        return marker
    pointer = _text(marker)  # a worktree or a submodule
    if not pointer.startswith("gitdir:"):
        return None
    return os.path.join(root, pointer.removeprefix("gitdir:").strip())


def _git_checkout(root: str, git_folder: str) -> Checkout:
    main_root = root
    if common := _text(os.path.join(git_folder, "commondir")):
        git_folder = os.path.realpath(os.path.join(git_folder, common))
        is_bare = not os.path.basename(git_folder).startswith(".")
        main_root = git_folder if is_bare else os.path.dirname(git_folder)
    url = _remote_url(git_folder)
    key = None
    if url:
        key = remote_key(url) or _local_clone_key(main_root, url)
    return Checkout(root, main_root, key, is_git=True)


def _local_clone_key(main_root: str, url: str) -> str:
    """Return the key of the folder that this was cloned from, so that both are one project."""
    origin = os.path.realpath(os.path.join(main_root, url.removeprefix("file://")))
    if os.path.basename(origin) == ".git":
        origin = os.path.dirname(origin)
    upstream = _remote_url(os.path.join(origin, ".git")) or ""
    return remote_key(upstream) or path_key(origin)


def _remote_url(git_folder: str) -> str | None:
    """Return the address of `origin`, else of the first remote."""
    config = _text(os.path.join(git_folder, "config"))
    urls: dict[str, str] = {}
    remote = None
    for line in map(str.strip, config.split("\n")):
        name, _, value = line.partition("=")
        if line.startswith("["):
            remote = line.split('"')[1] if line.lower().startswith('[remote "') else None
        elif remote and name.strip().lower() == "url":
            urls.setdefault(remote, value.strip().strip('"'))
    return urls.get("origin") or next(iter(urls.values()), None)


def _text(path: str) -> str:
    return os.fsdecode(read_bytes(path) or b"").strip()
