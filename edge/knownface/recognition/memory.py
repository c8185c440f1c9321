"""Gorodnichy's associative memory: the projection rule, with int16 weights."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, Ints

_MAX_STEPS = 50  # damped or rounded weights lose the proof of convergence; real faces need about ten
_BLOCK = 64


class Learner:
    """The incremental rule, C += (V - S)(V - S)^T / e2 with S = C V.

    C is kept as its factor Q, with C = Q^T Q and one row (V - S) / sqrt(e2) a pattern. That costs M x N numbers
    instead of N x N, and lets the weights be rounded once, at the end; rounding each update loses the potentials.
    """

    def __init__(self, neurons: int, max_patterns: int) -> None:
        self._rows = np.zeros((max_patterns, neurons), np.float32)
        self.count = 0

    @property
    def factor(self) -> Floats:
        return self._rows[: self.count]

    def learn(self, pattern: Floats, familiar: float = 1e-4) -> bool:
        """Skips a pattern whose novelty e2 is under this share of N, and says whether it was learned."""
        return self._add(pattern, 0, familiar)

    def learn_all(self, patterns: Ints, familiar: float) -> None:
        """As `learn` on each in turn, but faster: what earlier blocks explain comes off a whole block at once."""
        for start in range(0, len(patterns), _BLOCK):
            block, known = patterns[start : start + _BLOCK].astype(np.float32), self.count
            for pattern in block - (block @ self.factor.T) @ self.factor:
                self._add(pattern, known, familiar)

    def _add(self, pattern: Floats, first_row: int, familiar: float) -> bool:
        rows = self.factor[first_row:]
        novel = pattern - (rows @ pattern) @ rows
        novelty = float(novel @ novel)
        if novelty < familiar * len(pattern):
            return False
        self._rows[self.count] = novel / np.sqrt(novelty)
        self.count += 1
        return True

    def weights(self, first_row: int, damping: float) -> "Weights":
        """The rows of C from `first_row` on, with the diagonal damped for recall."""
        rows = self.factor[:, first_row:].T @ self.factor
        rows[np.arange(len(rows)), first_row + np.arange(len(rows))] *= damping
        step = float(max(rows.max(), -rows.min(), 1e-9)) / 32767
        rows /= step
        return Weights(np.rint(rows, out=rows).astype(np.int16), step)


@dataclass(frozen=True)
class Weights:
    """All of C, or its last rows."""

    matrix: Ints
    step: float  # what one unit of the matrix is worth

    def sums(self, state: Ints, last: int = 0) -> Ints:
        """S = C V for the last few neurons, or for all. numpy's integer matmul is three times slower than this."""
        return np.asarray(np.einsum("ij,j->i", self.matrix[-last:], state, dtype=np.int32))

    def settle(self, state: Ints) -> tuple[Ints, Ints]:
        """Repeat V = sign(C V) until it rests or swings between two states. Gives the last V, and S for it."""
        sums, before = self.sums(state), state
        for _ in range(_MAX_STEPS):
            following = np.where(sums > 0, 1, -1).astype(np.int16)
            flipped = np.flatnonzero(following != state)
            if len(flipped) == 0 or np.array_equal(following, before):
                break
            # C is symmetric, so the flipped neurons' rows serve for their columns.
            sums = sums + 2 * np.einsum("ij,i->j", self.matrix[flipped], following[flipped], dtype=np.int32)
            before, state = state, following
        return state, sums


@dataclass(frozen=True)
class Layout:
    """A pattern is the receptor, then any void neurons, any that carry the last outcome, and the nametag."""

    receptor: int
    tags: int
    void: int = 0
    carry: bool = False

    @property
    def neurons(self) -> int:
        return self.receptor + self.void + self.tags * (1 + self.carry)

    def pattern(self, bits: Ints, tags: Iterable[int] = (), carried: Iterable[int] = ()) -> Ints:
        state = np.full(self.neurons, -1, np.int16)
        state[: self.receptor] = bits
        state[[self.neurons - self.tags + tag for tag in tags]] = 1
        if self.carry:
            state[[self.receptor + self.void + tag for tag in carried]] = 1
        return state
