"""The commits of a repository, and git's answers about them. Unlike in `home/git.py`, a failure is an error here."""

import os
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from hub.errors import NotFound, Refused
from hub.home.git import PLAIN_SETTINGS
from hub.home.text import one_line

TRAILER = "Chain-Allow"
# Users' settings that would change an answer, or name a program to run.
_SETTINGS = (
    *PLAIN_SETTINGS,
    "core.splitIndex=false",
    "diff.autoRefreshIndex=true",
    "trailer.separators=:",
    f"core.hooksPath={os.devnull}",
)
_COMMIT_FORMAT = f"%H%n%P%n%ct%n%(trailers:key={TRAILER},valueonly,unfold)"
_FETCH_ALL = "Run `git fetch --unshallow`; on GitHub Actions, check out with `fetch-depth: 0`."


class Commit(NamedTuple):
    id: str
    parents: list[str]
    at: int  # when it was committed, in seconds since 1970
    allowed: list[str]  # the values of its `Chain-Allow` trailers


def git(root: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """Return what git prints, or raise `Refused` with its complaint."""
    command = ["git", "--no-optional-locks", "-C", root]
    for setting in _SETTINGS:
        command += ["-c", setting]
    environment = {**os.environ, **(env or {})}
    environment.pop("GIT_DIFF_OPTS", None)
    try:
        done = subprocess.run([*command, *args], input=stdin, env=environment, capture_output=True, check=False)
    except FileNotFoundError:
        raise Refused("git_failed", "Git is not installed, so nothing was checked.", "Install it.") from None
    if done.returncode:
        complaint = one_line(os.fsdecode(done.stderr))
        remedy = "Run it in a repository that `git status` can read."
        raise Refused("git_failed", f"Git failed, so nothing was checked: {complaint}", remedy)
    return done.stdout


def git_line(root: str, *args: str) -> str:
    return os.fsdecode(git(root, *args)).removesuffix("\n")


def find_root(folder: str) -> str:
    return git_line(folder, "rev-parse", "--show-toplevel")


def resolve(root: str, ref: str) -> str | None:
    """Return the id of the commit that a ref names, if there is one."""
    try:
        found = git_line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    except Refused:
        return None
    return found if found.isalnum() else None  # `^main` is answered with `^` and an id


def empty_tree(root: str) -> str:
    return git_line(root, "hash-object", "-t", "tree", "--stdin")


def next_parents(root: str) -> list[str]:
    """Return what the next commit will follow: two commits during a merge, and the empty tree before the first."""
    parents = [resolve(root, "HEAD") or empty_tree(root)]
    if merged := resolve(root, "MERGE_HEAD"):
        parents.append(merged)
    return parents


def find_base(root: str, ref: str) -> tuple[str, str]:
    """Return the commit that `ref` names, and the one at which HEAD left it."""
    if resolve(root, "HEAD") is None:
        raise Refused("no_commit", "This branch has no commit yet.", "Commit first, or leave out --base.")
    base = resolve(root, ref)
    if base is None:
        remedy = "Fetch it, or name it with its remote, as in origin/main."
        if _is_shallow(root):
            remedy += f" This clone is shallow. {_FETCH_ALL}"
        raise NotFound("unknown_ref", f"There is no commit {ref!r} in this repository.", remedy)
    try:
        return base, git_line(root, "merge-base", base, "HEAD")
    except Refused:
        if _is_shallow(root):
            cause = f"This clone is too shallow to show where HEAD left {ref}."
            raise Refused("shallow_clone", cause, _FETCH_ALL) from None
        remedy = "Name the branch that this one started from."
        raise Refused("no_merge_base", f"HEAD and {ref} share no history.", remedy) from None


def commits_since(root: str, base: str) -> list[Commit]:
    """Return the commits of HEAD that `base` lacks, oldest first."""
    return _commits(root, "--topo-order", "--reverse", f"{base}..HEAD")


def recent_commits(root: str, most: int) -> list[Commit]:
    """Return the newest commits that have exactly one parent, newest first. There are none outside a repository."""
    try:
        return _commits(root, "--min-parents=1", "--max-parents=1", f"--max-count={most}", "HEAD")
    except Refused:
        return []


def allowed_by(root: str, message: bytes) -> list[str]:
    """Return the values of the `Chain-Allow` trailers in a message that is not committed yet."""
    message = message.replace(b"\r\n", b"\n")
    trailers = git(root, "interpret-trailers", "--parse", "--no-divider", stdin=message)
    values = []
    for line in trailers.decode(errors="replace").splitlines():
        key, _, value = line.partition(":")
        if key.lower() == TRAILER.lower():
            values.append(value.strip())
    return values


def read_blobs(root: str, names: list[str]) -> list[bytes]:
    """Return the content of each object, which is named by its id."""
    if not names:
        return []
    output = git(root, "cat-file", "--batch", stdin="\n".join(names).encode())
    blobs = []
    position = 0
    for name in names:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise Refused("git_failed", f"Git lacks the object {name}.", "Run `git fetch`, or `git fsck`.")
        blobs.append(output[start : start + int(size)])
        position = start + int(size) + 1
    return blobs


def _commits(root: str, *selection: str) -> list[Commit]:
    log = git(root, "log", "-z", "--encoding=UTF-8", f"--format={_COMMIT_FORMAT}", *selection, "--")
    commits = []
    for record in log.decode(errors="replace").split("\0")[:-1]:
        commit_id, parents, at, *allowed = record.split("\n")
        commits.append(Commit(commit_id, parents.split(), int(at or 0), [value for value in allowed if value]))
    return commits


def _is_shallow(root: str) -> bool:
    return git_line(root, "rev-parse", "--is-shallow-repository") == "true"
