"""One poor camera for both enrolling and visiting, which brings strangers nearest."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.actors import frames_of
from harness.poor_views import Spoiler, spoilt
from knownface.base.errors import RefusedError
from knownface.base.home import Home
from knownface.base.settings import Settings
from knownface.capture.frame import FPS
from knownface.enrollment.collector import Collector
from knownface.gallery import changes
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.proof.attempt import strict_match
from knownface.recognition.presets import profile_for
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels


class Names(NamedTuple):
    given: set[str]
    sure: set[str]  # those for which a proof could have ended in `verified`


def people_of(footage: Path) -> dict[str, Path]:
    return {folder.name: folder for group in ("studio", "desk") for folder in sorted(footage.glob(f"{group}/enroll/*"))}


def enrolled_spoilt(models: FaceModels, folders: list[Path], spoiler: Spoiler, frames: int = 20) -> Gallery:
    """Those who are refused are left out."""
    store = Store(Home(Path(os.devnull), Settings()))
    gallery = Gallery(store.profile.signature)
    for folder in folders:
        collector, clip = Collector(models, store.profile), frames_of(min(folder.iterdir()))
        for n, frame in enumerate(spoilt(clip[:: 1 + len(clip) // frames], spoiler, models.detector)):
            collector.add(frame, folder.name, n)
        with suppress(RefusedError):
            changes.enroll(gallery, store, folder.name, collector.finish(), "measure")
    return gallery


def visit(models: FaceModels, recogniser: Recogniser, folder: Path, spoiler: Spoiler, frames: int = 20) -> Names:
    """Once a face is named, every frame of it is encoded, as for a proof."""
    clip = frames_of(min((folder.parents[1] / "probe" / folder.name).glob("same-day*")))[:frames]
    pipeline, names = Pipeline(models, recogniser), Names(set(), set())
    for n, frame in enumerate(spoilt(clip, spoiler, models.detector)):
        pipeline.step(frame, n / FPS)
        for track in (track for track in pipeline.tracks if track.person):
            track.watched = True
            names.given.add(track.person.name)
            names.sure.update([track.person.name] if strict_match(track, recogniser, since=-1) else [])
    return names


def both_sides(footage: Path, models: FaceModels, spoiler: Spoiler, frames: int = 20) -> Counter[str]:
    """Every other desk and studio person tries to enroll, and then all of them visit."""
    people = list(people_of(footage).values())
    gallery = enrolled_spoilt(models, people[::2], spoiler, frames)
    recogniser = recogniser_for(gallery, profile_for(Settings()))
    counts = Counter(enrolled=len(gallery.people), named=0, sure=0, wrong=0, wrong_and_sure=0)
    for folder in people if gallery.people else ():
        (given, sure), own = visit(models, recogniser, folder, spoiler, frames), {folder.name}
        counts.update(named=own <= given, sure=own <= sure, wrong=bool(given - own), wrong_and_sure=bool(sure - own))
    return counts
