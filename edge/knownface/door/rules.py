"""When a person may come in."""

import re
from datetime import date, datetime

import msgspec

from knownface.base.errors import RefusedError

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY, _TIME = "|".join(_DAYS), r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)"
_WINDOW = re.compile(rf"(?:({_DAY})(?:-({_DAY}))? )?{_TIME}-{_TIME}", re.ASCII)
_DAY_MIN = 24 * 60


class Rule(msgspec.Struct, frozen=True):
    hours: str = ""  # such as "Mon-Fri 08:00-18:00, Sat 22:00-02:00", in the device's time zone
    until: date | None = None  # the last day

    def check(self) -> None:
        _windows(self.hours)

    def refusal(self, now: datetime | None) -> str | None:
        """`now` is None while the clock cannot be trusted."""
        if not (self.hours or self.until):
            return None
        if now is None:
            return "the clock is not set"
        if self.until and now.date() > self.until:
            return "access has ended"
        minute = now.weekday() * _DAY_MIN + now.hour * 60 + now.minute
        if self.hours and not any((minute - start) % (7 * _DAY_MIN) < span for start, span in _windows(self.hours)):
            return "outside their hours"
        return None

    def describe(self) -> str:
        return (self.hours or "any time") + (f", until {self.until}" if self.until else "")


def _windows(hours: str) -> list[tuple[int, int]]:
    """Each as its first minute in the week, and its length."""
    windows = []
    for text in hours.split(",") if hours else ():
        found = _WINDOW.fullmatch(re.sub(r" ?[-\u2013] ?", "-", " ".join(text.lower().split())))
        if not found or len(hours) > 200 or found.group(3, 4) == found.group(5, 6):
            raise RefusedError(f"cannot read the hours {text.strip()[:40]!r}; write them like 'Mon-Fri 08:00-18:00'")
        first, last = _DAYS.index(found[1] or "mon"), _DAYS.index(found[2] or found[1] or "sun")
        start, end = int(found[3]) * 60 + int(found[4]), int(found[5]) * 60 + int(found[6])
        span = end - start if end >= start else end - start + _DAY_MIN
        windows += [((first + n) % 7 * _DAY_MIN + start, span) for n in range((last - first) % 7 + 1)]
    return windows
