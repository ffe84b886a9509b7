"""File clauses: what the mistake changed, the fix left, and the user says to leave alone."""

import posixpath
import re
from collections.abc import Iterator

from hub.checks.check import EXISTING, FILE, NEW
from hub.judge.inference.episode import Change, ClauseData, Episode
from hub.judge.inference.places import ending, is_test, named_folders, names_kind
from hub.language.orders import is_asked_for, is_limited, places_of
from hub.language.stance import NEGATION, Span
from hub.matching.globs import path_matches

EDITING = r"(?:edit|touch|modif|chang|patch|writ|rewrit|alter|overwrit|delet|remov|updat|toqu|ändern|anfass)\w*"
_HANDS_OFF = re.compile(
    rf"{NEGATION} (?:[\w-]+ ){{0,2}}(?:hand.)?{EDITING}|\bleave\b.{{0,40}}\balone|off.limits|read.only|hands off"
    r"|by hand|hand.edit|frozen|immutable|stay out|(?:不要|别|不能|禁止|不许).{0,4}[改动]"
)
_MADE_BY_A_TOOL = re.compile(
    r"(?:s|are|re|get|all|auto)[ -]?generated|\bgenerated (?:from|by|file\b)|overwritten|vendored|build (?:output|artifact)"
    r"|generiert|généré|generad|gerad|генерир|生成的"
)
_NO_MORE = re.compile(
    rf"{NEGATION} (?:\w+ ){{0,2}}(?:creat|add|new|more|mak|put|drop|leav|litter)\w*|\bnew \w+ (?:are|go)"
)
_ADD_ANOTHER = re.compile(r"\b(?:new|another|fresh|append.only|nuev[ao]|nov[ao]|nouvel\w*|neue\w*)\b|新")
_TOOLS_FOLDER = re.compile(r"(?:.*?/)??(?:_*gen(?:erated)?_*|dist|build|out|vendor|third.party|node_modules)(?=/)")
_TOOLS_ENDING = re.compile(r"(?:\.(?:pb|g|gen|generated|freezed|min|designer)|_(?:pb2|gen|generated))\.\w+$", re.I)


def file_clauses(episode: Episode) -> Iterator[ClauseData]:
    left = [change for change in episode.mistake.changes.values() if _is_left(episode, change)]
    for change in left:
        yield from _existing_files(episode, change)
        yield from _named_place(episode, change)
        yield from _new_files(episode, change)
    if _MADE_BY_A_TOOL.search(episode.words.lower()):
        for change in left:
            yield from _output_of_a_tool(episode, change, is_alone=len(left) == 1)


def protecting(glob: str, only: str | None = None) -> ClauseData:
    """Return a file clause for agents alone, since a diff cannot tell a hand edit from a generator's."""
    return {"kind": FILE, "paths": [glob], "only": only, "diff": False}


def _is_left(episode: Episode, change: Change) -> bool:
    """Return whether the fix does nothing to the file but take the mistake back."""
    later = episode.fix.changes.get(change.path)
    if later is None or later.is_removed:
        return True
    return not change.is_whole and (later.added, later.removed) == (change.removed, change.added)


def _fix_edits(episode: Episode) -> list[Change]:
    undone = [change.path for change in episode.mistake.changes.values() if _is_left(episode, change)]
    return [change for change in episode.fix.edits if change.path not in undone]


def _existing_files(episode: Episode, change: Change) -> Iterator[ClauseData]:
    """Read "never edit an applied migration, add a new one"."""
    words = episode.words.lower()
    folders = [folder for folder, _ in named_folders(words, change.path)]
    folder = folders[0] if folders else posixpath.dirname(change.path)
    beside = [other for other in _fix_edits(episode) if other.path.startswith(f"{folder}/")]
    if change.is_whole or is_test(change.path) or not all(other.is_whole for other in beside):
        return
    signs = (folders, beside, _HANDS_OFF.search(words), _ADD_ANOTHER.search(words))
    if sum(map(bool, signs)) >= 3 and (beside or _ADD_ANOTHER.search(words)):
        yield protecting(f"{folder}/**", EXISTING)


def _new_files(episode: Episode, change: Change) -> Iterator[ClauseData]:
    """Read "no new JavaScript files", or a fix that writes the same file in the language that the user names."""
    words = episode.words.lower()
    if not change.is_whole or change.is_removed or not ending(change.path):
        return
    name = posixpath.splitext(change.path)[0]
    twins = [other for other in _fix_edits(episode) if posixpath.splitext(other.path)[0] == name]
    is_replaced = any(names_kind(words, file.path) for twin in twins for file in (twin, change))
    kind = f"*.{ending(change.path)}"
    if is_replaced:
        yield protecting(f"**/src/**/{kind}" if "src" in change.path.split("/") else f"**/{kind}", NEW)
    elif _NO_MORE.search(words) and (names_kind(words, change.path) or places_of(words, "root")):
        yield protecting(posixpath.join(posixpath.dirname(change.path), kind), NEW)


def _named_place(episode: Episode, change: Change) -> Iterator[ClauseData]:
    """Read "don't touch vendor", or a complaint about a place from which the fix moves the work."""
    words = episode.words
    is_told = _HANDS_OFF.search(words.lower()) or _MADE_BY_A_TOOL.search(words.lower())
    is_new = change.is_whole and _NO_MORE.search(words.lower())
    elsewhere = _fix_edits(episode)
    for glob, place in _named_globs(words, change.path):
        if any(path_matches(glob, other.path) for other in elsewhere) or is_asked_for(words, place):
            continue
        is_spelt = words[slice(*place)] in change.path.split("/")
        is_moved = is_spelt and elsewhere and not is_test(change.path) and _is_taken_back(episode, change)
        if is_told and not is_limited(words, place):
            yield protecting(glob)
        elif is_new or is_moved:
            yield protecting(glob, NEW if is_new else None)


def _is_taken_back(episode: Episode, change: Change) -> bool:
    return change.path in episode.fix.changes or episode.fix.restores(change.path)


def _named_globs(words: str, path: str) -> list[tuple[str, Span]]:
    name = posixpath.basename(path)
    places = places_of(words, name)
    if name.isupper() or name.split(".")[0].isupper():
        places += places_of(words, name.split(".")[0])  # CHANGELOG.md is "the changelog"
    if "lock" in name.lower():
        places += [found.span() for found in re.finditer(r"(?i)\block ?files?\b", words)]
    files = [(path, place) for place in places]
    return files + [(f"{folder}/**", place) for folder, place in named_folders(words, path)]


def _output_of_a_tool(episode: Episode, change: Change, *, is_alone: bool) -> Iterator[ClauseData]:
    """Read "that file is generated", which names no place."""
    if folder := _TOOLS_FOLDER.match(change.path):
        yield protecting(f"{folder[0]}/**")
    elif suffix := _TOOLS_ENDING.search(change.path):
        yield protecting(f"**/*{suffix[0]}")
    elif is_alone and (_HANDS_OFF.search(episode.words.lower()) or _fix_edits(episode)):
        yield protecting(change.path)
