"""One movement of the head to a side, and the few views of it that must be shown to be the right face."""

from collections import deque
from typing import Generic, Protocol, Self, TypeVar

TURN = 0.2  # about 22 degrees. Tilting or bending a photo gives less
STILL = 0.07  # the detector's jitter stays under this
_LEAP = 0.72  # the share of a turn that one frame may cover; photos swapped on cue cover it all
_KEPT, _KEPT_AFTER = 64, 12  # views of a turn, and of what follows it


class View(Protocol):
    """One frame of the face."""

    @property
    def yaw(self) -> float: ...

    @property
    def vouched(self) -> bool | None:
        """Whether it shows the identified face. None until it has been encoded."""

    def fades(self, first: Self, middle: Self) -> bool:
        """Whether `middle` is only a mix of `first` and this one."""


V = TypeVar("V", bound=View)


class Turn(Generic[V]):
    """It must really pass through the angles on its way."""

    def __init__(self, start: V, origin: float, side: int) -> None:
        self._origin, self._side = origin, side
        self._views = deque([start], maxlen=_KEPT)
        self._after: list[V] = []
        self._witnesses: list[V] = []
        self._leap = 0.0
        self._faded = False
        self.reach = self._gain = 0.0  # how far it has got, and by how much in the last view

    def follow(self, view: V) -> None:
        self._gain, self.reach = self._reach(view) - self.reach, self._reach(view)
        self._leap = max(self._leap, self._gain)
        if not self._witnesses:
            self._views.append(view)
        elif len(self._after) < _KEPT_AFTER:
            self._after.append(view)

    def was_missed(self, view: V) -> bool:
        """Where frames are few: whether the head has turned, but too fast or too far for them to show it."""
        if self._faded:
            return False
        if view.vouched is False:
            return self._reach(view) >= 2 * TURN
        return self.reach >= TURN and self._leapt and self._gain < STILL / 2

    def is_made(self) -> bool:
        """Whether the last view completes it, if those that are not yet encoded prove to be the right face."""
        # A fade gets no second look, or one frame in many would slip through.
        if self.reach < TURN or self._leapt or self._faded:
            return False
        views = list(self._views)
        fronts = [view for view in views if abs(self._reach(view)) < STILL / 2] or views[:1]
        start = next((view for view in reversed(fronts) if view.vouched), fronts[-1])
        way = views[views.index(fronts[-1]) :]
        middle = min(reversed(way), key=lambda view: abs(self._reach(view) - self.reach / 2))
        if way[-1].fades(start, middle):
            self._faded = True
            return False
        steps = [middle]
        if not 1 - _LEAP <= self._reach(middle) / self.reach <= _LEAP:  # then it takes a view from each half
            past = next(n for n, view in enumerate(way) if self._reach(view) > self.reach / 2)
            steps += way[max(past - 1, 0) : past + 1]
        self._witnesses = [view for view in views if any(view is other for other in (start, *steps, way[-1]))]
        return True

    def witnesses(self) -> list[V]:
        """Views that would make the turn by themselves. If one is refused, the turn is judged again without it.

        There are none if no such views are left.
        """
        if all(view.vouched is not False for view in self._witnesses):
            return self._witnesses
        left = [view for view in (*self._views, *self._after) if view.vouched is not False]
        if not left or abs(self._reach(left[0])) > STILL:
            return []
        again = Turn(left[0], self._origin, self._side)
        for view in left[1:]:
            again.follow(view)
            if again.is_made():
                self._witnesses = again._witnesses
                return self._witnesses
        return []

    @property
    def _leapt(self) -> bool:
        return self._leap > _LEAP * self.reach

    def _reach(self, view: V) -> float:
        return (view.yaw - self._origin) * self._side
