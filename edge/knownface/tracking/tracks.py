"""One face, followed over time, and the state that it is in."""

import math
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

import cv2
from msgspec.structs import replace

from knownface.base.events import Event
from knownface.capture.picture import Picture
from knownface.recognition.doubt import PATIENCE_S
from knownface.recognition.evidence import Evidence, Verdict
from knownface.recognition.recogniser import Known
from knownface.tracking.closer import Closer
from knownface.tracking.looks import Look
from knownface.tracking.short_memory import ShortMemory
from knownface.tracking.stillness import Stillness
from knownface.vision.face import Face
from knownface.vision.places import Place, place_of
from knownface.vision.quality import FRONTAL_YAW, TURNED_YAW, Grade
from knownface.vision.windows import Sighting

_YAWS, _YAW_GAP_S = 16, 0.15
_FORESIGHT_S = 0.4
_RETURN_S = 0.5
_POOR_TRIES = 10
_STAYS_NEAR = 0.85  # of the size at which a face becomes near, so that one at the limit does not flicker


class State(Enum):
    """`schedule.py` says how often a track in each state is looked at and encoded."""

    UNDECIDED = auto()  # it has no verdict yet
    UNCLEAR = auto()  # it has no verdict, and many poor views in a row have fitted nobody
    HIDDEN = auto()  # its last view was too poor to be any evidence
    POSTER = auto()  # it has no name, and has not changed for so long that another encoding would show nothing new
    STRANGER = auto()
    NAMED = auto()
    FAMILIAR = auto()  # it has its verdict, and has looked the same in every frame since the last encoding
    SETTLED = auto()  # it is familiar, and keeps its place
    DOUBTED = auto()  # it has its verdict, but may be another face now
    PROVING = auto()  # a proof needs its exact pose in every frame, and its identity in as many as can be


@dataclass(eq=False)
class Track:
    id: int
    # Where the face is.
    sighting: Sighting  # the latest
    seen_at: float
    in_view: bool = True
    near: bool = False  # near enough to mean it: to be challenged, or to count as seated
    place: Place = field(init=False)  # see `measure`
    velocity: complex = 0  # the whole frame's pixels a second
    yaws: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=_YAWS))  # by time, without a gap
    # The views on their way to the evidence.
    look: Look | None = None  # the latest
    asked: deque[Look] = field(default_factory=deque)
    weighed_at: float = -math.inf
    grade: Grade = field(default=Grade(can_name=True))  # of the last view that was weighed
    # What is known about the face.
    evidence: Evidence = field(default_factory=Evidence)
    memory: ShortMemory = field(default_factory=ShortMemory)
    stillness: Stillness = field(default_factory=Stillness)
    closer: Closer = field(default_factory=Closer)
    watched: bool = False  # by a proof

    @property
    def state(self) -> State:
        """It follows from what is known, so it cannot fall out of step with that."""
        if self.stillness.is_lifeless(self.seen_at) and not (self.grade.can_name and self.urgent):
            return State.POSTER
        if self.watched:
            return State.PROVING
        if self.evidence.suspended and (self.person or self.grade.can_name):
            return State.DOUBTED
        if not self.grade.can_name:
            return State.HIDDEN
        if self.evidence.verdict is Verdict.UNDECIDED:
            return State.UNDECIDED if self.urgent else State.UNCLEAR
        if self.memory.familiar:
            return State.FAMILIAR if self.velocity else State.SETTLED
        return State.NAMED if self.person else State.STRANGER

    @property
    def urgent(self) -> bool:
        """The next encoding may give a verdict, or save one."""
        evidence = self.evidence
        return evidence.suspended or (evidence.verdict is Verdict.UNDECIDED and evidence.poor_tries < _POOR_TRIES)

    def move_to(self, sighting: Sighting, t: float, broken: bool) -> None:
        """`broken`: after a gap, a jump, a crossing or a cut, this may be another face."""
        if broken:
            smooth = self.watched and self.in_view and _is_turning(self.sighting.face.yaw, sighting.face.yaw)
            # A face that comes back into view is often blurred or turned at first, so it gets a moment.
            since = self.seen_at if self.in_view else max(self.seen_at, t - PATIENCE_S + _RETURN_S)
            self.evidence.doubt.interrupt(t, since, smooth)
            self.yaws.clear()
            self.stillness.reset()
        walking = self.in_view and t > self.seen_at and self.face.apart(sighting.placed) > 0.1
        self.velocity = (sighting.placed.centre - self.face.centre) / (t - self.seen_at) if walking else 0
        self.sighting, self.seen_at, self.in_view = sighting, t, True
        self.glance()

    def glance(self) -> None:
        """Note what costs next to nothing: the pose, and whether an encoding can be done without."""
        sighting, t = self.sighting, self.seen_at
        if self.person:
            self.stillness.reset()
        else:
            self.stillness.note(sighting, t)
        if self.yaws and t - self.yaws[-1][0] > _YAW_GAP_S:
            self.yaws.clear()
        if sighting.exact:
            self.yaws.append((t, sighting.face.yaw))
        if self.state in (State.FAMILIAR, State.SETTLED):
            self.memory.familiar = self.memory.knows(sighting)
            if self.memory.familiar:
                self.evidence.doubt.carry(t)

    @property
    def face(self) -> Face:
        """In the whole frame's pixels."""
        return self.sighting.placed

    @property
    def flaw(self) -> str | None:
        """What was wrong with the last view that was weighed."""
        return self.grade.flaw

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
        track = Track(id, self.sighting, self.seen_at, near=self.near, in_view=self.in_view)
        track.place = self.place
        return track

    def locate(self, event: Event) -> Event:
        """The event, with where this face was last seen."""
        x, y, size = (round(share, 3) for share in self.place)
        return replace(event, x=x, y=y, size=size, near=self.near)


def _is_turning(yaw: float, next_yaw: float) -> bool:
    """Whether a head can do this between two frames. The yaw of one that is turned already is too rough to tell."""
    return abs(next_yaw - yaw) < FRONTAL_YAW or (abs(yaw) > TURNED_YAW and yaw * next_yaw > 0)
