"""The progress bar. Only a terminal pays for importing rich."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hub.home.progress import Progress, silently


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on stderr that leaves no trace, and only on a terminal."""
    if not sys.stderr.isatty():
        yield silently
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
