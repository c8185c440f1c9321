"""Ways to spoil a good 160x120 view of a face. The masks and sunglasses are drawn on, not worn."""

import cmath
import math
import zlib
from collections.abc import Callable

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.vision.face import Detector, Face, similarity

Spoiler = Callable[[Image, Face], Image]


def rolled(degrees: float) -> Spoiler:
    def roll(frame: Image, face: Face) -> Image:
        turn = cmath.rect(1, math.radians(degrees))
        matrix = similarity(turn, 80 + 60j - turn * face.centre)
        return cv2.warpAffine(frame, matrix, (160, 120), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    return roll


def _lit(gain: float, veil: float = 0) -> Spoiler:
    return lambda frame, _: cv2.convertScaleAbs(frame, alpha=gain, beta=veil)


def grainy(frame: Image, blur_px: float, noise: float, block_px: int = 1, jpeg: int = 100) -> Image:
    """As a cheap camera gives it: soft, in blocks, with noise, and compressed. A frame always gets the same noise."""
    soft = cv2.resize(cv2.GaussianBlur(frame, (0, 0), blur_px), None, None, 1 / block_px, 1 / block_px, cv2.INTER_AREA)
    noises = np.random.default_rng(zlib.crc32(frame.tobytes())).normal(0, noise, (120, 160, 1))
    noisy = (cv2.resize(soft, (160, 120), interpolation=cv2.INTER_NEAREST) + noises).clip(0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, jpeg])[1], cv2.IMREAD_COLOR)


def _cut_off(across: float, down: float) -> Spoiler:
    """These shares of the face lie beyond the left and the top."""

    def shift(frame: Image, face: Face) -> Image:
        x = face.centre.real + (across - 0.5) * face.width if across else 0
        y = face.centre.imag + (down - 0.5) * face.height if down else 0
        return cv2.warpAffine(frame, similarity(1, -complex(x, y)), (160, 120), borderMode=cv2.BORDER_REPLICATE)

    return shift


def _tiny(frame: Image, face: Face) -> Image:
    small = cv2.resize(frame, None, fx=7.5 / face.eye_px, fy=7.5 / face.eye_px, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, 0, 120 - len(small), 0, 160 - small.shape[1], cv2.BORDER_REPLICATE)


def _wearing(colour: tuple[int, int, int], *outlines: list[complex]) -> Spoiler:
    """Outlines are in eye distances, from between the eyes."""

    def wear(frame: Image, face: Face) -> Image:
        left, right = face.landmarks[:2]
        points = (left + right) / 2 + (right - left) * np.array(outlines)
        corners = (16 * np.stack([points.real, points.imag], axis=-1)).astype(np.int32)
        return cv2.fillPoly(frame.copy(), list(corners), colour, cv2.LINE_AA, 4)

    return wear


_MASK = [-1.05 + 0.35j, 0.25j, 1.05 + 0.35j, 0.95 + 1.3j, 0.4 + 1.9j, -0.4 + 1.9j, -0.95 + 1.3j]
_LENSES = [[x + 0.05j + 0.45 * math.cos(n / 2) + 0.33j * math.sin(n / 2) for n in range(13)] for x in (-0.52, 0.52)]

UNFIT: dict[str, Spoiler] = {
    "8% brightness": _lit(0.08),
    "veiled by glare": _lit(0.12, 200),
    "overexposed": lambda frame, face: _lit(330 / np.median(frame[face.box()]))(frame, face),
    "out of focus": lambda frame, face: cv2.GaussianBlur(frame, (0, 0), face.eye_px / 8),
    "smeared by movement": lambda frame, face: cv2.blur(frame, (round(face.eye_px / 2), 1)),
    "soft and grainy": lambda frame, face: grainy(frame, face.eye_px / 10, 8),
    "dim and grainy": lambda frame, face: grainy(_lit(0.3)(frame, face), 0.1, 8),
    "half behind a door": _wearing((74, 106, 138), [0.1 - 2j, 3 - 2j, 3 + 3j, 0.1 + 3j]),
    "blue mask": _wearing((230, 200, 160), _MASK),
    "black mask": _wearing((25, 25, 25), _MASK),
    "sunglasses": _wearing((15, 15, 15), *_LENSES),
    "half out of the frame": _cut_off(0.45, 0),
    "brow out of the frame": _cut_off(0, 0.35),
    "7 pixels between the eyes": _tiny,
}
# Around the limits, so that some of these views pass and some do not.
MARGINAL: dict[str, Spoiler] = {
    "a little grainy": lambda frame, _: grainy(frame, 0.1, 8),
    "a little soft and grainy": lambda frame, _: grainy(frame, 1.5, 4),
    "in blocks": lambda frame, face: grainy(frame, 0.1, 0, round(face.eye_px / 7)),
    "heavily compressed": lambda frame, _: grainy(frame, 0.1, 0, jpeg=5),
}
TURNED: dict[str, Spoiler] = {f"turned {n} degrees": rolled(n) for n in (-15, 30, -30, 45, 90, -90, 180)}


def spoilt(frames: list[Image], spoiler: Spoiler, detector: Detector) -> list[Image]:
    return [spoiler(frame, max(faces, key=lambda f: f.width)) for frame in frames if (faces := detector.detect(frame))]
