"""A detected face, and the two seams at which the profiles differ."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from knownface.base.arrays import Floats, Image


@dataclass(frozen=True, slots=True)
class Face:
    """Places in a frame are complex numbers, x + iy, so that turning and scaling is one multiplication."""

    centre: complex
    width: float
    height: float
    score: float
    landmarks: tuple[complex, ...]  # the eyes, the nose and the mouth's corners, each pair from the frame's left

    @property
    def eye_px(self) -> float:
        return abs(self.landmarks[1] - self.landmarks[0])

    @property
    def pose(self) -> complex:
        """The nose, in the frame that the eyes and the mouth's centre span.

        The real part is the turn, positive towards the frame's right: about 0.28 for 30 degrees. The imaginary part
        is about 0.55, and grows as the head nods. Neither changes when a flat picture is moved or tilted.
        """
        left_eye, right_eye, nose, left_lip, right_lip = self.landmarks
        origin = (left_eye + right_eye) / 2
        across, down, offset = right_eye - left_eye, (left_lip + right_lip) / 2 - origin, nose - origin
        area = (across.conjugate() * down).imag or 1e-9
        return complex((offset.conjugate() * down).imag, (across.conjugate() * offset).imag) / area

    @property
    def yaw(self) -> float:
        return self.pose.real

    def apart(self, other: "Face") -> float:
        """The distance between the centres, in face widths."""
        return 2 * abs(self.centre - other.centre) / (self.width + other.width)

    def moved(self, gain: complex, offset: complex) -> "Face":
        landmarks, scale = tuple(point * gain + offset for point in self.landmarks), abs(gain)
        return Face(self.centre * gain + offset, self.width * scale, self.height * scale, self.score, landmarks)

    def box(self) -> tuple[slice, slice]:
        """Its rows and columns."""
        top, left = round(self.centre.imag - self.height / 2), round(self.centre.real - self.width / 2)
        return (
            slice(max(top, 0), max(top + round(self.height), 1)),
            slice(max(left, 0), max(left + round(self.width), 1)),
        )


def similarity(gain: complex, offset: complex) -> Floats:
    """OpenCV's matrix for z -> gain * z + offset."""
    return np.array([[gain.real, -gain.imag, offset.real], [gain.imag, gain.real, offset.imag]])


class Detector(Protocol):
    # Whether a face must have been seen to move before it counts.
    needs_motion: bool
    # Whether `near` places the landmarks well enough to encode from.
    precise_near: bool
    # How often it can afford to search the whole frame for a second face.
    newcomer_gap_s: float
    # Between the eyes of the smallest faces that it finds reliably.
    smallest_eye_px: float
    # Whether `lean` can tell a face that lies on its side or upside down.
    tells_way_up: bool

    def detect(self, frame: Image) -> list[Face]:
        """Every face in the frame."""

    def hints(self, frame: Image) -> list[Face]:
        """Every face, and whatever else may turn out to be one when it is seen closer."""

    def near(self, frame: Image, face: Face) -> Face | None:
        """A face close to where this one was, found for a fraction of the cost."""

    def lean(self, frame: Image, face: Face) -> float:
        """Roughly how many degrees clockwise the head leans, beyond what its landmarks allow for."""


@dataclass(frozen=True)
class Encoded:
    template: Floats
    clarity: float = math.inf  # how much of the face the encoder could make out, if it can tell


class Encoder(Protocol):
    def encode(self, frame: Image, face: Face) -> Encoded | None:
        """The face's template, or None if it shows too little detail to have one."""
