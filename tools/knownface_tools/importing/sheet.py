"""The people in a sheet. A row that cannot be read fails alone, with its line and the cause."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from pathlib import Path

from msgspec import UNSET, UnsetType

from knownface.base.errors import RefusedError
from knownface.base.settings import MAX_PEOPLE
from knownface.door.dates import Order, read_date
from knownface.door.rules import NO_FIRST_DAY, NO_LAST_DAY, RuleChange
from knownface.door.typed_hours import read_hours
from knownface.gallery import names
from knownface_tools.importing import ignored
from knownface_tools.importing.table import Line, Table

MAX_ROWS = 5 * MAX_PEOPLE
_SETTLE_DATES = "write it as YYYY-MM-DD, or add --dates day-first or --dates month-first"


@dataclass(frozen=True)
class Row:
    line: int
    name: str
    group: str | None
    photo: str | None
    rule: RuleChange  # an empty cell keeps what the person has
    doubtful: tuple[str, ...] = field(default=(), compare=False)  # cells that the file's encoding may have changed


@dataclass
class Sheet:
    rows: list[Row] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)  # by line
    ignored: list[str] = field(default_factory=list)  # columns

    def fail(self, row: Row, error: Exception) -> str:
        self.failures[row.line] = f"{row.name!r}: {error}"
        return self.failures[row.line]


def read_sheet(path: Path, order: Order | None = None, grants: bool = False) -> Sheet:
    """With `grants`, the rows are to give access, so no column that may limit it can be ignored."""
    table = Table(path)
    lines = list(islice(table, MAX_ROWS + 1))
    if not 0 < len(lines) <= MAX_ROWS:
        raise RefusedError(f"{path} needs 1 to {MAX_ROWS} rows of people under its header; check the file")
    if grants:
        cells = {h: [line.ignored[h] for line in lines if h in line.ignored] for h in table.ignored}
        ignored.check_columns(table.columns, cells)
    sheet, by_name = Sheet(ignored=table.ignored), defaultdict[str, list[Line]](list)
    for line in lines:
        by_name[names.key(line.cells.get("name", "")) or f"\0{line.number}"].append(line)
    for same in by_name.values():
        name = same[0].cells.get("name", "")[: names.MAX_LENGTH]
        try:
            first, *others = (_row(line, order, table, grants) for line in same)
            if any(replace(other, line=first.line, name=first.name) != first for other in others):
                raise RefusedError("another row has this name too, and says something else; keep one, or rename one")
            sheet.rows.append(first)
        except RefusedError as error:
            sheet.failures |= {line.number: f"{name!r}: {error}" if name else str(error) for line in same}
    return sheet


def _row(line: Line, order: Order | None, table: Table, grants: bool) -> Row:
    cells = line.cells
    if line.stray:
        raise RefusedError(f"{line.stray[:40]!r} is under no heading; put quotes around a cell that has a comma")
    # An unquoted 'Mon,Wed 10-18' would otherwise open all of Monday.
    if more := next(filter(ignored.is_hours, line.after_hours), None):
        raise RefusedError(f"{more[:40]!r} looks like more of the hours; put quotes around them all")
    if "name" not in cells:
        raise RefusedError("the name is missing; fill it in")
    hours = read_hours(cells["hours"]) if "hours" in cells else UNSET
    until, first = _day(cells.get("until"), order, NO_LAST_DAY), _day(cells.get("from"), order, NO_FIRST_DAY)
    rule = RuleChange(hours, until, first)
    rule.applied_to(None)
    if grants and not rule.is_past and (objection := ignored.objection(line.ignored)):
        raise RefusedError(
            f"an ignored column says {objection[:60]!r}, so their access stays as it is; "
            "to end it, give an 'until' that has passed, and to let them in, clear that cell"
        )
    group = names.clean(cells["group"]) if names.key(cells.get("group", "none")) != "none" else None
    name = names.clean(cells["name"])
    doubtful = tuple(text for text in (name, group) if text and table.may_have_changed(text))
    return Row(line.number, name, group, cells.get("photo"), rule, doubtful)


def _day(cell: str | None, order: Order | None, lifting: tuple[str, ...]) -> date | UnsetType | None:
    if cell is None:
        return UNSET
    return None if cell.lower() in lifting else read_date(cell, order, _SETTLE_DATES)
