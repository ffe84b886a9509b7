"""Globs for the files that a user's words mean, given one file that they were about."""

import posixpath
import re

from hub.language.orders import places_like, places_of
from hub.language.stance import Span

# Endings that hold the same language.
_FAMILIES = ("js jsx mjs cjs ts tsx vue svelte", "css scss less", "yaml yml", "c h", "cc cpp hpp h", "rb erb rake")
_LANGUAGES = {"js": "javascript", "ts": "typescript", "py": "python", "md": "markdown", "kt": "kotlin", "sh": "shell"}
# Files with these endings have little in common but their syntax.
_DATA = ("json", "toml", "xml", "txt", "ini", "cfg", "lock", "mod", "")
PROSE = ("md", "mdx", "rst", "txt")
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|e2e)(?:[/._-])|Tests?[./]")
TEST_FILES = ("**/{test,tests,spec,__tests__}/**", "**/test_*", "**/*{_test,_spec,.test,.spec,Test,Tests}.*")


def ending(path: str) -> str:
    return posixpath.splitext(path)[1].removeprefix(".")


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def same_kind(path: str) -> str:
    """Return a glob for the names of files in this file's language."""
    own = ending(path)
    if own in _DATA:
        return posixpath.basename(path)
    for family in map(str.split, _FAMILIES):
        if own in family:
            return f"*.{{{','.join(family)}}}"
    return f"*.{own}"


def names_kind(words: str, path: str) -> bool:
    """Return whether the words name the file's ending or its language."""
    own = ending(path)
    return bool(places_of(words, own) or places_of(words, _LANGUAGES.get(own, "")))


def named_folders(words: str, path: str) -> list[tuple[str, Span]]:
    """Return the file's folders that the words name, deepest first, each with where they do."""
    found = []
    folder = posixpath.dirname(path)
    while folder:
        name = posixpath.basename(folder)
        places = places_like(words, name) + places_of(words, ending(name))
        found += [(folder, place) for place in places if not _leads_on(words, place)]
        folder = posixpath.dirname(folder)
    return found


def _leads_on(words: str, place: Span) -> bool:
    """Recognise the `src` of "src/api", which names another place than `src`."""
    return re.match(r"/[\w.]", words[place[1] :]) is not None
