"""Models that work each answer out once, so that playing a clip against another gallery costs little."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from knownface.base.arrays import Image
from knownface.vision.face import Encoded, Face
from knownface.vision.models import FaceModels

_T = TypeVar("_T")


def remembering(models: FaceModels) -> FaceModels:
    both = _Remembering(models)
    return FaceModels(both, both)


class _Remembering:
    def __init__(self, models: FaceModels) -> None:
        self._models = models
        self._answers: dict[object, Any] = {}
        self.needs_motion = models.detector.needs_motion
        self.precise_near = models.detector.precise_near
        self.newcomer_gap_s = models.detector.newcomer_gap_s
        self.smallest_eye_px = models.detector.smallest_eye_px
        self.tells_way_up = models.detector.tells_way_up

    def detect(self, frame: Image) -> list[Face]:
        return self._once(self._models.detector.detect, frame)

    def hints(self, frame: Image) -> list[Face]:
        return self._once(self._models.detector.hints, frame)

    def near(self, frame: Image, face: Face) -> Face | None:
        return self._once(self._models.detector.near, frame, face)

    def lean(self, frame: Image, face: Face) -> float:
        return self._once(self._models.detector.lean, frame, face)

    def encode(self, frame: Image, face: Face) -> Encoded | None:
        return self._once(self._models.encoder.encode, frame, face)

    def _once(self, work: Callable[..., _T], frame: Image, *face: Face) -> _T:
        key = work, hashlib.sha256(frame.tobytes()).digest(), face
        if key not in self._answers:
            self._answers[key] = work(frame, *face)
        answer: _T = self._answers[key]
        return answer
