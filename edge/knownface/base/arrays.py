"""Names for the kinds of array that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]  # uint8 BGR, or grey where a name says so; OpenCV's stubs promise no dtype
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def unit(vectors: Floats) -> Floats:
    """Scale a vector, or each row, to length 1."""
    length = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(length, np.float32(1e-12)))


def distances(a: Floats, b: Floats) -> Floats:
    """Euclidean distances from each unit vector of `a` to each of `b`."""
    return np.asarray(np.sqrt(np.maximum(2 - 2 * (a @ b.T), 0)))
