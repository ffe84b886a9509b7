"""Failures of a hook or a refresh that let an agent go on without its rules."""

from __future__ import annotations

from hub.delivery.in_force.lapses import Lapse
from hub.delivery.log import discreet_cause
from hub.delivery.sessions import short_hash
from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.files import read_disposable, remove, write_json
from hub.home.paths import Home

HOOK = "hook"
REFRESH = "refresh"

_KEPT_DAYS = 7
_WORDING = {
    HOOK: (
        "A hook failed, so the agent went on without its rules: {}.",
        "Run `chain doctor`. Once the cause is mended, `chain doctor --accept` clears this.",
    ),
    REFRESH: (
        "The rules could not be refreshed, so no new or changed one is in force: {}.",
        "Run `chain doctor`, which tries again.",
    ),
}


def crash_lapse(kind: str, cause: str, since: float = 0) -> Lapse:
    sentence, remedy = _WORDING[kind]
    return Lapse(sentence.format(cause.rstrip(".")), remedy, mark=short_hash(f"{kind} {since} {cause}"))


def note_crash(home: Home, kind: str, error: BaseException) -> Lapse:
    """Record a crash as far as the home allows. The same one again is no news."""
    crashes = _recent(home)
    cause = discreet_cause(error)
    known_cause, since, _ = crashes.get(kind, ("", 0, 0))
    if known_cause != cause:
        since = now()
    try:
        write_json(layout.HOOK_CRASH.path(home), crashes | {kind: (cause, since, now())})
    except OSError:
        return crash_lapse(kind, cause)
    return crash_lapse(kind, cause, since)


def crash_lapses(home: Home) -> dict[str, Lapse]:
    return {kind: crash_lapse(kind, cause, since) for kind, (cause, since, _) in _recent(home).items()}


def forget_crash(home: Home, kind: str) -> None:
    crashes = _recent(home)
    if not crashes.pop(kind, None):
        return
    if crashes:
        write_json(layout.HOOK_CRASH.path(home), crashes)
    else:
        remove(layout.HOOK_CRASH.path(home))


def _recent(home: Home) -> dict[str, tuple[str, float, float]]:
    """Return each kind's cause, and when it was first and last met."""
    crashes = {}
    for kind, row in read_disposable(layout.HOOK_CRASH.path(home)).items():
        match row:
            case [str(cause), int() | float() as since, int() | float() as last] if kind in _WORDING:
                if now() - last <= _KEPT_DAYS * DAY:
                    crashes[kind] = (cause, since, last)
    return crashes
