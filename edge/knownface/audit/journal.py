"""The audit log and the counts of failed challenges. Both hold ids, never names."""

import threading
import time
from collections import Counter
from pathlib import Path

import msgspec

from knownface.base.errors import DamagedError, StorageError
from knownface.base.files import Record

MAX_ENTRIES = 2000
_RETRY_S = 5.0


class Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    time: int
    what: str
    person: str | None
    detail: str


class Pages(msgspec.Struct):
    entries: list[Entry] = []
    failures: dict[str, int] = {}


def journal_file(folder: Path) -> Record[Pages]:
    return Record(folder / "journal.bin", Pages)


class Journal:
    """Kept in memory and saved from a thread, so that a slow, full or read-only card holds nothing up."""

    def __init__(self, folder: Path) -> None:
        self._file = journal_file(folder)
        try:
            self.pages = self._file.read()
        except DamagedError:  # a log is no reason to keep a door shut, so set it aside for whoever can read it
            self._file.path.replace(folder / "journal.damaged")
            self.pages = Pages([Entry(int(time.time()), "fault", None, "the log before this was damaged")])
        self.fault: str | None = None
        self._lock = threading.Lock()
        self._dirty = threading.Event()
        self._closed, self._unsaved = False, bool(self.pages.entries) and not self._file.path.exists()
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    def add(self, what: str, person: str | None, detail: str) -> None:
        """When it is full, the oldest of the commonest kind goes, so that a flood of one cannot push out the rest."""
        with self._lock:
            entries = self.pages.entries
            entries.append(Entry(int(time.time()), what, person, detail))
            if len(entries) > MAX_ENTRIES:
                ((commonest, _),) = Counter(entry.what for entry in entries).most_common(1)
                entries.remove(next(entry for entry in entries if entry.what == commonest))
        self.save()

    def save(self) -> None:
        self._unsaved = True
        self._dirty.set()

    def close(self) -> None:
        self._closed = True
        self._dirty.set()
        self._thread.join(_RETRY_S)

    def _run(self) -> None:
        while not self._closed:
            self._dirty.wait(_RETRY_S if self.fault else None)
            self._dirty.clear()
            self._flush()
        self._flush()

    def _flush(self) -> None:
        if self._unsaved or self.fault:
            self._unsaved = False
            try:
                self._file.write(self.pages)
                self.fault = None
            except StorageError as error:
                self.fault = str(error)
