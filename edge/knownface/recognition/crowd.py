"""How crowded the face space is around a template, and what that takes off a radius.

SFace packs some kinds of face closer than others: two toddlers are often nearer than two photos of one adult.
"""

import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from knownface.base.arrays import Floats
from knownface.vision import grain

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
    by_grain: tuple[float, float] = (0.10, 0.9)  # the crowding that goes with no grain, and with each unit of it

    def crowding(self, points: Floats) -> Floats:
        """The mean of each point's largest dot products with the centres, or more for a grainy one."""
        by_kind = np.sort(points @ self.centres.T)[..., -self.nearest :].mean(axis=-1)
        return np.asarray(np.maximum(by_kind, self.by_grain[0] + self.by_grain[1] * (points @ grain.towards_grain())))

    def cut(self, crowding: float) -> float:
        return float(np.interp(crowding, self.crowdings, self.cuts))


@cache
def sface_crowd() -> Crowd:
    rows = np.loadtxt(CENTRES, np.int16)  # a cluster's count of faces, then its mean
    return Crowd(rows[:, 1:] / np.float32(UNITS), zlib.crc32(rows.tobytes() + grain.CENTRES.read_bytes()))
