"""Writes what verified visits teach to the gallery, off the frame loop."""

import logging
from concurrent.futures import ThreadPoolExecutor

from knownface.audit.entries import Audit, Entry
from knownface.base.errors import KnownfaceError
from knownface.base.events import Event
from knownface.gallery.learning import Lesson, LessonPicker, learn
from knownface.gallery.store import Store
from knownface.tracking.pipeline import Pipeline

log = logging.getLogger(__name__)


class Learner:
    def __init__(self, store: Store, pipeline: Pipeline, audit: Audit) -> None:
        self._store, self._audit = store, audit
        self._picker = LessonPicker(pipeline)
        self._writer = ThreadPoolExecutor(1, "learner")

    def event(self, event: Event) -> None:
        if (lessons := self._picker.step(event)) and self._store.home.settings.gallery.learn:
            self._writer.submit(self._keep, lessons)

    def close(self) -> None:
        self._writer.shutdown()

    def _keep(self, lessons: list[Lesson]) -> None:
        try:
            with self._store.edit() as gallery:
                people = learn(gallery, self._store.profile, lessons)
        except KnownfaceError as error:
            log.warning("a new look was not kept: %s", error)
            return
        for person in people:
            self._audit(Entry("learn", person, "a new look"))
