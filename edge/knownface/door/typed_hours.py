"""Hours as people type them. What can be read in two ways is refused, with both readings."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import combinations, groupby, pairwise

from knownface.base.errors import RefusedError
from knownface.door.hours import (
    ANY_TIME,
    DAY_MIN,
    DAYS,
    MAX_WINDOWS,
    Day,
    Hours,
    Window,
    days_from,
    describe,
    describe_days,
    describe_times,
    in_order,
    week_of,
    with_exceptions,
)
from knownface.door.time_ranges import TIME, Span, in_the_afternoon, likely_meant, readings

_MAX_CHARS = 1500
_NAMES = ("mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays")
_TO = r" ?(?:-+|\b(?:to|till?|until|through|thru)\b) ?"
_TOKEN = re.compile(
    r"(?P<always>24 ?[/x] ?7\b|(?:any ?time|always|all (?:day|hours)|24 ?(?:hours|hrs|h))\b(?! ?-))"
    rf"|(?P<start>{TIME}){_TO}(?P<end>{TIME})(?P<next_day> \(?next day\b\)?)?"
    r"|(?P<weekdays>(?:week|work) ?days?\b)|(?P<weekend>week ?ends?\b)|(?P<daily>(?:daily|(?:every|any) ?day)\b)"
    r"|[ ,;/&+:]|(?:and|on|from|at|every|only)\b"
    rf"|(?P<days>[a-z]+\.?(?:{_TO}[a-z]+\.?)*)",
    re.ASCII,
)
_SETS = {"weekdays": DAYS[:5], "weekend": DAYS[5:], "daily": DAYS}

_Run = tuple[tuple[Day, ...], list[Span]]  # neighbouring days, or else neighbouring times


class _AmbiguousError(Exception):
    """Its arguments are the part in doubt and its two readings."""


def read_hours(text: str) -> Hours:
    """Times belong to the days before them, or to the days after them where the text begins with a time."""
    if len(text) > _MAX_CHARS:
        raise RefusedError(f"the hours are over {_MAX_CHARS} characters long; write them shorter")
    typed = " ".join(text.split())
    plain = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", typed).lower())
    try:
        hours = _arrange(_runs(plain))
        if not re.search(r"\d ?a\.?m", plain):
            _check_none_steps_back(hours)
        if week_of(narrower := with_exceptions(hours)) != week_of(hours):
            raise _AmbiguousError("", describe(narrower), describe(hours))
    except _AmbiguousError as doubt:
        part, one, other = doubt.args
        raise RefusedError(
            f"{part or typed!r} in the hours could mean {one!r} or {other!r}; write the one that you mean"
        ) from None
    except ValueError as error:
        raise RefusedError(
            f"cannot read the hours {typed[:60]!r}: {error}; write them like 'Mon-Fri 08:00-18:00', or 'any time'"
        ) from None
    return ANY_TIME if week_of(hours) == week_of(ANY_TIME) else hours


def _runs(text: str) -> list[_Run]:
    runs = []
    for _, neighbours in groupby(_tokens(text), key=lambda token: bool(token[0])):
        days, spans = zip(*neighbours, strict=True)
        times = list(dict.fromkeys(span for some in spans for span in some))
        _check_none_narrows(set(days), times)
        runs.append((in_order(day for some in days for day in some), times))
    _check_one_order(text)
    return runs


def _check_none_narrows(days: set[tuple[Day, ...]], times: list[Span]) -> None:
    """In 'daily Mon-Fri' or 'any time from 9 to 17', one part narrows the other. Adding them up would open too much."""
    for few, many in combinations(sorted(days, key=lambda some: (len(some), some)), 2):
        if set(few) < set(many):
            raise _AmbiguousError("", describe_days(few), describe_days(many))
    for short, long in combinations(sorted(times, key=lambda span: span[1] - span[0]), 2):
        if long[0] <= short[0] and short[1] <= long[1]:
            raise _AmbiguousError("", describe_times(*short), describe_times(*long))


def _check_none_steps_back(hours: Hours) -> None:
    for before, window in pairwise(hours):
        if meant := in_the_afternoon(before, window):
            raise _AmbiguousError("", describe((before, meant)), describe((window, before)))


def _check_one_order(text: str) -> None:
    """In 'Mon 9-17, 18-20 Sat, Sun 10-12', Saturday's times would otherwise go to Monday."""
    parts = (
        [days for days, _ in groupby(bool(token[0]) for token in _tokens(part))] for part in re.split("[,;]", text)
    )
    if {(True, False), (False, True)} <= set(map(tuple, parts)):
        raise ValueError("some days stand before their times and others after")


def _tokens(text: str) -> Iterator[_Run]:
    at = 0
    while at < len(text):
        found = _TOKEN.match(text, at)
        if not found:
            raise ValueError(f"{text[at:][:20]!r} is neither a day nor a range of times")
        at = found.end()
        if found["always"]:
            yield (), [(0, DAY_MIN)]
        elif found["start"]:
            spans = readings(found["start"], found["end"], bool(found["next_day"]))
            if not (spans[1:] or found["next_day"]) and (meant := likely_meant(found["start"], found["end"], spans[0])):
                spans.insert(0, meant)
            if len(spans) > 1:
                raise _AmbiguousError(found[0], *(describe_times(*span) for span in spans))
            yield (), spans
        elif found["days"]:
            yield _days(found["days"]), []
        elif found.lastgroup:
            yield _SETS[found.lastgroup], []


def _days(text: str) -> tuple[Day, ...]:
    days = [_day(word.rstrip(".")) for word in re.split(_TO, text)]
    if len(days) > 2:
        raise _AmbiguousError(text, ",".join(days), f"{days[0]}-{days[-1]}")
    if len(days) == 2 and days[0] == days[1]:
        raise _AmbiguousError(text, days[0], describe_days(DAYS))
    return days_from(days[0], days[-1])


def _day(word: str) -> Day:
    fits = [day for day, name in zip(DAYS, _NAMES, strict=True) if name.startswith(word) or word == f"{name[:3]}s"]
    if not (word and fits):
        raise ValueError(f"{word[:20]!r} is not a day")
    if len(fits) > 1:
        raise _AmbiguousError(word, *fits)
    return fits[0]


def _arrange(runs: list[_Run]) -> Hours:
    days, times = [run[0] for run in runs if run[0]], [run[1] for run in runs if run[1]]
    all_day = [(0, DAY_MIN)]
    if not runs:
        raise ValueError("they name no day and no time")
    if len(runs) == 1:
        return _windows(days or [DAYS], times or [all_day])
    if len(days) > len(times):  # Mon-Fri 8-18, Sat
        one, other = _windows(days, [*times, all_day]), _windows(days, [*times, times[-1]])
    elif len(days) < len(times):  # 8-18, Sat 10-14
        one, other = _windows([DAYS, *days], times), _windows([days[0], *days], times)
    else:
        return _windows(days, times)
    if week_of(one) != week_of(other):
        raise _AmbiguousError("", describe(one), describe(other))
    return one


def _windows(days: list[tuple[Day, ...]], times: list[list[Span]]) -> Hours:
    windows = dict.fromkeys(Window(some, *span) for some, spans in zip(days, times, strict=True) for span in spans)
    if len(windows) > MAX_WINDOWS:
        raise ValueError(f"they have over {MAX_WINDOWS} windows")
    return tuple(windows)
