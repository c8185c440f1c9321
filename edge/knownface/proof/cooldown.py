"""Three failed challenges, then a wait that doubles with each further one."""

import math
from collections.abc import Callable

_FREE_TRIES = 3
_FIRST_S, _LONGEST_S = 30.0, 3600.0


class Cooldown:
    """Counts each person's failures. All of them make one wait.

    Those at a login or lock screen are counted apart, because the person's own session may take them back, and must
    not win fresh tries at sudo or a door that way. Only the counts are kept: a wall clock can be wrong, so after a
    restart each wait begins again.
    """

    def __init__(self, failures: dict[str, int], t: float, save: Callable[[], None] = lambda: None) -> None:
        self._failures = failures
        self._save = save
        self._started_at = t
        self._failed_at: dict[str, float] = {}

    def remaining_s(self, person: str, t: float) -> float:
        if (over := self._count(person) - _FREE_TRIES) < 0:
            return 0.0
        keys = [key for key in (person, _at_screen(person)) if key in self._failures]
        failed_at = max(self._failed_at.get(key, self._started_at) for key in keys)
        return max(0.0, failed_at + min(_FIRST_S * 2.0 ** min(over, 32), _LONGEST_S) - t)

    def is_last_try(self, person: str) -> bool:
        """Whether another failure would make them wait."""
        return self._count(person) + 1 >= _FREE_TRIES

    def charge(self, person: str, t: float, at_screen: bool = False) -> None:
        """Counted before the outcome is known, so that walking off or pulling the plug saves nothing."""
        key = _at_screen(person) if at_screen else person
        self._failures[key] = self._failures.get(key, 0) + 1
        self._failed_at[key] = t
        self._save()

    def refund(self, person: str, at_screen: bool = False) -> None:
        """Undo the last charge. Any wait was over when it was made."""
        key = _at_screen(person) if at_screen else person
        if count := self._failures.pop(key, 0):
            self._failures |= {key: count - 1} if count > 1 else {}
            self._failed_at[key] = -math.inf
            self._save()

    def clear(self, person: str, at_screen: bool = False) -> None:
        """Forget all of the person's failures, or only those at a screen."""
        keys = [_at_screen(person)] if at_screen else [_at_screen(person), person]
        for key in keys:
            self._failed_at.pop(key, None)
        if sum(self._failures.pop(key, 0) for key in keys):
            self._save()

    def _count(self, person: str) -> int:
        return self._failures.get(person, 0) + self._failures.get(_at_screen(person), 0)


def _at_screen(person: str) -> str:
    return f"{person}/screen"
