"""One track's try at proof: identified strictly, then the movement, then identified strictly again.

The movement is followed in every frame. A slow board cannot encode them all, so it encodes what it can as they come,
and goes back for those on which each turn rests. Nobody is verified before those are vouched for.

A track's name is not enough to vouch for a turn. Someone who is near enough to be named, but not to be verified, could
show the owner's photo and then turn their own head. So a turn must be made by the face that was identified strictly.
"""

from collections.abc import Sequence

import numpy as np

from knownface.base.arrays import Floats
from knownface.proof.failures import Cause, Failed
from knownface.proof.movement import Movement
from knownface.recognition.probe import ENCODINGS_TO_DECIDE, apart, summed
from knownface.recognition.recogniser import Match, Recogniser
from knownface.tracking.looks import Look
from knownface.tracking.pipeline import Pipeline
from knownface.tracking.tracks import Track
from knownface.vision.face import Encoded
from knownface.vision.grain import MIN_CLARITY, POOR_CLARITY
from knownface.vision.quality import FRONTAL_YAW

_GAP_S = 0.4  # out of view for longer than this, and the movement was not one
_CONFIRM_S = 2.0
_CONFIRM_ENCODINGS = 6  # a slow board gets the time of this many encodings on top of that
_FRESH_S = 1.0  # how long before an attempt the looks that identify may have been taken
_PACE_KNOWN_S = 0.5
_IDENTIFY_S = 5.0  # how long someone is asked to look at the camera before they are told why that is not enough


def strict_match(track: Track, recogniser: Recogniser, since: float) -> Match | None:
    """The track's last few encodings, if they are later than `since` and fit its person strictly."""
    return _fit(_last_views(track, since), track, recogniser)


def _last_views(track: Track, since: float) -> Sequence[Encoded]:
    evidence = track.evidence
    return [seen for seen in evidence.probe if seen.t > since][-ENCODINGS_TO_DECIDE:] if evidence.vouched else []


def _fit(views: Sequence[Encoded], track: Track, recogniser: Recogniser) -> Match | None:
    if len(views) < ENCODINGS_TO_DECIDE or not track.person:
        return None
    mean = summed(views)
    match = recogniser.match(mean.template, np.array([recogniser.potentials(v.template) for v in views]), mean.clarity)
    return match if match and match.sure and match.person.id == track.person.id else None


def _is_own(turned: Sequence[Encoded], track: Track, recogniser: Recogniser) -> bool:
    """Whether the gallery knows the turned views by themselves, with a margin for their being turned.

    Being like the identified face is not enough, as that may have been a blend of the owner's photo and another's.
    """
    match = recogniser.nearest(summed(turned).template)
    if not (match and track.person and match.person.id == track.person.id):
        return False
    return match.distance <= min(match.radius + recogniser.profile.limits.margin, recogniser.cap - match.cut)


class Attempt:
    def __init__(self, track: Track, movement: Movement[Look], t: float) -> None:
        self.track = track
        self.movement = movement
        self._began_at = t
        self._face: Floats | None = None  # the probe that was identified strictly
        self._asked_to_turn = False
        self._moved_at: float | None = None

    def step(self, t: float, pipeline: Pipeline) -> Match | None:
        """The match, once proved. Raises Failed."""
        track, movement = self.track, self.movement
        if t - max(track.seen_at, self._began_at) > _GAP_S:  # before that, the pipeline may have been resting
            self._mind_pace(pipeline)
            raise Failed("out_of_view")
        if self._face is None:
            self._identify(t, pipeline.recogniser)
        if self._face is not None:
            look = track.look if track.look and track.look.t == t else None
            self._vet([look] if look else [], pipeline.recogniser)
            movement.step(t, look, pipeline.pace.sparse)
        turning = movement.cue in ("left", "right")
        if turning or t - self._began_at > _PACE_KNOWN_S:
            self._mind_pace(pipeline)
        self._asked_to_turn |= turning
        turns = [turn.witnesses() for turn in movement.turns]
        witnesses = [look for turn in turns for look in turn]
        self._vet(witnesses, pipeline.recogniser)
        for look in witnesses:
            if not look.encoding:
                pipeline.weigher.ask(track, look)
        return self._conclude(t, turns, pipeline) if movement.done else None

    def why_unproved(self, recogniser: Recogniser) -> Cause:
        """Why the time has run out, so that the person can be told what would help."""
        if self._face is not None:
            return "out_of_time"
        if not (probe := self.track.evidence.probe):
            return "not_sure"
        mean = summed(probe)
        if (match := recogniser.nearest(mean.template)) and match.clarity < POOR_CLARITY:
            return "poor_samples"
        return "poor_view" if mean.clarity < POOR_CLARITY else "not_sure"

    def _identify(self, t: float, recogniser: Recogniser) -> None:
        views = _last_views(self.track, self._began_at - _FRESH_S)
        if _fit(views, self.track, recogniser):
            self._face = summed(views).template
        elif self.movement.cue and t - self._began_at > _IDENTIFY_S:
            raise Failed(self.why_unproved(recogniser), ignored=True)

    def _vet(self, looks: list[Look], recogniser: Recogniser) -> None:
        """Refuse the looks that are neither like the identified face nor near enough to be verified by themselves."""
        for look in looks:
            if look.vouched and (view := look.encoded) and self._face is not None:
                limit = recogniser.same_face_limit(view.template, self.track.person)
                if abs(look.yaw) >= FRONTAL_YAW:  # a turned head strays further
                    limit += recogniser.profile.limits.margin
                alike = apart(view.template, self._face, recogniser) <= limit
                # A moving head is less clear, so the least clarity is waived. The strict matches still need it.
                alone = Encoded(view.template, max(view.clarity, MIN_CLARITY))
                look.vouched = alike or _fit([alone] * ENCODINGS_TO_DECIDE, self.track, recogniser) is not None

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
        if not _is_own([look.encoded for turn in turns for look in turn[1:] if look.encoded], track, recogniser):
            return None
        last_turn = [look.encoded for look in turns[-1] if look.encoded]
        return _fit(last_turn, track, recogniser) or strict_match(track, recogniser, self._moved_at)
