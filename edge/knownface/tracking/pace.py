"""Whether the camera and the board are fast enough to follow a turning head."""

from collections import deque
from itertools import pairwise

_SPARSE_S = 0.09  # between frames. Beyond this, a quick turn can fall between two of them
_TOO_SPARSE_S = 0.22  # and beyond this, most do
LOST_S = 1.5  # a face that has not been seen for this long has left
TOO_SLOW_S = 0.5  # for an encoding


class Pace:
    def __init__(self) -> None:
        self.gap_s = 0.0  # between frames at best, when every frame was last wanted
        self._times: deque[float] = deque(maxlen=8)

    @property
    def sparse(self) -> bool:
        """Frames have lately been far apart, as they are on a slow camera, or when a busy board drops one."""
        return any(later - earlier > _SPARSE_S for earlier, later in pairwise(self._times))

    @property
    def brisk(self) -> bool:
        return self.gap_s <= _SPARSE_S

    @property
    def in_doubt(self) -> bool:
        """The camera was too slow. Only by wanting every frame will we see that it no longer is."""
        return self.gap_s > _TOO_SPARSE_S

    def note(self, t: float, wants_next: bool) -> None:
        """A frame has been looked at."""
        self._times.append(t)
        if len(self._times) > 2:
            self.gap_s = min(later - earlier for earlier, later in pairwise(self._times))
        if not wants_next:
            self._times.clear()


def too_slow(gap_s: float, encoding_s: float) -> str | None:
    """Why no proof can be had at this pace, and what to do. It quotes no measurement, as each would be a new fault."""
    if gap_s > LOST_S:
        return (
            f"the camera is too slow for anyone to be recognised, at over {LOST_S} s a frame; "
            "choose a stream of 10 frames a second or more"
        )
    if gap_s > _TOO_SPARSE_S:
        return (
            f"the camera is too slow for proof of presence, at under {1 / _TOO_SPARSE_S:.1f} frames a second; "
            "add light, or choose a stream of 10 or more"
        )
    if encoding_s > TOO_SLOW_S:
        return (
            f"this computer is too slow for proof of presence, at over {TOO_SLOW_S} s for each face; "
            "stop other programs, and check its cooling and power supply"
        )
    return None
