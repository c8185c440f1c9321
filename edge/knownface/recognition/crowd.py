"""How crowded the face space is around a template, and what that takes off a radius.

SFace packs some kinds of face closer than others: two toddlers are often nearer than two photos of one adult.
"""

import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from knownface.base.arrays import Floats

CENTRES = Path(__file__).with_name("crowd.txt")
UNITS = 1000  # the file holds thousandths


@dataclass(frozen=True)
class Crowd:
    centres: Floats = field(repr=False, compare=False)  # not unit vectors: the tighter a cluster, the longer its mean
    checksum: int  # of the centres, so that new ones retrain a gallery
    nearest: int = 4  # with fewer, a radius depends on how the clusters happened to fall
    # A typical adult, teenager and toddler, and the most crowded face that was seen.
    crowdings: tuple[float, ...] = (0.16, 0.27, 0.48, 0.60)
    cuts: tuple[float, ...] = (0.0, 0.21, 0.45, 0.59)

    def crowding(self, points: Floats) -> Floats:
        """The mean of each point's largest dot products with the centres."""
        return np.asarray(np.sort(points @ self.centres.T)[..., -self.nearest :].mean(axis=-1))

    def cut(self, crowding: float) -> float:
        return float(np.interp(crowding, self.crowdings, self.cuts))


@cache
def sface_crowd() -> Crowd:
    rows = np.loadtxt(CENTRES, np.int16)  # a cluster's count of faces, then its mean
    return Crowd(rows[:, 1:] / np.float32(UNITS), zlib.crc32(rows.tobytes()))
