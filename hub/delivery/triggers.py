"""For each kind of trigger: how it is filed in the delivery table, what sets it off, and how specific it is.

A pattern is filed under one key that every match of it must have. A path or command lists all its keys, so a lookup
tests only the few patterns that could match. Raise `lookup.VERSION` with any change to the filing.
"""

from __future__ import annotations

import os

from hub.home.light import re
from hub.home.text import composed, name_key
from hub.matching.effects import absolute, project_paths
from hub.matching.globs import (
    clean_glob,
    clean_match,
    clean_path,
    glob_key,
    glob_needle,
    is_plain,
    path_keys,
    spelling_matches,
    spellings,
    split_exclusions,
)
from hub.matching.programs import command_programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hub.delivery.lookup import Match, Table
    from hub.knowledge.learning import Learning
    from hub.matching.effects import CallEffects

PATH, COMMAND, SYMBOL, TAG, SKILL = "path", "command", "symbol", "tag", "skill"
_FIXED_SPECIFICITY = {SYMBOL: 8, SKILL: 8, TAG: 2}
_LONGEST_PATTERN = 500
_BUT_NOT = "\n!"  # in a path's pattern, before each glob that its scope excludes
_MOST_PATHS = 200
_MOST_PATHS_IN_PROMPT = 50
_MOST_TEXT = 200_000
_MOST_FILES_READ = 3
_BYTES_READ = 32 * 1024


def filed(learning: Learning) -> Iterator[tuple[str, str, str, str]]:
    """Yield the kind, key, pattern and needle of each of a learning's triggers."""
    for row in _rows(learning):
        if 0 < len(row[2].partition(_BUT_NOT)[0]) <= _LONGEST_PATTERN:
            yield row


def _rows(learning: Learning) -> Iterator[tuple[str, str, str, str]]:
    if learning.applies_to.paths:
        yield from _path_rows(learning.applies_to.paths)
    if learning.applies_to.commands:
        yield from _command_rows(learning.applies_to.commands)
    for symbol in map(clean_symbol, learning.applies_to.symbols):
        if words := re.findall(r"\w+", symbol):
            yield SYMBOL, words[-1], symbol, ""
    for tag in map(name_key, learning.tags):
        yield TAG, tag, tag, ""
    # An overlay is no part of its skill's file, so its lessons come along when the skill is loaded.
    if (learning.line_in or "").endswith("/OVERLAY.md") and learning.asset:
        slug = learning.asset.partition("/")[2]
        yield SKILL, slug, slug, ""


def in_call(table: Table, call: CallEffects, commands: list[list[str]], paths: Iterable[str]) -> set[Match]:
    """Return the triggers that a tool call sets off. `commands` and `paths` are its share in the table's project."""
    found = in_share(table, commands, paths)
    skills = [os.path.basename(os.path.dirname(path)) for path in call.viewed if path.endswith("/SKILL.md")]
    if call.skill:
        skills.append(call.skill)
    if skills:
        found |= _exact_matches(table, SKILL, skills)
    if table.has(SYMBOL):
        found |= _symbol_matches(table, call.text)
    return found


def in_share(table: Table, commands: list[list[str]], paths: Iterable[str]) -> set[Match]:
    """Return the triggers that commands, and paths from the project's root, set off."""
    return command_matches(table, commands) | _path_matches(table, paths)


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
        return _glob_specificity(pattern.partition(_BUT_NOT)[0])
    return _FIXED_SPECIFICITY[kind]


# Paths


def _path_rows(globs: tuple[str, ...]) -> Iterator[tuple[str, str, str, str]]:
    """File each spelling of each glob. It carries the scope's exclusions, so that a match is a match of the rule."""
    included, excluded = split_exclusions(globs)
    exclusions = "".join(_BUT_NOT + clean_glob(glob) for glob in excluded)
    for glob in included:
        for spelling in spellings(clean_glob(glob)):
            yield PATH, glob_key(spelling), spelling + exclusions, glob_needle(spelling)


def _path_matches(table: Table, paths: Iterable[str]) -> set[Match]:
    found = set()
    for path in map(clean_path, list(paths)[:_MOST_PATHS]):
        for pattern in table.patterns(PATH, path_keys(path), path):
            if (PATH, pattern) not in found and _path_fits(pattern, path):
                found.add((PATH, pattern))
    return found


def _path_fits(pattern: str, path: str) -> bool:
    spelling, *excluded = pattern.split(_BUT_NOT)
    return spelling_matches(spelling, path) and not any(clean_match(glob, path) for glob in excluded)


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
        for pattern in table.patterns(PATH, [glob_key(path)]):
            if pattern.partition(_BUT_NOT)[0].endswith(f"/{path}"):
                found.add((PATH, pattern))
    return found


def _glob_specificity(glob: str) -> float:
    if is_plain(glob):
        return 10
    segments = glob.split("/")
    worth = 0.0 if "**" in glob else 0.5
    for segment in segments:
        if is_plain(segment):
            worth += 2
        elif segment.strip("*?"):
            worth += 1
    if is_plain(segments[-1]):
        worth += 4
    return min(worth, 9.5)


# Commands


def _command_rows(patterns: tuple[str, ...]) -> Iterator[tuple[str, str, str, str]]:
    from hub.matching.commands import pattern_needle, pattern_programs, pattern_words

    for pattern in patterns:
        if words := pattern_words(pattern):
            for name in pattern_programs(words):
                yield COMMAND, name, pattern, pattern_needle(words)


def command_matches(table: Table, commands: list[list[str]]) -> set[Match]:
    if not commands:
        return set()
    by_program: dict[str, list[list[str]]] = {}
    all_words: set[str] = set()
    for distinct in dict.fromkeys(map(tuple, commands)):
        words = list(distinct)
        all_words.update(words)
        for name in command_programs(words):
            by_program.setdefault(name, []).append(words)
    patterns = table.patterns(COMMAND, by_program, " ".join(all_words))
    if not patterns:  # the hook of an edit or a prompt has no time to import what reads them
        return set()
    from hub.matching.commands import pattern_programs, pattern_words, words_match

    found = set()
    for pattern in patterns:
        wanted = pattern_words(pattern)
        candidates = [words for name in pattern_programs(wanted) for words in by_program.get(name, ())]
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
    return composed(symbol).strip().removesuffix("()")


def names_symbol(text: str, symbol: str) -> bool:
    """Return whether the text has the whole symbol. A qualified one, such as `Store.save`, must be written out."""
    return re.search(rf"(?<!\w){re.escape(symbol)}(?!\w)", text) is not None


def _symbol_matches(table: Table, text: str) -> set[Match]:
    text = composed(text[:_MOST_TEXT])
    symbols = table.patterns(SYMBOL, _words_in(text))
    return {(SYMBOL, symbol) for symbol in symbols if symbol.isidentifier() or names_symbol(text, symbol)}


def _words_in(text: str) -> set[str]:
    if not text.isascii():
        return set(re.findall(r"\w+", text))
    blanks = {code: " " for code in range(128) if not f"_{chr(code)}".isidentifier()}
    return set(text.translate(blanks).split())  # the same words, three times as fast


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
