"""The clock that runs while a track may be showing another face."""

import math

PATIENCE_S = 0.85  # with a frame's age and the wait for the next, this takes a name from a swapped face within a second
_CONTRARY_S = 0.25
_TURNING_S = 1.5  # someone who turns too far for a proof needs this long to hear the next prompt and turn back


class Doubt:
    """Times are those of frames. On a slow board, a frame's encoding can come in after a later frame's break."""

    def __init__(self) -> None:
        self._trusted_at = -math.inf  # the last frame that is taken to show the announced face
        self._missed_at = -math.inf  # the last frame that was weighed and did not confirm that face
        self._broken_at: float | None = None  # the last break, until a frame from after it has confirmed the face
        self._contrary_at: float | None = None  # the first frame that spoke against the name, until one speaks for it
        self._leapt = False  # since trust was lost, there has been a break that a turning head would not explain
        self._turned = False  # one of the frames that have failed since then showed a turned head

    @property
    def raised(self) -> bool:
        return self._broken_at is not None or self.contradicted

    @property
    def contradicted(self) -> bool:
        return self._contrary_at is not None

    def confirm(self, t: float) -> None:
        """This frame showed the announced face."""
        self._trusted_at, self._contrary_at = max(self._trusted_at, t), None
        if self._broken_at is not None and t >= self._broken_at:
            self._broken_at, self._leapt, self._turned = None, False, False

    def carry(self, t: float) -> None:
        """The face was followed to this frame without a break. That keeps trust, but cannot restore it."""
        if not self.raised:
            self.confirm(t)

    def interrupt(self, t: float, since: float, smooth: bool = False) -> None:
        """Another face may have come between the frames at `since` and at `t`.

        The break is `smooth` if a head that is turning for a proof would explain it.
        """
        self.carry(since)
        self._broken_at, self._leapt = t, self._leapt or not smooth

    def miss(self, t: float, contrary: bool = False, turned: bool = False) -> None:
        """This frame did not confirm the face. With `contrary`, it spoke against the name."""
        self._missed_at, self._turned = t, self._turned or (turned and self.raised)
        if contrary and self._contrary_at is None:
            self._contrary_at = t

    def has_run_out(self, now: float) -> bool:
        """Time alone never ends a name: some frame must have had its chance to confirm it."""
        if self._contrary_at is not None and self._missed_at - self._contrary_at >= _CONTRARY_S - 0.01:
            return True
        patience_s = _TURNING_S if self._turned and not (self._leapt or self.contradicted) else PATIENCE_S
        return self.raised and self._missed_at > self._trusted_at and now - self._trusted_at >= patience_s - 0.01
