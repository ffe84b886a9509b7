"""For each kind of trigger: how it is filed in the delivery table, what sets it off, and how specific it is.

A pattern is filed under one key that every match of it must have. A path or command lists all its keys, so a lookup
tests only the few patterns that could match. Raise `lookup.VERSION` with any change to the filing.
"""

from __future__ import annotations

import os
import re
import unicodedata
from functools import lru_cache

from hub.home.text import name_key
from hub.matching.commands import option_name, pattern_words, program, words_match
from hub.matching.effects import absolute, project_paths
from hub.matching.globs import clean_glob, clean_match, clean_path, plain_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hub.delivery.lookup import Match, Table
    from hub.knowledge.learning import Learning
    from hub.matching.effects import CallEffects

PATH, COMMAND, SYMBOL, TAG, SKILL = "path", "command", "symbol", "tag", "skill"
_FIXED_SPECIFICITY = {SYMBOL: 8, SKILL: 8, TAG: 2}
_MOST_SEGMENTS = 40
_MOST_PATHS = 200
_MOST_PATHS_IN_PROMPT = 50
_MOST_TEXT = 200_000
_MOST_FILES_READ = 3
_BYTES_READ = 32 * 1024
_tag_key = lru_cache(4096)(name_key)


def filed(learning: Learning) -> Iterator[tuple[str, str, str, str]]:
    """Yield the kind, key, pattern and needle of each of a learning's triggers."""
    for glob in map(clean_glob, learning.applies_to.paths):
        yield PATH, glob_key(glob), glob, glob_needle(glob)
    for pattern in learning.applies_to.commands:
        if words := pattern_words(pattern):
            yield COMMAND, pattern_key(words), pattern, ""
    for symbol in map(clean_symbol, learning.applies_to.symbols):
        if words := re.findall(r"\w+", symbol):
            yield SYMBOL, words[-1], symbol, ""
    for tag in map(_tag_key, learning.tags):
        yield TAG, tag, tag, ""
    # An overlay is no part of its skill's file, so its lessons come along when the skill is loaded.
    if (learning.line_in or "").endswith("/OVERLAY.md") and learning.asset:
        slug = learning.asset.partition("/")[2]
        yield SKILL, slug, slug, ""


def in_call(table: Table, call: CallEffects) -> set[Match]:
    """Return the triggers that a tool call sets off."""
    found = command_matches(table, call.commands)
    paths = call.paths[:_MOST_PATHS]
    if paths and table.place.checkout:
        found |= _path_matches(table, project_paths(paths, table.place.checkout.root))
    skills = [os.path.basename(os.path.dirname(path)) for path in call.viewed if path.endswith("/SKILL.md")]
    if call.skill:
        skills.append(call.skill)
    if skills:
        found |= _exact_matches(table, SKILL, skills)
    if table.has(SYMBOL):
        found |= _symbol_matches(table, call.text)
    return found


def in_viewed_files(table: Table, call: CallEffects) -> set[Match]:
    """Return the symbols near the top of the files that a tool call reads."""
    if not (call.viewed and table.has(SYMBOL)):
        return set()
    return _symbol_matches(table, "\n".join(map(_opening, call.viewed[:_MOST_FILES_READ])))


def in_prompt(table: Table, text: str, words: list[str], cwd: str) -> set[Match]:
    """Return the triggers, other than tags, that a prompt names."""
    found = _paths_in_prompt(table, text, cwd)
    found |= _commands_in_prompt(table, words)
    found |= _symbol_matches(table, text)
    return found | _exact_matches(table, SKILL, re.findall(r"(?<!\S)[/$](?:skill:)?([\w-]+)", text))


def specificity(kind: str, pattern: str) -> float:
    """Rate a trigger from 0 for `**` to 10 for one file. A symbol or a two-word command equals a deep folder."""
    if kind == COMMAND:
        return min(4 + 2 * len(pattern.split()), 10)
    if kind == PATH:
        return _glob_specificity(pattern)
    return _FIXED_SPECIFICITY[kind]


# Paths


def glob_key(glob: str) -> str:
    """Return a clean glob's plain file name, else the plain folders that it starts with, else any plain part."""
    segments = glob.split("/")
    if _is_plain(segments[-1]):
        return f"/{segments[-1]}"
    leading = next(number for number, segment in enumerate(segments) if not _is_plain(segment))
    if leading:
        return "/".join(segments[: min(leading, _MOST_SEGMENTS)]) + "/"
    longest = max(filter(_is_plain, segments), key=len, default=None)
    return "" if longest is None else f"/{longest}"


def glob_needle(glob: str) -> str:
    """Return the longest run of plain characters besides the key. A path without it cannot match."""
    key = glob_key(glob).strip("/")
    runs = (run.strip("/") for run in plain_runs(glob))
    return max((run for run in runs if run != key), key=len, default="")


def path_keys(path: str) -> list[str]:
    keys = [""]
    segments = path.split("/")
    folder = ""
    for segment in segments[:_MOST_SEGMENTS]:
        folder += f"{segment}/"
        keys.append(folder)
    return keys + [f"/{segment}" for segment in segments]


def _path_matches(table: Table, paths: Iterable[str]) -> set[Match]:
    found = set()
    for path in map(clean_path, list(paths)[:_MOST_PATHS]):
        for glob in table.patterns(PATH, path_keys(path), path):
            if (PATH, glob) not in found and clean_match(glob, path):
                found.add((PATH, glob))
    return found


def _paths_in_prompt(table: Table, text: str, cwd: str) -> set[Match]:
    from hub.language.mentions import named_paths  # a tool hook has no time for it

    checkout = table.place.checkout
    if checkout is None:
        return set()
    named = named_paths(text)[:_MOST_PATHS_IN_PROMPT]
    # `billing/api` may be a folder, and `and/or` matches no glob worth the name.
    slashed = [word.rstrip(".") for word in re.findall(r"[\w./-]+", text) if "/" in word and "//" not in word]
    candidates = named + slashed[:_MOST_PATHS_IN_PROMPT]
    paths: list[str] = []
    for folder in dict.fromkeys((cwd, checkout.root)):
        paths += [absolute(path, folder) for path in candidates]
    found = _path_matches(table, project_paths(paths, checkout.root))
    if named:
        return found | _shortened_paths(table, named)
    return {match for match in found if specificity(*match) >= 2}


def _shortened_paths(table: Table, paths: list[str]) -> set[Match]:
    """Match paths whose first folders were left out: `models.py` may mean `shop/models.py`."""
    found = set()
    for path in map(clean_path, paths):
        for glob in table.patterns(PATH, [glob_key(path)]):
            if glob.endswith(f"/{path}"):
                found.add((PATH, glob))
    return found


def _glob_specificity(glob: str) -> float:
    if _is_plain(glob):
        return 10
    segments = glob.split("/")
    worth = 0.0 if "**" in glob else 0.5
    for segment in segments:
        if _is_plain(segment):
            worth += 2
        elif segment.strip("*?"):
            worth += 1
    if _is_plain(segments[-1]):
        worth += 4
    return min(worth, 9.5)


def _is_plain(text: str) -> bool:
    return "*" not in text and "?" not in text


# Commands


def pattern_key(words: list[str]) -> str:
    last = words[-1] if len(words) > 1 else ""
    return f"{program(words[0])} {last}"


def command_keys(words: list[str]) -> set[str]:
    name = program(words[0])
    spellings = ("", *words[1:], *map(option_name, words[1:]))
    return {f"{name} {spelling}" for spelling in spellings}


def command_matches(table: Table, commands: Iterable[list[str]]) -> set[Match]:
    by_key: dict[str, list[list[str]]] = {}
    for words in commands:
        for key in command_keys(words):
            by_key.setdefault(key, []).append(words)
    found = set()
    for pattern in table.patterns(COMMAND, by_key):
        wanted = pattern_words(pattern)
        candidates = by_key.get(pattern_key(wanted), ())
        if any(words_match(wanted, words) for words in candidates):
            found.add((COMMAND, pattern))
    return found


def _commands_in_prompt(table: Table, words: list[str]) -> set[Match]:
    """Match the commands that a prompt spells out. One word alone, such as `make`, may be English."""
    runs = [words[at : at + 4] for at in range(min(len(words), 500))]
    spelt = f" {' '.join(words)} "
    found = command_matches(table, runs)
    return {(kind, pattern) for kind, pattern in found if " " in pattern and f" {pattern} " in spelt}


# Symbols


def clean_symbol(symbol: str) -> str:
    return unicodedata.normalize("NFC", symbol).strip().removesuffix("()")


def names_symbol(text: str, symbol: str) -> bool:
    """Return whether the text has the whole symbol. A qualified one, such as `Store.save`, must be written out."""
    return re.search(rf"(?<!\w){re.escape(symbol)}(?!\w)", text) is not None


def _symbol_matches(table: Table, text: str) -> set[Match]:
    text = unicodedata.normalize("NFC", text[:_MOST_TEXT])
    symbols = table.patterns(SYMBOL, set(re.findall(r"\w+", text)))
    return {(SYMBOL, symbol) for symbol in symbols if symbol.isidentifier() or names_symbol(text, symbol)}


def _opening(path: str) -> str:
    try:
        if not os.path.isfile(path):  # a pipe or a device would keep the agent waiting
            return ""
        with open(path, "rb") as file:
            return file.read(_BYTES_READ).decode(errors="replace")
    except (OSError, ValueError):
        return ""


# Tags and skills


def tag_matches(table: Table, names: Iterable[str]) -> set[Match]:
    return _exact_matches(table, TAG, set(map(name_key, names)))


def _exact_matches(table: Table, kind: str, names: Iterable[str]) -> set[Match]:
    return {(kind, pattern) for pattern in table.patterns(kind, names)}
