"""Pipelines and daemons in this process, with the camera as the only stand-in."""

import math
import threading
import time
from contextlib import ExitStack, contextmanager

import msgspec

from knownface.base.errors import CameraError
from knownface.capture.frame import FPS
from knownface.capture.picture import Picture
from knownface.daemon.assembly import assemble
from knownface.door.parts import open_parts
from knownface_tools.demo import faces

EMPTY = faces.empty_frames(1)[0]


def play(stepper, frames, start=0.0):
    """Each event, with its time."""
    return [(start + n / FPS, e) for n, frame in enumerate(frames) for e in stepper.step(frame, start + n / FPS)]


def story(timed):
    return [" ".join(filter(None, (event.type, event.name))) for _, event in timed]


class Stage:
    """A source that shows whoever is `actor`: None for an empty room, or a CameraError. `speed` hurries its clock."""

    ended = False

    def __init__(self, actor=None, speed=4):
        self.actor, self.speed, self.t, self.open = actor, speed, 0.0, False
        self.cue = lambda: None

    def next_picture(self, timeout_s, rest_s=0):
        if self.speed < math.inf:
            time.sleep(1 / FPS / self.speed)
        self.t, self.open = self.t + 1 / FPS, True
        actor = self.actor
        if isinstance(actor, CameraError):
            raise CameraError(actor.state, str(actor))
        return Picture(actor.frame(self.t, self.cue()) if actor else EMPTY)

    def aim(self, settings):
        """Its pictures are 160x120 and upright already."""

    def release(self):
        self.open = False

    def stuck_s(self):
        return 0.0


class Mistaken:
    """An actor who makes the first `right` turns of each challenge as told, and the rest the other way."""

    def __init__(self, actor, right=0):
        self._actor, self._right, self._cues = actor, right, []

    def frame(self, t, cue):
        self._cues = [] if cue is None else self._cues + [cue] * ([cue] != self._cues[-1:])
        wrong = self._cues.count("left") + self._cues.count("right") > self._right
        return self._actor.frame(t, {"left": "right", "right": "left"}.get(cue, cue) if wrong else cue)


class Watched:
    """A daemon, with what tests want to know of it as plain data."""

    def __init__(self, daemon, clock):
        self.handle, self.step, self.run, self.clock = daemon.handle, daemon.step, daemon.run, clock
        self.access, self.audit, self.events = daemon.own.access, daemon.own.audit, []
        daemon.reporter.on_event.append(lambda event: self.events.append(msgspec.to_builtins(event)))

    state = property(lambda self: msgspec.to_builtins(self.handle.snapshot.state))
    camera = property(lambda self: self.handle.snapshot.state.camera)
    frames = property(lambda self: self.handle.snapshot.frames)

    @property
    def failures(self):
        """Those that count towards a wait."""
        return {key: count for key, count in self.audit.failures.copy().items() if not key.endswith("/excused")}


@contextmanager
def daemon_on(home, stage, threaded=True, parts=None):
    """The real daemon, with its socket and its broker. Unless `threaded`, the caller steps it."""
    with ExitStack() as stack:
        daemon = stack.enter_context(assemble(home, stage, parts or open_parts(home.settings), lambda: stage.t))
        watched, stopping = Watched(daemon, lambda: stage.t), threading.Event()
        stage.cue = lambda: watched.access.prover.cue
        if threaded:
            thread = threading.Thread(target=daemon.run, args=(True, stopping))
            thread.start()
            stack.callback(thread.join)
            stack.callback(stopping.set)
        yield watched
