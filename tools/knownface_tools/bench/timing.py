"""CPU time, of all threads."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from knownface.base.arrays import Image
from knownface.base.errors import FootageError
from knownface.base.home import Home
from knownface.base.settings import Settings
from knownface.capture.frame import FPS
from knownface.enrollment.collector import Collector
from knownface.gallery import changes
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.tracking.pipeline import Pipeline
from knownface.vision.change import Scene
from knownface.vision.models import open_models
from knownface_tools.bench.synthetic import still_room, synthetic_samples

_SPEND_S = 0.3


def cpu_ms(work: Callable[[], object]) -> float:
    """The mean of as many runs as fit in a moment, after one to warm up."""
    work()
    start, runs = time.process_time(), 0
    while (spent_s := time.process_time() - start) < _SPEND_S:
        work()
        runs += 1
    return 1000 * spent_s / runs


class Bench:
    """A full gallery, in memory only: the person in `frames`, and synthetic others."""

    def __init__(self, settings: Settings, frames: Sequence[Image]) -> None:
        self.models, self._frames = open_models(settings), frames
        store, gallery = Store(Home(Path(), settings)), Gallery()
        collector = Collector(self.models, store.profile)
        for frame in frames[:: 1 + len(frames) // 60]:
            collector.add(frame, "the clip")
        others = (synthetic_samples(n, profile=store.profile) for n in range(settings.gallery.capacity - 1))
        for number, looks in enumerate([collector.finish(), *others]):
            changes.enroll(gallery, store, str(number), looks, "bench", force=True)
        self.recogniser = recogniser_for(gallery, store.profile)

    def stages(self) -> dict[str, float]:
        detector, encoder, scene = self.models.detector, self.models.encoder, Scene()
        for frame in self._frames:
            if (faces := detector.detect(frame)) and (encoded := encoder.encode(frame, faces[0])):
                break
        else:
            raise FootageError("no frame has a usable face; give a clip of one person")
        work: dict[str, Callable[[], object]] = {
            "has anything changed?": lambda: scene.see(frame, 0) and scene.changed(),
            "detect, whole frame": lambda: detector.detect(frame),
            "detect, in a window": lambda: detector.near(frame, faces[0]),
            "encode": lambda: encoder.encode(frame, faces[0]),
            "recall and thresholds": lambda: self.recogniser.identify(encoded.template),
            "a frame with a new face": lambda: Pipeline(self.models, self.recogniser, still=True).step(frame, 0),
        }
        return {stage: cpu_ms(run) for stage, run in work.items()}

    def scene(self, frames: Sequence[Image], fps: float = FPS) -> float:
        """For each second of video."""

        def play() -> None:
            pipeline = Pipeline(self.models, self.recogniser)
            for number, frame in enumerate(frames):
                pipeline.step(frame, number / fps)

        return cpu_ms(play) * fps / len(frames)

    def scenes(self, fps: float) -> dict[str, float]:
        visits = (list(self._frames[: round(2 * fps)]) + still_room(3 * fps / FPS)) * 2
        return {
            "an empty room": self.scene(still_room(10)),
            "one person seated": self.scene(self._frames, fps),
            "a visitor every 5 s": self.scene(visits, fps),
        }
