"""Path globs: `**` crosses folders, `*` and `?` do not, `{a,b}` is either, and all else stands for itself.

Notes come from repositories and other tools, so a glob must not be able to stall a hook. `fnmatch` has no `**`, and
wcmatch's expressions backtrack; here each wildcard commits to its earliest fit, which is never the wrong choice.
"""

from __future__ import annotations

from hub.home.light import re
from hub.home.text import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MOST_SPELLINGS = 256
_MOST_SEGMENTS = 40
_CHOICE = r"\{([^{},]*+,[^{}]*+)\}"
# Braces that stand for themselves are hidden while the others are expanded.
_HIDE = str.maketrans("{,}", "\1\2\3")
_SHOW = str.maketrans("\1\2\3", "{,}")


def path_matches(glob: str, path: str) -> bool:
    """Return whether a path, relative to the project's root, fits the glob."""
    return clean_match(clean_glob(glob), clean_path(path))


def split_exclusions(globs: list[str] | tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return the globs that include and, without their `!`, those that exclude. Exclusions alone leave all else in."""
    stripped = [glob.strip() for glob in globs]
    included = [glob for glob in stripped if not glob.startswith("!")]
    excluded = [glob[1:] for glob in stripped if glob.startswith("!")]
    if excluded and not included:
        included = ["**"]
    return included, excluded


def spellings(glob: str) -> list[str]:
    """Return the clean globs that a clean glob's braces stand for. In those, braces are ordinary characters."""
    if "{" not in glob:
        return [glob]
    expanded = expand_braces(glob, keep=True) or [glob, *expand_braces(glob)]
    return list(dict.fromkeys(map(clean_glob, expanded)))


def expand_braces(text: str, *, keep: bool = False, most: int = MOST_SPELLINGS) -> list[str]:
    """Return each choice of the text's `{a,b}`, or nothing if there are too many. `keep` adds them unexpanded."""
    done = []
    waiting = [text]
    while waiting:
        text = waiting.pop()
        found = re.search(_CHOICE, text) if "{" in text else None
        if not found:
            done.append(text.translate(_SHOW))
            continue
        choices = found[1].split(",")
        if keep:
            choices.append(found[0].translate(_HIDE))
        if len(done) + len(waiting) + len(choices) > most:
            return []
        waiting += [text[: found.start()] + choice + text[found.end() :] for choice in reversed(choices)]
    return list(dict.fromkeys(done))


def matching_paths(globs: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Return the paths that fit one of the globs, and none of those that start with `!`."""
    included, excluded = split_exclusions(list(globs))
    expression = re.compile(f"(?!{_any_regex(excluded)})(?:{_any_regex(included)})")
    return [path for path in paths if expression.match(path if path.isascii() else clean_path(path))]


def _any_regex(globs: list[str]) -> str:
    return "|".join(map(glob_regex, globs)) or "(?!)"


def clean_match(glob: str, path: str) -> bool:
    """Match a clean glob and path."""
    return any(spelling_matches(spelling, path) for spelling in spellings(glob))


def spelling_matches(glob: str, path: str) -> bool:
    """Match one of `spellings`. Compiling is the dearest step of a hook, so the usual shapes go without it."""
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
    if "/" not in end and glob == f"{start}**/*{end}" and start[-1:] in ("", "/"):
        return path.startswith(start) and path[len(start) :].endswith(end)
    if glob == f"{start}*{end}":
        rest = path.removeprefix(start)
        return path.startswith(start) and rest.endswith(end) and "/" not in rest.removesuffix(end)
    return re.match(_spelling_regex(glob), path) is not None


def plain_runs(glob: str) -> list[str]:
    """Return what stands between the wildcards."""
    return glob.replace("?", "*").split("*")


def glob_regex(glob: str) -> str:
    """Return an anchored expression for paths that have been through `clean_path`."""
    choices = "|".join(map(_spelling_regex, spellings(clean_glob(glob))))
    return f"(?:{choices})"


def _spelling_regex(glob: str) -> str:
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
    parts = composed(path).replace("\\", "/").split("/")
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


def is_plain(text: str) -> bool:
    return "*" not in text and "?" not in text


def glob_key(glob: str) -> str:
    """Return a key that `path_keys` gives for every match of one of `spellings`.

    It is a plain file name, else the plain folders that the glob starts with, else any plain part.
    """
    segments = glob.split("/")
    if is_plain(segments[-1]):
        return f"/{segments[-1]}"
    leading = next(number for number, segment in enumerate(segments) if not is_plain(segment))
    if leading:
        return "/".join(segments[: min(leading, _MOST_SEGMENTS)]) + "/"
    plain = [segment for segment in segments if is_plain(segment)]
    return f"/{max(plain, key=len)}" if plain else ""


def glob_needle(glob: str) -> str:
    """Return the longest run of plain characters besides the key: a path without it cannot match."""
    key = glob_key(glob).strip("/")
    runs = [run.strip("/") for run in plain_runs(glob)]
    return max((run for run in runs if run != key), key=len, default="")


def path_keys(path: str) -> list[str]:
    segments = path.split("/")
    depths = range(1, min(len(segments), _MOST_SEGMENTS) + 1)
    folders = ["/".join(segments[:depth]) + "/" for depth in depths]
    names = [f"/{segment}" for segment in segments]
    return ["", *folders, *names]
