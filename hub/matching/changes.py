"""A change to one file, as far as the call tells it, and the changes that a patch makes."""

from itertools import pairwise

WRITTEN, CREATED, MOVED, REMOVED = "written", "created", "moved", "removed"

_ADD, _UPDATE, _MOVE, _DELETE = "*** Add File: ", "*** Update File: ", "*** Move to: ", "*** Delete File: "


class Edit:
    """One text put in the place of another. With no old text, the new one is added at an unknown place."""

    def __init__(self, old: str, new: str, *, everywhere: bool = False) -> None:
        self.old = old
        self.new = new
        self.everywhere = everywhere


class FileChange:
    """What happens to the file at `path`. A move is `MOVED` at its old path, and `WRITTEN` at the new one."""

    def __init__(
        self,
        path: str,
        action: str = WRITTEN,
        *,
        content: str | None = None,
        appended: str | None = None,
        edits: list[Edit] | None = None,
        source: str | None = None,
    ) -> None:
        self.path = path
        self.action = action
        self.content = content  # the whole new text
        self.appended = appended  # the text added at its end
        self.edits = edits or []
        self.source = source  # the file or folder that is copied or moved here
        self.is_move = False  # whether the source goes away
        self.may_be_folder = False  # `cp a b` writes `b/a` if `b` is a folder
        self.expands = False  # whether the shell expands `*` and `?` in the paths
        self.run = 0  # which of the call's `runs` makes it


def moved(source: str, target: str) -> list[FileChange]:
    arrival = FileChange(target, source=source)
    arrival.is_move = True
    return [arrival, FileChange(source, MOVED)]


def patch_changes(patch: str) -> list[FileChange]:
    """Return the changes of an `apply_patch` text, with the paths as it spells them."""
    sections: list[tuple[str, list[str]]] = []
    for line in patch.removesuffix("\n").split("\n"):
        line = line.removesuffix("\r")
        if line.startswith((_ADD, _UPDATE, _MOVE, _DELETE)):
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    changes: list[FileChange] = []
    for head, lines in sections:
        if path := head.partition(": ")[2].strip():
            changes += _section_changes(head, path, lines, changes)
    return changes


def diff_changes(diff: str) -> list[FileChange]:
    """Return the changes of a unified diff that `patch` or `git apply` is given."""
    lines = diff.replace("\r\n", "\n").removesuffix("\n").split("\n")
    heads = [at for at in range(len(lines) - 1) if lines[at].startswith("--- ") and lines[at + 1].startswith("+++ ")]
    changes = []
    for start, end in pairwise([*heads, len(lines)]):
        old = _diff_path(lines[start]).removeprefix("a/")
        new = _diff_path(lines[start + 1]).removeprefix("b/")
        body = [line for line in lines[start + 2 : end] if line.startswith(("@@", " ", "+", "-"))]
        if new == "/dev/null":
            changes.append(FileChange(old, REMOVED))
        else:
            changes.append(FileChange(new, edits=_hunks(body)))
    return changes


def _diff_path(head: str) -> str:
    return head[4:].partition("\t")[0].strip()


def _section_changes(head: str, path: str, lines: list[str], earlier: list[FileChange]) -> list[FileChange]:
    if head.startswith(_DELETE):
        return [FileChange(path, REMOVED)]
    if head.startswith(_ADD):
        content = "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))
        return [FileChange(path, CREATED, content=content)]
    update = FileChange(path, edits=_hunks(lines))
    if head.startswith(_MOVE) and earlier:
        return [*moved(earlier[-1].path, path), update]
    return [update]


def _hunks(lines: list[str]) -> list[Edit]:
    edits = []
    old: list[str] = []
    new: list[str] = []
    for line in [*lines, "@@"]:
        if line.startswith(("@@", "***")):
            if old != new:
                edits.append(Edit("".join(old), "".join(new)))
            old = []
            new = []
            continue
        if not line.startswith("+"):
            old.append(f"{line[1:]}\n")
        if not line.startswith("-"):
            new.append(f"{line[1:]}\n")
    return edits
