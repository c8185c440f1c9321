"""The simulated person and the camera that films them, in real time."""

import random
import time
from pathlib import Path

from checks.desktops.eyes import Eyes
from harness.actors import Follower, Loop, stills_of
from harness.scenes import Stage
from knownface.base.settings import Settings
from knownface.capture.frame import FPS
from knownface.vision.models import open_models

FOOTAGE = Path("/footage")
_AWAY_S = 6  # after a manual lock, the agent wants to see the seat empty for 5 s


class Watcher(Follower):
    """Their reaction runs from when the screen held the prompt, and includes the time that reading it took."""

    def __init__(self, stills, chance, eyes):
        super().__init__(stills, chance)
        self._eyes = eyes

    def frame(self, t, cue):
        is_new, frame = cue != self._cue, super().frame(t, cue)
        if is_new and self._eyes.seen:
            self._react_at -= t - self._eyes.seen[-1][1]
        return frame


class Camera(Stage):
    """Runs on the real clock, and drops the frames that the daemon is too slow for."""

    def next_picture(self, timeout_s, rest_s=0):
        time.sleep(1 / FPS - time.monotonic() % (1 / FPS))
        self.t = time.monotonic() - 1 / FPS
        return super().next_picture(timeout_s)


class Desk:
    def __init__(self, daemon, camera):
        self.daemon, self.camera, self.eyes = daemon, camera, Eyes()
        self.stills, self.chance = stills_of(FOOTAGE / "turns/pose01", open_models(Settings())), random.Random(1)
        self.given, self.confirmed, self.previous_t = [], [], 0.0
        prover, confirm = daemon.access.prover, daemon.access.prover.confirm
        prover.confirm = lambda nonce, cue, t: (self.confirmed.append((cue, t)), confirm(nonce, cue, t))
        camera.cue = self._note_cue

    def _note_cue(self):
        """What the daemon asked is noted for the timings. The person gets only what they read."""
        if (cue := self.daemon.access.prover.cue) and cue != (self.given[-1][0] if self.given else None):
            self.given.append((cue, self.previous_t))
        self.previous_t = self.camera.t
        return self.eyes.cue

    def sit_down(self, follows=True):
        self.eyes.forget()
        self.given, self.confirmed = [], []
        self.camera.actor = Watcher(self.stills, self.chance, self.eyes) if follows else Loop([self.stills[0]], 1)
        return time.monotonic()

    def leave(self, session):
        self.camera.actor = None
        session.lock()
        time.sleep(_AWAY_S)

    @property
    def failures(self):
        return sum(self.daemon.failures.values())

    @property
    def verified_at(self):
        proof = next(event for event in reversed(self.daemon.events) if event["type"] == "verified")
        return proof["time"] - time.time() + time.monotonic()

    def has_read(self, *cues):
        return any(cue in cues for cue, _ in self.eyes.seen)

    def timings(self):
        """For each prompt, how long until it was confirmed, and until the screen held it."""
        return [
            {"cue": cue, "confirmed_s": round(confirmed[1] - t, 3), "seen_s": round(seen[1] - t, 3)}
            for (cue, t), confirmed, seen in zip(self.given, self.confirmed, self.eyes.seen, strict=False)
            if cue == confirmed[0] == seen[0]
        ]
