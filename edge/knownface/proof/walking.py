"""Who is still on their way somewhere. A turn that is asked of them would only be missed."""

from collections import deque

from knownface.tracking.tracks import Track
from knownface.vision.face import Face

_SPAN_S = 0.4
_TRAVEL = 0.25  # face widths in that time, which is about 10 cm a second
_GROWTH = 0.12  # a walk of 40 cm a second, where a face has just become near. Less would catch the width's jitter
_LEAST_SHARE = 0.6  # of the travel and the growth, for a face that has been in view for less than the span


class Walkers:
    def __init__(self) -> None:
        self._trails: dict[int, deque[tuple[float, Face]]] = {}  # by track

    def note(self, tracks: list[Track]) -> None:
        """Call at every step."""
        self._trails = {track.id: self._trails.get(track.id) or deque() for track in tracks}
        for track in tracks:
            trail = self._trails[track.id]
            if not trail or track.seen_at > trail[-1][0]:
                trail.append((track.seen_at, track.face))
            while len(trail) > 2 and track.seen_at - trail[1][0] >= _SPAN_S:
                trail.popleft()

    def is_walking(self, track: Track) -> bool:
        """Whether the face has lately travelled, grown or shrunk."""
        trail = self._trails[track.id]
        (began_at, then), (seen_at, now) = trail[0], trail[-1]
        share = min(max((seen_at - began_at) / _SPAN_S, _LEAST_SHARE), 1.0)
        growth = max(now.width / then.width, then.width / now.width) - 1
        return then.apart(now) > share * _TRAVEL or growth > share * _GROWTH
