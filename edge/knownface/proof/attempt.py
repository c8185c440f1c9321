"""One track's try at proof: identified strictly, then the movement, then identified strictly again."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knownface.base.arrays import Image
from knownface.proof.movement import Failed, Movement
from knownface.recognition.evidence import ENCODINGS_TO_DECIDE
from knownface.recognition.recogniser import Match, Recogniser
from knownface.tracking.tracks import Track
from knownface.vision.dissolve import is_dissolve
from knownface.vision.windows import Sighting

_GAP_S = 0.4  # out of view for longer than this, and the movement was not one
_CONFIRM_S = 2.0


def strict_match(track: Track, recogniser: Recogniser, t: float) -> Match | None:
    """The track's last few encodings, if they fit its person at the stricter radius and with a clear lead."""
    looks = list(track.evidence.recent)[-ENCODINGS_TO_DECIDE:]
    if len(looks) < ENCODINGS_TO_DECIDE or track.evidence.vouched_at != t or not track.person:
        return None
    probe, potentials = np.sum([look.template for look in looks], axis=0), np.array([x.potentials for x in looks])
    match = recogniser.match(probe, potentials)
    return match if match and match.sure and match.person.id == track.person.id else None


@dataclass(frozen=True)
class Glimpse:
    seen: Sighting

    @property
    def yaw(self) -> float:
        return self.seen.face.yaw

    def fades(self, first: Self, middle: Self) -> bool:
        start = first.seen  # the window may have moved since
        return is_dissolve(start.face, start.frame, middle.seen.frame_like(start), self.seen.frame_like(start))


class Attempt:
    def __init__(self, track: Track, movement: Movement) -> None:
        self.track = track
        self.movement = movement
        self._identified = False
        self._moved_at: float | None = None

    def step(self, frame: Image | None, t: float, recogniser: Recogniser) -> Match | None:
        """The match, once proved. Raises Failed."""
        if t - self.track.seen_at > _GAP_S:
            raise Failed("your face went out of view")
        if not self._identified:
            self._identified = strict_match(self.track, recogniser, t) is not None
        if self._moved_at is not None:
            if t - self._moved_at > _CONFIRM_S:
                raise Failed("not recognised clearly enough")
            after = sum(look.t > self._moved_at for look in self.track.evidence.recent)
            return strict_match(self.track, recogniser, t) if after >= ENCODINGS_TO_DECIDE else None
        if self._identified:
            vouched = self.track.evidence.vouched_at == t
            self.movement.step(t, Glimpse(self.track.sighting) if vouched and frame is not None else None)
            self._moved_at = t if self.movement.done else None
        return None
