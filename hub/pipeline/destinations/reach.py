"""How many of a project's files a scope would match."""

from collections.abc import Sequence
from dataclasses import dataclass

from hub.home.projects import Project
from hub.matching.globs import matching_paths
from hub.pipeline.proposals.snapshot import Snapshot


@dataclass(frozen=True)
class Reach:
    matched: int
    total: int

    def __str__(self) -> str:
        return f"matches {self.matched:,} of {self.total:,} files"


def reach_of(now: Snapshot, project: Project | None, paths: Sequence[str]) -> Reach | None:
    """Count the files that match. Return None if there are no paths, or no checkout to count in."""
    checkout = now.checkout(project) if project and paths else None
    files = now.files_in(checkout) if checkout else None
    if files is None:
        return None
    return Reach(len(matching_paths(paths, files)), len(files))
