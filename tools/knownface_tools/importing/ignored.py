"""Whether what a sheet says in the columns that we ignore looks like a limit, which a grant would then leave out."""

import difflib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

from knownface.base.errors import RefusedError
from knownface.door.dates import read_date
from knownface.door.typed_hours import read_hours

_SAMPLE = 50  # cells of a column
_HEADINGS = {
    "until": r"till?\b|\bexp(ir|\b)|\bend(s|ing|date)?\b|last day|valid|thr(u|ough)|finish|renew|lapse|leaving"
    r"|^(paid |paid up )?to( date)?$",
    "from": r"\bfrom\b|start|begin|first day",
    "hours": r"hour|\btimes?\b|schedule",
    "group": r"group",
}
_WEEKDAY = re.compile(r"(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?")
_ADMITS = re.compile(r"(is )?(active( member)?|allowed|(door )?access|enabled)\??")
_STANDING = re.compile(r"status|\bstate\b|^member(ship)?$")
_BARRED = re.compile(
    r"inactive|not active|lapsed|suspended|expired|cancell?ed|banned|blocked|resigned|revoked|terminated"
)
_GONE = re.compile(r"left$|former|ex-")  # only in a column of their standing, as they are common words
_NO = ("no", "n", "none", "never", "n/a", "0", "-", "false", "falsch", "faux", "falso", "onwaar")  # Excel translates


def check_columns(known: Sequence[str], ignored: Mapping[str, Sequence[str]]) -> None:
    """`ignored` has each such column's cells, as a heading in another language says nothing to us."""
    for heading, every_cell in ignored.items():
        cells = list(dict.fromkeys(every_cell))[:_SAMPLE]
        if _WEEKDAY.fullmatch(heading) or (
            re.search(r"\b(week)?days?\b", heading) and any(map(_reads_as_hours, cells))
        ):
            raise _refusal(heading, "put the days in the column 'hours', as in 'Mon-Fri 08:00-18:00', and remove it")
        for column in _HEADINGS:
            if column not in known and _stands_for(column, heading, cells):
                raise _refusal(heading, f"call it {column!r}, or else remove it")


def objection(cells: Mapping[str, str]) -> str | None:
    """The cell of a row, by its heading, that says that they are not to come in."""
    for heading, cell in cells.items():
        said = cell.lower()
        answers = _ADMITS.fullmatch(heading) if said in _NO else _BARRED.fullmatch(heading.rstrip("?"))
        if (
            answers
            or _BARRED.match(said)
            or (_STANDING.search(heading) and (_BARRED.search(said) or _GONE.match(said)))
        ):
            return f"{heading}: {cell}"
    return None


def is_hours(cell: str) -> bool:
    """With a time in it. Digits alone may be a telephone number."""
    return any(map(str.isdigit, cell)) and _reads_as_hours(cell)


def _reads_as_hours(cell: str) -> bool:
    """Even as ambiguous ones."""
    try:
        return any(c.isalpha() or c == ":" for c in cell) and bool(read_hours(cell))
    except RefusedError as error:
        return "could mean" in str(error)


def _stands_for(column: str, heading: str, cells: list[str]) -> bool:
    if re.search(_HEADINGS[column], heading):
        return True
    if column == "hours":
        return any(map(is_hours, cells))
    misspelt = bool(difflib.get_close_matches(heading, [column], cutoff=0.75))
    if column == "group":
        return misspelt
    days = list(filter(None, map(_day_in, cells)))
    # A day of birth or of joining is never still to come.
    return bool(days) and (misspelt or (column == "until" and max(days) > date.today()))


def _day_in(cell: str) -> date | None:
    """A year such as 65 is read as 2065, so it counts only if it is near."""
    for order in () if cell.isdigit() else ("day-first", "month-first"):
        with suppress(RefusedError):
            day = read_date(cell, order)
            return day if str(day.year) in cell or day.year < date.today().year + 5 else None
    return None


def _refusal(heading: str, fix: str) -> RefusedError:
    return RefusedError(f"the column {heading[:40]!r} would be ignored, and looks as if it limits access; {fix}")
