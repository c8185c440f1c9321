"""The gallery on disk, with its weights and thresholds always in step with its samples."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import numpy as np

from knownface.errors import SettingsError
from knownface.files import Record
from knownface.gallery.records import FORMAT, Gallery, Trained, unpack
from knownface.home import Home
from knownface.profiles import recipe_for
from knownface.recognition.memory import Weights
from knownface.recognition.recipe import Recipe
from knownface.recognition.recogniser import Known, Recogniser
from knownface.recognition.training import Space, train


class Store:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.recipe = recipe_for(home.settings)
        self.file = Record(home.folder / "gallery.bin", Gallery, FORMAT)

    def follow_settings(self) -> None:
        """For a daemon: take up a new capacity or strictness, as commands on the same gallery already have."""
        if not self.home.config.exists():  # as while an editor saves it
            return
        saved = Home.open(self.home.folder).settings
        settings = msgspec.structs.replace(self.home.settings, gallery=saved.gallery, strictness=saved.strictness)
        self.home, self.recipe = Home(self.home.folder, settings), recipe_for(settings)

    def read(self) -> Gallery:
        return self._checked(self.file.read())

    @contextmanager
    def edit(self) -> Iterator[Gallery]:
        with self.file.edit() as gallery:
            before = _learned_from(self._checked(gallery))
            yield gallery
            if _learned_from(gallery) != before:
                gallery.trained = None
            gallery.trained = trained(gallery, self.recipe)

    def recogniser(self) -> Recogniser:
        return recogniser_for(self.read(), self.recipe)

    def _checked(self, gallery: Gallery) -> Gallery:
        config, capacity = self.home.config, self.home.settings.gallery.capacity
        if gallery.people and gallery.signature != self.recipe.signature:
            raise SettingsError(
                f"the gallery was enrolled as {gallery.signature!r}, but {config} now asks for "
                f"{self.recipe.signature!r}; change that back, or enroll afresh in another KNOWNFACE_HOME"
            )
        if len(gallery.people) > capacity:
            raise SettingsError(f"{len(gallery.people)} people are enrolled; raise gallery.capacity in {config}")
        if gallery.signature != self.recipe.signature:
            gallery.signature, gallery.calibration = self.recipe.signature, None
        return gallery


def _learned_from(gallery: Gallery) -> object:
    return [(person.templates, person.refuted) for person in gallery.people], gallery.calibration


def cap_of(gallery: Gallery, recipe: Recipe) -> float:
    """Calibration only ever tightens, and goes on tightening as people are added."""
    cap = recipe.limits.cap_for(len(gallery.people))
    if found := gallery.calibration:
        return min(cap, found.cap - max(0.0, recipe.limits.cap_for(found.people) - cap))
    return cap


def trained(gallery: Gallery, recipe: Recipe) -> Trained:
    """The stored training, unless the settings behind it have changed."""
    if gallery.trained and gallery.trained.recipe == repr(recipe):
        return gallery.trained
    samples = [unpack(person.templates, recipe.size) for person in gallery.people]
    refuted = [unpack(person.refuted, recipe.size) for person in gallery.people]
    space, weights, thresholds = train(recipe, samples, refuted, cap_of(gallery, recipe))
    axes = b"" if space.axes is None else space.axes.astype("<f4").tobytes()
    return Trained(repr(recipe), weights.matrix.astype("<i2", copy=False).tobytes(), weights.step, axes, thresholds)


def recogniser_for(gallery: Gallery, recipe: Recipe) -> Recogniser:
    found = trained(gallery, recipe)
    axes = np.frombuffer(found.axes, "<f4").reshape(-1, recipe.size - recipe.features_from) if found.axes else None
    space = Space(recipe, axes)
    people = [
        Known(
            person.id,
            person.name,
            space.points(unpack(person.templates, recipe.size)),
            [sample.id for sample in person.samples],
            space.points(unpack(person.refuted, recipe.size)),
            threshold.radius,
        )
        for person, threshold in zip(gallery.people, found.thresholds, strict=True)
    ]
    matrix = np.frombuffer(found.weights, "<i2").reshape(-1, recipe.layout.neurons)
    return Recogniser(space, Weights(matrix, found.step), people)
