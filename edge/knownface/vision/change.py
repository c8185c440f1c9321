"""The cheap comparisons that let a still scene go unexamined."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.vision.face import Face
from knownface.vision.windows import Sighting

CELL_PX = 8
CHANGED = 8  # grey levels; a cell averages 64 pixels, which leaves sensor noise far below this
_CUT = 16  # grey levels, on average over the cells
_DIM = 40  # mean grey level
_BLINK_S = 0.35
_STIRRED = 0.04  # of a face's mean grey level, in any sixteenth of it


class Scene:
    """A thumbnail of the frame, against that of the last frame examined."""

    def __init__(self) -> None:
        self._cells: Image = np.zeros((HEIGHT // CELL_PX, WIDTH // CELL_PX), np.uint8)
        self._examined = self._searched = self._cells
        self._light, self._light_at = 0.0, -math.inf
        self.thumbnails: dict[int, Image] = {}  # by the width of their cells
        self.unmasked: Image | None = None  # the cells in which a change matters

    def see(self, frame: Image, t: float) -> bool:
        """Take a frame in. False for the dark ones that infrared cameras put between lit ones."""
        grey: Image = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        thumbnails = {}
        for px in (2, 4, CELL_PX):  # OpenCV has a fast path for halving only
            thumbnails[px] = grey = cv2.resize(grey, (WIDTH // px, HEIGHT // px), interpolation=cv2.INTER_AREA)
        light = cv2.mean(grey)[0]
        if light < 0.4 * self._light and t - self._light_at < _BLINK_S:
            return False
        if self._light_at == -math.inf:
            self._examined = self._searched = grey
        self.thumbnails, self._cells, self._light, self._light_at = thumbnails, grey, light, t
        return True

    @property
    def is_dim(self) -> bool:
        return self._light < _DIM

    def changed(self, beside: Iterable[Face] = ()) -> bool:
        """Whether anything has changed since the last search of the whole frame, apart from these faces."""
        if cv2.norm(self._cells, self._searched, cv2.NORM_INF) <= CHANGED:
            return False
        change = cv2.absdiff(self._cells, self._searched)
        for face in beside:
            change[cells_of(face)] = 0
        return bool(cv2.minMaxLoc(change, self.unmasked)[1] > CHANGED)

    def moved(self, face: Face) -> bool:
        return bool(cv2.absdiff(self._cells, self._searched)[cells_of(face)].max(initial=0) > CHANGED / 2)

    def was_cut(self) -> bool:
        return bool(cv2.mean(cv2.absdiff(self._cells, self._examined))[0] > _CUT)

    def examined(self, whole: bool) -> None:
        self._examined = self._cells
        if whole:
            self._searched = self._cells


def was_replaced(before: Sighting, now: Sighting) -> bool:
    """Whether what lies where a face now is has changed so much that it may be another face."""
    if before.cutout.aim != now.cutout.aim:
        return True
    box = tuple(slice(span.start * CELL_PX, span.stop * CELL_PX) for span in cells_of(now.face))
    if not now.frame[box].size:
        return True
    old, new = (
        cv2.resize(
            cv2.cvtColor(seen.frame[box], cv2.COLOR_BGR2GRAY), None, None, 1 / CELL_PX, 1 / CELL_PX, cv2.INTER_AREA
        )
        for seen in (before, now)
    )
    return bool(cv2.mean(cv2.absdiff(old, new))[0] > _CUT)


def has_stirred(before: Sighting, now: Sighting) -> bool:
    """Whether a face has changed by more than a picture on the wall does."""
    frames = before.frame, now.frame if now.cutout.aim == before.cutout.aim else now.frame_like(before)
    if not before.frame[box := before.face.box()].size:
        return True
    old, new = (cv2.resize(frame[box], (4, 4), interpolation=cv2.INTER_AREA).mean(axis=2) for frame in frames)
    return bool(np.abs(new - old).max() > _STIRRED * old.mean())


def cells_of(face: Face, cell_px: int = CELL_PX) -> tuple[slice, ...]:
    return tuple(slice(span.start // cell_px, span.stop // cell_px + 1) for span in face.box())
