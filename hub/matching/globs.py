"""Path globs: `**` crosses folders, `*` and `?` do not, and every other character stands for itself.

Notes come from repositories and other tools, so a glob must not be able to stall a hook. `fnmatch` has no `**`, and
wcmatch's expressions backtrack; here each wildcard commits to its earliest fit, which is never the wrong choice.
"""

import re
import unicodedata
from collections.abc import Iterable


def path_matches(glob: str, path: str) -> bool:
    """Return whether a path, relative to the project's root, fits the glob."""
    return clean_match(clean_glob(glob), clean_path(path))


def matching_paths(globs: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Return the paths that any of the globs matches."""
    expression = re.compile("|".join(map(glob_regex, globs)) or "(?!)")
    return [path for path in paths if expression.match(path if path.isascii() else clean_path(path))]


def clean_match(glob: str, path: str) -> bool:
    """Match a clean glob and path. Compiling is the dearest step of a hook, so the usual shapes go without it."""
    runs = plain_runs(glob)
    if runs == [glob]:
        return glob == path
    if not all(run.strip("/") in path for run in runs):
        return False
    start = runs[0]
    end = runs[-1]
    if glob == f"{start}**" and start.endswith("/"):
        return f"{path}/".startswith(start)
    if glob == f"**{end}" and end.startswith("/"):
        return f"/{path}".endswith(end)
    if glob == f"**/*{end}" and "/" not in end:
        return path.endswith(end)
    return re.match(glob_regex(glob), path) is not None


def plain_runs(glob: str) -> list[str]:
    """Return what stands between the wildcards."""
    return glob.replace("?", "*").split("*")


def glob_regex(glob: str) -> str:
    """Return an anchored expression for paths that have been through `clean_path`."""
    glob = clean_glob(glob)
    end = r"\Z"
    while glob.endswith("/**"):  # `src/**` is also `src` itself
        glob = glob.removesuffix("/**")
        end = r"(?:/|\Z)"
    pieces = glob.split("**")
    expression = ""
    for number, piece in enumerate(pieces):
        skip = ".*?" if number else ""
        if number and piece.startswith("/") and pieces[number - 1][-1:] in ("", "/"):
            piece = piece[1:]
            skip = "(?:[^/]*+/)*?"  # whole folders, or none
        is_last = number == len(pieces) - 1
        expression += f"(?>{skip}{_piece_regex(piece, end if is_last else '')})"
    return rf"(?s:\A{expression})"


def _piece_regex(piece: str, end: str) -> str:
    """Return the expression for a part of a glob that has no `**`."""
    parts = [re.escape(part).replace(r"\?", "[^/]") for part in piece.split("*")]
    parts[-1] += end
    return parts[0] + "".join(f"(?>[^/]*?{part})" for part in parts[1:])


def clean_path(path: str) -> str:
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def clean_glob(glob: str) -> str:
    """Return the glob's usual spelling: `./src//a.py` is `src/a.py`, and `docs/` is `docs/**`."""
    glob = glob.strip()
    if glob.endswith(("/", "\\")):
        glob += "**"
    glob = clean_path(glob)
    while "***" in glob:
        glob = glob.replace("***", "**")
    return glob
