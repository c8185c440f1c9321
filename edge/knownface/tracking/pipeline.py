"""A frame's way: changed? -> detect -> track -> good enough? -> encode -> evidence -> events."""

import itertools
import math
from collections.abc import Iterator
from typing import Literal

from knownface.base.arrays import Image
from knownface.base.events import Event
from knownface.recognition.evidence import Verdict
from knownface.recognition.recogniser import Match, Recogniser
from knownface.tracking.tracks import Track, follow
from knownface.vision import quality
from knownface.vision.change import Scene
from knownface.vision.face import Face
from knownface.vision.models import FaceModels

MAX_TRACKS = 8
BUSY_GAP_S = 0.03  # between looks while a face is undecided; faster cameras only repeat themselves
_CALM_GAP_S = 0.19  # between looks once every face is decided
_EMPTY_GAP_S = 0.09  # between looks at an empty scene
_STILL_GAP_S = 2.0  # between searches of a scene that does not change
_LOST_S = 1.5
_UNSEEN_S = 0.5  # with no frame for this long, anything may have happened
_TOO_FAR_S = 1.5


def match_event(kind: Literal["arrived", "verified"], track: int, match: Match, **extra: str | None) -> Event:
    person = match.person
    distance, radius = round(match.distance, 3), round(person.radius, 3)
    return Event(kind, track, person.name, person.id, distance, radius, match.sample, **extra)


class Pipeline:
    """Stepped with frames and their times, in seconds on any clock that never runs backwards."""

    def __init__(
        self,
        models: FaceModels,
        recogniser: Recogniser,
        still: bool = False,
        exhaustive: bool = False,
        first_track: int = 1,
    ) -> None:
        """`still`: the frames are a photo, in which nobody can move. `exhaustive`: encode every face in every frame."""
        self.recogniser = recogniser
        self.tracks: list[Track] = []
        self._models = models
        self._needs_motion = models.detector.needs_motion and not still
        self._exhaustive = exhaustive
        self._scene = Scene()
        self._ids = itertools.count(first_track)
        self._seen_at = self._looked_at = self._searched_at = -math.inf

    def rest_s(self, t: float) -> float:
        """How long until a frame is worth anything, so that a source need not even convert the ones before."""
        in_view = [track for track in self.tracks if track.in_view]
        eager = any(track.usable and track.wants_encoding(t) for track in in_view)
        gap_s = BUSY_GAP_S if eager else _CALM_GAP_S if in_view else _EMPTY_GAP_S
        if self._scene.is_dim and not any(track.usable for track in in_view):
            gap_s = BUSY_GAP_S  # or we might fall into step with an infrared camera's dark frames
        return 0.0 if self._exhaustive else max(0.0, self._seen_at + gap_s - t)

    def step(self, frame: Image, t: float) -> list[Event]:
        if self.rest_s(t) or not self._scene.see(frame, t):
            return self.expire(t)
        self._seen_at = t
        if not self.tracks and not self._scene.changed() and t - self._searched_at < _STILL_GAP_S:
            return []
        events = self.expire(t)
        self._locate(frame, t)
        for track in list(self.tracks):
            if track.in_view:
                events += self._weigh(track, frame, t)
        return events

    def expire(self, t: float) -> list[Event]:
        """Presence ends by the clock, whether or not frames still come."""
        return [event for track in list(self.tracks) if t - track.seen_at > _LOST_S for event in self._end(track)]

    def finish(self) -> list[Event]:
        return self.expire(math.inf)

    def use(self, recogniser: Recogniser, t: float) -> list[Event]:
        """Switch to a changed gallery. Whoever was removed or renamed leaves at once."""
        self.recogniser = recogniser
        events: list[Event] = []
        for track in list(self.tracks):
            track.evidence.forget(t)
            person = track.person
            if person and (person.id not in recogniser.by_id or recogniser.by_id[person.id].name != person.name):
                events += self._end(track)
        return events

    def _locate(self, frame: Image, t: float) -> None:
        faces = self._refind(frame, t)
        searched = faces is None
        if faces is None:
            faces = self._models.detector.detect(frame)
        cut = self._scene.was_cut() or t - self._looked_at > _UNSEEN_S
        new = follow(self.tracks, faces, t)
        for track in self.tracks:
            track.broken = track.broken or cut
            if track.in_view and (track.broken or self._scene.was_replaced(track.face)):
                track.evidence.interrupt(t)
        for face in sorted(new, key=lambda face: -face.width):
            if len(self.tracks) < MAX_TRACKS and (not self._needs_motion or self._scene.moved(face)):
                self._start(face, t)
        self._scene.examined(whole=searched)
        self._looked_at = t
        self._searched_at = t if searched else self._searched_at

    def _refind(self, frame: Image, t: float) -> list[Face] | None:
        """Every tracked face, each from its own small window; or None if the whole frame must be searched."""
        detector, since_s = self._models.detector, t - self._searched_at
        if not self.tracks or since_s >= _STILL_GAP_S or not all(track.in_view for track in self.tracks):
            return None
        if not detector.precise_near and any(track.wants_encoding(t) for track in self.tracks):
            return None
        if since_s >= detector.newcomer_gap_s and self._scene.changed(beside=(track.face for track in self.tracks)):
            return None
        faces: list[Face] = []
        for track in self.tracks:
            face = detector.near(frame, track.face)
            if face is None or any(face.apart(other) < 1 for other in faces):
                return None
            faces.append(face)
        return faces

    def _weigh(self, track: Track, frame: Image, t: float) -> Iterator[Event]:
        evidence = track.evidence
        exact = self._searched_at == t or self._models.detector.precise_near
        if not (exact and track.wants_encoding(t)):
            return
        before = evidence.verdict
        flaw = quality.flaw(track.face)
        template = None if flaw else self._models.encoder.encode(frame, track.face)
        track.usable = template is not None
        if template is None:
            evidence.wait(t)
        else:
            evidence.add(t, template, self.recogniser, frontal=abs(track.face.yaw) < quality.FRONTAL_YAW)
        yield from self._ask_closer(track, flaw, t)
        if evidence.verdict is not before:
            yield from self._announce(track, before, t)

    def _ask_closer(self, track: Track, flaw: str | None, t: float) -> Iterator[Event]:
        too_far = flaw == quality.TOO_SMALL and track.evidence.verdict is Verdict.UNDECIDED
        track.small_since = (t if track.small_since is None else track.small_since) if too_far else None
        lasting = track.small_since is not None and t - track.small_since >= _TOO_FAR_S
        if lasting and track.face.score > quality.SURELY_A_FACE and not track.prompted:
            track.prompted = True
            yield Event("prompt", track.id, prompt="closer", text="Come closer")

    def _announce(self, track: Track, before: Verdict, t: float) -> Iterator[Event]:
        match = track.evidence.match
        if track.evidence.verdict is Verdict.REPLACED:
            yield from self._end(track)
            self._start(track.face, t)
        elif match is None:
            yield Event("stranger", track.id)
        else:
            if before is Verdict.STRANGER:  # a track keeps one identity for life
                yield Event("left", track.id)
                track.id = next(self._ids)
            yield match_event("arrived", track.id, match)

    def _start(self, face: Face, t: float) -> None:
        self.tracks.append(Track(next(self._ids), face, t, exhaustive=self._exhaustive))

    def _end(self, track: Track) -> list[Event]:
        self.tracks.remove(track)
        if track.person:
            return [Event("left", track.id, track.person.name, track.person.id)]
        if track.evidence.fits_nobody:
            return [Event("stranger", track.id), Event("left", track.id)]
        return [Event("left", track.id)] if track.evidence.verdict is Verdict.STRANGER or track.prompted else []
