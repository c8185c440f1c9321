"""Standard output and error, written from a thread, so that a reader who stops cannot stop the daemon."""

import os
import queue
import threading
import time
from contextlib import suppress

_MAX_WAITING = 1000
_STUCK_S = 2.0


class Output:
    """Text beyond what can wait is dropped."""

    def __init__(self, descriptor: int, name: str) -> None:
        self._descriptor, self._name = descriptor, name
        self._waiting = queue.Queue[bytes](_MAX_WAITING)
        self._writing_since: float | None = None
        self._error: str | None = None
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def write(self, text: str) -> None:
        with suppress(queue.Full):
            self._waiting.put_nowait(text.encode(errors="backslashreplace"))

    def fault(self) -> str | None:
        since = self._writing_since
        cause = "nothing reads it" if since and time.monotonic() - since > _STUCK_S else self._error
        return cause and f"cannot write to {self._name} ({cause}); read it, or send it to /dev/null"

    def close(self) -> None:
        """Gives what is waiting a moment to go out."""
        self.write("")
        self._thread.join(1.0)

    def _run(self) -> None:
        while data := self._waiting.get():
            self._writing_since = time.monotonic()
            try:
                while data:  # not through sys.stdout, whose lock a stuck write would hold at exit
                    data = data[os.write(self._descriptor, data) :]
                self._error = None
            except OSError as error:
                self._error = error.strerror
            self._writing_since = None
