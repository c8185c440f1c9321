"""The head movements that count as proof, judged from the nose's sideways position (`Face.yaw`)."""

import math
import random
from collections.abc import Callable, Iterable
from typing import Generic, Literal, Protocol

from knownface.proof.failures import Failed
from knownface.proof.turn import STILL, TURN, Turn, V

Cue = Literal["front", "left", "right"]

_FRONT = 0.1
_HOLD_S = (0.25, 0.7)
_REFLEX_S = 0.12  # nobody answers a prompt sooner
_QUICKEST_S = 0.32  # nor makes a whole turn sooner, but a video that was about to turn does
_RESPONSE_S = 2.0
_SETTLE_S = 3.0
DELIVERY_S = 1.5  # how late a prompt may show
_FIRST_DELIVERY_S = 5.0  # the first may have to wake a display
_TURNS = 2
_SPARE_TURNS = 2  # in place of those that the camera missed
# The frame is not mirrored, so the person's left is the frame's right.
_SIDES: dict[Cue, int] = {"left": 1, "right": -1}


class Movement(Protocol[V]):
    cue: Cue | None
    at_stake: bool  # a failure from here on counts against the person
    turns: list[Turn[V]]  # those that have been made

    @property
    def done(self) -> bool: ...

    def step(self, t: float, view: V | None, sparse: bool = False) -> None:
        """`view` is None if no frame shows the face now. `sparse`: frames come slowly. Raises Failed."""

    def confirm(self, cue: str, t: float) -> None:
        """This cue has just reached the person."""


class Challenge(Generic[V]):
    """Hold still for a random time, then turn to a random side; twice.

    With `confirmed`, a cue counts only from `confirm`. The time to answer then starts later but is no longer. A
    confirmation may lag behind its prompt, so no turn is too quick then, unless the confirmations are `punctual`.

    With `opening`, one more turn comes first, at which nothing is at stake. It shows that the person means to answer,
    and tells nothing of the two that follow.

    `before` has the times and yaws of the frames up to now. Holding still counts from them, so that a slow board
    identifies the person meanwhile. Before the first turn, it begins afresh for as long as `ready` says no.
    """

    def __init__(
        self,
        chance: random.Random,
        confirmed: bool = False,
        opening: bool = False,
        before: Iterable[tuple[float, float]] = (),
        punctual: bool = False,
        ready: Callable[[], bool] = lambda: True,
    ) -> None:
        self.cue: Cue | None = "front"
        self.at_stake = False
        self.turns: list[Turn[V]] = []
        self._chance = chance
        self._confirmed = self._undelivered = confirmed
        self._quickest_s = _QUICKEST_S if punctual or not confirmed else 0.0
        self._opening = opening
        self._ready = ready
        self._spare_turns = _SPARE_TURNS
        self._cued_at = math.inf  # until the first step
        self._still_since = self._hold_s = 0.0
        self._still: list[float] = []
        self._centre = 0.0
        self._turning: Turn[V] | None = None
        self._moved = False
        for t, yaw in before:
            self._has_held(t, yaw)

    @property
    def done(self) -> bool:
        return len(self.turns) == _TURNS

    def step(self, t: float, view: V | None, sparse: bool = False) -> None:
        seen = view if view and view.vouched is not False else None
        if self._turning and seen:
            self._turning.follow(seen)
        if self.done:
            return
        self._cued_at = min(self._cued_at, t)
        if self._undelivered and t - self._cued_at > (DELIVERY_S if self._turning else _FIRST_DELIVERY_S):
            raise Failed("not_shown", ignored=True)
        if self._turning and self.cue != "front":
            made = self._turn(t, seen, self._turning)
            # Only where frames are few. Elsewhere, a second chance would serve an impostor alone.
            if sparse and view and not made and self._turning.was_missed(view):
                self._ask_again(t)
        else:
            self._hold(t, seen)
        self.at_stake = self.at_stake or not (self._opening or self.cue == "front")

    def confirm(self, cue: str, t: float) -> None:
        if self._undelivered and cue == self.cue:
            self._cued_at, self._undelivered = t, False

    def _give(self, cue: Cue, t: float) -> None:
        self.cue, self._cued_at, self._undelivered = cue, t, self._confirmed

    def _ask_again(self, t: float) -> None:
        """The turn counts for nothing. It was to the right side and in time, so a guess has gained nothing."""
        if not self._spare_turns:
            raise Failed("too_fast", refunded=True)
        self._spare_turns -= 1
        self._give("front", t)

    def _hold(self, t: float, view: V | None) -> None:
        if self._turning and t - self._cued_at > _SETTLE_S:
            raise Failed("not_still")
        if view is None:
            return
        if self._turning and self._turning.reach < -TURN:
            raise Failed("too_soon")
        if not (self._turning or self._ready()):
            self._still = []  # or whoever ends the delay would choose the moment of the request
        elif self._has_held(t, view.yaw):
            side = self._chance.choice(list(_SIDES))
            self._centre = sum(self._still) / len(self._still)
            self._turning = Turn(view, self._centre, _SIDES[side])
            self._still = []
            self._give(side, t)

    def _has_held(self, t: float, yaw: float) -> bool:
        if self._undelivered or abs(yaw - self._centre) > (_FRONT if self._turning else 1.5 * _FRONT):
            self._still = []
        elif not self._still or max(*self._still, yaw) - min(*self._still, yaw) > STILL:
            self._still, self._still_since, self._hold_s = [yaw], t, self._chance.uniform(*_HOLD_S)
        else:
            self._still.append(yaw)
        return bool(self._still) and t - self._still_since >= self._hold_s

    def _turn(self, t: float, view: V | None, turn: Turn[V]) -> bool:
        """Whether it has now been made."""
        if t - self._cued_at > _RESPONSE_S:
            raise Failed("no_turn", ignored=not self._moved)
        if view is None:
            return False
        self._moved = self._moved or abs(turn.reach) > _FRONT
        if turn.reach < -0.75 * TURN:
            raise Failed("wrong_way")
        if turn.reach > _FRONT and (self._undelivered or t - self._cued_at < _REFLEX_S):
            raise Failed("too_soon")
        if made := turn.is_made():
            if t - self._cued_at < self._quickest_s:
                raise Failed("too_soon")
            self.turns += [] if self._opening else [turn]
            self._opening = False
            self._give("front", t)
        return made


class FreeTurn(Generic[V]):
    """An unprompted look to both sides. A video of the person passes this."""

    def __init__(self) -> None:
        self.cue: Cue | None = None
        self.at_stake = False
        self.turns: list[Turn[V]] = []
        self._begun: dict[int, Turn[V]] = {}
        self._left_to_do = {1, -1}

    @property
    def done(self) -> bool:
        return not self._left_to_do

    def step(self, t: float, view: V | None, sparse: bool = False) -> None:
        if view is None or view.vouched is False:
            return
        for turn in (*self.turns, *self._begun.values()):
            turn.follow(view)
        if abs(view.yaw) < _FRONT / 2 or (not self._begun and abs(view.yaw) < _FRONT):
            self._begun = {side: Turn(view, view.yaw, side) for side in self._left_to_do}
        for side, turn in list(self._begun.items()):
            if view.yaw * side > TURN and turn.is_made():
                self._left_to_do.remove(side)
                self.turns.append(self._begun.pop(side))

    def confirm(self, cue: str, t: float) -> None:
        """It has no cues."""
