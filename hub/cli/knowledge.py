"""What the commands that read the index share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hub.cli.output import warn
from hub.errors import NotFound
from hub.home.paths import Home, with_tilde
from hub.home.progress import Progress, silently
from hub.home.projects import find_project, locate
from hub.home.text import slugify
from hub.knowledge.index import Index, open_index
from hub.knowledge.learning import OWN_SOURCE
from hub.knowledge.sources import find_source

_WORTH_A_BAR = 20
_MOST_FILES_TO_NAME = 3


@contextmanager
def index_here(home: Home) -> Iterator[Index]:
    """The index as the files are now, seen from the current folder. Files that could not be read are named."""
    with ExitStack() as stack:
        with late_bar("Indexing notes") as progress:
            index = stack.enter_context(open_index(home, place=locate(home), sidecars=False, progress=progress))
        if index.in_memory:
            warn(f"Warning: {home.cache} cannot be written, so the index is not kept. CHAIN_CACHE_DIR moves it.")
        name_unreadable(index)
        yield index


def name_unreadable(index: Index) -> None:
    problems = index.problems(unreadable_only=True)
    for check in problems[:_MOST_FILES_TO_NAME]:
        warn(f"Warning: {with_tilde(check.subject)}: {check.detail}")
    if len(problems) > _MOST_FILES_TO_NAME:
        warn(f"Warning: {len(problems) - _MOST_FILES_TO_NAME:,} more like that; `chain validate` lists them.")


@contextmanager
def late_bar(label: str) -> Iterator[Progress]:
    """A bar that appears only once there is real work, since drawing one costs as much as a whole search."""
    with ExitStack() as stack:
        bar: Progress = silently

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is silently and done < total and total >= _WORTH_A_BAR:
                from hub.cli.progress import progress_bar

                bar = stack.enter_context(progress_bar(label))
            bar(done, total)

        yield report


def publish_changes(home: Home, files: list[str] | None = None, *, vectors: bool = False) -> None:
    """So that the very next hook sees them; with `vectors`, also by their meaning."""
    from hub.delivery.table import publish

    with late_bar("Preparing notes for agents") as progress:
        publish(home, files, place=locate(home), vectors=vectors, progress=progress)


def known_source(home: Home, name: str | None) -> str | None:
    """A mistyped name is an error, not an empty result."""
    return None if name is None else OWN_SOURCE if slugify(name) == OWN_SOURCE else find_source(home, name).name


def check_project(index: Index, name: str | None) -> None:
    if name and not index.query(index.facets(project=name) + " LIMIT 1"):
        try:
            find_project(index.home, name)
        except NotFound:
            cause = f"No linked project and no note has the project {name!r}."
            raise NotFound("unknown_project", cause, "`chain memory list` lists the linked ones.") from None
