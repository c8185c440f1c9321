"""Three failed challenges, then a wait that doubles with each further one."""

from collections.abc import Callable

_FREE_TRIES = 3
_FIRST_S, _LONGEST_S = 30.0, 3600.0


class Cooldown:
    """Only the counts are kept. A wall clock can be wrong, so after a restart each wait begins again."""

    def __init__(self, failures: dict[str, int], t: float, save: Callable[[], None] = lambda: None) -> None:
        self._failures = failures
        self._save = save
        self._started_at = t
        self._failed_at: dict[str, float] = {}

    def remaining_s(self, person: str, t: float) -> float:
        over = self._failures.get(person, 0) - _FREE_TRIES
        wait_s = 0.0 if over < 0 else min(_FIRST_S * 2.0 ** min(over, 32), _LONGEST_S)
        return max(0.0, self._failed_at.get(person, self._started_at) + wait_s - t)

    def charge(self, person: str, t: float) -> None:
        """Counted before the outcome is known, so that walking off or pulling the plug saves nothing."""
        self._failures[person] = self._failures.get(person, 0) + 1
        self._failed_at[person] = t
        self._save()

    def clear(self, person: str) -> None:
        self._failed_at.pop(person, None)
        if self._failures.pop(person, None):
            self._save()
