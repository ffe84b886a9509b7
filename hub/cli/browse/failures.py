"""What can go wrong without ending the browser, and how it is worded."""

import sqlite3

from rich.text import Text
from textual.message import Message

from hub.cli.browse.cells import line
from hub.errors import HubError, as_hub_error

FAILURES = (HubError, OSError, sqlite3.Error)
Failure = HubError | OSError | sqlite3.Error


class Failed(Message):
    """Sent by a widget to its screen, which shows it."""

    def __init__(self, error: Failure) -> None:
        super().__init__()
        self.error = error


def worded(error: Failure) -> Text:
    if isinstance(error, sqlite3.Error):
        return line(f"The index failed: {error}. Try again, or run `chain reindex`.", "bold red")
    failure = as_hub_error(error)
    return Text.assemble(line(failure.cause, "bold red"), " ", line(failure.remedy))
