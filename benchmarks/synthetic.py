"""People who are only random vectors, for measuring size and speed. They say nothing about accuracy."""

import numpy as np

from knownface.arrays import unit
from knownface.gallery.records import pack
from knownface.requests import Looks


def synthetic_looks(seed: int, count: int = 32) -> Looks:
    rng = np.random.default_rng(seed)
    templates = unit(unit(rng.normal(size=128)) + rng.normal(0, 0.03, (count, 128)))
    return Looks("standard", pack(templates), ["synthetic"] * count)
