"""Live commands: fresh, carried out once, and answered however often they are repeated."""

import itertools
import threading
import time
from collections.abc import Callable
from typing import Any

import msgspec

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.messages import Caller
from knownface.commands.request import Request
from knownface.commands.table import Serve
from knownface.mqtt.messages import FRESH_S, Answer, Command, Stamp

MAX_RUNNING = 8
MAX_RECENT = 600  # from one key within FRESH_S
_KEPT_ANSWERS = 8


class Commands:
    def __init__(self, boot: str, serve: Serve, send: Callable[[bytes, Answer], None]) -> None:
        self._boot = boot
        self._serve = serve
        self._send = send
        self._started_at = time.monotonic()
        self._seen: dict[bytes, dict[bytes, float]] = {}  # by key, then command id: the stamp that it quoted
        self._answers: dict[bytes, Answer] = {}
        self._wanted: dict[tuple[bytes, bytes], bool] = {}  # by key and id, for those that run: False once cancelled
        self._slots = threading.BoundedSemaphore(MAX_RUNNING)
        self._lock = threading.Lock()

    def receive(self, sender: bytes, caller: Caller, command: Command, may_answer: Callable[[], bool]) -> None:
        """`may_answer` rations the answers that anyone could draw out by replaying a message."""
        now, stamp = self.stamp(), command.stamp
        seen = {
            id: at
            for id, at in self._seen.get(sender, {}).items()
            if now.uptime_s - at <= FRESH_S or (sender, id) in self._wanted  # one that still runs is not stale
        }
        self._seen[sender] = seen
        if command.cancel:
            with self._lock:
                if (sender, command.id) in self._wanted:
                    self._wanted[sender, command.id] = False
        elif command.id in seen:
            if (answer := self._answers.get(command.id)) and may_answer():
                self._send(sender, answer)
        elif not (
            command.request and stamp and stamp.boot == now.boot and 0 <= now.uptime_s - stamp.uptime_s <= FRESH_S
        ):
            if may_answer():
                self._send(sender, Answer(command.id, now, stale=True))
            if command.request:
                raise RefusedError("replayed or late command")
        elif len(seen) >= MAX_RECENT:
            raise RefusedError(f"over {MAX_RECENT} commands in {FRESH_S:.0f} s; slow down")
        else:
            seen[command.id] = stamp.uptime_s  # even if it is turned away, or a replay could run it later
            if self._slots.acquire(blocking=False):
                self._wanted[sender, command.id] = True
                threading.Thread(
                    target=self._run, args=(sender, caller, command.id, command.request), daemon=True
                ).start()
            else:
                self._finish(sender, Answer(command.id, now, error="the device is busy; try again in a moment"))

    def stamp(self) -> Stamp:
        return Stamp(self._boot, time.monotonic() - self._started_at)

    def _run(self, sender: bytes, caller: Caller, id: bytes, request: Request[Any]) -> None:
        numbers = itertools.count(1)

        def progress(step: dict[str, Any]) -> None:
            if not self._wanted[sender, id]:
                raise RefusedError("cancelled, so nothing has changed")
            self._send(sender, Answer(id, self.stamp(), next(numbers), step))

        try:
            reply = self._serve(request, caller, progress)
            self._finish(sender, Answer(id, self.stamp(), next(numbers), reply=msgspec.to_builtins(reply)))
        except KnownfaceError as error:
            self._finish(sender, Answer(id, self.stamp(), next(numbers), error=str(error), code=error.code))
        finally:
            with self._lock:
                del self._wanted[sender, id]
            self._slots.release()

    def _finish(self, sender: bytes, answer: Answer) -> None:
        with self._lock:
            self._answers[answer.id] = answer
            if len(self._answers) > _KEPT_ANSWERS:
                del self._answers[next(iter(self._answers))]
        self._send(sender, answer)
