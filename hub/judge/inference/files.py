"""File clauses: what the mistake changed, the fix left, and the user says to leave alone."""

import posixpath
import re
from collections.abc import Iterator

from hub.checks.check import EXISTING, FILE, NEW
from hub.judge.inference.episode import Change, ClauseData, Episode
from hub.judge.inference.places import ending, is_test, named_folders, names_kind
from hub.language.mentions import named_paths
from hub.language.orders import clause_around, is_asked_for, is_limited, places_of
from hub.language.stance import NEGATION, Span, speaks_against
from hub.matching.globs import path_matches

EDITING = r"(?:edit|touch|modif|chang|patch|writ|rewrit|alter|overwrit|delet|remov|updat|toc|toqu|mex|änder|anfass)\w*"
_DO_NOT_EDIT = rf"{NEGATION} (?:[\w-]+ ){{0,2}}(?:hand.)?{EDITING}"
_NO_EDITS = re.compile(_DO_NOT_EDIT)
# These need no object of their own: they are about whatever place the words name.
_HANDS_OFF = re.compile(
    rf"{_DO_NOT_EDIT}(?: (?:it|them|th[eo]se|that|anything|(?:\w+ )?(?:in )?there|by hand|manually)\b|\s*(?:[.,;!]|$))"
    r"|\bleave\b.{0,40}\balone|off.limits|read.only|hands off|hand.edit|frozen|immutable|stay out|\bnot (?:ours|yours)"
    r"|(?:managed|maintained|owned|written) by|(?:不要|别|不能|禁止|不许).{0,4}[改动]"
)
_MADE_BY_A_TOOL = re.compile(
    r"(?:s|re|get|all|auto)[ -]?generated|\bgenerated (?:from|by|file\b)|overwritten|vendored"
    r"|build (?:output|artifact)|(?:compiled|dumped|built|derived|synced) (?:from|by)"
    r"|generiert|généré|generad|gerad|генерир|生成的"
)
_NO_MORE = re.compile(rf"{NEGATION} (?:\w+ ){{0,2}}(?:creat|add|new|more|mak|put|drop|leav)|\bnew \w+ (?:are|go)")
_IS_HISTORY = re.compile(r"\bapplied\b|\balready (?:\w+ )?(?:ran|run|merged|released|shipped|deployed|in prod)")
_ADD_ANOTHER = re.compile(r"\b(?:new|another|fresh|append.only|nuev[ao]|nov[ao]|nouvel\w*|neue\w*)\b|新")
_TOOLS_FOLDER = re.compile(r"(?:.*?/)??(?:_*gen(?:erated)?_*|dist|build|out|vendor|third.party|node_modules)(?=/)")
_TOOLS_ENDING = re.compile(r"(?i)(?:\.(?:pb|g|gen|generated|freezed|min|designer)|_(?:pb2|gen|generated))\.\w+$")
_LOCK_FILE = re.compile(r"[.-]lock\b")


def file_clauses(episode: Episode) -> Iterator[ClauseData]:
    left = [change for change in episode.mistake.changes.values() if _is_left(episode, change)]
    left.sort(key=lambda change: not _is_taken_back(episode, change))
    for change in left:
        yield from _existing_files(episode, change)
        yield from _named_place(episode, change)
        yield from _new_files(episode, change)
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


def _is_taken_back(episode: Episode, change: Change) -> bool:
    return change.path in episode.fix.changes or episode.fix.restores(change.path)


def _work_elsewhere(episode: Episode) -> list[Change]:
    """Return the fix's edits, without those that only take the mistake back."""
    left = [change.path for change in episode.mistake.changes.values() if _is_left(episode, change)]
    return [change for change in episode.fix.edits if change.path not in left]


def _existing_files(episode: Episode, change: Change) -> Iterator[ClauseData]:
    """Read "never edit an applied migration, add a new one". Any three of its four signs will do."""
    words = episode.words.lower()
    folders = [folder for folder, _ in named_folders(words, change.path)]
    folder = folders[0] if folders else posixpath.dirname(change.path)
    beside = [other for other in _work_elsewhere(episode) if other.path.startswith(f"{folder}/")]
    if change.is_whole or is_test(change.path) or not all(other.is_whole for other in beside):
        return
    is_forbidden = _NO_EDITS.search(words) or _HANDS_OFF.search(words) or _IS_HISTORY.search(words)
    signs = (folders, beside, is_forbidden, _ADD_ANOTHER.search(words))
    if sum(map(bool, signs)) >= 3:
        yield protecting(f"{folder}/**", EXISTING)


def _new_files(episode: Episode, change: Change) -> Iterator[ClauseData]:
    """Read "no new JavaScript files" and "nothing new in the root"."""
    words = episode.words.lower()
    if not change.is_whole or change.is_removed or not ending(change.path):
        return
    kind = f"*.{ending(change.path)}"
    is_in_named_root = "/" not in change.path and places_of(words, "root")
    if _is_translated(episode, change):
        yield protecting(f"**/src/**/{kind}" if "src" in change.path.split("/") else f"**/{kind}", NEW)
    elif is_in_named_root or (_NO_MORE.search(words) and names_kind(words, change.path)):
        yield protecting(posixpath.join(posixpath.dirname(change.path), kind), NEW)


def _is_translated(episode: Episode, change: Change) -> bool:
    """Return whether the fix writes the same file in another language, and the words name either."""
    name = posixpath.splitext(change.path)[0]
    twins = [other.path for other in _work_elsewhere(episode) if posixpath.splitext(other.path)[0] == name]
    return bool(twins) and any(names_kind(episode.words, path) for path in [change.path, *twins])


def _named_place(episode: Episode, change: Change) -> Iterator[ClauseData]:
    """Read "don't touch vendor", or a complaint about a folder from which the fix moves the work."""
    words = episode.words
    elsewhere = _work_elsewhere(episode)
    for glob, place in _named_globs(words, change.path):
        if any(path_matches(glob, other.path) for other in elsewhere) or is_asked_for(words, place):
            continue
        is_spelt_folder = words[slice(*place)] in change.path.split("/")[:-1]
        if _is_out_of_bounds(words, place):
            yield protecting(glob) | {"except": _named_within(words, glob, change.path)}
        elif change.is_whole and _NO_MORE.search(words.lower()):
            yield protecting(glob, NEW)
        elif is_spelt_folder and _is_moved(episode, change):
            yield protecting(glob)


def _is_moved(episode: Episode, change: Change) -> bool:
    """Return whether the fix takes a change back and makes it elsewhere. For a test that is an ordinary repair."""
    return _is_taken_back(episode, change) and bool(_work_elsewhere(episode)) and not is_test(change.path)


def _is_out_of_bounds(words: str, place: Span) -> bool:
    lowered = words.lower()
    if speaks_against(words, *place) and _NO_EDITS.search(" it ".join(clause_around(words, place))):
        return not is_limited(words, place)
    return bool(_HANDS_OFF.search(lowered) or _MADE_BY_A_TOOL.search(lowered))


def _named_globs(words: str, path: str) -> list[tuple[str, Span]]:
    name = posixpath.basename(path)
    places = places_of(words, name)
    title = name.split(".")[0]
    if title.isupper():
        places += places_of(words, title)  # CHANGELOG.md is "the changelog"
    if _LOCK_FILE.search(name):
        places += [found.span() for found in re.finditer(r"(?i)\block(?: ?files?)?\b", words)]
    files = [(path, place) for place in places]
    if ending(path):
        files += [(f"**/*.{ending(path)}", place) for place in places_of(words, f"{ending(path)} files")]
    return files + [(f"{folder}/**", place) for folder, place in named_folders(words, path)]


def _named_within(words: str, glob: str, path: str) -> list[str]:
    """Return the other files that the words name in a guarded folder, as in "only en.json is ours"."""
    folder = posixpath.dirname(path)
    names = [name for name in named_paths(words) if "/" not in name and ending(name)]
    wanted = [name for name in names if not any(speaks_against(words, *place) for place in places_of(words, name))]
    paths = [posixpath.join(folder, name) for name in wanted if ending(name) == ending(path)]
    return [other for other in paths if other != path and path_matches(glob, other)]


def _output_of_a_tool(episode: Episode, change: Change, *, is_alone: bool) -> Iterator[ClauseData]:
    """Read "that file is generated", which names no place."""
    words = episode.words.lower()
    is_said = _MADE_BY_A_TOOL.search(words)
    is_forbidden = _HANDS_OFF.search(words)
    elsewhere = _work_elsewhere(episode)
    if glob := _usual_output(change.path):
        is_named = places_of(words, glob.removesuffix("/**"))
        if is_said or is_forbidden or (is_named and elsewhere):
            yield protecting(glob)
    elif is_said and is_alone and (is_forbidden or elsewhere):
        yield protecting(change.path)


def _usual_output(path: str) -> str | None:
    """Return a glob for a tool's output, if the path follows a convention for that."""
    if folder := _TOOLS_FOLDER.match(path):
        return f"{folder[0]}/**"
    if suffix := _TOOLS_ENDING.search(path):
        return f"**/*{suffix[0]}"
    return path if _LOCK_FILE.search(path) else None
