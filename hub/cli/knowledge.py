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
from hub.knowledge.problems import find_problems
from hub.knowledge.queries import has_project
from hub.knowledge.sources import find_source

_WORTH_A_BAR = 20
_MOST_FILES_TO_NAME = 3


@contextmanager
def index_here(home: Home) -> Iterator[Index]:
    """Open the index as the files are now, seen from the current folder. Warn of unreadable files."""
    with ExitStack() as stack:
        with late_bar("Indexing notes") as progress:
            index = stack.enter_context(open_index(home, place=locate(home), sidecars=False, progress=progress))
        if index.in_memory:
            warn(f"Warning: {home.cache} cannot be written, so the index is not kept. CHAIN_CACHE_DIR moves it.")
        name_unreadable(index)
        yield index


def name_unreadable(index: Index) -> None:
    problems = find_problems(index, unreadable_only=True)
    for problem in problems[:_MOST_FILES_TO_NAME]:
        warn(f"Warning: {with_tilde(problem.subject)}: {problem.detail}")
    if len(problems) > _MOST_FILES_TO_NAME:
        warn(f"Warning: {len(problems) - _MOST_FILES_TO_NAME:,} more like that; `chain validate` lists them.")


@contextmanager
def late_bar(label: str) -> Iterator[Progress]:
    """Show a progress bar only once there is real work, since drawing one costs as much as a search."""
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
    """Publish changed notes, so that the very next hook sees them. With `vectors`, also embed them."""
    from hub.delivery.table import publish

    with late_bar("Preparing notes for agents") as progress:
        publish(home, files, place=locate(home), vectors=vectors, progress=progress)


def known_source(home: Home, name: str | None) -> str | None:
    """Return the source's exact name. A mistyped one is an error, not an empty result."""
    if name is None:
        return None
    if slugify(name) == OWN_SOURCE:
        return OWN_SOURCE
    return find_source(home, name).name


def check_project(index: Index, name: str | None) -> None:
    if name and not has_project(index, name):
        try:
            find_project(index.home, name)
        except NotFound:
            cause = f"No linked project and no note has the project {name!r}."
            raise NotFound("unknown_project", cause, "`chain memory list` lists the linked ones.") from None
