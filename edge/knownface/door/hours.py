"""The hours of a week in which someone may come in."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import combinations, groupby
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

Day = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
DAYS: tuple[Day, ...] = get_args(Day)
DAY_MIN = 24 * 60
MAX_WINDOWS = 32
LONGEST_NIGHT_MIN = 18 * 60  # a longer window past midnight is more often a slip, unless it says "next day"
_WEEK_MIN = 7 * DAY_MIN


class Window(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Times are minutes after the midnight that begins each of its days, so an `end` over 1440 is on the next day."""

    days: Annotated[tuple[Day, ...], Meta(min_length=1, max_length=7)]
    start: Annotated[int, Meta(ge=0, lt=DAY_MIN)]
    end: int

    def __post_init__(self) -> None:
        if not self.start < self.end <= self.start + DAY_MIN:
            raise ValueError("a window lasts from a minute to 24 hours")

    def describe(self) -> str:
        return f"{describe_days(self.days)} {describe_times(self.start, self.end)}"


Hours = Annotated[tuple[Window, ...], Meta(max_length=MAX_WINDOWS)]
ANY_TIME: Hours = (Window(DAYS, 0, DAY_MIN),)


def days_from(first: Day, last: Day) -> tuple[Day, ...]:
    """A range may pass the end of the week, as Fri-Mon does."""
    start = DAYS.index(first)
    return in_order(DAYS[(start + n) % 7] for n in range((DAYS.index(last) - start) % 7 + 1))


def in_order(days: Iterable[Day]) -> tuple[Day, ...]:
    return tuple(sorted(set(days), key=DAYS.index))


def week_of(hours: Hours) -> int:
    """A bit for each minute of the week that is open, so that hours compare however they were written."""
    bits = 0
    for window in hours:
        for day in window.days:
            bits |= ((1 << (window.end - window.start)) - 1) << (DAYS.index(day) * DAY_MIN + window.start)
    return (bits | bits >> _WEEK_MIN) & ((1 << _WEEK_MIN) - 1)


def shared(one: Hours, other: Hours) -> Hours:
    """The times that lie in both. Where one lies inside the other, it is given as it was written."""
    both = week_of(one) & week_of(other)
    for hours in (one, other):
        if week_of(hours) == both:
            return hours
    return hours_of(both)


def hours_of(week: int) -> Hours:
    """From the bits that `week_of` gives."""
    minutes, days = f"{week:0{_WEEK_MIN}b}"[::-1], defaultdict[tuple[int, int], list[Day]](list)
    for n, day in enumerate(DAYS):
        for run in re.finditer("1+", minutes[n * DAY_MIN :][:DAY_MIN]):
            days[run.span()].append(day)
    return tuple(Window(tuple(some), *span) for span, some in days.items())


def exception_in(hours: Hours) -> tuple[Window, Window] | None:
    """A window, and one on some of its days that may be meant to take its place, as in 'daily 8-22, Sun 10-16'."""
    for earlier, later in combinations(hours, 2):
        usual, special = (later, earlier) if set(earlier.days) < set(later.days) else (earlier, later)
        overlap = min(usual.end, special.end) - max(usual.start, special.start)
        if usual.days != special.days and set(usual.days) & set(special.days) and 0 < overlap < usual.end - usual.start:
            return usual, special
    return None


def with_exceptions(hours: Hours) -> Hours:
    """The narrower reading, in which each such window does take the other's place."""
    while found := exception_in(hours):
        usual, special = found
        rest = Window(in_order(set(usual.days) - set(special.days)), usual.start, usual.end)
        hours = tuple(rest if one is usual else one for one in hours)
    return hours


def is_open(hours: Hours, moment: datetime) -> bool:
    return bool(week_of(hours) >> (moment.weekday() * DAY_MIN + moment.hour * 60 + moment.minute) & 1)


def opens_on(hours: Hours, weekday: int) -> bool:
    return bool(week_of(hours) >> (weekday * DAY_MIN) & ((1 << DAY_MIN) - 1))


def describe(hours: Hours) -> str:
    """In words that have one reading, and that `read_hours` takes back."""
    hours = hours_of(week_of(hours)) if exception_in(hours) else hours
    runs = (sorted(run, key=lambda window: window.start) for _, run in groupby(hours, lambda window: window.days))
    return "any time" if hours == ANY_TIME else ", ".join(one.describe() for run in runs for one in run) or "never"


def describe_days(days: tuple[Day, ...]) -> str:
    if set(days) == set(DAYS):
        return "every day"
    firsts = [day for n, day in enumerate(DAYS) if day in days and DAYS[n - 1] not in days]
    runs = []
    for first in firsts:
        last = first
        while (following := DAYS[(DAYS.index(last) + 1) % 7]) in days:
            last = following
        runs.append(first if first == last else f"{first}-{last}")
    return ",".join(runs)


def describe_times(start: int, end: int) -> str:
    """'next day' is added where the end could be taken for a time of the same day."""
    overnight = end > DAY_MIN
    shown = end - DAY_MIN * overnight
    text = "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in (start, shown))
    plain = start >= 13 * 60 and shown < 10 * 60 and end - start <= LONGEST_NIGHT_MIN
    return f"{text} next day" if overnight and not plain else text
