"""The time. Everything asks here, so that `CHAIN_NOW` can replay a history."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

DAY = 86_400


def now() -> float:
    fixed = os.environ.get("CHAIN_NOW")
    moment = parse_time(fixed) if fixed else None
    return moment.timestamp() if moment else time.time()


def now_utc() -> datetime:
    from datetime import UTC, datetime

    return datetime.fromtimestamp(now(), UTC)


def iso(moment: float | datetime | None = None) -> str:
    """ISO 8601 in UTC with milliseconds, which sorts as text. The default is now."""
    if moment is None:
        moment = now()
    seconds = moment if isinstance(moment, int | float) else moment.timestamp()
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{milliseconds:03d}Z"


def parse_time(text: str) -> datetime | None:
    """A time in any usual spelling, as UTC, which is also what no zone means. None if unreadable or ambiguous."""
    from datetime import UTC, datetime

    try:
        try:
            moment = datetime.fromisoformat(text.strip())
        except ValueError:
            from dateutil import parser

            moment = parser.parse(text, default=datetime(1904, 1, 1))
            year_first = text.strip()[:4].isdigit()
            if moment.year == 1904 or not (year_first or moment == parser.parse(text, dayfirst=True)):
                return None
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment if 1970 <= moment.year < 9999 else None


def time_ago(text: str) -> str | None:
    """The UTC time that an age such as `12h`, `30d` or `2 weeks` points to, or that a date gives."""
    import re

    age = re.fullmatch(r"(\d{1,6}) ?(h|hours?|d|days?|w|weeks?|mo|months?|y|years?)", text.strip().lower())
    if age:
        seconds = {"h": 3600, "d": DAY, "w": 7 * DAY, "m": 30 * DAY, "y": 365 * DAY}[age[2][0]]
        return iso(max(0, now() - int(age[1]) * seconds))
    moment = None if text.strip().isdecimal() else parse_time(text)
    return iso(moment) if moment else None
