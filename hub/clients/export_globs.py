"""What clients' rule files share in spelling Chain's path globs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from hub.matching.globs import MOST_SPELLINGS, clean_glob, expand_braces, split_exclusions

# What a client would take for syntax, or for the end of the glob or of the header.
SPECIAL_IN_LIST = re.compile(r"[{},\"']|[^\S ]|[\x00-\x1f]|(?<=--)-")
_SPECIAL_IN_LINE = re.compile(rf"{SPECIAL_IN_LIST.pattern}|[\[\]()|]|^[!#]|(?<= )#|:(?= |$)")


@dataclass
class ClientGlobs:
    globs: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # where they mean more than the scope does

    def without_syntax(self, glob: str, special: re.Pattern[str]) -> str:
        """Return the glob with a wildcard for each special character, and remark on that."""
        plain = special.sub("?", glob)
        if plain != glob:
            self.remarks.append(f"its header cannot spell `{glob}`, and has `{plain}`")
        return plain


def globs_for_a_line(scope: Sequence[str]) -> ClientGlobs:
    """Return the globs for a header that has them on one line, with commas between."""
    included, excluded = spelt_out(scope)
    result = ClientGlobs()
    result.globs = [result.without_syntax(glob, _SPECIAL_IN_LINE) for glob in included]
    if excluded:
        result.remarks.append("its header cannot exclude paths, so only the text does")
    return result


def with_commas(globs: list[str]) -> str:
    """Join globs for a client that may split at every comma, also inside braces."""
    return ",".join(choice for glob in globs for choice in expand_braces(glob) or [glob])


def spelt_out(scope: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the globs that include and those that exclude, in the plain form that every client reads."""
    included, excluded = split_exclusions(list(scope))
    return _plain(included), _plain(excluded)


def _plain(globs: list[str]) -> list[str]:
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
