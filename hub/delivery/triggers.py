"""How a scope is filed in the delivery table, so that a lookup tests only the few patterns that could match.

Each pattern is filed under one key that every match of it must have. A path or command lists all its keys.
"""

from hub.matching.commands import option_name, program
from hub.matching.globs import plain_runs

PATH, COMMAND, SYMBOL, TAG, SKILL = "path", "command", "symbol", "tag", "skill"
_MOST_SEGMENTS = 40


def glob_key(glob: str) -> str:
    """For a clean glob: a plain file name, else the plain folders that it starts with, else any plain part."""
    segments = glob.split("/")
    plain = [segment for segment in segments if _is_plain(segment)]
    if _is_plain(segments[-1]):
        return f"/{segments[-1]}"
    leading = next(number for number, segment in enumerate(segments) if not _is_plain(segment))
    if leading:
        return "/".join(segments[: min(leading, _MOST_SEGMENTS)]) + "/"
    return f"/{max(plain, key=len)}" if plain else ""


def glob_needle(glob: str) -> str:
    """The longest run of plain characters besides the key: a path without it cannot match."""
    key = glob_key(glob).strip("/")
    return max((run.strip("/") for run in plain_runs(glob) if run.strip("/") != key), key=len, default="")


def path_keys(path: str) -> list[str]:
    segments = path.split("/")
    folders = ["/".join(segments[: length + 1]) + "/" for length in range(min(len(segments), _MOST_SEGMENTS))]
    return ["", *folders, *(f"/{segment}" for segment in segments)]


def pattern_key(words: list[str]) -> str:
    return f"{program(words[0])} {words[-1] if len(words) > 1 else ''}"


def command_keys(words: list[str]) -> set[str]:
    name = program(words[0])
    return {f"{name} {spelling}" for word in ("", *words[1:]) for spelling in (word, option_name(word))}


def specificity(kind: str, pattern: str) -> float:
    """From 0 for `**` to about 10 for one file. A symbol, or a command of two words, is as telling as a deep folder."""
    if kind == COMMAND:
        return min(4 + 2 * len(pattern.split()), 10)
    if kind != PATH:
        return {SYMBOL: 8, SKILL: 8, TAG: 2}[kind]
    if _is_plain(pattern):
        return 10
    segments = pattern.split("/")
    worth = sum(2 if _is_plain(segment) else 1 if segment.strip("*?") else 0 for segment in segments)
    return min(worth + 4 * _is_plain(segments[-1]) + 0.5 * ("**" not in pattern), 9.5)


def _is_plain(text: str) -> bool:
    return "*" not in text and "?" not in text
