"""A picture's way: changed? -> find -> track -> close up -> good enough? -> encode -> evidence -> events."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from typing import Literal

from knownface.base.arrays import Image
from knownface.base.events import Event
from knownface.capture.picture import Picture
from knownface.recognition.evidence import Verdict
from knownface.recognition.recogniser import Match, Recogniser
from knownface.tracking.encoder_queue import EncoderQueue
from knownface.tracking.finder import Finder
from knownface.tracking.following import follow
from knownface.tracking.mounting import Mounting
from knownface.tracking.pace import LOST_S, Pace, too_slow
from knownface.tracking.schedule import BUSY_GAP_S, CALM_GAP_S, Schedule
from knownface.tracking.tracks import State, Track
from knownface.tracking.weigher import Weigher
from knownface.vision import quality
from knownface.vision.change import Scene
from knownface.vision.models import FaceModels
from knownface.vision.search import find
from knownface.vision.windows import Sighting

MAX_TRACKS = 8
_MAX_POSTERS = 24  # beside those
_EMPTY_GAP_S = 0.09  # between looks at an empty scene
_UNSEEN_S = 0.31  # with a frame this much overdue, anything may have happened
_OUTRANKS = 1.3  # a face this much wider takes the track of the smallest, when there is none to spare


def match_event(
    kind: Literal["arrived", "verified"], track: int, match: Match, proof: str | None = None, nonce: str | None = None
) -> Event:
    person = match.person
    distance, radius = round(match.distance, 3), round(match.radius, 3)
    return Event(kind, track, person.name, person.id, distance, radius, match.sample, proof=proof, nonce=nonce)


class Pipeline:
    """Stepped with pictures and their times, in seconds on any clock that never runs backwards."""

    def __init__(
        self,
        models: FaceModels,
        recogniser: Recogniser,
        still: bool = False,
        exhaustive: bool = False,
        queue: EncoderQueue | None = None,
    ) -> None:
        """`still`: a face counts without having moved. `exhaustive`: check every face in every frame.

        A live source needs a `queue` that has its clock, or a slow encoder would hold up its frames.
        """
        self.recogniser = recogniser
        self.tracks: list[Track] = []
        self.queue = queue or EncoderQueue(models.encoder)
        self.weigher = Weigher(models.detector, self.queue, exhaustive)
        self.pace = Pace()
        self._schedule = Schedule(self.queue, self.pace, exhaustive)
        self._models = models
        self._needs_motion = models.detector.needs_motion and not still
        self._exhaustive = exhaustive
        self._scene = Scene()
        self._finder: Finder | None = None
        self.mounting = Mounting()
        self._misses: deque[tuple[int, Match | None]] = deque(maxlen=4 * MAX_TRACKS)
        self._ids = itertools.count(1)
        self._seen_at = self._looked_at = -math.inf

    @property
    def fault(self) -> str | None:
        """What to change, if the camera is sideways or upside down, or it or the board is too slow."""
        return self.mounting.fault or (self.too_slow if self.recogniser.profile.can_verify else None)

    @property
    def too_slow(self) -> str | None:
        return too_slow(self.pace.gap_s, self.queue.cost_s)

    def nearest(self, stranger: Event) -> Match | None:
        """Whom the face of a recent `stranger` event came nearest to. That is never published with it."""
        return dict(self._misses).get(stranger.track)

    def rest_s(self, t: float) -> float:
        """How long until a frame is worth anything, so that a source need not even convert the ones before."""
        in_view = [track for track in self.tracks if track.in_view]
        eager = any(self._schedule.is_overdue(track, t) for track in in_view)
        eager = eager or self.pace.in_doubt or bool(self._finder and self._finder.behind)
        # A dim scene gets every frame, or we might fall into step with an infrared camera's dark ones.
        eager = eager or (self._scene.is_dim and not any(track.grade.can_name for track in in_view))
        gap_s = BUSY_GAP_S if eager else self._schedule.look_gap_s(self.tracks) if in_view else _EMPTY_GAP_S
        return 0.0 if self._exhaustive else max(0.0, self._seen_at + gap_s - t)

    def step(self, picture: Picture | Image, t: float) -> list[Event]:
        picture = picture if isinstance(picture, Picture) else Picture(picture)
        # A new aim ends a rest, or the faces would be shown where they were before it.
        resting = self.rest_s(t) and (not self._finder or self._finder.suits(picture))
        if resting or not self._scene.see(picture.frame, t):
            return self.expire(t)
        self._seen_at = t
        self.queue.retime()
        events = self.expire(t) + self._locate(picture, t)
        for track in self._to_weigh(t):
            self.weigher.look(track, picture, t)
            events += self._take_in(track, t)
        self.pace.note(t, wants_next=not self.rest_s(t + 2 * BUSY_GAP_S))
        return events

    def photo(self, picture: Picture) -> list[Event]:
        """Decide on every face of a single picture, at one encoding each. They stay as tracks until `finish`."""
        events: list[Event] = []
        for sighting in find(picture, self._models.detector):
            track = self._start(sighting, picture, 0.0)
            grade = quality.grade(picture, sighting)
            encoded = self._models.encoder.encode(sighting.frame, sighting.face) if grade.can_name else None
            track.grade = grade = grade.given(encoded)
            if encoded and grade.can_name:
                track.evidence.conclude(encoded, self.recogniser, grade.can_reject)
            if track.evidence.verdict is not Verdict.UNDECIDED:
                events += self._announce(track, Verdict.UNDECIDED)
        return events

    def expire(self, t: float) -> list[Event]:
        """Encodings come in and presence ends by the clock, whether or not frames still come."""
        events = [event for track in list(self.tracks) for event in self._take_in(track, t)]
        return events + [e for track in list(self.tracks) if t - track.seen_at > LOST_S for e in self._end(track)]

    def finish(self) -> list[Event]:
        return self.expire(math.inf)

    def use(self, recogniser: Recogniser, t: float) -> list[Event]:
        """Switch to a changed gallery. Whoever was removed or renamed leaves at once."""
        self.recogniser = recogniser
        events: list[Event] = []
        for track in list(self.tracks):
            person = track.person
            if person and (person.id not in recogniser.by_id or recogniser.by_id[person.id].name != person.name):
                events += self._end(track)
            else:
                track.evidence.review(recogniser, t)
                track.stillness.reset()
        return events

    def _locate(self, picture: Picture, t: float) -> list[Event]:
        unseen = t - self._looked_at > max(CALM_GAP_S, self._schedule.look_gap_s(self.tracks)) + _UNSEEN_S
        cut = unseen or (bool(self.tracks) and self._scene.was_cut())
        if not (self._finder and self._finder.suits(picture)):
            self._finder, cut = Finder(picture, self._models.detector, self._scene, self._schedule), True
        found = self._finder.find(picture, self.tracks, t, self.mounting.in_doubt(picture, t))
        new = follow(self.tracks, found, t, cut)
        for track in self.tracks:
            if track.in_view:
                track.measure(picture)
        events: list[Event] = []
        for sighting in sorted(new, key=lambda sighting: -sighting.placed.width):
            if not self._needs_motion or self._scene.moved(sighting.placed):
                events += self._admit(sighting, picture, t)
        self._scene.examined(whole=self._finder.searched_at == t)
        self._looked_at = t
        return events

    def _admit(self, sighting: Sighting, picture: Picture, t: float) -> Iterator[Event]:
        """A crowd in the distance must not keep out someone at the door, and nor must the photos on a wall."""
        posters = sum(track.state is State.POSTER for track in self.tracks)
        if len(self.tracks) - min(posters, _MAX_POSTERS) >= MAX_TRACKS:
            smallest = min(self.tracks, key=lambda track: track.face.width)
            if smallest.near or sighting.placed.width < _OUTRANKS * smallest.face.width:
                return
            yield from self._end(smallest)
        self._start(sighting, picture, t).glance()

    def _to_weigh(self, t: float) -> list[Track]:
        """Distant faces take turns, so that however many there are, they cannot stall a slow board."""
        due = [track for track in self.tracks if track.in_view and self._schedule.is_due(track, t)]
        due.sort(key=lambda track: track.weighed_at)
        waiting = [track for track in due if not (track.near or self._exhaustive)][1:]
        return [track for track in due if track not in waiting]

    def _take_in(self, track: Track, t: float) -> Iterator[Event]:
        """Add the encodings that have come in, and end the track if it has lost its name."""
        evidence, lost = track.evidence, False
        while not lost:
            before = evidence.verdict
            if not (look := self.weigher.take(track, self.recogniser)):
                break
            if not track.flaw and look.sighting.face.score > quality.PLAINLY_A_FACE:
                self.mounting.note(look.sighting.quarter_turns, look.t)
            yield from self._ask_closer(track, look.t)
            if evidence.verdict is not before:
                yield from self._announce(track, before)
            lost = evidence.has_lost_name(look.t)
        # A face that is out of view keeps its chance to come back, unless it has shown that it is another.
        if lost or ((track.in_view or evidence.contradicted) and evidence.has_lost_name(t)):
            yield from self._end(track)
            self.tracks.append(track.successor(next(self._ids)))

    def _ask_closer(self, track: Track, t: float) -> Iterator[Event]:
        too_small = track.flaw == quality.TOO_SMALL and track.evidence.verdict is Verdict.UNDECIDED
        # Someone whom only a closer window shows is not at the door, and may not want to be.
        if track.closer.should_ask(t, too_small, means_it=track.near and track.face.score > quality.SURELY_A_FACE):
            yield track.locate(Event("prompt", track.id, prompt="closer", text="Come closer"))

    def _announce(self, track: Track, before: Verdict) -> Iterator[Event]:
        match = track.evidence.match
        if match is None:
            yield self._stranger(track)
        else:
            if before is Verdict.STRANGER:  # a track keeps one identity for life
                yield track.locate(Event("left", track.id))
                track.id = next(self._ids)
            yield track.locate(match_event("arrived", track.id, match))

    def _stranger(self, track: Track) -> Event:
        self._misses.append((track.id, track.evidence.nearest))
        return track.locate(Event("stranger", track.id))

    def _start(self, sighting: Sighting, picture: Picture, t: float) -> Track:
        track = Track(next(self._ids), sighting, t)
        track.measure(picture)
        self.tracks.append(track)
        return track

    def _end(self, track: Track) -> list[Event]:
        self.tracks.remove(track)
        if track.person:
            return [track.locate(Event("left", track.id, track.person.name, track.person.id))]
        left = track.locate(Event("left", track.id))
        if track.evidence.fits_nobody:
            return [self._stranger(track), left]
        return [left] if track.evidence.verdict is Verdict.STRANGER or track.closer.asked else []
