"""Pipelines and daemons in this process, with the camera as the only stand-in."""

import math
import threading
import time
from contextlib import ExitStack, closing, contextmanager

from knownface.audit.journal import Journal
from knownface.base.errors import CameraError
from knownface.capture.frame import FPS
from knownface.daemon import assembly
from knownface.daemon.loop import Daemon
from knownface.daemon.serving import Serving
from knownface.gallery.store import Store
from knownface.ipc.control import ControlServer
from knownface.vision.models import open_models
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

    def read(self, timeout_s, rest_s=0):
        if self.speed < math.inf:
            time.sleep(1 / FPS / self.speed)
        self.t, self.open = self.t + 1 / FPS, True
        actor = self.actor
        if isinstance(actor, CameraError):
            raise CameraError(actor.state, str(actor))
        return actor.frame(self.t, self.cue()) if actor else EMPTY

    def release(self):
        self.open = False

    def stuck_s(self):
        return 0.0


@contextmanager
def daemon_on(home, stage, threaded=True):
    """The real daemon, with its socket and its broker. Unless `threaded`, the caller steps it."""
    with ExitStack() as stack:
        journal = stack.enter_context(closing(Journal(home.folder)))
        daemon = Daemon(Store(home), open_models(home.settings), stage, journal, clock=lambda: stage.t)
        daemon.events = []
        daemon.on_event.append(daemon.events.append)
        stage.cue = lambda: daemon.access.prover.cue
        serving = Serving(daemon)
        stack.enter_context(closing(ControlServer(home.socket, serving)))
        if home.settings.mqtt.broker:
            assembly.connect(daemon, serving, stack)
        if threaded:
            thread = threading.Thread(target=daemon.run, args=(True,))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, daemon, "stopping", True)
        yield daemon
