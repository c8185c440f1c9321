"""The gallery on disk, with its weights and thresholds always in step with its samples."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import numpy as np

from knownface.base.errors import SettingsError
from knownface.base.home import Home
from knownface.gallery.records import Calibration, Gallery, Trained, unpack
from knownface.gallery.safeguard import GalleryFile
from knownface.recognition.memory import Weights
from knownface.recognition.presets import profile_for
from knownface.recognition.profile import Profile
from knownface.recognition.recogniser import Known, Recogniser
from knownface.recognition.region import anchors_of
from knownface.recognition.training import Space, train


class Store:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.profile = profile_for(home.settings)
        self.file = GalleryFile(home.folder)

    def follow_settings(self) -> None:
        """For a daemon: take up a new capacity, strictness or aim, as commands on the same gallery already have."""
        if not self.home.config.exists():  # as while an editor saves it
            return
        saved, old, replace = Home.open(self.home.folder).settings, self.home.settings, msgspec.structs.replace
        camera = replace(
            saved.camera, source=old.camera.source, tuning=old.camera.tuning, on_demand=old.camera.on_demand
        )
        settings = replace(old, gallery=saved.gallery, strictness=saved.strictness, camera=camera)
        self.home, self.profile = Home(self.home.folder, settings), profile_for(settings)

    def read(self) -> Gallery:
        return self._checked(self.file.read())

    @contextmanager
    def edit(self) -> Iterator[Gallery]:
        with self.file.edit() as gallery:
            before = _learned_from(self._checked(gallery))
            yield gallery
            if _learned_from(gallery) != before:
                gallery.trained = None
            gallery.trained = trained(gallery, self.profile)

    def recogniser(self) -> Recogniser:
        return recogniser_for(self.read(), self.profile)

    def _checked(self, gallery: Gallery) -> Gallery:
        config, capacity = self.home.config, self.home.settings.gallery.capacity
        if gallery.people and gallery.signature != self.profile.signature:
            raise SettingsError(
                f"the gallery was enrolled as {gallery.signature!r}, but {config} now asks for "
                f"{self.profile.signature!r}; change that back, or enroll afresh in another KNOWNFACE_HOME"
            )
        if len(gallery.people) > capacity:
            raise SettingsError(f"{len(gallery.people)} people are enrolled; raise gallery.capacity in {config}")
        if gallery.signature != self.profile.signature:
            gallery.signature, gallery.calibration = self.profile.signature, None
        return gallery


def _learned_from(gallery: Gallery) -> object:
    return [(person.templates, person.refuted) for person in gallery.people], gallery.calibration


def cap_of(gallery: Gallery, profile: Profile) -> float:
    """Calibration only ever tightens."""
    people, found = len(gallery.people), gallery.calibration
    cap = profile.limits.cap_for(people)
    return min(cap, calibrated_cap(found, people, profile)) if found else cap


def calibrated_cap(calibration: Calibration, people: int, profile: Profile) -> float:
    """It goes on tightening as people are added."""
    return calibration.cap - max(0.0, profile.limits.cap_for(calibration.people) - profile.limits.cap_for(people))


def trained(gallery: Gallery, profile: Profile) -> Trained:
    """The stored training, unless the settings behind it have changed."""
    if gallery.trained and gallery.trained.profile == repr(profile):
        return gallery.trained
    samples = [unpack(person.templates, profile.size) for person in gallery.people]
    refuted = [unpack(person.refuted, profile.size) for person in gallery.people]
    space, weights, thresholds = train(profile, samples, refuted, cap_of(gallery, profile))
    axes = b"" if space.axes is None else space.axes.astype("<f4").tobytes()
    return Trained(repr(profile), weights.matrix.astype("<i2", copy=False).tobytes(), weights.step, axes, thresholds)


def recogniser_for(gallery: Gallery, profile: Profile) -> Recogniser:
    found = trained(gallery, profile)
    axes = np.frombuffer(found.axes, "<f4").reshape(-1, profile.size - profile.features_from) if found.axes else None
    space = Space(profile, axes)
    people, anchors = [], []
    for person, threshold in zip(gallery.people, found.thresholds, strict=True):
        learned = b"".join(look.templates for look in person.learned)
        people.append(
            Known(
                person.id,
                person.name,
                threshold.radius,
                np.frombuffer(person.templates if profile.crowd else b"", "<i2").reshape(-1, profile.size),
                [sample.id for sample in person.samples],
                [sample.clarity for sample in person.samples],
                space.points(unpack(learned, profile.size)),
                [look.id for look in person.learned],
                space.points(unpack(person.refuted, profile.size)),
            )
        )
        anchors.append(anchors_of(profile, space.points(unpack(person.templates, profile.size)), threshold.members))
    matrix = np.frombuffer(found.weights, "<i2").reshape(-1, profile.layout.neurons)
    return Recogniser(space, Weights(matrix, found.step), people, anchors, cap_of(gallery, profile))
