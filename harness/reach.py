"""People at a distance: the footage's visits, shrunk and pasted at seeded places on real scenes of a camera's size."""

import random
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from harness.actors import frames_of
from harness.stills import enrolled
from knownface.base.arrays import Image
from knownface.base.events import Event
from knownface.capture.footage import Clip
from knownface.capture.frame import FPS
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels

SIZES = {"640x480": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}
_EMPTY_S = 1.0  # before someone who arrives


@dataclass(frozen=True)
class Figure:
    """Frames of one person, and the top left corner of where they are pasted."""

    frames: Sequence[Image]
    left: int
    top: int


def shrunk(frames: Sequence[Image], eye_px: float, models: FaceModels) -> list[Image]:
    """To this many pixels between the eyes, in the median frame."""
    faces = [max(found, key=lambda face: face.width) for f in frames[::4] if (found := models.detector.detect(f))]
    scale = eye_px / statistics.median(face.eye_px for face in faces)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return [cv2.resize(frame, None, fx=scale, fy=scale, interpolation=how) for frame in frames]


def paste(scene: Image, patch: Image, left: int, top: int) -> None:
    """Whatever overhangs the scene's sides is cut off."""
    place = scene[top : top + len(patch), max(left, 0) : max(left + patch.shape[1], 0)]
    place[:] = patch[: len(place), max(-left, 0) :][:, : place.shape[1]]


def film(scene: Image, *figures: Figure, empty_s: float = 0.0) -> Iterator[Image]:
    """One buffer, drawn on again for each picture, as a camera's is."""
    picture = scene.copy()
    yield from [picture] * round(empty_s * FPS)
    for patches in zip(*(figure.frames for figure in figures), strict=False):
        for figure, patch in zip(figures, patches, strict=True):
            paste(picture, patch, figure.left, figure.top)
        yield picture


def watch(pipeline: Pipeline, pictures: Iterable[Image], fps: float = FPS) -> list[tuple[float, Event]]:
    return [(n / fps, event) for n, picture in enumerate(pictures) for event in pipeline.step(picture, n / fps)]


@dataclass(frozen=True)
class Outcome:
    owner: bool
    named_s: float | None  # from when they appeared
    wrong: bool
    called_stranger: bool


class Reach:
    """The desk and studio people. A quarter are left out of the gallery, as strangers."""

    def __init__(self, footage: Path, models: FaceModels, seed: int = 0) -> None:
        self.models, self.chance = models, random.Random(seed)
        self.scenes = [picture for _, picture in Clip(footage / "empty/scenes.mp4").pictures(0.6)]
        people = [person for group in ("desk", "studio") for person in sorted(footage.glob(f"{group}/enroll/*"))]
        self.owners = {person.name: [person] for n, person in enumerate(people) if n % 4 != 2}
        self.recogniser = enrolled(models, self.owners)[1]
        self.visits = [clip for person in people for clip in sorted(footage.glob(f"*/probe/{person.name}/*"))]

    def scene(self, size: tuple[int, int], fine: bool = False) -> Image:
        """One enlarged; or, for `fine` detail in every pixel, a wall of them at their own size."""
        if not fine:
            return cv2.resize(self.chance.choice(self.scenes), size, interpolation=cv2.INTER_CUBIC)
        rows = [np.hstack(self.chance.choices(self.scenes, k=size[0] // 160)) for _ in range(size[1] // 120)]
        return np.vstack(rows)

    def figure(self, clip: Path, size: tuple[int, int], eye_px: float) -> Figure:
        frames = shrunk(frames_of(clip), eye_px, self.models)
        rows, columns = frames[0].shape[:2]
        return Figure(frames, self.chance.randint(0, size[0] - columns), self.chance.randint(0, size[1] - rows))

    def pipeline(self) -> Pipeline:
        return Pipeline(self.models, self.recogniser)

    def visit(self, clip: Path, size: tuple[int, int], eye_px: float) -> Outcome:
        """Half of the visitors are there from the first picture on, and half arrive in a still scene."""
        empty_s, who = self.chance.choice((0.0, _EMPTY_S)), clip.parent.name
        pictures = film(self.scene(size), self.figure(clip, size, eye_px), empty_s=empty_s)
        timed = watch(self.pipeline(), pictures)
        named_s = next((t - empty_s for t, event in timed if event.name == who), None)
        wrong = any(event.name not in (None, who) for _, event in timed)
        return Outcome(who in self.owners, named_s, wrong, any(event.type == "stranger" for _, event in timed))


class Afar:
    """An actor in a large scene. `path` gives, for each time, the eye distance and where their frame's middle is."""

    def __init__(self, actor, scene: Image, path: Callable[[float], tuple[float, complex]], models: FaceModels) -> None:
        self._actor, self._scene, self._path = actor, scene, path
        self._eye_px = models.detector.detect(actor.frame(0.0, None))[0].eye_px
        self._began_at: float | None = None

    def frame(self, t: float, cue: str | None) -> Image:
        self._began_at = t if self._began_at is None else self._began_at
        eye_px, middle = self._path(t - self._began_at)
        scale, picture = eye_px / self._eye_px, self._scene.copy()
        patch = cv2.resize(self._actor.frame(t, cue), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        paste(picture, patch, round(middle.real - 80 * scale), round(middle.imag - 60 * scale))
        return picture
