"""A CSV file as spreadsheets save it, as rows of cells under the columns that we know."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from knownface.base.errors import RefusedError
from knownface.gallery import names

COLUMNS = ("name", "group", "from", "until", "hours", "photo")
MAX_BYTES = 4 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Excel's "CSV UTF-8", "Unicode Text" and plain "CSV"
_HEADER_WITHIN = 30  # lines, as a title may stand above it
# Windows' Western, Central European and Turkish code pages agree on these. A run of them may be another alphabet.
_DOUBTFUL = re.compile(r"[^ -~ÁÂÄÇÉËÍÎÓÔÖÚÜßáâäçéëíîóôöúü]|[^ -~]{3}|^[^A-Za-z]*[^ -~][^A-Za-z]*$")


@dataclass(frozen=True)
class Line:
    number: int
    cells: dict[str, str]  # by column; the empty ones are left out
    stray: str | None  # a cell that lies under no heading
    after_hours: list[str]  # the cells that follow the hours, where an unquoted comma would put the rest of them
    ignored: dict[str, str]  # the other cells, by heading


class Table:
    def __init__(self, path: Path) -> None:
        self._path = path
        text, self._is_unicode = _text(path)
        self._lines = [line.rstrip(" \r\n") + "\n" for line in io.StringIO(text, newline=None)]
        found = [
            (len(set(headings) & set(COLUMNS)), len(headings), -n, separator, headings)
            for n, line in enumerate(self._lines[:_HEADER_WITHIN])
            for separator in "|\t;,"
            if "name" in (headings := _headings(line, separator))
        ]
        if not found:
            raise RefusedError(f"{path} has no column called 'name'; put the columns' names in its first row")
        _, _, above, self._separator, self._headings = max(found, key=lambda header: (header[0], header[2], header[1]))
        self._above = 1 - above
        if twice := [column for column in COLUMNS if self._headings.count(column) > 1]:
            raise RefusedError(f"{path} has two columns called {twice[0]!r}; keep one")

    @property
    def columns(self) -> list[str]:
        return [heading for heading in self._headings if heading in COLUMNS]

    @property
    def ignored(self) -> list[str]:
        return [heading for heading in self._headings if heading and heading not in COLUMNS]

    def may_have_changed(self, text: str) -> bool:
        """Any old code page reads as Windows-1252, and Excel writes '?' for a letter that its own lacks."""
        return "\ufffd" in text or (not self._is_unicode and bool("?" in text or _DOUBTFUL.search(text)))

    def __iter__(self) -> Iterator[Line]:
        reader = csv.reader(self._lines[self._above :], delimiter=self._separator, skipinitialspace=True, strict=True)
        number = self._above + 1
        try:
            for row in reader:
                cells = [" ".join(cell.split()) for cell in row]
                under = [(self._headings[n] if n < len(self._headings) else "", c) for n, c in enumerate(cells) if c]
                if any(_heading(cell) != heading for heading, cell in under):  # neither empty, nor the header again
                    stray = next((cell for heading, cell in under if not heading), None)
                    known = {heading: cell for heading, cell in under if heading in COLUMNS}
                    after = cells[self._headings.index("hours") + 1 :] if "hours" in known else []
                    ignored = {heading: cell for heading, cell in under if heading and heading not in COLUMNS}
                    yield Line(number, known, stray, after, ignored)
                number = self._above + reader.line_num + 1
        except csv.Error as error:
            raise RefusedError(f"{self._path}, line {number}: not CSV ({error}); check the quotes there") from None


def _text(path: Path) -> tuple[str, bool]:
    """And whether it is plainly Unicode."""
    from charset_normalizer import from_bytes  # every `people` command loads this module

    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise RefusedError(f"{path} is over {MAX_BYTES >> 20} MiB; keep only the people to import in it")
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"))
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None or "\0" in str(best):
        raise RefusedError(f"{path} is not a CSV file; in your spreadsheet, save it as 'CSV UTF-8'")
    return str(best), best.encoding != "cp1252" and not data.isascii()


def _headings(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return [_heading(cell) for cell in row]


def _heading(cell: str) -> str:
    heading = names.key(cell.replace("_", " ")).rstrip(":*")
    return "name" if heading == "full name" else heading
