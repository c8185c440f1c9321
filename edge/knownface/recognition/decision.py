"""The paper's five ways to decide, from the tags' potentials on several frames, whom the memory nominates."""

from collections.abc import Callable

import numpy as np

from knownface.base.arrays import Floats, Ints
from knownface.base.settings import Decision


def _largest(potentials: Floats, count: int) -> Ints:
    return np.argsort(-potentials)[:count]


def _threshold(frames: Floats, _count: int) -> Ints:
    """(a) Every tag that fires; it must do so on the last two frames running."""
    return np.flatnonzero((frames[-2:] > 0).all(axis=0))


def _latest(frames: Floats, _count: int) -> Ints:
    """(b) The largest potential of the last frame."""
    return _largest(frames[-1], 1)


def _vote(frames: Floats, _count: int) -> Ints:
    """(c) The tag that was largest in most frames, if any was."""
    return np.flatnonzero(np.bincount(frames.argmax(axis=1)) > len(frames) / 2)


def _average(frames: Floats, count: int) -> Ints:
    """(d) The largest few of the averaged potentials."""
    return _largest(frames.sum(axis=0), count)


def _mix(frames: Floats, count: int) -> Ints:
    """(e) Whom any of the others would choose."""
    return np.unique(np.concatenate([mode(frames, count) for mode in (_threshold, _latest, _vote, _average)]))


MODES: dict[Decision, Callable[[Floats, int], Ints]] = {
    "threshold": _threshold,
    "largest": _latest,
    "vote": _vote,
    "average": _average,
    "mix": _mix,
}
