"""The paper profile's encoder: binarised pixels and gradients, and Fourier magnitudes."""

import cv2
import numpy as np

from knownface.base.arrays import Floats, Image, unit
from knownface.base.settings import PaperSettings
from knownface.vision.face import Encoded, Face, similarity

_EYE_PX = 12  # the paper's nominal face resolution
_EYE_ROW = 0.4  # of the way down; forehead and hairline change less than a speaking mouth
_FOURIER_PX = 64
# At 160x120 a face has nothing above 16 cycles across it, and half the spectrum mirrors the other half.
_FOURIER_KEPT = np.ix_(np.r_[0:16, -15:0], np.r_[0:16])
FOURIER_SIZE = 31 * 16


def kept_pixels(variant: PaperSettings) -> Image:
    """Trimming drops a row, a column and the corners of each plane. The paper has 8 neurons more."""
    mask = np.ones((variant.face_px, variant.face_px), bool)
    if variant.trim:
        mask[-1] = mask[:, -1] = False
        mask[np.ix_([0, -2], [0, -2])] = False
    return mask


def bit_count(variant: PaperSettings) -> int:
    return int(kept_pixels(variant).sum()) * (3 if variant.gradients else 1)


class Pixels:
    def __init__(self, variant: PaperSettings) -> None:
        self._variant = variant
        self._mask = kept_pixels(variant)
        self._slopes = np.array(np.gradient(np.eye(variant.face_px), axis=0), np.float32)  # as a matrix, for speed

    def encode(self, frame: Image, face: Face) -> Encoded | None:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        if (bits := self.bits(grey, face)) is None:
            return None
        parts = [np.where(bits, 1.0, -1.0)]
        if self._variant.space == "fourier":
            large = self._crop(grey, face, _FOURIER_PX)
            parts.append(np.abs(np.fft.fft2(large - large.mean()))[_FOURIER_KEPT].ravel())
        return Encoded(np.concatenate([unit(part.astype(np.float32)) for part in parts]))

    def bits(self, grey: Image, face: Face) -> Image | None:
        """None if the face is blank."""
        side = self._variant.face_px
        patch: Image = cv2.resize(self._crop(grey, face, 2 * side), (side, side), interpolation=cv2.INTER_AREA)
        if cv2.meanStdDev(patch)[1].item() < 2:
            return None
        planes = [patch, self._slopes @ patch, patch @ self._slopes.T] if self._variant.gradients else [patch]
        return np.concatenate([self._binarise(plane) for plane in planes])

    def _crop(self, grey: Image, face: Face, side: int) -> Floats:
        left, right = face.landmarks[:2]
        nominal = self._variant.face_px
        gain = _EYE_PX * side / nominal / (right - left)
        eye_row = (_EYE_ROW * nominal + self._variant.shift_rows) * side / nominal
        matrix = similarity(gain, complex(side / 2, eye_row) - gain * (left + right) / 2)
        return cv2.warpAffine(grey, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE).astype(np.float32)

    def _binarise(self, plane: Floats) -> Image:
        level = cv2.blur(plane, (3, 3)) if self._variant.binarisation == "local" else plane.mean()
        return np.asarray((plane > level)[self._mask])
