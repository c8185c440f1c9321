"""The audit log and the counts of failed challenges. Both hold ids, never names."""

import threading
import time
from pathlib import Path

import msgspec

from knownface.errors import StorageError
from knownface.files import Record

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
        self.pages = self._file.read()
        self.fault: str | None = None
        self._dirty = threading.Event()
        self._closed = self._unsaved = False
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    def add(self, what: str, person: str | None, detail: str) -> None:
        self.pages.entries.append(Entry(int(time.time()), what, person, detail))
        del self.pages.entries[:-MAX_ENTRIES]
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
