"""The time. Everything asks here, so that `CHAIN_NOW` can replay a history."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

DAY = 86_400
_SECONDS_BY_INITIAL = {"h": 3600, "d": DAY, "w": 7 * DAY, "m": 30 * DAY, "y": 365 * DAY}
_NO_YEAR = 1904  # for a text that gives no year: it is before 1970, and so refused
# Hours from UTC, of the abbreviations that have one common meaning. CST, IST and BST have several.
_ZONES = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}


def now() -> float:
    fixed = os.environ.get("CHAIN_NOW")
    moment = parse_time(fixed) if fixed else None
    return moment.timestamp() if moment else time.time()


def now_utc() -> datetime:
    from datetime import UTC, datetime

    return datetime.fromtimestamp(now(), UTC)


def iso(moment: float | datetime | None = None) -> str:
    """Return ISO 8601 in UTC with milliseconds, which sorts as text. The default is now."""
    if moment is None:
        moment = now()
    seconds = moment if isinstance(moment, int | float) else moment.timestamp()
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{milliseconds:03d}Z"


def parse_time(text: str) -> datetime | None:
    """Read a time in any usual spelling, or return None if it is unreadable or ambiguous. No zone means UTC."""
    from datetime import UTC

    try:
        moment = _parse(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment if 1970 <= moment.year < 9999 else None


def _parse(text: str) -> datetime:
    from datetime import datetime

    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        return _parse_loosely(text)


def _parse_loosely(text: str) -> datetime:
    import re
    from datetime import datetime

    from dateutil import parser

    # People and JavaScript mean `GMT+2` as east of Greenwich; dateutil, like POSIX, takes it for west.
    text = re.sub(r"(?i)(?<![a-z])(?:GMT|UTC) ?(?=[+-]\d)", " ", text)
    zone_name = r"\([^()]*\)|\[[^][]*\]|[A-Z]{3,5}"  # after an offset it adds nothing
    text = re.sub(rf"((?: |:\d\d)[+-]\d\d:?\d\d) *(?:{zone_name})\s*$", r"\1", text)
    if re.search(r"\d:\d\d.*[A-Z]{3}[+-]\d", text):
        raise ValueError("the offset could be from UTC or from the named zone")
    moment = parser.parse(text, default=datetime(_NO_YEAR, 1, 1), tzinfos=_offset)
    year_first = text.strip()[:4].isdigit()
    if not year_first and moment != parser.parse(text, dayfirst=True, tzinfos=_offset):
        raise ValueError("day and month could be either way round")
    return moment


def _offset(zone: str | None, seconds: int | None) -> int:
    """Return the seconds from UTC that a text gives, whatever this machine's own zone is."""
    if seconds is not None or zone is None:
        return seconds or 0
    if zone not in _ZONES:
        raise ValueError(f"{zone} is not one zone")
    return _ZONES[zone] * 3600


def time_ago(text: str) -> str | None:
    """Return the UTC time that an age such as `12h`, `30d` or `2 weeks` points to, or that a date gives."""
    import re

    age = re.fullmatch(r"(\d{1,6}) ?(h|hours?|d|days?|w|weeks?|mo|months?|y|years?)", text.strip().lower())
    if age:
        number, unit = age.groups()
        seconds = int(number) * _SECONDS_BY_INITIAL[unit[0]]
        return iso(max(0, now() - seconds))
    moment = None if text.strip().isdecimal() else parse_time(text)
    return iso(moment) if moment else None
