"""Moments and days as people type them for --since and --until, in this computer's time zone."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta

from knownface.base.errors import RefusedError
from knownface.door.dates import read_date

_UNITS_S = {"minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": 86400, "weeks": 7 * 86400}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def read_period(text: str) -> tuple[int, int]:
    """Its first second and the one after its last, in Unix time. A day or a minute is the whole of it."""
    plain = " ".join(text.lower().split())
    if ago := re.fullmatch(r"(\d{1,6}) ?([a-z]+)(?: ago)?|now", plain):
        units = [seconds for name, seconds in _UNITS_S.items() if name.startswith(ago[2] or "m")]
        if units:
            return _from(time.time() - int(ago[1] or 0) * units[0])
    try:
        if ":" not in plain:
            midnight = datetime.combine(_day(plain), datetime.min.time())
            return int(midnight.timestamp()), int((midnight + timedelta(1)).timestamp())
        length_s = 1 if re.search(r"\d:\d\d:\d\d", plain) else 60
        with suppress(ValueError):
            return _from(datetime.fromisoformat(plain.upper()).timestamp(), length_s)
        day, _, clock = plain.rpartition(" ")
        moment = datetime.combine(_day(day or "today"), datetime.strptime(clock, "%H:%M").time())
        return _from(moment.timestamp(), length_s)
    except (ValueError, OverflowError, OSError):
        raise RefusedError(f"cannot read the time {text[:60]!r}; write it as 'YYYY-MM-DD HH:MM'") from None


def _from(unix_time: float, length_s: int = 1) -> tuple[int, int]:
    return int(unix_time), int(unix_time) + length_s


def _day(text: str) -> date:
    """'tuesday' and 'last tuesday' are both the latest one before today."""
    today, word = date.today(), text.removeprefix("last ")
    if text in ("today", "yesterday"):
        return today - timedelta(text == "yesterday")
    for weekday, name in enumerate(_WEEKDAYS):
        if len(word) >= 3 and name.startswith(word):
            return today - timedelta((today.weekday() - weekday) % 7 or 7)
    return read_date(text)
