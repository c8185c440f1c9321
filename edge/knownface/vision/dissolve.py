"""Tell a turning head from one picture fading into another, which moves the landmarks in just the same way."""

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.vision.face import similarity
from knownface.vision.windows import Sighting

# What is left of the middle picture after the best mix of the ends, against the difference between the ends.
# Real turns leave 0.19 and more, and fades on a screen that shakes or drifts 0.09 and less.
_MIN_NOVELTY = 0.16
_ROUNDS = 6
_STEP_PX, _SETTLED_PX = 2, 0.1


def is_dissolve(first: Sighting, middle: Sighting, last: Sighting) -> bool:
    """The screen may have kept still while the face in it moved, or have moved along with it. Both are tried."""
    between, *ends = (_smooth(seen, middle) for seen in (middle, first, last))
    moves = [middle.cutout.within(seen.placed).centre - middle.face.centre for seen in (first, last)]
    return any(_is_mix(between, ends, middle.face.box(), offsets) for offsets in ([0j, 0j], moves))


def _is_mix(between: Image, ends: list[Image], box: tuple[slice, slice], offsets: list[complex]) -> bool:
    """Each end is laid over the middle at its offset, and slid to where it fits best."""
    for _ in range(_ROUNDS):
        start, end = (
            cv2.warpAffine(grey, similarity(1, -offset), (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)[box]
            for grey, offset in zip(ends, offsets, strict=True)
        )
        parts = np.stack([start, end, np.ones_like(start), *np.gradient(start), *np.gradient(end)], -1).reshape(-1, 7)
        weights = np.linalg.lstsq(parts, between[box].ravel(), rcond=None)[0]
        # The weights of an end's gradients say how far it has yet to slide.
        steps = (weights[3:].reshape(2, 2) / np.maximum(weights[:2, None], 0.2)).clip(-_STEP_PX, _STEP_PX)
        if np.abs(steps).max() < _SETTLED_PX:
            break
        offsets = (offsets + steps @ (1j, 1)).tolist()
    return bool((between[box].ravel() - parts @ weights).std() < _MIN_NOVELTY * (start - end).std())


def _smooth(seen: Sighting, like: Sighting) -> Image:
    grey = cv2.cvtColor(seen.frame_like(like), cv2.COLOR_BGR2GRAY).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), like.face.width / 60)
