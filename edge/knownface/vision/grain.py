"""Noise, blur and blocks turn every face's template the same way, so that different people come nearer."""

from functools import cache
from pathlib import Path

import numpy as np

from knownface.base.arrays import Floats, unit

CENTRES = Path(__file__).with_name("grain.txt")
UNITS = 1000  # the file holds thousandths


@cache
def towards_grain() -> Floats:
    """From the mean of clear faces to that of grainy ones. A template's *grain* is its dot product with this."""
    clear, grainy = np.loadtxt(CENTRES, np.float32)
    return unit(grainy - clear)
