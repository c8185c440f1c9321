"""Learning from use: after a visit is verified, keep a look that the gallery did not have."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

from knownface.base.arrays import Floats, distances
from knownface.base.events import Event
from knownface.gallery.records import Gallery, Look, id_of, pack, unpack
from knownface.gallery.store import recogniser_for
from knownface.recognition.probe import ENCODINGS_TO_DECIDE, summed
from knownface.recognition.profile import Profile
from knownface.recognition.recogniser import Recogniser
from knownface.recognition.tree import thin
from knownface.tracking.pipeline import Pipeline

MAX_LEARNED = 8
_ORIGIN = "learned from a verified visit"
_NOVEL = 0.6  # of the radius; nearer than this to a look that is held, a face is named with room to spare


@dataclass(frozen=True)
class Lesson:
    person: str
    template: Floats
    clarity: float = math.inf


class LessonPicker:
    """Stepped with each event. It picks at most one look a visit, and holds it until everyone known has left.

    A change to the gallery makes every track prove itself again, which must not happen to someone at the door.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._picked: dict[str, Lesson] = {}  # by person

    def step(self, event: Event) -> list[Lesson]:
        """The lessons that are now due."""
        tracks, recogniser = self._pipeline.tracks, self._pipeline.recogniser
        track = next((track for track in tracks if track.id == event.track), None)
        proved = track.evidence.probe[-ENCODINGS_TO_DECIDE:] if track and event.type == "verified" else []
        # A view that is too poor to be enrolled is too poor to be learned.
        if event.person and sum(look.clear for look in proved) == ENCODINGS_TO_DECIDE:
            mean = summed(proved)
            lesson = Lesson(event.person, recogniser.profile.features(mean.template), mean.clarity)
            if _worth_learning(recogniser, lesson):
                self._picked.setdefault(lesson.person, lesson)
        if any(track.person for track in tracks):
            return []
        due, self._picked = list(self._picked.values()), {}
        return due


def _worth_learning(recogniser: Recogniser, lesson: Lesson) -> bool:
    """A look must be new, and be verified by the enrolled samples alone, so that nobody drifts into someone else."""
    match = recogniser.nearest(lesson.template, learned=False, clarity=lesson.clarity)
    if not (match and match.sure and match.person.id == lesson.person):
        return False
    nearest = distances(recogniser.space.points(lesson.template), match.person.learned).min(initial=match.distance)
    return bool(nearest >= _NOVEL * match.radius)


def learn(gallery: Gallery, profile: Profile, lessons: Iterable[Lesson]) -> list[str]:
    """Gives the ids of those who gained a look. Each lesson is judged again, as the gallery may have changed."""
    recogniser = recogniser_for(gallery, profile)
    kept = [lesson for lesson in lessons if _worth_learning(recogniser, lesson)]
    for lesson in kept:
        person, template = gallery.find(lesson.person), pack(lesson.template)
        looks = [*person.learned, Look(id_of(template), int(time.time()), _ORIGIN, template)]
        points = profile.features(unpack(b"".join(look.templates for look in looks), profile.size))
        person.learned = [looks[n] for n in thin(points, MAX_LEARNED)]
    return [lesson.person for lesson in kept]
