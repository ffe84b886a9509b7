"""Reads a diff from git, as the files that checks inspect.

Names come from git's raw listing, since a patch quotes odd ones. What is left is hunks without context, which are split
here: unidiff would take a tenth of all the time that `chain check` may.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from hub.checks.touched import Passage, TouchedFile
from hub.delivery.diffs.repository import Commit, empty_tree, git, git_line, read_blobs
from hub.errors import Refused
from hub.home.files import read_bytes

# Whatever a user's settings say about diffs, these hold.
_LISTING = ("--raw", "-z", "--no-abbrev", "--no-color", "--ignore-submodules=dirty", f"-O{os.devnull}")
_PATCH = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--find-renames", "-l5000"),
    *("--no-ext-diff", "--no-textconv", "--submodule=short", "--diff-filter=u"),
)
_ENTRY = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|\w+)\0([^\0]*)\0")
_ABSENT = "000000"
_PLAIN_FILE = "100"  # how its mode starts; a link or a submodule has no lines


class Entry(NamedTuple):
    """One file of git's listing."""

    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    moved_from: str
    path: str

    @property
    def was_plain(self) -> bool:
        return self.old_mode.startswith(_PLAIN_FILE)

    @property
    def is_plain(self) -> bool:
        return self.new_mode.startswith(_PLAIN_FILE)


class Diff(NamedTuple):
    entries: list[Entry]
    files: list[TouchedFile]
    is_on_disk: bool  # whether its new side is the working tree


def commit_files(root: str, commit: Commit) -> list[TouchedFile]:
    """Return what a commit changed against its first parent, ready for `inspect_diff`."""
    parent = commit.parents[0] if commit.parents else empty_tree(root)
    return read_diff(root, parent, commit.id).files


def read_diff(root: str, *sides: str, env: Mapping[str, str] | None = None) -> Diff:
    """Read `git diff` for these sides: two commits, `--cached` and a commit, or a commit and so the working tree."""
    patches = _read_patches(root, sides, env)
    diff = Diff(list(patches), [], is_on_disk=len(sides) == 1)
    # A file that moves to where a rule holds brings all its lines, which its patch does not show.
    whole = _whole_passages(root, diff, [entry for entry in patches if entry.moved_from and entry.is_plain])
    for entry, patch in patches.items():
        passages = whole[entry] if entry in whole else _passages(patch)
        diff.files.extend(_touched(entry, passages if entry.is_plain else []))
    return diff


def new_texts(root: str, diff: Diff, entries: list[Entry]) -> list[str]:
    """Return the whole text that each of these files has after the diff."""
    if diff.is_on_disk:
        return [_text(read_bytes(os.path.join(root, entry.path)) or b"") for entry in entries]
    return [_text(blob) for blob in read_blobs(root, [entry.new_blob for entry in entries])]


def changed_since(root: str, commit: str, folder: str) -> list[Entry]:
    """List the files in a folder of the working tree that may differ from those in a commit."""
    entries, _ = _listing(git(root, "diff-index", *_LISTING, "--no-renames", commit, "--", folder))
    return entries


@contextmanager
def with_untracked(root: str) -> Iterator[dict[str, str]]:
    """Yield an environment in which git's index also lists the untracked files. The real index stays as it is.

    So git sees a file that was moved without `git mv` as renamed, and its old lines do not count as new.
    """
    import shutil
    import tempfile

    untracked = git(root, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]
    names = [name for name in untracked if not name.endswith(b"/")]  # that is another repository
    index = os.path.join(root, git_line(root, "rev-parse", "--git-path", "index"))
    with tempfile.TemporaryDirectory(prefix="chain-check-") as folder:
        env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        with suppress(FileNotFoundError):
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        if names:
            # Any object id will do: an entry without a file's times makes git read the file itself.
            start = f"100644 {empty_tree(root)}\t".encode()
            lines = b"".join(start + name + b"\0" for name in names)
            git(root, "update-index", "-z", "--add", "--replace", "--index-info", stdin=lines, env=env)
        yield env


def _read_patches(root: str, sides: tuple[str, ...], env: Mapping[str, str] | None) -> dict[Entry, bytes]:
    patches = _patches(git(root, "diff", *_LISTING, *_PATCH, *sides, "--", env=env))
    if hidden := _hidden_by_attributes(root, patches):
        paths = [f":(literal){path}" for entry in hidden for path in (entry.moved_from, entry.path) if path]
        shown = _patches(git(root, "diff", *_LISTING, *_PATCH, "--text", *sides, "--", *paths, env=env))
        patches |= {entry: patch for entry, patch in shown.items() if entry in hidden and b"\0" not in patch}
    return patches


def _listing(output: bytes) -> tuple[list[Entry], bytes]:
    """Return the entries that git's output starts with, and the rest of it."""
    entries = []
    position = 0
    while found := _ENTRY.match(output, position):
        entries.append(Entry(*map(os.fsdecode, found.groups(b""))))
        position = found.end()
    return entries, output[position + 1 :]


def _patches(output: bytes) -> dict[Entry, bytes]:
    entries, rest = _listing(output)
    by_header = {}
    for patch in (b"\n" + rest).split(b"\ndiff --git ")[1:]:
        # A link that became a file has two patches under one header, of which the second adds the file.
        by_header[patch.partition(b"\n")[0]] = patch
    if len(by_header) != len(entries):
        raise Refused("git_failed", "Git's patch does not fit its list of changed files.", "Run it again.")
    return dict(zip(entries, by_header.values(), strict=True))


def _hidden_by_attributes(root: str, patches: dict[Entry, bytes]) -> set[Entry]:
    """Return the files that git may call binary only because `.gitattributes` says so, as is usual for lock files."""
    binary = {entry.path: entry for entry, patch in patches.items() if entry.is_plain and b"\nBinary files " in patch}
    if not binary:
        return set()
    answer = git(root, "check-attr", "-z", "--stdin", "diff", stdin=os.fsencode("\0".join(binary)))
    fields = os.fsdecode(answer).split("\0")
    values = dict(zip(fields[0::3], fields[2::3], strict=False))
    return {entry for path, entry in binary.items() if values.get(path) != "unspecified"}


def _whole_passages(root: str, diff: Diff, entries: list[Entry]) -> dict[Entry, list[Passage]]:
    old = read_blobs(root, [entry.old_blob for entry in entries])
    new = new_texts(root, diff, entries)
    passages = {}
    for entry, before, after in zip(entries, old, new, strict=True):
        is_binary = "\0" in after
        passages[entry] = [] if is_binary else [Passage(_text(before), after, 1)]
    return passages


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _touched(entry: Entry, passages: list[Passage]) -> list[TouchedFile]:
    if entry.moved_from:
        gone = TouchedFile(entry.moved_from, existed=True, is_removed=True)
        return [gone, TouchedFile(entry.path, existed=False, passages=passages, moved_from=gone.path)]
    existed = entry.old_mode != _ABSENT
    return [TouchedFile(entry.path, existed=existed, is_removed=entry.new_mode == _ABSENT, passages=passages)]


def _passages(patch: bytes) -> list[Passage]:
    passages = []
    for hunk in _text(patch).split("\n@@ ")[1:]:
        header, *lines = hunk.split("\n")
        before = [f"{line[1:]}\n" for line in lines if line.startswith("-")]
        after = [f"{line[1:]}\n" for line in lines if line.startswith("+")]
        new_range = header.split()[1]  # `+12,3` in `-10,2 +12,3 @@`
        start = int(new_range.partition(",")[0])
        passages.append(Passage("".join(before), "".join(after), start))
    return passages
