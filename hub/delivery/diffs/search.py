"""Tests many checks on one diff, each only on the files that its paths and its text could concern."""

from collections import defaultdict

from hub.checks.check import Breach, Check
from hub.checks.inspection import inspect_diff
from hub.checks.keys import Probe, check_entries
from hub.checks.touched import TouchedFile
from hub.matching.globs import glob_key, path_keys


class DiffSearch:
    def __init__(self, files: list[TouchedFile]) -> None:
        self._by_key: defaultdict[str, list[TouchedFile]] = defaultdict(list)
        for file in files:
            for key in set(path_keys(file.path)):
                self._by_key[key].append(file)
        self._inspection = inspect_diff(files)  # one for all, since they share the time for searching
        self._probe = Probe(inspect_diff(files))
        self.timeouts = self._inspection.timeouts

    def breaches(self, check: Check) -> list[Breach]:
        files: dict[TouchedFile, None] = {}
        for clause in check.clauses:
            for glob in clause.included:
                files |= dict.fromkeys(self._by_key[glob_key(glob)])
        if not files or not any(self._probe.admits(key, needle) for key, needle in check_entries(check)):
            return []
        self._inspection.touched = list(files)
        return self._inspection.breaches(check)
