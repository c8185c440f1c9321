"""The paper profile's detector: a Haar cascade, the skin-colour check, and a search for the eyes."""

from pathlib import Path

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.base.settings import PaperSettings
from knownface.vision.face import Face, similarity

# Where the landmarks of an upright face lie in the cascade's square, from its centre, in widths.
_LANDMARKS = (-0.2 - 0.11j, 0.2 - 0.11j, 0.1j, -0.15 + 0.29j, 0.15 + 0.29j)
_WINDOW_PX, _WINDOW_FACE_PX = 48, 28
_PATCH_PX = 48
_UPRIGHT = 0.1  # radians; following a smaller lean would only follow noise


class Haar:
    precise_near = True
    newcomer_gap_s = 1.4
    smallest_eye_px = 10.0
    tells_way_up = False

    def __init__(self, variant: PaperSettings) -> None:
        self._variant = variant
        self.needs_motion = variant.motion_check
        self._cascade = cv2.CascadeClassifier(str(Path(cv2.__file__).parent / "data/haarcascade_frontalface_alt2.xml"))

    def detect(self, frame: Image) -> list[Face]:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        boxes = self._cascade.detectMultiScale(grey, 1.15, 2, minSize=(22, 22))
        rough = [self._place_eyes(grey, _square(*box)) for box in boxes]
        # The second, finer search drops most false alarms, and frames a face just as tracking will.
        faces = [found for face in rough if (found := self.near(frame, face))]
        return [face for n, face in enumerate(faces) if all(face.apart(other) > 0.5 for other in faces[:n])]

    def hints(self, frame: Image) -> list[Face]:
        return self.detect(frame)

    def near(self, frame: Image, face: Face) -> Face | None:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        # The cascade knows only upright faces, so the window leans as the head last did.
        lean = (face.landmarks[1] - face.landmarks[0]) / face.eye_px
        lean = lean if abs(lean.imag) > _UPRIGHT else 1
        gain = _WINDOW_FACE_PX / face.width / lean
        offset = _WINDOW_PX / 2 * (1 + 1j) - face.centre * gain
        window = cv2.warpAffine(grey, similarity(gain, offset), (_WINDOW_PX,) * 2, borderMode=cv2.BORDER_REPLICATE)
        boxes = self._cascade.detectMultiScale(window, 1.08, 0, minSize=(23, 23), maxSize=(36, 36))
        if len(boxes) < 2:
            return None
        found = _square(*np.mean(boxes, axis=0).tolist()).moved(1 / gain, -offset / gain)
        if self._variant.skin_check and not may_be_skin(frame, found):
            return None
        return self._place_eyes(grey, found)

    def lean(self, frame: Image, face: Face) -> float:
        """Its landmarks follow whatever lean it can find a face at."""
        return 0.0

    def _place_eyes(self, grey: Image, face: Face) -> Face:
        if not (self._variant.align_eyes or self._variant.undo_rotation):
            return face
        left, right = _dark_spots(grey, face)
        middle = (face.landmarks[0] + face.landmarks[1]) / 2
        turn = (right - left) / (face.landmarks[1] - face.landmarks[0]) if self._variant.undo_rotation else 1
        target = (left + right) / 2 if self._variant.align_eyes else middle
        landmarks = tuple(target + (point - middle) * turn / abs(turn) for point in face.landmarks)
        return Face(face.centre, face.width, face.height, face.score, landmarks)


def may_be_skin(frame: Image, face: Face) -> bool:
    """Skin of every shade is at least as red as it is green or blue; so is anything under infrared.

    Only a clear lean to green or blue, beyond the scene's own colour cast, rules a face out.
    """
    middle = face.moved(0.5, face.centre / 2)
    blue, green, red = np.array(cv2.mean(frame[middle.box()])[:3]) + 8
    cast_blue, cast_green, cast_red = np.array(cv2.mean(frame)[:3]) + 8
    return bool(green / red < 1.1 * max(1, cast_green / cast_red) and blue / red < 1.2 * max(1, cast_blue / cast_red))


def _square(x: float, y: float, width: float, _height: float) -> Face:
    centre = complex(x + width / 2, y + width / 2)
    return Face(centre, float(width), float(width), 1.0, tuple(centre + point * float(width) for point in _LANDMARKS))


def _dark_spots(grey: Image, face: Face) -> list[complex]:
    """Each eye is the centre of what is darker than its surroundings, near where the square puts it."""
    scale = _PATCH_PX / face.width
    offset = _PATCH_PX / 2 * (1 + 1j) - face.centre * scale
    patch = cv2.warpAffine(grey, similarity(scale, offset), (_PATCH_PX,) * 2, borderMode=cv2.BORDER_REPLICATE)
    smooth = patch.astype(np.float32)
    darkness = np.maximum(cv2.GaussianBlur(smooth, (0, 0), 4) - cv2.GaussianBlur(smooth, (0, 0), 1), 0) ** 2
    pixels, spots = np.arange(_PATCH_PX), []
    for eye in face.landmarks[:2]:
        expected = eye * scale + offset
        down, across = (np.exp(-(((pixels - centre) / 5) ** 2)) for centre in (expected.imag, expected.real))
        moments = cv2.moments((darkness + 1e-3) * np.outer(down, across))
        spots.append((complex(moments["m10"], moments["m01"]) / moments["m00"] - offset) / scale)
    return spots
