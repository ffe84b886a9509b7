"""The instruction files that a client loads by itself. What stands in them need not be sent again.

Each client's `instructions` module has what follows. Where it cannot be sure of a file, it leaves the file out.

- `loaded_at_start(launch)`: the texts that it reads when a session starts;
- `loaded_with(launch, call, rule_files)`: those that a tool call makes it read. Of its rule files, which may be many,
  only the named ones are looked at;
- `own_files(root)`: the files of a checkout that it reads in place of AGENTS.md;
- `stand_ins(folder)`, if it has any: the files that it reads only while a folder has no AGENTS.md;
- `stand_ins_below()`, likewise: those that it reads only while no folder above them has one either;
- `MOST_BYTES`: where it cuts a checkout's AGENTS.md, or None.
"""

import os

from hub.clients.command_line import client_words
from hub.home.checkouts import ancestors
from hub.home.light import re
from hub.home.paths import is_within

Texts = dict[str, str]  # by real path

LONGEST_READ = 1024 * 1024  # bytes
_IMPORT_DEPTH = 4
_MOST_IMPORTS = 50  # of one file
_IMPORT = r"(?<!\S)@([\w~./-]+\.\w+)"
_CODE_OR_COMMENT = r"(?s)```.*?```|~~~.*?~~~|`[^`\n]*`|<!--.*?(?:-->|\Z)"


class Launch:
    """Where and how a client was started, and whether the reader is one of its subagents."""

    def __init__(self, folder: str, subagent: str | None = None) -> None:
        self.folder = os.path.realpath(folder)
        self.subagent = subagent  # its type, which is empty if the client does not tell
        self._words: list[str] | None = None

    def value_of(self, flag: str) -> str | None:
        """Return the word after a flag on the client's command line, or None if it was started without that flag."""
        if self._words is None:
            self._words = [*client_words(), ""]
        return self._words[self._words.index(flag) + 1] if flag in self._words else None

    def folders_from_root(self) -> list[str]:
        """Return the folders from the repository's root down to this one. Outside git there is only this one."""
        folders = []
        for folder in ancestors(self.folder):
            folders.append(folder)
            if os.path.lexists(os.path.join(folder, ".git")):
                return folders[::-1]
        return [self.folder]

    def folders_down_to(self, file: str) -> list[str]:
        """Return the folders below this one that hold the file."""
        folders = ancestors(os.path.dirname(file))
        return [folder for folder in reversed(folders) if folder.startswith(self.folder + os.sep)]


def with_imports(files: list[str], within: str | None = None) -> Texts:
    """Return the texts of these files and of those that they import with `@path`, from `within` that folder only."""
    texts: Texts = {}
    for _ in range(_IMPORT_DEPTH + 1):
        unread = [file for file in files if os.path.realpath(file) not in texts]
        files = []
        for file in dict.fromkeys(unread):
            folder, name = os.path.split(file)
            text = read_text(folder, name)
            texts[os.path.realpath(file)] = text
            files += [path for path in _imports(text, folder) if within is None or is_within(path, within)]
    return texts


def first_of(folder: str, names: tuple[str, ...], *, limit: int = LONGEST_READ) -> Texts:
    """Return the text of the first of these files that the folder has."""
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            return {os.path.realpath(path): read_text(folder, name, limit=limit)}
    return {}


def read_text(folder: str | None, name: str, *, limit: int = LONGEST_READ) -> str:
    """Return the start of a file and a line end, or nothing if it cannot be read."""
    if not folder:
        return ""
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(limit).decode(errors="replace").removeprefix("\ufeff") + "\n"
    except OSError:
        return ""


def chosen_names(*settings: str) -> list[str] | None:
    """Return `context.fileName` from the first of these settings that has it. They may hold comments."""
    for text in settings:
        plain = without_comment_lines(text)
        if chosen := re.search(r'"fileName"\s*:\s*("[^"]*"|\[[^\]]*\])', plain):
            return re.findall(r'"([^"]*)"', chosen[1])
    return None


def without_comment_lines(settings: str) -> str:
    return re.sub(r"(?m)^\s*//.*", "", settings)


def setting(settings: object, *keys: str) -> object:
    """Return what these keys lead to in a client's settings, which may have any shape."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _imports(text: str, folder: str) -> list[str]:
    if "@" not in text:
        return []
    prose = re.sub(_CODE_OR_COMMENT, "", text)
    names = re.findall(_IMPORT, prose)[:_MOST_IMPORTS]
    return [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in names]
