"""The unified diff of one file, as a reviewer sees it."""

import difflib
import re

_CONTEXT = 3
_NO_FILE = "/dev/null"


def file_diff(label: str, before: str | None, after: str | None) -> str:
    """Return the diff between two texts, None being no file."""
    if before == after:
        return ""
    old = _lines(before or "")
    new = _lines(after or "")
    # difflib is slow on a long file, so the common start is skipped and the hunks are renumbered.
    skipped = max(_common_start(old, new) - _CONTEXT, 0)
    old_name = _NO_FILE if before is None else f"a/{label}"
    new_name = _NO_FILE if after is None else f"b/{label}"
    lines = difflib.unified_diff(old[skipped:], new[skipped:], old_name, new_name)
    return "".join(_renumbered(line, skipped) for line in lines)


def starts_with_new_file(diff: str) -> bool:
    return diff.startswith(f"--- {_NO_FILE}\n")


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    lines = [f"{line}\n" for line in whole]
    if last:
        lines.append(f"{last}\n\\ No newline at end of file\n")
    return lines


def _common_start(old: list[str], new: list[str]) -> int:
    for number, (one, other) in enumerate(zip(old, new, strict=False)):
        if one != other:
            return number
    return min(len(old), len(new))


def _renumbered(line: str, by: int) -> str:
    if not line.startswith("@@"):
        return line
    return re.sub(r"(?<=[-+])\d+", lambda start: str(int(start[0]) + by), line)
