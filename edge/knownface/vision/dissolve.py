"""Tell a turning head from one picture fading into another, which moves the landmarks in just the same way."""

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.vision.face import Face

# What is left of the middle picture after the best mix of the ends, against the difference between the ends.
# Real turns leave 0.26 and more, and fades on a shaking screen 0.17 and less.
_MIN_NOVELTY = 0.2


def is_dissolve(face: Face, first: Image, middle: Image, last: Image) -> bool:
    start, between, end = (
        cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), face.width / 60)[
            face.box()
        ]
        for frame in (first, middle, last)
    )
    # The gradients let each end shift by a pixel or so.
    parts = np.stack([start, end, np.ones_like(start), *np.gradient(start), *np.gradient(end)], axis=-1).reshape(-1, 7)
    novel = between.ravel() - parts @ np.linalg.lstsq(parts, between.ravel(), rcond=None)[0]
    return bool(novel.std() < _MIN_NOVELTY * (start - end).std())
