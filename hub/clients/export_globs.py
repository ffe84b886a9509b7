"""Chain's path globs in the dialect of each client's rule files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from hub.clients.claude.path_rules import NO_FOLDERS
from hub.matching.globs import MOST_SPELLINGS, clean_glob, expand_braces, split_exclusions

# What a client would take for syntax, or for the end of the glob or of the header.
_SPECIAL_IN_LIST = re.compile(r"[{},\"']|[^\S ]|[\x00-\x1f]|(?<=--)-")
_SPECIAL_IN_LINE = re.compile(rf"{_SPECIAL_IN_LIST.pattern}|[\[\]()|]|^[!#]|(?<= )#|:(?= |$)")


@dataclass
class ClientGlobs:
    globs: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # where they mean more than the scope does


def globs_for(client: str, scope: Sequence[str]) -> ClientGlobs:
    """Return globs that match all that the scope does, and as little else as the client allows."""
    included, excluded = split_exclusions(list(scope))
    result = ClientGlobs()
    if client == "claude":
        _as_gitignore(result, _spelt_out(included), _spelt_out(excluded))
        return result
    result.globs = [_without_syntax(glob, _SPECIAL_IN_LINE, result) for glob in _spelt_out(included)]
    if excluded:
        result.remarks.append("its header cannot exclude paths, so only the text does")
    return result


def _as_gitignore(result: ClientGlobs, included: list[str], excluded: list[str]) -> None:
    for glob in included:
        result.globs.append(_gitignore_line(_without_syntax(glob, _SPECIAL_IN_LIST, result)))
    for glob in excluded:
        if _SPECIAL_IN_LIST.search(glob):  # a wildcard in its place would exclude too much
            result.remarks.append(f"its header cannot exclude `{glob}`, so only the text does")
        else:
            result.globs.append(f"!{_gitignore_line(glob)}")
    may_fit_folders = any(glob.endswith("*") and not glob.endswith("**") for glob in included)
    if included and (excluded or may_fit_folders):
        result.globs.append(NO_FOLDERS)


def _gitignore_line(glob: str) -> str:
    glob = glob.replace("[", "\\[").replace("]", "\\]")
    if glob.endswith("**"):  # Claude Code drops a last `/**`, and what is left of `src/**` fits any folder `src`
        glob += "/*"
    is_anchored = "/" in glob and not glob.startswith(("!", "#"))
    return glob if is_anchored else f"/{glob}"


def _without_syntax(glob: str, special: re.Pattern[str], result: ClientGlobs) -> str:
    plain = special.sub("?", glob)
    if plain != glob:
        result.remarks.append(f"its header cannot spell `{glob}`, and has `{plain}`")
    return plain


def _spelt_out(globs: list[str]) -> list[str]:
    """Return the globs with no choice in braces, and with `**` only as a whole segment."""
    spelt = []
    for glob in map(clean_glob, globs):
        for choice in expand_braces(glob) or [glob]:
            spelt += _with_whole_stars(clean_glob(choice))
    return list(dict.fromkeys(filter(None, spelt)))


def _with_whole_stars(glob: str) -> list[str]:
    """Respell `src/**.py` as `src/**/*.py`. To a client, such stars do not cross folders."""
    found = [""]
    for segment in glob.split("/"):
        choices = _segment_choices(segment)
        found = [f"{start}/{choice}" for start in found for choice in choices][:MOST_SPELLINGS]
    return [each[1:] for each in found]


def _segment_choices(segment: str) -> list[str]:
    before, stars, after = segment.partition("**")
    if not stars or segment == "**":
        return [segment]
    if not before:
        return [f"**/{rest}" for rest in _segment_choices(f"*{after}")]
    across = [f"{before}*/{rest}" for rest in _segment_choices(f"**{after}")]
    return [*_segment_choices(f"{before}*{after}"), *across][:MOST_SPELLINGS]
