"""One track's try at proof: identified strictly, then the movement, then identified strictly again.

The movement is followed in every frame. A slow board cannot encode them all, so it encodes what it can as they come,
and goes back for those on which each turn rests. Nobody is verified before those are vouched for.
"""

from collections.abc import Sequence

import numpy as np

from knownface.base.arrays import Floats
from knownface.proof.failures import Failed
from knownface.proof.movement import Movement
from knownface.recognition.evidence import ENCODINGS_TO_DECIDE
from knownface.recognition.recogniser import Match, Recogniser
from knownface.tracking.looks import Look
from knownface.tracking.pipeline import Pipeline
from knownface.tracking.tracks import Track

_GAP_S = 0.4  # out of view for longer than this, and the movement was not one
_CONFIRM_S = 2.0
_CONFIRM_ENCODINGS = 6  # whose time a slow board gets on top of that
_FRESH_S = 1.0  # how long before an attempt the looks that identify may have been taken
_PACE_KNOWN_S = 0.5


def strict_match(track: Track, recogniser: Recogniser, since: float) -> Match | None:
    """The track's last few encodings, if they are later than `since` and fit its person strictly."""
    recent = [seen for seen in track.evidence.recent if seen.t > since][-ENCODINGS_TO_DECIDE:]
    vouched = recent and track.evidence.vouched_at == recent[-1].t
    return _fit([seen.template for seen in recent], track, recogniser) if vouched else None


def _fit(templates: Sequence[Floats], track: Track, recogniser: Recogniser) -> Match | None:
    if len(templates) < ENCODINGS_TO_DECIDE or not track.person:
        return None
    match = recogniser.match(np.sum(templates, axis=0), np.array([recogniser.potentials(one) for one in templates]))
    return match if match and match.sure and match.person.id == track.person.id else None


class Attempt:
    def __init__(self, track: Track, movement: Movement[Look], t: float) -> None:
        self.track = track
        self.movement = movement
        self._began_at = t
        self._identified = self._asked_to_turn = False
        self._moved_at: float | None = None

    def step(self, t: float, pipeline: Pipeline) -> Match | None:
        """The match, once proved. Raises Failed."""
        track, movement = self.track, self.movement
        if t - max(track.seen_at, self._began_at) > _GAP_S:  # before that, the pipeline may have been resting
            self._mind_pace(pipeline)
            raise Failed("out_of_view")
        if not self._identified:
            self._identified = strict_match(track, pipeline.recogniser, self._began_at - _FRESH_S) is not None
        if self._identified:
            look = track.look
            movement.step(t, look if look and look.t == t else None, pipeline.pace.sparse)
        turning = movement.cue in ("left", "right")
        if turning or t - self._began_at > _PACE_KNOWN_S:
            self._mind_pace(pipeline)
        self._asked_to_turn |= turning
        turns = [turn.witnesses() for turn in movement.turns]
        for look in (look for witnesses in turns for look in witnesses if not look.encoding):
            pipeline.weigher.ask(track, look)
        return self._conclude(t, turns, pipeline) if movement.done else None

    def _mind_pace(self, pipeline: Pipeline) -> None:
        """Only while nothing is at stake. Later, slowing the camera would be a way to try again for free."""
        if not self._asked_to_turn and (fault := pipeline.too_slow):
            raise Failed("too_slow", fault.partition(",")[0], ignored=True)

    def _conclude(self, t: float, turns: list[list[Look]], pipeline: Pipeline) -> Match | None:
        track, recogniser = self.track, pipeline.recogniser
        self._moved_at = t if self._moved_at is None else self._moved_at
        if t - self._moved_at > _CONFIRM_S + _CONFIRM_ENCODINGS * pipeline.queue.cost_s:
            raise Failed("not_sure")
        if track.evidence.contradicted or not all(turn and all(look.vouched for look in turn) for turn in turns):
            return None
        last_turn = [template for look in turns[-1] if (template := look.template) is not None]
        return _fit(last_turn, track, recogniser) or strict_match(track, recogniser, self._moved_at)
