"""The first paper's 24x24 bits, as a cheap way to see that a named face is still the same face."""

from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from knownface.base.settings import PaperSettings
from knownface.vision.pixels import Pixels, bit_count
from knownface.vision.windows import Sighting

_KEPT = 16
_SAME = 0.10  # of the bits. Clear views of different people in one room differ in 0.12 and more
_NUDGES = (0, 1 / 24, -1 / 24, 1j / 24, -1j / 24)  # in eye distances: about how far the landmarks jitter
_EYES_APART = 0.46  # of the face's width, which jitters less than they do
_BITS, _BIT_COUNT = Pixels(PaperSettings()), bit_count(PaperSettings())


class ShortMemory:
    """Holds only views that an encoding vouched for, so that no chain of likenesses leads to another face."""

    def __init__(self) -> None:
        self.familiar = False  # the last encoding vouched for the face, and every look since has been known here
        self._patterns: deque[int] = deque(maxlen=_KEPT * len(_NUDGES))

    def keep(self, sighting: Sighting) -> None:
        self._patterns.extend(_patterns(sighting, _NUDGES))

    def knows(self, sighting: Sighting) -> bool:
        return bool(self._patterns) and any(
            (pattern ^ kept).bit_count() <= _SAME * _BIT_COUNT
            for pattern in _patterns(sighting, [0])
            for kept in self._patterns
        )


def _patterns(sighting: Sighting, nudges: Iterable[complex]) -> Iterator[int]:
    face, grey = sighting.face, cv2.cvtColor(sighting.frame, cv2.COLOR_BGR2GRAY)
    eye_px, between = _EYES_APART * face.width, (face.landmarks[0] + face.landmarks[1]) / 2
    gain = eye_px / (face.eye_px or 1)
    for nudge in nudges:
        if (bits := _BITS.bits(grey, face.moved(gain, between * (1 - gain) + nudge * eye_px))) is not None:
            yield int.from_bytes(np.packbits(bits).tobytes())
