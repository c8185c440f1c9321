"""Whether what a sheet says in the columns that we ignore looks like a limit, which a grant would then leave out."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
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
_DAYS = re.compile(  # a limit even beside a column of hours
    r"\b(week)?days?\b(?<!first day)(?<!last day)|^(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?$"
)
_ADMITS = re.compile(r"\b(active|allowed|access|enabled)\b")
_BARRED = re.compile(
    r"\b(inactive|not active|lapsed|suspended|expired|cancell?ed|banned|blocked|resigned|revoked|terminated)\b|^left$"
)
_NO = ("no", "n", "false", "0", "-", "falsch", "faux", "falso", "onwaar")  # spreadsheets translate FALSE


def check_columns(known: Sequence[str], ignored: Mapping[str, Sequence[str]]) -> None:
    """`ignored` has each such column's cells, as a heading in another language says nothing to us."""
    for heading, cells in ignored.items():
        if _DAYS.search(heading):
            raise _refusal(heading, "put the days in the column 'hours', as in 'Mon-Fri 08:00-18:00', and remove it")
        for column in (column for column in _HEADINGS if column not in known):
            named = re.search(_HEADINGS[column], heading) or difflib.get_close_matches(heading, [column], cutoff=0.75)
            if named or _holds(column, list(dict.fromkeys(cells))[:_SAMPLE]):
                raise _refusal(heading, f"call it {column!r}, or else remove it")


def objection(cells: Mapping[str, str]) -> str | None:
    """The cell of a row, by its heading, that says that they are not to come in."""
    for heading, cell in cells.items():
        answers = _ADMITS.search(heading) if cell.lower() in _NO else _BARRED.fullmatch(heading.rstrip("?"))
        if answers or _BARRED.search(cell.lower()):
            return f"{heading}: {cell}"
    return None


def is_hours(cell: str) -> bool:
    """Even ambiguous ones. Digits alone may be a telephone number."""
    try:
        return any(map(str.isdigit, cell)) and any(c.isalpha() or c == ":" for c in cell) and bool(read_hours(cell))
    except RefusedError as error:
        return "could mean" in str(error)


def _holds(column: str, cells: Iterable[str]) -> bool:
    return any(map(is_hours, cells)) if column == "hours" else column == "until" and any(map(_is_to_come, cells))


def _is_to_come(cell: str) -> bool:
    """A day of birth or of joining never is. A year such as 65 is read as 2065, so it counts only if it is near."""
    for order in ("day-first", "month-first"):
        with suppress(RefusedError):
            day = read_date(cell, order)
            plain = not cell.isdigit() and (str(day.year) in cell or day.year < date.today().year + 5)
            return plain and day > date.today()
    return False


def _refusal(heading: str, fix: str) -> RefusedError:
    return RefusedError(f"the column {heading[:40]!r} would be ignored, and looks as if it limits access; {fix}")
