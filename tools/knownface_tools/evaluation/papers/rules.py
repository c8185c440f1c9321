"""Ways to make the memory's weights that serve only as comparisons. Each takes one pattern a row."""

from collections.abc import Callable

import numpy as np

from knownface.base.arrays import Floats
from knownface.recognition.memory import Learner

_WIDROW_HOFF_PASSES = 10
_MAX_STEPS = 50


def projection(patterns: Floats) -> Floats:
    learner = Learner(patterns.shape[1], len(patterns))
    for pattern in patterns:
        learner.learn(pattern)
    return learner.factor.T @ learner.factor


def hebb(patterns: Floats) -> Floats:
    """C += V V^T / N."""
    return np.asarray(patterns.T @ patterns / np.float32(patterns.shape[1]))


def widrow_hoff(patterns: Floats, passes: int = 1) -> Floats:
    """C += (V - S) V^T / N. C is kept as errors^T patterns, which spares an N x N update for each pattern."""
    overlaps = patterns @ patterns.T
    errors = np.zeros_like(patterns)
    for n in [*range(len(patterns))] * passes:
        errors[n] += (patterns[n] - overlaps[n] @ errors) / patterns.shape[1]
    return errors.T @ patterns


def rounded(weights: Floats, bits: int) -> Floats:
    step = np.abs(weights).max() / (2 ** (bits - 1) - 1)
    return np.asarray(np.rint(weights / step) * step)


def _rounded_while_learning(patterns: Floats, bits: int) -> Floats:
    """The projection rule in a matrix of whole numbers, scaled to hold the largest final weight."""
    step = np.abs(projection(patterns)).max() / (2 ** (bits - 1) - 1)
    weights = np.zeros((patterns.shape[1],) * 2, np.float32)
    for pattern in patterns:
        novel = pattern - step * (weights @ pattern)
        update = np.outer(novel / (step * max(novel @ novel, 1.0)), novel)
        weights += np.rint(update, out=update)
    return np.asarray(weights * step)


RULES: dict[str, Callable[[Floats], Floats]] = {
    "projection, float": projection,
    "projection, int16": lambda patterns: rounded(projection(patterns), 16),
    "projection, int8": lambda patterns: rounded(projection(patterns), 8),
    "projection, int8 while learning": lambda patterns: _rounded_while_learning(patterns, 8),
    "Hebb": hebb,
    "Widrow-Hoff, one pass": widrow_hoff,
    f"Widrow-Hoff, {_WIDROW_HOFF_PASSES} passes": lambda patterns: widrow_hoff(patterns, _WIDROW_HOFF_PASSES),
}


def recall(weights: Floats, states: Floats, damping: float) -> Floats:
    """The potentials on which each row of `states` comes to rest, for weights that need not be whole or symmetric."""
    damped = weights - np.diag((1 - damping) * weights.diagonal())
    states, before, sums = states.copy(), states.copy(), np.zeros_like(states)
    moving = np.arange(len(states))
    for _ in range(_MAX_STEPS):
        sums[moving] = states[moving] @ damped.T
        following = np.where(sums[moving] > 0, 1, -1)
        changed = (following != states[moving]).any(axis=1) & (following != before[moving]).any(axis=1)
        before[moving], states[moving] = states[moving], following
        moving = moving[changed]
    return sums
