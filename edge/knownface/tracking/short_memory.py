"""The first paper's 24x24 bits, as a cheap way to see that a named face is still the same face."""

from collections import deque

import numpy as np

from knownface.base.arrays import Image
from knownface.base.settings import PaperSettings
from knownface.vision.pixels import Pixels
from knownface.vision.windows import Sighting

_KEPT = 16
_SAME = 0.10  # of the bits. Clear views of different people in one room differ in 0.12 and more
_NUDGES = (0, 1 / 24, -1 / 24, 1j / 24, -1j / 24)  # in eye distances: about how far the landmarks jitter
_EYES_APART = 0.46  # of the face's width, which jitters less than they do
_BITS = Pixels(PaperSettings())


class ShortMemory:
    """Holds only views that an encoding vouched for, so that no chain of likenesses leads to another face."""

    def __init__(self) -> None:
        self._patterns: deque[Image] = deque(maxlen=_KEPT * len(_NUDGES))

    def keep(self, sighting: Sighting) -> None:
        self._patterns.extend(bits for nudge in _NUDGES if (bits := _bits(sighting, nudge)) is not None)

    def knows(self, sighting: Sighting) -> bool:
        bits = _bits(sighting) if self._patterns else None
        return bits is not None and any(
            np.count_nonzero(bits != kept) <= _SAME * len(bits) for kept in reversed(self._patterns)
        )


def _bits(sighting: Sighting, nudge: complex = 0) -> Image | None:
    face = sighting.face
    eye_px, between = _EYES_APART * face.width, (face.landmarks[0] + face.landmarks[1]) / 2
    gain = eye_px / (face.eye_px or 1)
    pattern = _BITS.encode(sighting.frame, face.moved(gain, between * (1 - gain) + nudge * eye_px))
    return None if pattern is None else pattern > 0
