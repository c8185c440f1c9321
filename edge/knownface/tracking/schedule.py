"""How often a track is looked at and encoded, by its state."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from knownface.recognition.doubt import PATIENCE_S
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.pace import Pace
from knownface.tracking.tracks import State, Track

BUSY_GAP_S = 0.03  # faster cameras only repeat themselves
CALM_GAP_S = 0.19
_RECHECK_S = 0.6


class Intervals(NamedTuple):
    look_s: float  # between frames in which the face is found
    encode_s: float  # between its encodings; 0 for every look
    exhaustive_s: float  # the same, where every frame is to be checked by an encoding or by the short memory


INTERVALS = {
    State.UNDECIDED: Intervals(BUSY_GAP_S, 0, 0),
    State.UNCLEAR: Intervals(CALM_GAP_S, _RECHECK_S, 0),
    State.HIDDEN: Intervals(CALM_GAP_S, 0, 0),
    State.POSTER: Intervals(math.inf, math.inf, math.inf),  # it is followed in whichever frames are looked at
    State.STRANGER: Intervals(CALM_GAP_S, _RECHECK_S, 0),
    State.NAMED: Intervals(CALM_GAP_S, _RECHECK_S, 0),
    State.FAMILIAR: Intervals(CALM_GAP_S, 3.0, _RECHECK_S),
    State.SETTLED: Intervals(0.39, 3.0, _RECHECK_S),
    State.DOUBTED: Intervals(BUSY_GAP_S, 0, 0),
    State.PROVING: Intervals(BUSY_GAP_S, 0, 0),
}


class Schedule:
    """The table, shortened where a slow encoder or camera uses up part of the second in which a name must go."""

    def __init__(self, queue: EncoderQueue, pace: Pace, exhaustive: bool) -> None:
        self._queue, self._pace, self._exhaustive = queue, pace, exhaustive

    def is_due(self, track: Track, t: float) -> bool:
        """Whether this look at the face is to be encoded."""
        state = track.state
        gap_s = INTERVALS[state].exhaustive_s if self._exhaustive else INTERVALS[state].encode_s
        if not gap_s:
            return True
        if state is State.NAMED:  # two encodings must fit in, so that one poor frame does not cost an owner the name
            gap_s = min(gap_s, PATIENCE_S - BUSY_GAP_S - 2 * self._queue.cost_s)
        return gap_s < math.inf and not track.asked and t - track.evidence.last_at >= gap_s - 0.01

    def look_gap_s(self, tracks: Iterable[Track]) -> float:
        """The time between looks that suits all of these tracks."""
        # A face that is out of view is searched for calmly, whatever its state.
        gap_s = min((INTERVALS[n.state].look_s if n.in_view else CALM_GAP_S for n in tracks), default=math.inf)
        if gap_s <= CALM_GAP_S:
            return gap_s
        return max(CALM_GAP_S, gap_s - self._queue.cost_s) if self._pace.brisk and gap_s < math.inf else CALM_GAP_S

    def is_overdue(self, track: Track, t: float) -> bool:
        """Whether an encoding that has fallen due between two looks is worth an early frame."""
        return track.grade.can_name and self.is_due(track, t)
