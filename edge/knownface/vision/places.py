"""Places as users give and get them: shares of the view, from its top left, whatever the camera's size."""

from typing import NamedTuple

import numpy as np

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.capture.picture import Picture
from knownface.vision.face import Face


class Place(NamedTuple):
    x: float
    y: float
    size: float  # the face's width, against the view's longer side


def place_of(picture: Picture, placed: Face) -> Place:
    left, top, right, bottom = picture.bounds
    x, y = (placed.centre.real - left) / (right - left), (placed.centre.imag - top) / (bottom - top)
    return Place(min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0), placed.width / max(right - left, bottom - top))


def is_masked(picture: Picture, placed: Face) -> bool:
    x, y, _ = place_of(picture, placed)
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in picture.camera.masks)


def unmasked_cells(picture: Picture, cell_px: int) -> Image:
    """For a grid over the whole frame: 255, or 0 where a cell lies wholly in a mask."""
    cells = np.full((HEIGHT // cell_px, WIDTH // cell_px), 255, np.uint8)
    left, top, right, bottom = picture.bounds
    xs = ((np.arange(0, WIDTH + 1, cell_px) - left) / (right - left)).clip(0, 1)
    ys = ((np.arange(0, HEIGHT + 1, cell_px) - top) / (bottom - top)).clip(0, 1)
    for left, top, right, bottom in picture.camera.masks:
        cells[np.ix_((top <= ys[:-1]) & (ys[1:] <= bottom), (left <= xs[:-1]) & (xs[1:] <= right))] = 0
    return cells
