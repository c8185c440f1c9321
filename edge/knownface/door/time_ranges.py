"""What a typed range of times, such as 9-5 or 8am-6pm, can mean."""

import re
from dataclasses import dataclass

from knownface.door.hours import DAY_MIN, LONGEST_NIGHT_MIN, Window

_EARLY, _NOON = 8 * 60, 12 * 60
TIME = r"(?:noon|midday|midnight|\d{1,2}(?:[:.h]?\d\d(?::00)?)?(?!\d)(?: ?(?:[ap]\.?m\.?|[ap]|hrs|h)(?![a-z]))?)"
_WORDS = {"noon": "12pm", "midday": "12pm", "midnight": "12am"}
_PARTS = re.compile(r"(\d{1,2}?)(?:[:.h]?(\d\d)(?::00)?)?(?![\d:]|[.h]\d) ?([ap])?", re.ASCII)

Span = tuple[int, int]  # as a window's start and end


@dataclass(frozen=True)
class _Time:
    minute: int
    sure: bool  # it has am or pm, or an hour that a 12-hour clock lacks
    padded: bool  # as 05:00, which suggests a 24-hour clock
    worded: bool
    bare: bool  # only an hour

    @property
    def either(self) -> list[int]:
        return [self.minute] if self.sure else [self.minute % _NOON, self.minute % _NOON + _NOON]


def _time(text: str) -> _Time:
    found = _PARTS.match(_WORDS.get(text, text))
    assert found
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or hour * 60 + minute > DAY_MIN or (half and not 1 <= hour <= 12):
        raise ValueError(f"{text!r} is not a time of day")
    if half:
        hour = hour % 12 + 12 * (half == "p")
    sure = bool(half) or not 1 <= hour <= 12
    return _Time(hour * 60 + minute, sure, found[1].startswith("0"), bool(half), not found[2])


def _span(start: int, end: int) -> Span:
    start %= DAY_MIN
    return start, end if end > start else end + DAY_MIN


def readings(first: str, last: str, next_day: bool = False) -> list[Span]:
    """One span, or two where the range is ambiguous. Of two that begin together, the shorter comes first.

    Raises ValueError for what is no range of times.
    """
    start, end = _time(first), _time(last)
    literal = _span(start.minute, end.minute)
    if start.minute == DAY_MIN:
        raise ValueError("a window cannot begin at 24:00, which is 00:00 of the next day")
    if next_day:
        if end.minute > start.minute:
            raise ValueError("a window cannot last over 24 hours")
        return [literal]
    if (start.worded and len(end.either) > 1) or (end.worded and len(start.either) > 1):
        spans = (_span(a, b) for a in start.either for b in end.either)
        shortest = min(spans, key=lambda span: span[1] - span[0])  # 1-5pm, or 9am-5
        if any(time.padded and not time.sure for time in (start, end)):  # 07:00-09:00 pm, or 08:00-midnight
            return [literal] if shortest == literal or {first, last} & _WORDS.keys() else [shortest, literal]
        if any(text.startswith("12") and "a" in text for text in (first, last)):  # 10-12am is as often the morning
            return [_span(*((minute + _NOON) % DAY_MIN for minute in shortest)), shortest]
        return [shortest]
    if end.minute <= start.minute:
        afternoon = end.minute + _NOON
        on_24_hour_clock = start.minute >= 13 * 60 and end.padded
        if not (end.sure or on_24_hour_clock) and start.minute < afternoon:
            return [(start.minute, afternoon), literal]
        if end.minute == start.minute:
            raise ValueError("it begins and ends at the same time")
    elif not (start.sure or start.padded or end.sure or end.padded):
        # Few doors open at 1 in the morning, and a club's 8-10 is as often the evening. 9-12 is the morning.
        early = start.minute < _EARLY or (start.bare and start.minute < 10 * 60 and end.minute < _NOON)
        if early and end.minute <= _NOON:
            return [literal, (start.minute + _NOON, end.minute + _NOON)]
    return [literal]


def in_the_afternoon(before: Window, window: Window) -> Window | None:
    """What a window more likely means that steps back from the one before it, as in 08:00-12:00, 01:00-05:00."""
    start, end = window.start + _NOON, window.end + _NOON
    steps_back = window.days == before.days and 60 <= window.start < min(before.start, _EARLY)
    return Window(window.days, start, end) if steps_back and before.end <= start and end <= DAY_MIN else None


def likely_meant(first: str, last: str, span: Span) -> Span | None:
    """The shorter span behind a common slip: 12am for noon, 12pm for midnight, am for pm, or the two ends swapped."""
    start, end = span
    twelve = [text.startswith("12") and _time(text).worded for text in (first, last)]
    overlong = end > DAY_MIN and end - start > LONGEST_NIGHT_MIN
    if end - start <= _NOON:
        return None
    if twelve[0] and start < _NOON:
        return (start + _NOON, end) if end <= DAY_MIN else None
    if twelve[1] or (overlong and end - DAY_MIN < _NOON and start < _NOON):
        return start, end - _NOON
    if not overlong:
        return None
    return (start - _NOON, end - DAY_MIN) if _time(first).worded else (min(end - DAY_MIN, start - 1), start)
