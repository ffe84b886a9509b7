"""What the user is told at the start of a session, at most once a day."""

from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.doubts import doubt_at
from hub.home.files import names_in, read_bytes, read_disposable, write_json
from hub.home.paths import Home, repo_notes
from hub.home.projects import Place
from hub.home.text import counted


def due_notice(home: Home, place: Place) -> str:
    """Return what there is to say, less what was said in the last day."""
    notices = {"waiting": what_waits(home)}
    if place.checkout and not place.project and not doubt_at(home, place):
        notices[f"unlinked {place.checkout.main_root!a}"] = _unlinked(place.checkout.root)
    if not any(notices.values()):
        return ""
    try:
        with layout.NOTICES_LOCK.lock(home, wait=False):
            due = _take_unsaid(home, notices)
    except BlockingIOError:
        return ""  # another session is saying it
    return f"Chain: {' '.join(due)}" if due else ""


def what_waits(home: Home) -> str:
    """Say how many captures and proposals wait for review, if any do."""
    lines = (read_bytes(home.inbox) or b"").split(b"\n")
    captures = sum(1 for line in lines if line.strip())
    proposals = read_disposable(layout.WAITING_COUNT.path(home)).get("proposals")
    counts = {"capture": captures, "proposal": proposals if isinstance(proposals, int) else 0}
    things = [counted(number, noun) for noun, number in counts.items() if number > 0]
    if not things:
        return ""
    verb = "waits" if sum(counts.values()) == 1 else "wait"
    return f"{' and '.join(things)} {verb} for you: run `chain review`."


def _take_unsaid(home: Home, notices: dict[str, str]) -> list[str]:
    """Return the notices that were not said in the last day, and record them as said."""
    file = layout.NOTICES.path(home)
    said = {key: at for key, at in read_disposable(file).items() if _is_recent(at)}
    due = {key: text for key, text in notices.items() if text and key not in said}
    if due:
        write_json(file, said | dict.fromkeys(due, now()))
    return list(due.values())


def _is_recent(moment: object) -> bool:
    return isinstance(moment, int | float) and abs(now() - moment) < DAY


def _unlinked(root: str) -> str:
    notes = names_in(repo_notes(root), suffix=".md")
    if not notes:
        return ""
    return (
        f"This repository has {counted(len(notes), 'note')} in .chain-hub/learnings, but is not linked. "
        "If you trust them, run `chain memory init` to have them delivered."
    )
