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
        from dateutil import parser

    moment = parser.parse(text, default=datetime(_NO_YEAR, 1, 1))
    year_first = text.strip()[:4].isdigit()
    if not year_first and moment != parser.parse(text, dayfirst=True):
        raise ValueError("day and month could be either way round")
    return moment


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
