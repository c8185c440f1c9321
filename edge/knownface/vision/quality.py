"""Which views of a face count as evidence."""

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.vision.face import Face
from knownface.vision.sface import align

TOO_SMALL = "face too small"
TURNED_AWAY = "face turned away"
CUT_OFF = "face partly out of view"
UNCLEAR = "face unclear (blurred, dark or covered)"

_MIN_EYE_PX, GOOD_EYE_PX = 9.0, 12.0
SURELY_A_FACE = 0.7  # the detector's score; other things stay under it
FRONTAL_YAW = 0.35
_MIN_SHARPNESS = 0.76
_MAX_YAW = 0.6  # about 50 degrees
_MIN_SCORE = 0.78


def flaw(face: Face) -> str | None:
    """Why this view is no evidence either way, if it is not."""
    if abs(face.yaw) > _MAX_YAW:
        return TURNED_AWAY
    if face.eye_px < _MIN_EYE_PX or (face.eye_px < GOOD_EYE_PX and face.score < _MIN_SCORE):
        return TOO_SMALL
    if not all(0 <= point.real < WIDTH and 0 <= point.imag < HEIGHT for point in face.landmarks):
        return CUT_OFF
    return UNCLEAR if face.score < _MIN_SCORE else None


def blur(frame: Image, face: Face) -> str | None:
    """Too blurred to enroll. A blurred probe only fails to match, but a blurred sample matches blurred strangers."""
    return UNCLEAR if _sharpness(frame, face) < _MIN_SHARPNESS else None


def _sharpness(frame: Image, face: Face) -> float:
    """Fine detail against coarse detail, in the worse direction, as movement smears only one."""
    crop = align(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), face)[32:104, 24:88]
    patch = cv2.resize(crop.astype(np.float32), (16, 18), interpolation=cv2.INTER_AREA)
    return min(float(np.diff(patch, 2, axis).std() / (np.diff(patch, 1, axis).std() + 0.1)) for axis in (0, 1))
