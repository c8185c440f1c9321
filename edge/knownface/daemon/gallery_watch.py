"""Keeps the frame loop's view of the gallery in step with its file, and with the settings behind it."""

import math

from knownface.base.errors import KnownfaceError
from knownface.base.files import stamp
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.recognition.recogniser import Recogniser

_RETRY_S = 5.0


class GalleryWatch:
    def __init__(self, store: Store) -> None:
        self.fault: str | None = None
        self._store = store
        self._version: object = None
        self._loaded_at = -math.inf

    def poll(self, t: float) -> tuple[Gallery, Recogniser] | None:
        """The gallery, if it has changed. An unreadable one stops the start; later, it is a fault."""
        store, starting = self._store, self._version is None
        version = store.file.stamp(), stamp(store.home.config)
        if version == self._version and not (self.fault and t - self._loaded_at > _RETRY_S):
            return None
        self._version, self._loaded_at, self.fault = version, t, None
        try:
            store.follow_settings()
        except KnownfaceError as error:  # a slip in the settings must not keep a removal from taking effect
            self.fault = str(error)
        try:
            gallery = store.read()
        except KnownfaceError as error:  # we cannot tell who has been removed, so know nobody
            if starting:
                raise
            self.fault, gallery = str(error), Gallery()
        return gallery, recogniser_for(gallery, store.profile)
