"""The head movements that count as proof, judged from the nose's sideways position (`Face.yaw`)."""

import math
import random
from typing import Literal, Protocol, Self

Cue = Literal["front", "left", "right"]

_TURN = 0.2  # about 22 degrees. Tilting or bending a photo gives less
_FRONT = 0.1
_STILL = 0.07  # the detector's jitter stays under this
_LEAP = 0.72  # the share of a turn that one frame may cover; photos swapped on cue cover it all
_HOLD_S = (0.25, 0.7)
_REFLEX_S = 0.12  # nobody answers a prompt sooner
_RESPONSE_S = 2.0
_SETTLE_S = 3.0
_DELIVERY_S = 1.5  # how late a prompt may show
_FIRST_DELIVERY_S = 5.0  # the first may have to wake a display
_TURNS = 2
# The frame is not mirrored, so the person's left is the frame's right.
_SIDES: dict[Cue, int] = {"left": 1, "right": -1}


class Failed(Exception):
    """Its text is for the person."""

    def __init__(self, reason: str, ignored: bool = False) -> None:
        super().__init__(reason)
        self.ignored = ignored  # they did not move at all, so may not want to


class View(Protocol):
    """One frame of the face."""

    @property
    def yaw(self) -> float: ...

    def fades(self, first: Self, middle: Self) -> bool:
        """Whether `middle` is only a mix of `first` and this one."""


class Movement(Protocol):
    cue: Cue | None
    at_stake: bool  # a failure from here on counts against the person
    done: bool

    def step(self, t: float, view: View | None) -> None:
        """`view` is None unless this very frame was shown to be the identified face. Raises Failed."""

    def confirm(self, cue: str, t: float) -> None:
        """This cue has just reached the person."""


class _Sweep:
    """A movement to one side, which must really pass through the angles on its way."""

    def __init__(self, start: View, origin: float, side: int) -> None:
        self._origin, self._side = origin, side
        self._start = start
        self._way: dict[int, View] = {}  # the latest view at each hundredth of reach
        self.reach = 0.0
        self._leap = 0.0

    def follow(self, view: View) -> None:
        reach = (view.yaw - self._origin) * self._side
        self._leap, self.reach = max(self._leap, reach - self.reach), reach
        self._way[round(100 * reach)] = view
        if abs(reach) < _STILL / 2:
            self._start = view

    def ends_at(self, view: View) -> bool:
        if self.reach < _TURN or self._leap > _LEAP * self.reach:
            return False
        return not view.fades(self._start, self._way[min(self._way, key=lambda at: abs(at - 50 * self.reach))])


class Challenge:
    """Hold still for a random time, then turn to a random side; twice.

    With `confirmed`, a cue counts only from `confirm`. The time to answer then starts later but is no longer, and
    nothing is at stake until a request to turn has really reached the person.
    """

    def __init__(self, chance: random.Random, confirmed: bool = False) -> None:
        self.cue: Cue | None = "front"
        self.at_stake = self.done = False
        self._chance = chance
        self._confirmed = self._undelivered = confirmed
        self._turns = 0
        self._cued_at = math.inf  # until the first step
        self._still_since = self._hold_s = 0.0
        self._still: list[float] = []
        self._centre = 0.0
        self._sweep: _Sweep | None = None
        self._moved = False

    def step(self, t: float, view: View | None) -> None:
        if self._sweep and view:
            self._sweep.follow(view)
        self._cued_at = min(self._cued_at, t)
        if self._undelivered and t - self._cued_at > (_DELIVERY_S if self._sweep else _FIRST_DELIVERY_S):
            raise Failed("the prompt could not be shown", ignored=True)
        if self._sweep and self.cue != "front":
            self._turn(t, view, self._sweep)
        else:
            self._hold(t, view)
        self.at_stake = self.at_stake or (self.cue != "front" and not self._undelivered)

    def confirm(self, cue: str, t: float) -> None:
        if self._undelivered and cue == self.cue:
            self._cued_at, self._undelivered = t, False

    def _give(self, cue: Cue, t: float) -> None:
        self.cue, self._cued_at, self._undelivered = cue, t, self._confirmed

    def _hold(self, t: float, view: View | None) -> None:
        if self.at_stake and t - self._cued_at > _SETTLE_S:
            raise Failed("you did not look back at the camera and hold still")
        if view is None:
            return
        if self._sweep and self._sweep.reach < -_TURN:
            raise Failed("you turned before the prompt")
        yaw = view.yaw
        if self._undelivered or abs(yaw - self._centre) > (_FRONT if self.at_stake else 1.5 * _FRONT):
            self._still = []
        elif not self._still or max(*self._still, yaw) - min(*self._still, yaw) > _STILL:
            self._still, self._still_since, self._hold_s = [yaw], t, self._chance.uniform(*_HOLD_S)
        else:
            self._still.append(yaw)
            if t - self._still_since >= self._hold_s:
                side = self._chance.choice(list(_SIDES))
                self._centre = sum(self._still) / len(self._still)
                self._sweep = _Sweep(view, self._centre, _SIDES[side])
                self._still = []
                self._give(side, t)

    def _turn(self, t: float, view: View | None, sweep: _Sweep) -> None:
        if t - self._cued_at > _RESPONSE_S:
            raise Failed("no smooth turn in time", ignored=not self._moved)
        if view is None:
            return
        self._moved = self._moved or abs(sweep.reach) > _FRONT
        if sweep.reach < -0.75 * _TURN:
            raise Failed("you turned the other way")
        if sweep.reach > _FRONT and (self._undelivered or t - self._cued_at < _REFLEX_S):
            raise Failed("you turned before the prompt")
        if sweep.ends_at(view):
            self._turns += 1
            self.done = self._turns == _TURNS
            self._give("front", t)


class FreeTurn:
    """An unprompted look to both sides. A video of the person passes this."""

    def __init__(self) -> None:
        self.cue: Cue | None = None
        self.at_stake = self.done = False
        self._sweeps: dict[int, _Sweep] = {}
        self._left_to_do = {1, -1}

    def step(self, t: float, view: View | None) -> None:
        if view is None:
            return
        if abs(view.yaw) < _FRONT / 2 or (not self._sweeps and abs(view.yaw) < _FRONT):
            self._sweeps = {side: _Sweep(view, view.yaw, side) for side in self._left_to_do}
        for side, sweep in self._sweeps.items():
            sweep.follow(view)
            if side in self._left_to_do and view.yaw * side > _TURN and sweep.ends_at(view):
                self._left_to_do.remove(side)
        self.done = not self._left_to_do

    def confirm(self, cue: str, t: float) -> None:
        """It has no cues."""
