"""Run the pipeline over files, as fast as it goes, on their own clocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from knownface.base.events import Event
from knownface.base.settings import CameraSettings, PromptSettings, ProofMode, Settings
from knownface.capture.ahead import PhotoReader
from knownface.capture.footage import Clip, is_photo, read_photo
from knownface.capture.picture import Picture
from knownface.control.access import AccessControl
from knownface.proof.cooldown import Cooldown
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels


@dataclass(frozen=True)
class Moment:
    t: float
    events: list[Event]
    pipeline: Pipeline
    picture: Picture | None  # None at the end, when those still in view leave


@dataclass(frozen=True)
class Player:
    models: FaceModels
    recogniser: Recogniser
    camera: CameraSettings = CameraSettings()
    proof: ProofMode | None = None  # what to ask of everyone who arrives

    def play(self, path: Path, every_picture: bool = False, photo: PhotoReader | None = None) -> Iterator[Moment]:
        if not is_photo(path):
            return self._clip(path, every_picture)
        return self._photo(photo or partial(read_photo, path))

    def _clip(self, path: Path, every_picture: bool) -> Iterator[Moment]:
        pipeline, clip = Pipeline(self.models, self.recogniser, exhaustive=every_picture), Clip(path)
        asking = Settings(proof=self.proof, prompts=PromptSettings(on_arrival=True)) if self.proof else Settings()
        access = AccessControl(asking, pipeline, Cooldown({}, 0.0))
        for t, image in clip.pictures(rest_s=pipeline.rest_s):
            picture = Picture(image, self.camera)
            yield Moment(t, access.step(picture, t), pipeline, picture)
        yield Moment(clip.end_s, pipeline.finish(), pipeline, None)

    def _photo(self, read: PhotoReader) -> Iterator[Moment]:
        pipeline, picture = Pipeline(self.models, self.recogniser), Picture(read())
        yield Moment(0.0, pipeline.photo(picture), pipeline, picture)
        yield Moment(0.0, pipeline.finish(), pipeline, None)
