"""Tells the user in their session, once, that a rule is out of force. Start and prompt hooks load this."""

from __future__ import annotations

import os

from hub.delivery.check_marks import mark_seen, seen_marks
from hub.delivery.in_force.crashes import crash_lapses
from hub.delivery.in_force.lapses import Lapse, by_cause, read_lapses, remedy_of, rules_named
from hub.delivery.sessions import short_hash
from hub.errors import HubError
from hub.home import layout
from hub.home.doubts import doubt_at, sharing_doubt
from hub.home.files import names_in
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place

_MOST_CAUSES = 3
_MOST_RULES = 3


def due_lapse_notice(home: Home, place: Place, session: str) -> str:
    """Return what the user has not been told about the rules that should hold here."""
    if is_blank(home):
        return missing_home_notice(home, session)
    known = read_lapses(home) + read_lapses(home, layout.MOVED_CHECKS)
    lapses = [lapse for lapse in known if lapse.concerns(place)]
    return tell_once(home, session, [*_doubts(home, place), *lapses, *crash_lapses(home).values()])


def _doubts(home: Home, place: Place) -> list[Lapse]:
    """Return what Chain asks about the checkout itself."""
    doubt = doubt_at(home, place)
    try:
        words = (doubt.cause, doubt.remedy) if doubt else sharing_doubt(home, place)
    except HubError:
        return []  # the record of the team hub is broken, which is a lapse of its own
    if words is None:
        return []
    cause, remedy = words
    where = place.checkout.root if place.checkout else ""
    return [Lapse(cause, remedy, mark=short_hash(ascii((where, place.key, cause))))]


def is_blank(home: Home) -> bool:
    """Return whether the home is missing, or is only what some command has put in the place of one that moved."""
    return not (os.path.exists(home.settings) or names_in(home.workspaces) or names_in(home.notes))


def missing_home(home: Home) -> Lapse:
    cause = f"There is no home at {with_tilde(home.root)}, so no rule is in force."
    remedy = "If it has moved, run `chain setup --chain-home NEW_PATH`. To disconnect, run `chain setup --remove`."
    return Lapse(cause, remedy, mark=short_hash(ascii(home.root)))


def missing_home_notice(home: Home, session: str) -> str:
    lapse = missing_home(home)
    return _notice([lapse]) if _is_new_to_session(session, lapse.mark) else ""


def tell_once(home: Home, session: str, lapses: list[Lapse]) -> str:
    """Word the lapses that are news, and record them as told. Where that cannot be kept, each session tells."""
    marks = {lapse.mark for lapse in lapses}
    if not marks or marks <= seen_marks(home):
        return ""
    try:
        new = mark_seen(home, list(marks), wait=False)
    except BlockingIOError:
        return ""  # the next prompt tries again
    except OSError:
        new = marks - seen_marks(home)
        if not _is_new_to_session(session, " ".join(sorted(new))):
            return ""
    return _notice([lapse for lapse in lapses if lapse.mark in new])


def _is_new_to_session(session: str, mark: str) -> bool:
    """Remember a telling outside the home, by an empty temporary file."""
    name = f"chain-told-{os.getuid()}-{short_hash(f'{session} {mark}')}"
    try:
        os.close(os.open(os.path.join(os.environ.get("TMPDIR") or "/tmp", name), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def _notice(lapses: list[Lapse]) -> str:
    groups = by_cause(lapses)
    lines = [_line(group) for group in groups[:_MOST_CAUSES]]
    if rest := sum(map(len, groups[_MOST_CAUSES:])):
        lines.append(f"Chain: {rest:,} more may be out of force. `chain doctor` lists them all.")
    return "\n".join(lines)


def _line(group: list[Lapse]) -> str:
    lapse = group[0]
    if not lapse.id:
        return f"Chain: {lapse.cause} {lapse.remedy}"
    return f"Chain: not in force as before: {rules_named(group, _MOST_RULES)}. {lapse.cause} {remedy_of(group)}"
