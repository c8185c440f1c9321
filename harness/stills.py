"""Research photos of adults, children and relatives, played as `enroll` and `identify` would play them.

docs/accuracy.md gives their layout and sources.
"""

import os
import random
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2

from harness.actors import frames_of
from knownface.base.arrays import Floats, Image
from knownface.base.errors import RefusedError
from knownface.base.home import Home
from knownface.base.settings import GallerySettings, Settings
from knownface.capture.footage import read_photo
from knownface.enrollment.collector import Collector
from knownface.gallery import changes
from knownface.gallery.likeness import could_be
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store, recogniser_for
from knownface.recognition.presets import profile_for
from knownface.recognition.recogniser import Recogniser
from knownface.vision.models import FaceModels
from knownface_tools.video.replay import Player

BANDS = ("age00-03", "age04-07", "age08-19", "age20-59", "age60-up", "adults")


def population(stills: Path, band: str, fitted: bool) -> list[Path]:
    """The two thirds of a band that the crowd's centres were fitted to, or the third that is kept for measuring."""
    photos = sorted((stills / "population" / band).glob("*.jpg"))
    return [photo for photo in photos if bool(zlib.crc32(photo.name.encode()) % 3) is fitted]


@dataclass(frozen=True)
class Sitting:
    """Whom to enroll from which photos, and the photos to show afterwards, each with whose it is."""

    enroll: dict[str, list[Path]]
    probes: list[tuple[str | None, Path]]


def owners(stills: Path, photos_each: int) -> Sitting:
    folders = sorted((stills / "photos/enroll").iterdir())
    probes = [(photo.parent.name, photo) for photo in sorted(stills.glob("photos/probe/*/*"))]
    return Sitting({folder.name: sorted(folder.iterdir())[:photos_each] for folder in folders}, probes)


def adult_strangers(stills: Path, photos_each: int) -> Sitting:
    strangers = [(None, photo) for photo in population(stills, "adults", fitted=False)]
    return Sitting(owners(stills, photos_each).enroll, strangers)


def families(stills: Path) -> list[Sitting]:
    """Each parent alone, with no runner-up or large gallery to help, and their child."""
    return [
        Sitting(
            {parent.name: list(parent.iterdir())},
            [(None, child) for child in stills.glob(f"relatives/probe/child-of-{parent.name}/*")],
        )
        for parent in sorted((stills / "relatives/enroll").iterdir())
    ]


def template_of(models: FaceModels, picture: Image) -> Floats | None:
    """The largest face's, if it is fit to be enrolled."""
    view = Collector(models, profile_for(Settings())).add(picture, "a photo")
    return None if isinstance(view, str) else view.template


def age_band(stills: Path, band: str, seed: int = 0) -> Sitting:
    """Fifty of the band, and the rest as strangers. The set repeats some people, who count against us."""
    photos = population(stills, band, fitted=False)
    random.Random(seed).shuffle(photos)
    return Sitting({photo.stem: [photo] for photo in photos[:50]}, [(None, photo) for photo in photos[50:]])


def desk_from_one_frame(footage: Path, scratch: Path) -> list[Sitting]:
    """Each desk person's visits on other days. The enrolled frame matters, so five evenly spaced ones are tried."""
    visits = [(clip.parent.name, clip) for clip in sorted(footage.glob("desk/probe/*/other-day*"))]
    sittings = [Sitting({}, visits) for _ in range(5)]
    for folder in sorted((footage / "desk/enroll").iterdir()):
        frames = frames_of(min(folder.iterdir()))
        for quarter, sitting in enumerate(sittings):
            photo = scratch / f"{folder.name}-{quarter}.png"
            cv2.imwrite(str(photo), frames[(len(frames) - 1) * quarter // 4])
            sitting.enroll[folder.name] = [photo]
    return sittings


@dataclass(frozen=True)
class Tally:
    enrolled: int
    probes: int
    right: int
    wrong: int  # probes that got anybody else's name
    sure: int  # of those, the ones that were near enough for `verified`


def enrolled(models: FaceModels, people: dict[str, list[Path]]) -> tuple[Gallery, Recogniser]:
    """Those who are refused are left out."""
    store = Store(Home(Path(os.devnull), Settings(gallery=GallerySettings(min(100, len(people))))))
    gallery = Gallery(store.profile.signature)
    for name, photos in people.items():
        collector = Collector(models, store.profile)
        collector.add_paths(photos)
        with suppress(RefusedError):
            changes.enroll(gallery, store, name, collector.finish(), "measure")
    return gallery, recogniser_for(gallery, store.profile)


def play(models: FaceModels, *sittings: Sitting) -> Tally:
    people = probes = right = wrong = sure = 0
    for sitting in sittings:
        gallery, recogniser = enrolled(models, sitting.enroll)
        people += len(gallery.people)
        for owner, photo in sitting.probes if gallery.people else ():
            moments = Player(models, recogniser).play(photo)
            matches = [track.evidence.match for moment in moments for track in moment.pipeline.tracks if track.person]
            others = [match for match in matches if match.person.name != owner]
            probes += 1
            right += bool(matches) and not others
            wrong += bool(others)
            sure += any(match.sure for match in others)
    return Tally(people, probes, right, wrong, sure)


def takeovers(models: FaceModels, *sittings: Sitting) -> Counter[str]:
    """How many probes could be enrolled unforced under their own name, or a stranger's under the first name."""
    counts = Counter[str]()
    for sitting in sittings:
        gallery, recogniser = enrolled(models, sitting.enroll)
        for owner, photo in sitting.probes:
            person, face = gallery.get(owner or next(iter(sitting.enroll))), template_of(models, read_photo(photo))
            if person and face is not None:
                counts["tried"] += 1
                for way in ("add", "replace"):
                    counts[way] += could_be(face[None], person, recogniser.profile, replacing=way == "replace")
    return counts
