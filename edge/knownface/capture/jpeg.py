"""A camera's compressed pictures, decoded small at once, and in full only if a window needs that."""

import io
import math
from functools import cache

import numpy as np
from PIL import Image as Pillow  # OpenCV's decoder prints a warning for each frame of many webcams

from knownface.base.arrays import Image
from knownface.capture.frame import WIDTH
from knownface.capture.picture import Pixels

_FORMATS = ("JPEG", "PNG")  # a few cameras' snapshots are PNG
_MAX_PIXELS = 40 * 10**6
_DAMAGED = (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError)


def pixels_of(data: bytes, zoom: float) -> Pixels | None:
    """None if it is damaged, as the odd frame from USB or Wi-Fi is."""
    try:
        with Pillow.open(io.BytesIO(data), formats=_FORMATS) as photo:
            width, height = photo.size
            if width * height > _MAX_PIXELS:
                return None
            share = WIDTH * zoom / max(width, height)
            photo.draft("RGB", (math.floor(width * share) or 1, math.floor(height * share) or 1))
            small = bgr(photo)
    except _DAMAGED:
        return None

    @cache
    def full() -> Image:
        with Pillow.open(io.BytesIO(data), formats=_FORMATS) as photo:
            return bgr(photo)

    return Pixels(width, height, lambda share: small if min(share, 1) * width < small.shape[1] + 1 else full())


def bgr(photo: Pillow.Image) -> Image:
    data = (photo if photo.mode == "RGB" else photo.convert("RGB")).tobytes("raw", "BGR")
    return np.frombuffer(data, np.uint8).reshape(photo.height, photo.width, 3)
