"""Which tiles of a moving picture to search next: those in which something changed, within a budget."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.picture import Picture
from knownface.vision.change import CELL_PX, CHANGED, Scene, cells_of
from knownface.vision.face import Detector, Face
from knownface.vision.places import unmasked_cells
from knownface.vision.search import Tile, tiles, turned_tiles, zooms
from knownface.vision.windows import Aim

REACH_EYE_PX = 14.0  # in the source's pixels
_AT_ONCE = 8  # tiles in one picture, and on average in each `newcomer_gap_s`
_SAVED_UP = 56  # enough for every tile of a wide picture, so that a new scene is searched at once
_TURNED_GAP_S = 1.5  # for the whole view; smaller tiles, being more, wait longer


class Sweep:
    """Made for pictures of one size and one set of camera settings."""

    def __init__(self, picture: Picture, detector: Detector) -> None:
        closer = zooms(picture, detector, REACH_EYE_PX)
        self._tiles = [tile for zoom in closer for tile in tiles(picture, zoom)]
        self._tiles += turned_tiles(picture, closer) if detector.tells_way_up else []
        # As fine as can be while a cell still averages 64 of the source's pixels.
        self._cell_px = 2 if picture.detail >= 4 else 4 if picture.detail >= 2 else CELL_PX
        self._unmasked = unmasked_cells(picture, self._cell_px)
        self._cells = [self._cells_of(tile) for tile in self._tiles]
        self._gap_s = detector.newcomer_gap_s
        self._noticed: Image | None = None
        self._waiting = {
            n
            for n, tile in enumerate(self._tiles)
            if self._unmasked[self._cells[n]].any() and not (tile.aim.lean and tile.aim.zoom > 1)
        }
        self._searched_at = [-math.inf] * len(self._tiles)
        self._budget, self._budget_at = 0.0, -math.inf
        self.behind = False  # more tiles could be searched than one picture allows

    def notice(self, scene: Scene, beside: Iterable[Face]) -> None:
        """Mark the tiles in which something other than these faces has changed."""
        cells = scene.thumbnails[self._cell_px]
        self._noticed = cells.copy() if self._noticed is None else self._noticed
        if cv2.norm(cells, self._noticed, cv2.NORM_INF) > CHANGED:
            changed = cv2.threshold(cv2.absdiff(cells, self._noticed), CHANGED, 255, cv2.THRESH_BINARY)[1]
            cv2.copyTo(cells, changed, self._noticed)
            changed = cv2.bitwise_and(changed, self._unmasked)
            for face in beside:
                changed[cells_of(face, self._cell_px)] = 0
            self._waiting |= {n for n, own in enumerate(self._cells) if n in self._waiting or changed[own].any()}

    def due(self, t: float, turned: bool) -> Iterator[Aim]:
        """The longest unsearched first, so that a waving tree cannot starve a newcomer's tile.

        With `turned`, also those that look for faces on their side or upside down.
        """
        self.behind = False
        if not self._waiting:
            return
        self._budget = min(_SAVED_UP, self._budget + (t - self._budget_at) * _AT_ONCE / self._gap_s)
        self._budget_at = t
        ready = sorted((self._searched_at[n], n) for n in self._waiting if self._is_ready(n, t, turned))
        for _, n in ready[:_AT_ONCE]:
            if self._budget >= 1:
                self._waiting.remove(n)
                self._searched_at[n] = t
                self.spend(1)
                yield self._tiles[n].aim
        self.behind = len(ready) > _AT_ONCE and self._budget >= _AT_ONCE

    def spend(self, searches: float) -> None:
        self._budget -= searches

    def _is_ready(self, n: int, t: float, turned: bool) -> bool:
        aim, since_s = self._tiles[n].aim, t - self._searched_at[n]
        return (turned and since_s >= _TURNED_GAP_S * max(aim.zoom, 1) ** 2) if aim.lean else since_s >= self._gap_s

    def _cells_of(self, tile: Tile) -> tuple[slice, slice]:
        top, left = np.floor_divide((tile.top, tile.left), self._cell_px).astype(int).tolist()
        return slice(top, math.ceil(tile.bottom / self._cell_px)), slice(left, math.ceil(tile.right / self._cell_px))
