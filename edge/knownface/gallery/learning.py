"""Learning from use: after a visit is verified, keep a look that the gallery did not have."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, distances
from knownface.base.events import Event
from knownface.gallery.records import Gallery, Look, id_of, pack, unpack
from knownface.gallery.store import Store, recogniser_for
from knownface.recognition.evidence import ENCODINGS_TO_DECIDE
from knownface.recognition.profile import Profile
from knownface.recognition.recogniser import Recogniser
from knownface.recognition.tree import thin
from knownface.tracking.pipeline import Pipeline

MAX_LEARNED = 8
ORIGIN = "learned from a verified visit"
_NOVEL = 0.7  # of the radius; nearer than this to a look that is held, a face is named with room to spare


@dataclass(frozen=True)
class Lesson:
    person: str
    template: Floats


class Learner:
    """Stepped with each frame's events. It chooses at most one look a visit, and holds it until the visit is over.

    A change to the gallery makes every track prove itself again, which must not happen to someone at the door.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._chosen: dict[str, Lesson] = {}  # by person

    def step(self, events: Iterable[Event]) -> list[Lesson]:
        """The lessons that are now due, to be given to `keep`."""
        tracks = self._pipeline.tracks
        for event in events:
            track = next((track for track in tracks if track.id == event.track), None)
            if event.type == "verified" and event.person and track:
                proved = [look.template for look in track.evidence.recent][-ENCODINGS_TO_DECIDE:]
                template = self._pipeline.recogniser.profile.features(np.sum(proved, axis=0))
                if worth_learning(self._pipeline.recogniser, event.person, template):
                    self._chosen.setdefault(event.person, Lesson(event.person, template))
        if not self._chosen or any(track.person for track in tracks):
            return []
        due, self._chosen = list(self._chosen.values()), {}
        return due


def worth_learning(recogniser: Recogniser, person_id: str, template: Floats) -> bool:
    """A look must be new, and be verified by the enrolled samples alone, so that nobody drifts into someone else."""
    match = recogniser.nearest(template, learned=False)
    if not (match and match.sure and match.person.id == person_id):
        return False
    nearest = distances(recogniser.space.points(template), match.person.learned).min(initial=match.distance)
    return bool(nearest >= _NOVEL * match.radius)


def learn(gallery: Gallery, profile: Profile, lessons: Iterable[Lesson]) -> None:
    """Each lesson is judged again, as the gallery may have changed since its visit."""
    recogniser = recogniser_for(gallery, profile)
    for lesson in lessons:
        if worth_learning(recogniser, lesson.person, lesson.template):
            person, template = gallery.find(lesson.person), pack(lesson.template)
            looks = [*person.learned, Look(id_of(template), int(time.time()), ORIGIN, template)]
            points = profile.features(unpack(b"".join(look.templates for look in looks), profile.size))
            person.learned = [looks[n] for n in thin(points, MAX_LEARNED)]


def keep(store: Store, lessons: Iterable[Lesson]) -> None:
    """One write, and no training. It may wait for the gallery's lock, so call it off the frame loop."""
    with store.edit() as gallery:
        learn(gallery, store.profile, lessons)
