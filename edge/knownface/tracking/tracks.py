"""Which face in this frame is which face from the last."""

from collections import deque
from dataclasses import dataclass, field

import cv2
from msgspec.structs import replace

from knownface.base.events import Event
from knownface.capture.picture import Picture
from knownface.recognition.evidence import Evidence, Verdict
from knownface.recognition.recogniser import Known
from knownface.tracking.looks import Look
from knownface.tracking.short_memory import ShortMemory
from knownface.vision.change import has_stirred, was_replaced
from knownface.vision.face import Face
from knownface.vision.places import Place, place_of
from knownface.vision.windows import Sighting

_REACH, _JUMP, _CROSSING = 1.5, 0.5, 0.9  # face widths between centres
_RESIZED = 1.4
_YAWS, _YAW_GAP_S = 16, 0.15
_FORESIGHT_S = 0.4
_INERT_S = 3.0  # longer than any decision about a face takes
_STAYS_NEAR = 0.85  # of the size at which a face becomes near, so that one at the limit does not flicker


@dataclass(eq=False)
class Track:
    id: int
    sighting: Sighting  # the latest
    seen_at: float
    evidence: Evidence = field(default_factory=Evidence)
    place: Place = field(init=False)  # see `measure`
    near: bool = False  # near enough to mean it: to be challenged, or to count as seated
    velocity: complex = 0  # the whole frame's pixels a second
    in_view: bool = True
    broken: bool = False  # the last step may have passed to another face
    usable: bool = True  # the last view that was weighed counted as evidence
    flaw: str | None = None  # what was wrong with that view
    weighed_at: float = float("-inf")
    small_since: float | None = None
    prompted: bool = False
    exhaustive: bool = False  # every frame is to be checked, by the short memory or an encoding
    watched: bool = False  # a proof needs its exact pose in every frame, and its identity in as many as can be
    look: Look | None = None  # the latest
    yaws: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=_YAWS))  # by time, without a gap
    asked: deque[Look] = field(default_factory=deque)  # on their way to the evidence
    memory: ShortMemory = field(default_factory=ShortMemory)
    familiar: bool = False  # vouched for by the last encoding, and known to that memory ever since
    unstirred: tuple[float, Sighting] | None = None  # since when a face with no name has looked just like this
    inert: bool = False  # for so long that it is likely a poster, of which another look would show nothing new

    def wants_encoding(self, t: float) -> bool:
        if self.inert:
            return False
        if self.exhaustive:
            due = not self.familiar or self.evidence.is_stale(t)
        else:
            due = not self.asked and self.evidence.is_stale(t, self.familiar)
        return self.watched or self.evidence.urgent or due

    def interrupt(self, t: float) -> None:
        """This may be another face now."""
        self.evidence.interrupt(t)
        self.yaws.clear()
        self.unstirred = None

    def glance(self, t: float) -> None:
        """Note what costs next to nothing: the pose, and whether an encoding can be done without."""
        if self.person or not self.unstirred or has_stirred(self.unstirred[1], self.sighting):
            self.unstirred = t, self.sighting
        self.inert = t - self.unstirred[0] >= _INERT_S and not (self.usable and self.evidence.urgent)
        if self.yaws and t - self.yaws[-1][0] > _YAW_GAP_S:
            self.yaws.clear()
        if self.sighting.exact:
            self.yaws.append((t, self.sighting.face.yaw))
        if self.familiar and not self.wants_encoding(t):
            self.familiar = self.memory.knows(self.sighting)

    @property
    def settled(self) -> bool:
        """Named, looking as it did, not going anywhere, and in no proof."""
        return self.familiar and not self.velocity and not self.watched

    @property
    def face(self) -> Face:
        """In the whole frame's pixels."""
        return self.sighting.placed

    @property
    def light(self) -> float:
        """The face's mean grey level, from 0 to 255."""
        return float(cv2.mean(self.sighting.frame[self.sighting.face.box()])[1])

    @property
    def person(self) -> Known | None:
        """Who was announced, even while the name is suspended."""
        return self.evidence.match.person if self.evidence.match else None

    @property
    def named(self) -> bool:
        """The face in view is that person's."""
        return self.evidence.verdict is Verdict.KNOWN and self.in_view and not self.evidence.suspended

    def expected(self, t: float) -> Face:
        """Where the face is by now if it kept going. Someone who walks by moves several of its widths between looks."""
        return self.face.moved(1, self.velocity * min(t - self.seen_at, _FORESIGHT_S))

    def apart(self, face: Face, t: float) -> float:
        return min(self.face.apart(face), self.expected(t).apart(face))

    def measure(self, picture: Picture) -> None:
        self.place = place_of(picture, self.face)
        self.near = self.place.size >= picture.camera.near * (_STAYS_NEAR if self.near else 1)

    def successor(self, id: int) -> "Track":
        """A track for another face, which has taken this one's place."""
        track = Track(id, self.sighting, self.seen_at, near=self.near, in_view=self.in_view, exhaustive=self.exhaustive)
        track.place = self.place
        return track

    def locate(self, event: Event) -> Event:
        """The event, with where this face was last seen."""
        x, y, size = (round(share, 3) for share in self.place)
        return replace(event, x=x, y=y, size=size, near=self.near)


def follow(tracks: list[Track], sightings: list[Sighting], t: float) -> list[Sighting]:
    """Move each track to its nearest face, and give back the faces that are new."""
    pairs = [(track.apart(s.placed, t), n, m) for n, track in enumerate(tracks) for m, s in enumerate(sightings)]
    waiting, new = dict(enumerate(tracks)), dict(enumerate(sightings))
    were = [(track, track.face) for track in tracks if track.in_view]
    for apart, n, m in sorted(pairs):
        if apart < _REACH and n in waiting and m in new:
            track, sighting = waiting.pop(n), new.pop(m)
            others = [s.placed for s in sightings if s is not sighting] + [f for n, f in were if n is not track]
            track.broken = _may_be_another(track, sighting, others)
            step = sighting.placed.centre - track.face.centre
            walking = track.in_view and t > track.seen_at and track.face.apart(sighting.placed) > 0.1
            track.velocity = step / (t - track.seen_at) if walking else 0
            track.sighting, track.seen_at, track.in_view = sighting, t, True
    for track in waiting.values():
        track.in_view = False
    return list(new.values())


def _may_be_another(track: Track, sighting: Sighting, others: list[Face]) -> bool:
    face = sighting.placed
    return (
        not track.in_view
        or track.face.apart(face) > _JUMP
        or not 1 / _RESIZED < face.width / track.face.width < _RESIZED
        or any(other.apart(face) < _CROSSING for other in others)
        or (was_replaced(track.sighting, sighting) and not _only_moved(track, sighting))
    )


def _only_moved(track: Track, sighting: Sighting) -> bool:
    return track.familiar and not track.watched and track.memory.knows(sighting)
