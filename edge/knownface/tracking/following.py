"""Which face in this frame is which face from the last."""

from knownface.tracking.tracks import Track
from knownface.vision.change import was_replaced
from knownface.vision.face import Face
from knownface.vision.windows import Sighting

_REACH, _JUMP, _CROSSING = 1.5, 0.5, 0.9  # face widths between centres
_RESIZED = 1.4


def follow(tracks: list[Track], sightings: list[Sighting], t: float, cut: bool) -> list[Sighting]:
    """Move each track to its nearest face, and give back the faces that are new. After a `cut`, any may be another."""
    pairs = [(track.apart(s.placed, t), n, m) for n, track in enumerate(tracks) for m, s in enumerate(sightings)]
    waiting, new = dict(enumerate(tracks)), dict(enumerate(sightings))
    were = [(track, track.face) for track in tracks if track.in_view]
    for apart, n, m in sorted(pairs):
        if apart < _REACH and n in waiting and m in new:
            track, sighting = waiting.pop(n), new.pop(m)
            others = [s.placed for s in sightings if s is not sighting] + [f for n, f in were if n is not track]
            track.move_to(sighting, t, broken=cut or _may_be_another(track, sighting, others))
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
    return track.memory.familiar and not track.watched and track.memory.knows(sighting)
