"""A slow board on a clock of its own: each stage is charged for, and a live camera does not wait.

The costs are estimates. No board was measured.
"""

import math
from collections import deque
from concurrent.futures import Executor, Future
from dataclasses import dataclass

from knownface.capture.frame import FPS
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels


@dataclass(frozen=True)
class Costs:
    """Seconds on one of four cores."""

    encode_s: float = 0.0
    detect_s: float = 0.0  # in a whole frame
    threads: int = 3  # of the encoder

    @property
    def share(self):
        """Of its speed, what each thread keeps while the encoder works beside the frame loop. Four give 2.5 in all."""
        return (1 + 0.5 * self.threads) / (1 + self.threads)


BOARDS = {
    "instant": Costs(),
    "pi4": Costs(0.12, 0.01),
    "zero2": Costs(0.3, 0.025),
    "zero2-32bit": Costs(0.3, 0.025, threads=1),
}
_WINDOW, _REST = 0.2, 0.5  # of a detection: one in a small window, and all else that is done for a frame


class SlowBoard(Executor):
    """It stands in for the clock, for the encoder's thread, and for the time that the real models take."""

    def __init__(self, models, costs=BOARDS["instant"], fps=FPS):
        self.t, self.fps, self.encodings = 0.0, fps, 0
        self._models, self.costs = models, costs
        self._jobs = deque()  # when each will be done, its future and its result

    def __getattr__(self, name):
        return getattr(self._models.detector, name)

    def pipeline(self, recogniser):
        return Pipeline(FaceModels(self, self), recogniser, queue=EncoderQueue(self, lambda: self.t, self))

    def frames(self, pipeline, until_s):
        """When each frame that the loop gets was taken. Those that a newer one overtook are dropped."""
        number = -1
        while self.t < until_s:
            number = max(number + 1, math.floor(self.t * self.fps + 1e-6))
            self._pass(number / self.fps - self.t)
            resting = pipeline.rest_s(self.t)
            yield number / self.fps
            self._work(0 if resting else _REST)

    def detect(self, frame):
        self._work(1)
        return self._models.detector.detect(frame)

    def near(self, frame, face):
        self._work(_WINDOW)
        return self._models.detector.near(frame, face)

    def lean(self, frame, face):
        self._work(_WINDOW * (1 if face.score > 0.88 else 8))  # as YuNet.lean does
        return self._models.detector.lean(frame, face)

    def encode(self, frame, face):
        self.encodings += 1
        self.t += self.costs.encode_s / (self.costs.threads * self.costs.share)
        return self._models.encoder.encode(frame, face)

    def submit(self, work, *arguments):
        """The work is done now, but on the worker's time, and its result is held back until then."""
        now, self.t = self.t, max(self.t, self._jobs[-1][0] if self._jobs else 0)
        result = work(*arguments)
        self._jobs.append((self.t, Future(), result))
        self.t = now
        return self._jobs[-1][1]

    def _work(self, detections):
        self._pass(detections * self.costs.detect_s / (self.costs.share if self._jobs else 1))

    def _pass(self, seconds):
        self.t += max(seconds, 0)
        while self._jobs and self._jobs[0][0] <= self.t:
            _, future, result = self._jobs.popleft()
            future.set_result(result)
