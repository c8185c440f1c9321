"""How other threads reach the frame loop: they send it commands, and read the snapshot that it publishes."""

import math
import queue
import threading
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from knownface.base.errors import RefusedError
from knownface.base.state import DaemonEvent, State
from knownface.door.reasons import Standing

if TYPE_CHECKING:  # these load OpenCV, which a command on the gallery has no use for
    from knownface.audit.writer import AuditWriter
    from knownface.capture.picture import Picture
    from knownface.control.access import AccessControl
    from knownface.tracking.tracks import Track
    from knownface.vision.models import FaceModels

_T = TypeVar("_T")
_PATIENCE_S = 8.0
_NO_LOOP = "the daemon is stopping, or too busy to answer; try again"


@dataclass
class LoopState:
    """What the frame loop owns. Only a command, which runs on that loop, may touch it."""

    access: "AccessControl"
    models: "FaceModels"
    audit: "AuditWriter"
    t: float
    picture: "Picture | None" = None  # None if none came in this step; the camera takes it back at the next
    tracks: "list[Track]" = field(default_factory=list)  # its faces, which have no names while the camera rests
    viewers: int = 0  # requests that need the camera open
    viewed_until: float = -math.inf  # it stays open until then too, for whoever is aiming it
    pictures_until: float = -math.inf  # when pictures stop going to paired administrators
    paused_until: float = -math.inf
    frames: int = 0
    busy_s: float = 0.0  # spent on pictures, as against waiting for them


class SeenFace(msgspec.Struct, frozen=True, omit_defaults=True):
    verdict: str
    width: int
    person: str | None = None
    name: str | None = None
    near: bool = True


@dataclass(frozen=True)
class LoopSnapshot:
    """The daemon after one step. Nothing in it changes afterwards."""

    state: State
    t: float
    uptime_s: float
    frames: int
    camera_fault: str | None
    people: Mapping[str, str]  # names by id
    faces: list[SeenFace]
    events: list[DaemonEvent]  # the latest few
    arrivals: list[DaemonEvent]  # the events that announced those who are still here
    door: list[Standing]
    paused_s: float  # what is left of a pause


class DaemonHandle:
    snapshot: LoopSnapshot

    def __init__(self, boot: str, public_key: bytes) -> None:
        self.boot, self.public_key = boot, public_key
        self._commands = queue.SimpleQueue[tuple[Callable[[LoopState], Any], Future[Any]]]()
        self._published = threading.Condition()

    def send(self, command: Callable[[LoopState], _T]) -> _T:
        """Run a command on the frame loop. Returns once the snapshot shows its effect; it never runs after an error."""
        result = Future[_T]()
        self._commands.put((command, result))
        with suppress(TimeoutError):
            return result.result(_PATIENCE_S)
        if result.cancel():
            raise RefusedError(_NO_LOOP)
        return result.result()

    def post(self, command: Callable[[LoopState], object]) -> None:
        """Run a command at the next step, however late that is, without waiting."""
        self._commands.put((command, Future()))

    def wait(self, wanted: Callable[[LoopSnapshot], bool], timeout_s: float) -> LoopSnapshot:
        """The first snapshot that is as wanted, or the latest when the time is up."""
        with self._published:
            self._published.wait_for(lambda: wanted(self.snapshot), timeout_s)
            return self.snapshot

    def watch(self, command: Callable[[LoopState], _T]) -> Generator[_T, None, None]:
        """Run a command at every step, and keep the camera open, until this is closed."""
        self.post(lambda loop: setattr(loop, "viewers", loop.viewers + 1))
        try:
            while True:
                result = self.send(command)
                if fault := self.snapshot.camera_fault:
                    raise RefusedError(fault)
                yield result
        finally:
            self.post(lambda loop: setattr(loop, "viewers", loop.viewers - 1))

    def obey(self, loop: LoopState, snapshot: Callable[[], LoopSnapshot]) -> None:
        """For the frame loop, after each step: run the waiting commands, publish a snapshot, and then answer them."""
        answers: list[tuple[Callable[[Any], None], object]] = []
        for _ in range(self._commands.qsize()):
            command, result = self._commands.get()
            if result.set_running_or_notify_cancel():
                try:
                    answers.append((result.set_result, command(loop)))
                except Exception as error:  # it is the sender's to deal with
                    answers.append((result.set_exception, error))
        now = snapshot()
        with self._published:
            self.snapshot = now
            self._published.notify_all()
        for answer, value in answers:
            answer(value)
