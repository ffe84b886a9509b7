"""Learnings that the user has lifted on this machine for a while."""

import os
import re

from hub.errors import HubError, Invalid
from hub.home.clock import DAY, now
from hub.home.files import Lock, read_json, write_json
from hub.home.paths import Home

_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": DAY, "weeks": 7 * DAY}
_LONGEST = 365 * DAY


def muted(home: Home) -> dict[str, float]:
    """When each mute ends, by `<source>:<id>`."""
    try:
        ends = read_json(_file(home), {})
    except (HubError, OSError):
        return {}
    return {key: end for key, end in ends.items() if isinstance(end, int | float) and now() < end < 2**37}


def mute(home: Home, key: str, seconds: float) -> float:
    """Returns when the mute ends. No time at all lifts it."""
    end = now() + seconds
    with Lock(os.path.join(home.state, "muted.lock")):
        write_json(_file(home), muted(home) | {key: end})
    return end


def parse_duration(text: str) -> float:
    """Seconds, from `90s`, `30m`, `1h30m`, `2 days` and the like."""
    part = r"(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)\s*"
    typed = text.strip().lower()
    seconds = 0.0
    for number, unit in re.findall(part, typed) if re.fullmatch(f"(?:{part})+", typed) else ():
        sizes = [size for name, size in _UNITS.items() if name.startswith(unit)]
        seconds += float(number) * sizes[0] if sizes else float("inf")
    if not 0 < seconds <= _LONGEST:
        remedy = "Give a time such as 30m, 1h or 7d. To be rid of a learning for good, use `chain retire`."
        raise Invalid("invalid_duration", f"{text!r} is not a time between a second and a year.", remedy)
    return seconds


def _file(home: Home) -> str:
    return os.path.join(home.state, "muted.json")
