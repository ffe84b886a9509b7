"""A callback by which long work reports its progress to the command line or a page."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # done, total


def _ignore(done: int, total: int) -> None:
    pass


silently: Progress = _ignore
