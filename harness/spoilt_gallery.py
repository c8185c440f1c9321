"""One poor camera for both enrolling and visiting, which brings strangers nearest."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from harness.actors import frames_of
from harness.poor_views import Spoiler, spoilt
from harness.reach import watch
from knownface.base.errors import RefusedError
from knownface.base.home import Home
from knownface.base.settings import Settings
from knownface.enrollment.collector import Collector
from knownface.gallery import changes
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels


def both_sides(footage: Path, models: FaceModels, spoiler: Spoiler, frames: int = 20) -> Counter[str]:
    """Every other desk and studio person tries to enroll, and then all of them visit."""
    store = Store(Home(Path(os.devnull), Settings()))
    gallery = Gallery(store.profile.signature)
    people = [folder for group in ("studio", "desk") for folder in sorted(footage.glob(f"{group}/enroll/*"))]
    for folder in people[::2]:
        collector, clip = Collector(models, store.profile), frames_of(min(folder.iterdir()))
        for n, frame in enumerate(spoilt(clip[:: 1 + len(clip) // frames], spoiler, models.detector)):
            collector.add(frame, folder.name, n)
        with suppress(RefusedError):
            changes.enroll(gallery, store, folder.name, collector.finish(), "measure")
    recogniser, counts = recogniser_for(gallery, store.profile), Counter(enrolled=len(gallery.people), named=0, wrong=0)
    for folder in people if gallery.people else ():
        visit = frames_of(min((folder.parents[1] / "probe" / folder.name).glob("same-day*")))[:frames]
        names = {e.name for _, e in watch(Pipeline(models, recogniser), spoilt(visit, spoiler, models.detector))}
        counts.update(named=folder.name in names, wrong=bool(names - {folder.name, None}))
    return counts
