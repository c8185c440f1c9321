"""Three failed challenges, then a wait that doubles with each further one. Failures fade by the hour."""

import math
from collections.abc import Callable, Container

_FREE_TRIES = 3
_FIRST_S, _LONGEST_S = 30.0, 3600.0
_FADE_S = _LONGEST_S  # any quicker, and sitting still would earn more tries than trying does
_MOST_EXCUSED = 3


class Cooldown:
    """Keeps up to three counts for each person, in `failures`.

    Failures at a login or lock screen are counted apart from the others, because the person's own session may take
    them back, and must not win fresh tries at sudo or a door that way. Both kinds make one wait. The third count is of
    the failures that have been excused. Those make no wait, and there is room for only a few.

    Only the counts are kept: a wall clock can be wrong, so after a restart each wait, and each hour, begins again.
    """

    def __init__(self, failures: dict[str, int], t: float, save: Callable[[], None] = lambda: None) -> None:
        self._failures = failures
        self._save = save
        self._failed_at = dict.fromkeys(failures, t)  # by key
        self._fades_at = {key.partition("/")[0]: t + _FADE_S for key in failures}  # by person

    def remaining_s(self, person: str, t: float) -> float:
        keys = [key for key in (person, _at_screen(person)) if key in self._failures]
        if (over := sum(self._failures[key] for key in keys) - _FREE_TRIES) < 0:
            return 0.0
        failed_at = max(self._failed_at[key] for key in keys)
        return max(0.0, failed_at + min(_FIRST_S * 2.0 ** min(over, 32), _LONGEST_S) - t)

    def has_failed(self, person: str) -> bool:
        """Whether they have a failure on record, even an excused one."""
        return any(key in self._failures for key in _keys(person))

    def charge(self, person: str, t: float, at_screen: bool = False) -> None:
        """Counted before the outcome is known, so that walking off or pulling the plug saves nothing."""
        key = _at_screen(person) if at_screen else person
        self._failed_at[key], self._fades_at[person] = t, t + _FADE_S
        self._add(key, 1)
        self._save()

    def refund(self, person: str, at_screen: bool = False) -> None:
        """Undo the last charge. Any wait was over when it was made."""
        if (key := _at_screen(person) if at_screen else person) in self._failures:
            self._failed_at[key] = -math.inf
            self._add(key, -1)
            self._save()

    def excuse(self, person: str, at_screen: bool = False) -> None:
        """Undo the last charge, if there is room. This is for a fault that somebody could have arranged."""
        if self._room(person) and (_at_screen(person) if at_screen else person) in self._failures:
            self._add(_excused(person), 1)
            self.refund(person, at_screen)

    def take_back(self, person: str) -> None:
        """Excuse as many of the person's failures at a screen as there is room for."""
        if count := min(self._room(person), self._failures.get(_at_screen(person), 0)):
            self._add(_at_screen(person), -count)
            self._add(_excused(person), count)
            self._save()

    def clear(self, person: str, at_screen: bool = False) -> None:
        """Forget all of the person's failures, or only those at a screen and the excused ones."""
        if sum(self._failures.pop(key, 0) for key in _keys(person) if not (at_screen and key == person)):
            self._save()

    def forget(self, people: Container[str]) -> None:
        for person in [person for person in self._fades_at if person in people]:
            self.clear(person)

    def fade(self, t: float) -> None:
        """Drop one failure for each full hour without a new one.

        The excused ones go last. Otherwise an hour would both end the longest wait and make room to excuse a try.
        """
        while due := [person for person, fades_at in self._fades_at.items() if t >= fades_at]:
            for person in due:
                if keys := [key for key in _keys(person) if key in self._failures]:
                    self._fades_at[person] += _FADE_S
                    self._add(keys[0], -1)
                    self._save()
                else:
                    del self._fades_at[person]

    def _room(self, person: str) -> int:
        return max(0, _MOST_EXCUSED - self._failures.get(_excused(person), 0))

    def _add(self, key: str, count: int) -> None:
        if (total := self._failures.pop(key, 0) + count) > 0:
            self._failures[key] = total


def _keys(person: str) -> tuple[str, str, str]:
    return person, _at_screen(person), _excused(person)


def _at_screen(person: str) -> str:
    return f"{person}/screen"


def _excused(person: str) -> str:
    return f"{person}/excused"
