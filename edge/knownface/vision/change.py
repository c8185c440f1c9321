"""The cheap comparison that lets a still scene go unexamined."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.vision.face import Face

_CELL_PX = 8
_CHANGED = 8  # grey levels; a cell averages 64 pixels, which leaves sensor noise far below this
_CUT = 16  # grey levels, on average over the cells
_DIM = 40  # mean grey level
_BLINK_S = 0.35


class Scene:
    """A thumbnail of the frame, against that of the last frame examined."""

    def __init__(self) -> None:
        self._cells: Image = np.zeros((HEIGHT // _CELL_PX, WIDTH // _CELL_PX), np.uint8)
        self._examined = self._searched = self._cells
        self._light, self._light_at = 0.0, -math.inf

    def see(self, frame: Image, t: float) -> bool:
        """Take a frame in. False for the dark ones that infrared cameras put between lit ones."""
        grey: Image = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        for size in ((80, 60), (40, 30), (20, 15)):  # OpenCV has a fast path for halving only
            grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        light = cv2.mean(grey)[0]
        if light < 0.4 * self._light and t - self._light_at < _BLINK_S:
            return False
        if self._light_at == -math.inf:
            self._examined = self._searched = grey
        self._cells, self._light, self._light_at = grey, light, t
        return True

    @property
    def is_dim(self) -> bool:
        return self._light < _DIM

    def changed(self, beside: Iterable[Face] = ()) -> bool:
        """Whether anything has changed since the last search of the whole frame, apart from these faces."""
        change = cv2.absdiff(self._cells, self._searched)
        for face in beside:
            change[_cells_of(face)] = 0
        return bool(cv2.minMaxLoc(change)[1] > _CHANGED)

    def moved(self, face: Face) -> bool:
        return bool(cv2.absdiff(self._cells, self._searched)[_cells_of(face)].max(initial=0) > _CHANGED / 2)

    def was_cut(self) -> bool:
        return bool(cv2.mean(cv2.absdiff(self._cells, self._examined))[0] > _CUT)

    def was_replaced(self, face: Face) -> bool:
        change = cv2.absdiff(self._cells, self._examined)[_cells_of(face)]
        return bool(change.sum() > _CUT * change.size)

    def examined(self, whole: bool) -> None:
        self._examined = self._cells
        if whole:
            self._searched = self._cells


def _cells_of(face: Face) -> tuple[slice, ...]:
    return tuple(slice(span.start // _CELL_PX, span.stop // _CELL_PX + 1) for span in face.box())
