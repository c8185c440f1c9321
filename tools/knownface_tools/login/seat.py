"""When to lock a session and when to try unlocking it. Stepped with what the camera sees; no I/O."""

from collections.abc import Sequence
from typing import Literal

import msgspec

_INTRUDER_S = 3.0
_FLICKER_S = 1.0  # a face that is missed for less than this has not gone
_LEFT_S = 5.0  # after a manual lock, the owner must be away this long before their face can undo it
_AVERTED_S, _AVERTED_GAP_S = 60.0, 5.0  # how long a face too far turned to judge may stand in for the owner's
_IN_SEAT = 0.7  # of the owner's face width; smaller faces are further back


class Seen(msgspec.Struct, frozen=True):
    verdict: str
    width: float
    person: str | None = None
    name: str | None = None


class Seat:
    def __init__(self, owner: str, gone_s: float) -> None:
        self._owner = owner
        self._gone_s = gone_s
        self._width = 0.0
        self._owner_at = self._occupied_at = self._other_at = self._other_since = 0.0
        self._blind = True
        self._locked = False
        self._guarding = False  # the owner has been seen since the last unlock, so their absence means something
        self._armed = False

    def step(self, t: float, faces: Sequence[Seen] | None, locked: bool) -> Literal["lock", "verify"] | None:
        """`faces` is None while the camera cannot be seen through, which is no evidence of anything."""
        if locked != self._locked:
            self._locked, self._guarding = locked, False
            self._armed = self._armed and locked
            self._occupied_at = t  # only absence from now on undoes a manual lock
        if faces is None or self._blind:
            self._blind = faces is None
            self._owner_at = self._occupied_at = self._other_since = t
        if faces is None:
            return None
        here = self._observe(t, faces)
        if locked:
            self._armed = self._armed or t - self._occupied_at >= _LEFT_S
            if here and self._armed:
                self._armed = False  # one try for each return
                return "verify"
            return None
        self._guarding, self._armed = self._guarding or here, self._armed and not here
        intruder = self._other_at == t and t - self._other_since >= _INTRUDER_S
        if self._guarding and (intruder or t - self._occupied_at >= self._gone_s):
            self._guarding, self._armed = False, True
            return "lock"
        return None

    def _observe(self, t: float, faces: Sequence[Seen]) -> bool:
        """Notes who is in the seat, and says whether it is the owner."""
        own = max((face.width for face in faces if face.person == self._owner), default=0.0)
        others = [face for face in faces if face.person != self._owner]
        nearest = max((face.width for face in others if face.verdict != "undecided"), default=0.0)
        if here := own > _IN_SEAT * nearest:
            # The width fades slowly, so that walking away does not make the back of the room count as the seat.
            self._width = max(own, self._width * 0.99)
            self._owner_at = self._occupied_at = t
        elif nearest > _IN_SEAT * self._width or (own and nearest):
            self._other_since = self._other_since if t - self._other_at <= _FLICKER_S else t
            self._other_at = t
        elif t - self._occupied_at <= _AVERTED_GAP_S and t - self._owner_at <= _AVERTED_S:
            averted = any(face.width > _IN_SEAT * self._width for face in others)
            self._occupied_at = t if averted else self._occupied_at
        return here
