"""What the user is told at the start of a session, at most once a day."""

import os

from hub.errors import HubError
from hub.home.clock import DAY, now
from hub.home.files import Lock, names_in, read_bytes, read_json, write_json
from hub.home.paths import Home, repo_notes
from hub.home.projects import Place
from hub.home.text import counted


def due_notice(home: Home, place: Place) -> str:
    """Empty if there is nothing to say, or it was said in the last day."""
    notices = {"waiting": what_waits(home)}
    if place.checkout and not place.project:
        notices[f"unlinked {place.checkout.main_root!a}"] = _unlinked(place.checkout.root)
    if not any(notices.values()):
        return ""
    file = os.path.join(home.state, "notices.json")
    try:
        with Lock(file + ".lock", wait=False):
            said = {key: at for key, at in _read(file).items() if isinstance(at, int | float) and abs(now() - at) < DAY}
            due = {key: text for key, text in notices.items() if text and key not in said}
            if due:
                write_json(file, said | dict.fromkeys(due, now()))
    except BlockingIOError:
        return ""  # another session is saying it
    return f"Chain: {' '.join(due.values())}" if due else ""


def what_waits(home: Home) -> str:
    captures = sum(bool(line.strip()) for line in (read_bytes(home.inbox) or b"").split(b"\n"))
    proposals = _read(os.path.join(home.state, "waiting.json")).get("proposals")
    counts = {"capture": captures, "proposal": proposals if isinstance(proposals, int) else 0}
    things = " and ".join(counted(number, noun) for noun, number in counts.items() if number > 0)
    return things and f"{things} {'waits' if sum(counts.values()) == 1 else 'wait'} for you: run `chain review`."


def _unlinked(root: str) -> str:
    if not (notes := len(names_in(repo_notes(root), suffix=".md"))):
        return ""
    return (
        f"This repository has {counted(notes, 'note')} in .chain-hub/learnings, but is not linked. "
        "If you trust them, run `chain memory init` to have them delivered."
    )


def _read(file: str) -> dict[str, object]:
    try:
        return dict(read_json(file, {}))
    except HubError:
        return {}
