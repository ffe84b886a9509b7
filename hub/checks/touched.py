"""Plays a call's changes in memory, to learn which of the project's files they touch and what text they add."""

from __future__ import annotations

import os

from hub.checks.files import ChangedFiles, Files
from hub.matching.changes import CREATED, MOVED, REMOVED, Edit, FileChange
from hub.matching.globs import clean_path, is_plain, spelling_matches

# These bounds keep a call cheap. Beyond them a folder or a glob counts by its own name, and an edit by its own text.
_MOST_VISITS = 1000
_MOST_CHARACTERS = 8_000_000
_MOST_LINKS = 100
_NOT_ENTERED = (".git", "node_modules", ".venv", "__pycache__")


class Passage:
    """A file's text, or a part of it, before and after. `start` numbers the first line after, if that is known."""

    def __init__(self, before: str, after: str, start: int | None = None) -> None:
        self.before = before
        self.after = after
        self.start = start


class TouchedFile:
    """A file that a call or a diff changes. Its path is from the project's root."""

    def __init__(
        self,
        path: str,
        *,
        existed: bool,
        is_removed: bool = False,
        passages: list[Passage] | None = None,
        moved_from: str | None = None,
    ) -> None:
        self.path = clean_path(path)
        self.existed = existed
        self.is_removed = is_removed
        self.passages = passages or []
        self.moved_from = moved_from  # then `before` in its passages is the text that it had there
        self.runs: list[int] = []  # which of the line's commands change it


class _Record:
    """What has happened to one file so far."""

    def __init__(self, *, existed: bool) -> None:
        self.existed = existed
        self.before: str | None = None  # its text before the call, once a change has needed it
        self.loose: list[Passage] = []  # edits whose place is not known
        self.moved_from: str | None = None
        self.runs: list[int] = []


class Rehearsal:
    def __init__(self, changes: list[FileChange], root: str, files: Files) -> None:
        self.after = ChangedFiles(files)
        self._before = files
        self._prefix = os.path.join(root, "")
        self._records: dict[str, _Record] = {}
        self._visits = _MOST_VISITS
        self._characters = _MOST_CHARACTERS
        for change in changes:
            for path, source in self._files_of(change):
                self._apply(change, path, source)

    def touched(self) -> list[TouchedFile]:
        """Return the files in the project. One that is reached through a link is there under both its names."""
        found = []
        for number, (path, record) in enumerate(self._records.items()):
            real = self._before.real(path) if number < _MOST_LINKS else path
            for name in dict.fromkeys((path, real)):
                if name.startswith(self._prefix):
                    found.append(self._touched_file(name, path, record))
        return found

    def _touched_file(self, name: str, path: str, record: _Record) -> TouchedFile:
        file = TouchedFile(name.removeprefix(self._prefix), existed=record.existed)
        file.runs = record.runs
        file.is_removed = not self.after.exists(path)
        if file.is_removed:
            return file
        text = None if record.before is None else self.after.text(path)
        if record.before is not None and text is not None:
            file.passages.append(Passage(record.before, text, 1))
        file.passages += record.loose
        if record.moved_from:
            file.moved_from = clean_path(record.moved_from.removeprefix(self._prefix))
        return file

    def _files_of(self, change: FileChange) -> list[tuple[str, str | None]]:
        """Return each file that a change reaches through folders and globs, with the file that it is a copy of."""
        if change.source is None:
            paths = self._matching(change.path) if change.expands else [change.path]
            if change.action in (MOVED, REMOVED):
                paths = [file for path in paths for file in self._within(path)]
            return [(path, None) for path in paths]
        pairs: list[tuple[str, str | None]] = []
        for source in self._matching(change.source) if change.expands else [change.source]:
            target = self._target(change, source)
            pairs += [(target + file.removeprefix(source), file) for file in self._within(source)]
        return pairs

    def _target(self, change: FileChange, source: str) -> str:
        name = os.path.basename(source)
        if not is_plain(os.path.basename(change.path)):  # `cp *.sql db/` was read as a write of `db/*.sql`
            return os.path.join(os.path.dirname(change.path), name)
        if change.may_be_folder and (source != change.source or self._names(change.path) is not None):
            return os.path.join(change.path, name)
        return change.path

    def _names(self, path: str) -> list[str] | None:
        if self._visits <= 0:
            return None
        names = self.after.names(path)
        self._visits -= 1
        return None if names is None else names[: self._visits]

    def _within(self, path: str) -> list[str]:
        """Return the files in a folder, or the path itself if none is found."""
        found = []
        waiting = [path]
        for each in waiting:  # it grows, so the nearest come first
            names = None if os.path.basename(each) in _NOT_ENTERED else self._names(each)
            if names is None:
                found.append(each)
            elif len(waiting) < _MOST_VISITS:
                waiting += [os.path.join(each, name) for name in names]
        return found or [path]

    def _matching(self, glob: str) -> list[str]:
        """Return the paths that the shell puts for a glob: the glob itself if nothing fits."""
        if is_plain(glob):
            return [glob]
        start, deep, _ = glob.partition("/**/")
        if deep and is_plain(start):
            fitting = [path for path in self._within(start or "/") if spelling_matches(glob, path)]
            return fitting or [glob]
        return self._expansion(glob) or [glob]

    def _expansion(self, glob: str) -> list[str]:
        found = ["/"]
        for segment in glob.split("/")[1:]:
            found = [os.path.join(folder, name) for folder in found for name in self._fitting(folder, segment)]
            del found[_MOST_VISITS:]
        return [path for path in found if self.after.exists(path)]

    def _fitting(self, folder: str, segment: str) -> list[str]:
        if is_plain(segment):
            return [segment]
        names = [name for name in self._names(folder) or () if segment.startswith(".") or not name.startswith(".")]
        return [name for name in names if spelling_matches(segment, name)]

    def _apply(self, change: FileChange, path: str, source: str | None) -> None:
        if path not in self._records:
            implies_file = change.action != CREATED and any(edit.old for edit in change.edits)
            self._records[path] = _Record(existed=implies_file or self._before.exists(path))
        record = self._records[path]
        record.runs.append(change.run)
        if change.action in (MOVED, REMOVED):
            self.after.remove(path)
            record.loose.clear()
            return
        if record.before is None:
            record.before = self._text(self._before, path) if record.existed else ""
        if source is not None:
            self._arrive(record, path, source, is_move=change.is_move)
        elif change.content is not None:
            record.loose.clear()
            self.after.put(path, change.content)
        else:
            self._amend(record, path, change)

    def _arrive(self, record: _Record, path: str, source: str, *, is_move: bool) -> None:
        self.after.put(path, self._text(self.after, source))
        if is_move and not record.existed and source.startswith(self._prefix):
            record.moved_from = source
            record.before = self._text(self._before, source) if self._before.exists(source) else ""

    def _amend(self, record: _Record, path: str, change: FileChange) -> None:
        text = self._text(self.after, path) if self.after.exists(path) else ""
        if text is not None and change.appended is not None:
            text += change.appended
        elif change.appended:
            self._keep_loose(record, Edit("", change.appended))
        for edit in change.edits:
            edited = self._edited(text, edit)
            if edited is None:
                self._keep_loose(record, edit)
            else:
                text = edited
        self.after.put(path, text)

    def _keep_loose(self, record: _Record, edit: Edit) -> None:
        if self._spend(len(edit.old) + len(edit.new), reserve=_MOST_CHARACTERS):
            record.loose.append(Passage(edit.old, edit.new))

    def _edited(self, text: str | None, edit: Edit) -> str | None:
        """Return the text after an edit, or None if its place cannot be found."""
        if text is None or not edit.old or not self._spend(len(text)):
            return None
        old = edit.old.replace("\r\n", "\n")
        count = text.count(old) if edit.everywhere else int(old in text)
        if not count or not self._spend(count * len(edit.new)):
            return None
        return text.replace(old, edit.new, count)

    def _text(self, files: Files, path: str) -> str | None:
        text = files.text(path) if self._characters > 0 else None
        if text is None:
            return None
        self._spend(len(text))
        return text.replace("\r\n", "\n")

    def _spend(self, characters: int, reserve: int = 0) -> bool:
        self._characters -= characters
        return self._characters + reserve > 0
