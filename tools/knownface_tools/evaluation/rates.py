"""Counts, with their uncertainty."""

import math
from collections.abc import Iterable

import msgspec

_Z = 1.959964  # 95%


class Rate(msgspec.Struct, frozen=True):
    count: int
    of: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.count / max(self.of, 1)

    def __str__(self) -> str:
        if not self.of:
            return "-"
        digits = 1 if self.of < 5000 else 3
        return f"{self.count} of {self.of} ({self.low:.{digits}%} to {self.high:.{digits}%})"


def rate(count: int, of: int) -> Rate:
    """With Wilson's interval, which stays honest at 0 and at 100%."""
    if not of:
        return Rate(0, 0, 0.0, 1.0)
    middle, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (of - count) / of + _Z**2 / 4)
    low, high = (round((middle + side * spread) / (of + _Z**2), 6) for side in (-1, 1))
    return Rate(count, of, abs(low), high)


def tally(outcomes: Iterable[object]) -> Rate:
    """How many are true."""
    flags = [bool(outcome) for outcome in outcomes]
    return rate(sum(flags), len(flags))


def z_test(a: Rate, b: Rate) -> float:
    """For the equality of two proportions. Beyond 1.96 either way, they differ with 95% confidence."""
    pooled = (a.count + b.count) / max(a.of + b.of, 1)
    if not (a.of and b.of and 0 < pooled < 1):
        return 0.0
    return (a.share - b.share) / math.sqrt(pooled * (1 - pooled) * (1 / a.of + 1 / b.of))
