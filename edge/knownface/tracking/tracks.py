"""Which face in this frame is which face from the last."""

from dataclasses import dataclass, field

from knownface.recognition.evidence import Evidence, Verdict
from knownface.recognition.recogniser import Known
from knownface.vision.face import Face

_REACH, _JUMP, _CROSSING = 1.5, 0.5, 0.9  # face widths between centres
_RESIZED = 1.4


@dataclass(eq=False)
class Track:
    id: int
    face: Face
    seen_at: float
    evidence: Evidence = field(default_factory=Evidence)
    in_view: bool = True
    broken: bool = False  # the last step may have passed to another face
    usable: bool = True  # the last view that was weighed counted as evidence
    small_since: float | None = None
    prompted: bool = False
    exhaustive: bool = False  # every frame is to be encoded, whatever a proof asks
    watched: bool = False  # a proof needs its exact pose and its identity in every frame

    def wants_encoding(self, t: float) -> bool:
        return self.exhaustive or self.watched or self.evidence.wants_encoding(t)

    @property
    def person(self) -> Known | None:
        """Who was announced, even while the name is suspended."""
        return self.evidence.match.person if self.evidence.match else None

    @property
    def named(self) -> bool:
        """The face in view is that person's."""
        return self.evidence.verdict is Verdict.KNOWN and self.in_view and not self.evidence.suspended


def follow(tracks: list[Track], faces: list[Face], t: float) -> list[Face]:
    """Move each track to its nearest face, and give back the faces that are new."""
    pairs = [(track.face.apart(face), n, m) for n, track in enumerate(tracks) for m, face in enumerate(faces)]
    waiting, new = dict(enumerate(tracks)), dict(enumerate(faces))
    for apart, n, m in sorted(pairs):
        if apart < _REACH and n in waiting and m in new:
            track, face = waiting.pop(n), new.pop(m)
            resized = not 1 / _RESIZED < face.width / track.face.width < _RESIZED
            crossing = any(other is not face and other.apart(face) < _CROSSING for other in faces)
            track.broken = not track.in_view or apart > _JUMP or resized or crossing
            track.face, track.seen_at, track.in_view = face, t, True
    for track in waiting.values():
        track.in_view = False
    return list(new.values())
