"""The files that a call is judged against. Checks read nothing but through one of these."""

from __future__ import annotations

import os

LARGEST_TEXT = 2_000_000


class Files:
    """No files at all, and the questions that a reader answers. Paths are absolute."""

    def exists(self, path: str) -> bool:
        return False

    def text(self, path: str) -> str | None:
        """Return a file's text, or None if it has none that can be read."""
        return None

    def names(self, path: str) -> list[str] | None:
        """Return the names in a folder, or None if it is no folder."""
        return None

    def real(self, path: str) -> str:
        """Return the path with its links resolved."""
        return path


class DiskFiles(Files):
    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def text(self, path: str) -> str | None:
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > LARGEST_TEXT:  # opening a pipe would wait
                return None
            with open(path, "rb") as file:
                return file.read().decode(errors="replace")
        except (OSError, ValueError):
            return None

    def names(self, path: str) -> list[str] | None:
        try:
            return os.listdir(path)
        except (OSError, ValueError):
            return None

    def real(self, path: str) -> str:
        try:
            return os.path.realpath(path)
        except (OSError, ValueError):
            return path


class ChangedFiles(Files):
    """Other files, with changes that are kept in memory."""

    def __init__(self, under: Files | None = None) -> None:
        self._under = under or Files()
        self._texts: dict[str, str | None] = {}  # None for a file whose text is not known
        self._removed: set[str] = set()
        self._children: dict[str, set[str]] = {}

    def put(self, path: str, text: str | None) -> None:
        self._texts[path] = text
        self._removed.discard(path)
        folder, name = os.path.split(path)
        while name and name not in self._children.setdefault(folder, set()):
            self._children[folder].add(name)
            folder, name = os.path.split(folder)

    def remove(self, path: str) -> None:
        self._texts.pop(path, None)
        self._removed.add(path)

    def take_over(self, other: ChangedFiles) -> None:
        """Make the other's changes here too."""
        for path in other._removed:
            self.remove(path)
        for path, text in other._texts.items():
            self.put(path, text)

    def exists(self, path: str) -> bool:
        if path in self._removed:
            return False
        return path in self._texts or path in self._children or self._under.exists(path)

    def text(self, path: str) -> str | None:
        if path in self._removed:
            return None
        return self._texts[path] if path in self._texts else self._under.text(path)

    def names(self, path: str) -> list[str] | None:
        names = self._under.names(path)
        if names is None and path not in self._children:
            return None
        known = sorted({*(names or ()), *self._children.get(path, ())})
        return [name for name in known if os.path.join(path, name) not in self._removed]

    def real(self, path: str) -> str:
        return self._under.real(path)
