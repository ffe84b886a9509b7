"""Tells the user that their agent has captured a rule.

A capture that succeeded leaves a small file, and the next hook of that session takes it. Like the delivery log, this
is a by-product: where it cannot be written, the capture stands without it.
"""

import os

from hub.home import layout
from hub.home.clock import now
from hub.home.files import names_in, read_bytes
from hub.home.light import json
from hub.home.paths import Home
from hub.home.projects import Place
from hub.home.text import one_line, printable, shorten

TELL_THE_USER = "Tell the user in one line that this rule waits for their approval in `chain review`."
_LONGEST_RULE = 140


def leave_announcement(home: Home, rule: str, *, client: str, session: str | None, place: Place) -> None:
    """Leave a rule for the session's next hook; without a session, for the client's next in the same checkout."""
    shown = shorten(printable(one_line(rule)), _LONGEST_RULE)
    name = f"{now():.6f}-{os.urandom(4).hex()}"
    folder = layout.ANNOUNCEMENTS.path(home)
    try:
        os.makedirs(folder, exist_ok=True)
        with open(os.path.join(folder, name), "wb") as stream:
            stream.write(json.dumps([_addressee(client, session, place), shown]).encode())
    except OSError:
        pass


def due_announcement(home: Home, *, client: str, session: str, place: Place) -> str:
    """Return what this session's user has not been told yet. Of parallel hooks, only one gets each rule."""
    ours = (_addressee(client, session, place), _addressee(client, None, place))
    folder = layout.ANNOUNCEMENTS.path(home)
    rules = []
    for name in names_in(folder):
        file = os.path.join(folder, name)
        addressee, rule = _read(file)
        if addressee in ours and _take(file):
            rules.append(rule)
    if not rules:
        return ""
    from hub.delivery.notices import what_waits

    if not what_waits(home):  # the user was quicker
        return ""
    if len(rules) == 1:
        return f"Chain: your agent captured a rule: “{rules[0]}” It waits for your approval: run `chain review`."
    return f"Chain: your agent captured {len(rules)} rules. They wait for your approval: run `chain review`."


def _addressee(client: str, session: str | None, place: Place) -> str:
    if session:
        return f"session {session}"
    return f"{client} in {place.checkout.root if place.checkout else 'no checkout'}"


def _read(file: str) -> tuple[str, str]:
    """Return the addressee and the rule. Both are empty if the file is gone, damaged or still being written."""
    try:
        addressee, rule = json.loads(read_bytes(file) or b"")
    except (OSError, ValueError, TypeError):
        return "", ""
    return str(addressee), str(rule)


def _take(file: str) -> bool:
    try:
        os.remove(file)
    except OSError:
        return False
    return True
