"""Made-up templates at exact distances from one another, where no face is common."""

import math

import numpy as np

from knownface.base.arrays import Floats
from knownface.base.settings import Settings
from knownface.recognition.presets import profile_for

PROFILE = profile_for(Settings())
AXES = np.linalg.svd(PROFILE.crowd.centres)[2][::-1]  # the first 64 are rare faces, square to every centre


def at(distance: float, way: int = 1, start: Floats = AXES[0]) -> Floats:
    along = 1 - distance**2 / 2
    return along * start + math.sqrt(1 - along**2) * AXES[way]
