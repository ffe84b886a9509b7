"""Learnings that the user has lifted on this machine for a while."""

from hub.errors import Invalid
from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.files import read_disposable, write_json
from hub.home.light import re
from hub.home.paths import Home

_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": DAY, "weeks": 7 * DAY}
_LONGEST = 365 * DAY
_PART = r"(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)\s*"


def muted(home: Home) -> dict[str, float]:
    """Return when each mute ends, by the rule's key."""
    ends = read_disposable(layout.MUTED.path(home))
    return {key: end for key, end in ends.items() if isinstance(end, int | float) and now() < end < 2**37}


def mute(home: Home, key: str, seconds: float) -> float:
    """Mute a rule and return when that ends. Zero seconds lift a mute."""
    end = now() + seconds
    with layout.MUTED_LOCK.lock(home):
        write_json(layout.MUTED.path(home), muted(home) | {key: end})
    return end


def parse_duration(text: str) -> float:
    """Return the seconds in `90s`, `30m`, `1h30m`, `2 days` and the like."""
    typed = text.strip().lower()
    seconds = 0.0
    if re.fullmatch(f"(?:{_PART})+", typed):
        for number, unit in re.findall(_PART, typed):
            sizes = [size for name, size in _UNITS.items() if name.startswith(unit)]
            seconds += float(number) * sizes[0] if sizes else float("inf")
    if not 0 < seconds <= _LONGEST:
        remedy = "Give a time such as 30m, 1h or 7d. To be rid of a learning for good, use `chain retire`."
        raise Invalid("invalid_duration", f"{text!r} is not a time between a second and a year.", remedy)
    return seconds
