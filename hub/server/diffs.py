"""Differences, prepared for a page: a unified diff by file and line, and two rules word by word."""

import difflib
import re
from dataclasses import dataclass, field

from unidiff import PatchedFile, PatchSet

_BOOKKEEPING = re.compile(r"(?:^|/)(?:L-\w+\.[\w.]+|\.gitattributes|skills-registry\.yaml)$")
_BEFORE_NEW_FILE = re.compile(r"(?m)^(?=--- /dev/null\n\+\+\+ .*\n@@ -0,0 )")
_WORD = re.compile(r"`[^`]+`|\w+|\W")
_KINDS = {"+": "added", "-": "removed", " ": "kept"}


@dataclass(frozen=True)
class Line:
    kind: str  # added, removed or kept
    number: int  # in the new file; for a removed line, in the old one
    text: str


@dataclass
class FileDiff:
    path: str
    is_new: bool
    lines: list[Line] = field(default_factory=list)

    @property
    def is_instructions(self) -> bool:
        """Whether agents load this file, which makes it the part of a diff to read first."""
        return not _BOOKKEEPING.search(self.path)

    def count(self, kind: str) -> int:
        return sum(line.kind == kind for line in self.lines)


def contrast(text: str, other: str) -> list[tuple[str, bool]]:
    """Split `text` into pieces, each with whether `other` lacks it. Mark nothing if they have little in common."""
    ours = _WORD.findall(text)
    theirs = _WORD.findall(other)
    matcher = difflib.SequenceMatcher(None, [word.casefold() for word in ours], [word.casefold() for word in theirs])
    pieces = []
    for tag, start, end, _, _ in matcher.get_opcodes():
        if end > start:
            pieces.append(("".join(ours[start:end]), tag != "equal"))
    shared = sum(len(piece) for piece, differs in pieces if not differs)
    return pieces if shared >= len(text) / 2 else [(text, False)]


def split_diff(diff: str) -> list[FileDiff]:
    files = []
    # unidiff takes two new files in a row for one, since both come from /dev/null.
    for part in _BEFORE_NEW_FILE.split(diff):
        files += [_file_diff(patched) for patched in PatchSet(part)]
    return files


def _file_diff(patched: PatchedFile) -> FileDiff:
    file = FileDiff(patched.path, is_new=patched.source_file == "/dev/null")
    for hunk in patched:
        for line in hunk:
            number = line.target_line_no or line.source_line_no
            if number:  # "No newline at end of file" has none
                text = line.value.removesuffix("\n").removesuffix("\r")
                file.lines.append(Line(_KINDS[line.line_type], number, text))
    return file
