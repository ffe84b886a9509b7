"""What the server says of itself to the model. Some clients show only the first 240 characters or so."""

from hub.home.paths import Home
from hub.home.settings import settings_or_defaults

_PURPOSE = "Chain keeps this user's reviewed lessons."
_CAPTURE = "Call `capture` when the user says something that should hold in later sessions, not for one-off fixes."
_REST = "Call `search` when an error surprises you. Only the user approves a lesson."


def server_instructions(home: Home) -> str:
    if settings_or_defaults(home)["capture.askAgents"]:
        return f"{_PURPOSE} {_CAPTURE} {_REST}"
    return f"{_PURPOSE} {_REST}"
