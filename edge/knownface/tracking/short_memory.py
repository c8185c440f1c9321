"""The first paper's 24x24 bits, as a cheap way to see that a named face is still the same face."""

from collections import deque

import numpy as np

from knownface.base.arrays import Floats
from knownface.base.settings import PaperSettings
from knownface.vision.pixels import Pixels
from knownface.vision.windows import Sighting

_KEPT = 16
_SAME = 0.10  # of the bits. Clear views of different people in one room differ in 0.12 and more
_BITS = Pixels(PaperSettings())


class ShortMemory:
    """Holds only views that an encoding vouched for, so that no chain of likenesses leads to another face."""

    def __init__(self) -> None:
        self._patterns: deque[Floats] = deque(maxlen=_KEPT)

    def keep(self, sighting: Sighting) -> None:
        if (pattern := _BITS.encode(sighting.frame, sighting.face)) is not None:
            self._patterns.append(pattern)

    def knows(self, sighting: Sighting) -> bool:
        pattern = _BITS.encode(sighting.frame, sighting.face) if self._patterns else None
        return pattern is not None and bool((np.array(self._patterns) @ pattern).max() >= 1 - 2 * _SAME)
