"""Hours as format 1 stored them: text, which was read more widely than its author often meant."""

import re
from contextlib import suppress
from typing import cast

from knownface.door.hours import ANY_TIME, DAYS, Day, Hours, Window, days_from, in_order, with_exceptions
from knownface.door.time_ranges import in_the_afternoon, readings

_DAY, _TIME = "|".join(DAYS), r"(?:[01]?\d|2[0-3]):[0-5]\d|24:00"
_WINDOW = re.compile(rf"(?:({_DAY})(?:-({_DAY}))? )?({_TIME})-({_TIME})", re.ASCII)
_MAX_CHARS = 200
_DAWN = 5 * 60


def migrate_hours(text: str) -> Hours:
    """Never wider than they were. A window with no days takes those before it, and 9:00-5:00 ends at 17:00.

    1:00-5:00 is dropped, as it opened at night for someone who surely meant the afternoon. In 'Mon-Sun 08:00-22:00,
    Sun 10:00-16:00', Sunday keeps only its own window.
    Text that format 1 would have refused, as a waiting change can hold, never opens.
    """
    if not text:
        return ANY_TIME
    if len(text) > _MAX_CHARS:
        return ()
    days, windows = DAYS, list[Window]()
    for part in text.split(","):
        found = _WINDOW.fullmatch(re.sub(r" ?[-\u2013] ?", "-", " ".join(part.title().split())))
        if not found or found[3].zfill(5) == found[4].zfill(5):
            return ()
        first, last, start, end = found.groups()
        if first:
            days = days_from(cast(Day, first), cast(Day, last or first))
        own = days
        if start == "24:00":
            own, start = in_order(DAYS[DAYS.index(day) - 6] for day in days), "00:00"
        with suppress(ValueError):  # 24:00-00:00 was never open
            narrower, *others = readings(start, end)
            window, is_sure = Window(own, *narrower), all(other[0] == narrower[0] for other in others)
            if (window.start >= _DAWN or is_sure) and not (windows and in_the_afternoon(windows[-1], window)):
                windows.append(window)
    return with_exceptions(tuple(windows))
