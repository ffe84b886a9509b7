"""Path globs: `**` crosses folders, `*` and `?` do not, and every other character stands for itself.

Notes come from repositories and other tools, so a glob must not be able to stall a hook. `fnmatch` has no `**`, and
wcmatch's expressions backtrack; here each wildcard commits to its earliest fit, which is never the wrong choice.
"""

import re
import unicodedata


def path_matches(glob: str, path: str) -> bool:
    """Whether a path, relative to the project's root, fits the glob."""
    return clean_match(clean_glob(glob), clean_path(path))


def clean_match(glob: str, path: str) -> bool:
    """The same for a clean glob and path. Compiling is the dearest step of a hook, so the usual shapes go without."""
    runs = plain_runs(glob)
    if runs == [glob] or not all(run.strip("/") in path for run in runs):
        return glob == path
    if glob == f"{runs[0]}**" and runs[0].endswith("/"):
        return f"{path}/".startswith(runs[0])
    if glob == f"**{runs[-1]}" and runs[-1].startswith("/"):
        return f"/{path}".endswith(runs[-1])
    if glob == f"**/*{runs[-1]}" and "/" not in runs[-1]:
        return path.endswith(runs[-1])
    return re.match(glob_regex(glob), path) is not None


def plain_runs(glob: str) -> list[str]:
    """What stands between the wildcards."""
    return glob.replace("?", "*").split("*")


def glob_regex(glob: str) -> str:
    """An anchored expression for paths that have been through `clean_path`."""
    glob = clean_glob(glob)
    end = r"\Z"
    while glob.endswith("/**"):  # `src/**` is also `src` itself
        glob, end = glob[:-3], r"(?:/|\Z)"
    pieces = glob.split("**")
    expression = ""
    for number, piece in enumerate(pieces):
        skip = ".*?" if number else ""
        if number and piece.startswith("/") and pieces[number - 1][-1:] in ("", "/"):
            piece, skip = piece[1:], "(?:[^/]*+/)*?"
        parts = [re.escape(part).replace(r"\?", "[^/]") for part in piece.split("*")]
        if number == len(pieces) - 1:
            parts[-1] += end
        expression += f"(?>{skip}{parts[0]}{''.join(f'(?>[^/]*?{part})' for part in parts[1:])})"
    return rf"(?s:\A{expression})"


def clean_path(path: str) -> str:
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def clean_glob(glob: str) -> str:
    """`./src//a.py` is `src/a.py`, and `docs/` is `docs/**`."""
    glob = glob.strip()
    glob = clean_path(glob + "**" if glob.endswith(("/", "\\")) else glob)
    while "***" in glob:
        glob = glob.replace("***", "**")
    return glob
