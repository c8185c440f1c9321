"""Dates as people and spreadsheets write them. One that can be read in two ways is refused, with both readings."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

from knownface.base.errors import RefusedError

Order = Literal["day-first", "month-first"]

_MAX_CHARS = 60
_YEARS = range(1970, 10_000)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_MIDNIGHT = re.compile(r"[ t](0?0:00(:00(\.0+)?)?z?|12:00(:00)? am)$")  # a spreadsheet's date with no time
_WORDED = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_NUMBERED: dict[Order, tuple[str, ...]] = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
}


def read_date(text: str, order: Order | None = None, fix: str = "write it as YYYY-MM-DD") -> date:
    """`order` settles what 01/02/2027 means."""
    plain = _MIDNIGHT.sub("", _WEEKDAY.sub("", " ".join(text.lower().split())[:_MAX_CHARS]))
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", plain)
    words = [word[:3] if word.isalpha() else word for word in re.split(r"[-/., ]+", plain) if word]
    forms = [*_WORDED, *(form for name, some in _NUMBERED.items() if order in (None, name) for form in some)]
    if not order and re.fullmatch(r"\d\d-\d\d-\d\d", plain):
        forms.append("%y %m %d")
    found = set()
    for form in forms if len(words) == 3 or len(plain) == 8 else ():
        with suppress(ValueError):
            found.add(datetime.strptime(" ".join(words), form).date())
    days = sorted(day for day in found if day.year in _YEARS)
    shown = repr(text.strip()[:_MAX_CHARS])
    if not days:
        raise RefusedError(f"cannot read the date {shown}; write it as YYYY-MM-DD")
    if len(days) > 1:
        both = " or ".join(f"{day.day} {day:%B %Y}" for day in days)
        raise RefusedError(f"the date {shown} is ambiguous: it could be {both}; {fix}")
    return days[0]
