"""The log and the counts of failed challenges, as format 1 kept them."""

from pathlib import Path

import msgspec

from knownface.audit.entries import Entry
from knownface.base.errors import DamagedError
from knownface.base.files import Record

_REASONS = {
    "a stranger": "stranger",
    "not allowed": "no_rule",
    "access has ended": "expired",
    "outside their hours": "out_of_hours",
    "the clock is not set": "clock_not_set",
    "too many failed tries": "locked_out",
}
DAMAGED = "the log before this was damaged"


class _Pages(msgspec.Struct):
    entries: list[tuple[int, str, str | None, str]] = []
    failures: dict[str, int] = {}


class OldJournal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "journal.bin"
        self._damaged = False
        try:
            pages = Record(self._path, _Pages).read()
        except DamagedError:
            pages, self._damaged = _Pages(), True
        self.failures = pages.failures
        self.entries = [Entry("fault", detail=DAMAGED)] if self._damaged else [_entry(*old) for old in pages.entries]

    def retire(self) -> None:
        if self._damaged:  # set aside for whoever can read it
            self._path.replace(self._path.with_suffix(".damaged"))
        else:
            self._path.unlink(missing_ok=True)


def _entry(time: int, what: str, person: str | None, detail: str) -> Entry:
    detail, _, by = detail.partition("asked by ")
    reason = _REASONS.get(detail, "no_proof") if what == "denied" else None
    return Entry(
        what, person, detail.removesuffix("; "), by or None, reason, time=time, clock_set=reason != "clock_not_set"
    )
