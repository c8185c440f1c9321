"""Noise, blur and blocks turn every face's template the same way, so that different people come nearer."""

from functools import cache
from pathlib import Path

import numpy as np

from knownface.base.arrays import Floats, unit

CENTRES = Path(__file__).with_name("grain.txt")
UNITS = 1000  # the file holds thousandths

# The clarity that a view needs to name someone, to be enrolled or verified, and to be announced as a stranger.
LEAST_CLARITY, MIN_CLARITY, GOOD_CLARITY = 7.0, 8.5, 9.2
POOR_CLARITY = 10.0  # most footage that only just passes is under this, and few unspoilt photos are
FULL_CLARITY = 12.0  # that of a typical clear face
_WEIGHT = 11.0
_POOR_LENGTH = 10.5  # that of the encoder's vector for footage that only just passes


@cache
def towards_grain() -> Floats:
    """From the mean of clear faces to that of grainy ones. A template's *grain* is its dot product with this."""
    clear, grainy = np.loadtxt(CENTRES, np.float32)
    return unit(grainy - clear)


def clarity_of(template: Floats, length: float = _POOR_LENGTH) -> float:
    """The length of the encoder's vector, less a multiple of its grain. An unknown length is taken to be short."""
    return length - _WEIGHT * float(template @ towards_grain())
