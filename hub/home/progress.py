"""How long work tells a door how far it is, without knowing which door."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # done, total


def _ignore(done: int, total: int) -> None:
    pass


silently: Progress = _ignore
