"""The daemon's way into the audit log: through a thread, so that a slow, full or read-only card holds nothing up."""

import threading
from collections import deque
from itertools import count
from pathlib import Path

from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry, Shelf
from knownface.base.errors import StorageError

_RETRY_S = 5.0
_MAX_WAITING = 2000  # on each shelf, while the card takes nothing


class AuditWriter:
    """`failures` counts each person's failed challenges. Change it in place, and then call `save_failures`."""

    def __init__(self, folder: Path) -> None:
        self._log = AuditLog(folder)
        self.fault: str | None = None
        try:
            self.failures = self._log.failures()
        except StorageError as error:
            self.failures, self.fault = {}, str(error)
        self._waiting = {shelf: deque[tuple[int, Entry]](maxlen=_MAX_WAITING) for shelf in Shelf}
        self._numbers = count()
        self._unsaved_failures: dict[str, int] | None = None
        self._queueing, self._writing = threading.Lock(), threading.Lock()
        self._wake, self._closed = threading.Event(), False
        if self.fault:
            self._wake.set()
        self._thread = threading.Thread(target=self._run, name="audit", daemon=True)
        self._thread.start()

    def record(self, *new: Entry) -> None:
        """Returns at once, from any thread."""
        with self._queueing:
            for entry in new:
                self._waiting[entry.shelf].append((next(self._numbers), entry))
        self._wake.set()

    def save_failures(self) -> None:
        with self._queueing:
            self._unsaved_failures = dict(self.failures)
        self._wake.set()

    def flush(self) -> None:
        """Waits for the card, so it is not for the frame loop. `fault` then says whether all is written."""
        with self._writing:
            with self._queueing:
                batch = sorted(waiting for shelf in self._waiting.values() for waiting in shelf)
                failures = self._unsaved_failures
            if not (batch or self.fault) and failures is None:
                return
            try:
                self._log.write([entry for _, entry in batch], failures)
            except StorageError as error:
                self.fault = str(error)
                return
            with self._queueing:
                self.fault = None
                if self._unsaved_failures is failures:
                    self._unsaved_failures = None
                for shelf in self._waiting.values():
                    while shelf and batch and shelf[0][0] <= batch[-1][0]:
                        shelf.popleft()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._thread.join(_RETRY_S)

    def _run(self) -> None:
        while not self._closed:
            self._wake.wait(_RETRY_S if self.fault else None)
            self._wake.clear()
            self.flush()
        self.flush()
