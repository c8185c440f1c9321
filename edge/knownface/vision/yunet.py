"""The standard profile's detector."""

import cmath
import math
from pathlib import Path

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.vision.face import Face, similarity
from knownface.vision.network import Network
from knownface.vision.quality import PLAINLY_A_FACE
from knownface.vision.sface import landmark_lean

STRIDES = (8, 16, 32)
# File name: input height and width, which must be multiples of 32.
FRAME_MODEL, WINDOW_MODEL = "yunet-160x128.tflite", "yunet-64x64.tflite"
INPUT_SIZES = {FRAME_MODEL: (128, 160), WINDOW_MODEL: (64, 64)}

_MIN_SCORE = 0.6
_HINT_SCORE = 0.3  # of the smallest faces, 1 in 25 scores under 0.6, and 1 in 250 under this
_WINDOW_FACE_PX = 26  # leaves more than half a face of room on each side
_TURNED_FACE_PX = 36  # at this size the score is highest the right way up, for every face tried
# The network draws landmarks nearly upright whatever it sees: a head that leans 30 degrees gets ones that lean 8.
_LEAN_GAIN, _MAX_LEAN = 3.5, 30.0


class YuNet:
    needs_motion = False
    precise_near = False
    newcomer_gap_s = 0.38
    smallest_eye_px = 7.0
    tells_way_up = True

    def __init__(self, models: Path) -> None:
        self._frame = _Grid(models, FRAME_MODEL)
        self._window = _Grid(models, WINDOW_MODEL)

    def detect(self, frame: Image) -> list[Face]:
        return self._frame.faces(frame)

    def hints(self, frame: Image) -> list[Face]:
        return self._frame.faces(frame, _HINT_SCORE)

    def near(self, frame: Image, face: Face) -> Face | None:
        found = self._around(frame, face, _WINDOW_FACE_PX)
        return found[0] if len(found) == 1 else None

    def lean(self, frame: Image, face: Face) -> float:
        """It finds half of all upside-down faces, and draws them upright. Turned over, they score more."""
        # Only an upright or an upside-down face is ever plain.
        turns = (180,) if face.score > PLAINLY_A_FACE else (45, -45, 90, -90, 135, -135, 180)
        score, turn = max((self._score(frame, face, turn), turn) for turn in turns)
        if score and score > (self._score(frame, face, 0) or face.score):
            return turn
        return max(-_MAX_LEAN, min(_MAX_LEAN, _LEAN_GAIN * landmark_lean(face)))

    def _score(self, frame: Image, face: Face, degrees: float) -> float:
        found = self._around(frame, face, cmath.rect(_TURNED_FACE_PX, -math.radians(degrees)))
        return max((other.score for other in found if other.apart(face) < 0.6), default=0.0)

    def _around(self, frame: Image, face: Face, width: complex) -> list[Face]:
        """The faces in a small window that shows this one at a width, and turned by that number's angle."""
        gain = width / face.width
        offset = 32 + 32j - face.centre * gain
        window = cv2.warpAffine(frame, similarity(gain, offset), (64, 64))
        return [found.moved(1 / gain, -offset / gain) for found in self._window.faces(window)]


class _Grid:
    """The network gives a row for each cell: class, objectness, box (x, y, log w, log h) and five landmarks."""

    def __init__(self, models: Path, name: str) -> None:
        self._network = Network(models / name)
        height, width = INPUT_SIZES[name]
        self._cells = [
            (complex(x, y), stride)
            for stride in STRIDES
            for y in range(0, height, stride)
            for x in range(0, width, stride)
        ]

    def faces(self, picture: Image, min_score: float = _MIN_SCORE) -> list[Face]:
        table = self._network.run(picture)
        hits = np.flatnonzero(table[:, 0] * table[:, 1] > min_score**2)
        candidates = sorted(map(self._face, hits.tolist(), table[hits].tolist()), key=lambda face: -face.score)
        faces = []
        while candidates:
            best = candidates[0]
            faces.append(_merge([face for face in candidates if face.apart(best) < 0.5]))
            candidates = [face for face in candidates if face.apart(best) >= 0.5]
        return faces

    def _face(self, cell: int, row: list[float]) -> Face:
        corner, stride = self._cells[cell]
        centre, *landmarks = (corner + stride * complex(row[i], row[i + 1]) for i in (2, 6, 8, 10, 12, 14))
        width, height = stride * math.exp(row[4]), stride * math.exp(row[5])
        return Face(centre, width, height, math.sqrt(row[0] * row[1]), tuple(landmarks))


def _merge(group: list[Face]) -> Face:
    """Neighbouring cells see the same face. Their mean landmarks jitter less than the best cell's."""
    best = group[0]
    weights = np.array([face.score**4 for face in group])
    landmarks = weights @ np.array([face.landmarks for face in group]) / weights.sum()
    return Face(best.centre, best.width, best.height, best.score, tuple(landmarks.tolist()))
