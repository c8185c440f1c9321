"""A gallery that lives only in memory, and the visits that are played against it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
import numpy as np
from tqdm import tqdm

from knownface.base.arrays import Floats, distances
from knownface.base.errors import FootageError, RefusedError
from knownface.base.home import Home
from knownface.base.settings import Settings
from knownface.enrollment.collector import Collector
from knownface.gallery import changes
from knownface.gallery.records import Gallery, Person
from knownface.gallery.store import Store, recogniser_for, trained
from knownface.recognition.evidence import NEAR_MARGINS
from knownface.recognition.recogniser import Recogniser
from knownface.vision.models import FaceModels
from knownface_tools.evaluation.dataset import Dataset, Visit
from knownface_tools.evaluation.run import Run, observe
from knownface_tools.video.replay import Player

_T = TypeVar("_T")

# Who is in the gallery: all who could be enrolled, all but the visitor, or one other person.
Against = Literal["everyone", "the others", "one other"]


class Outcome(msgspec.Struct, frozen=True):
    file: str
    person: str
    kind: str
    against: Against
    owner: bool  # they should have been named
    names: list[str]
    seconds: float | None  # from the first sight of a face to the right name
    distance: float | None  # the nearest that they came: an owner to their own region, a stranger to anyone's

    @property
    def wrong(self) -> bool:
        return any(name != self.person for name in self.names)

    @property
    def named(self) -> bool:
        return self.names == [self.person]


def progress(items: Iterable[_T], doing: str) -> Iterable[_T]:
    return tqdm(items, doing, disable=None, leave=False, delay=1)


class Trial:
    """Give it `remembering` models: it plays each visit many times."""

    def __init__(self, dataset: Dataset, settings: Settings, models: FaceModels) -> None:
        self.dataset = dataset
        self.settings = settings
        self.refused: dict[str, str] = {}  # why, by folder
        self._owners = set(dataset.people)
        self._models = models
        self._store = Store(Home(Path(os.devnull), settings))  # for its limits; never read or written
        self.profile = self._store.profile
        self.gallery = self._enroll()
        self.everyone = recogniser_for(self.gallery, self.profile)

    @cached_property
    def _unknown(self) -> dict[Visit, Run]:
        """Each visit before an empty gallery."""
        nobody = self.knowing([])
        return {visit: self.play(nobody, visit.path) for visit in progress(self.dataset.visits, "encoding visits")}

    def knowing(self, people: Sequence[Person]) -> Recogniser:
        return recogniser_for(Gallery(self.profile.signature, list(people)), self.profile)

    def play(self, recogniser: Recogniser, path: Path, every_frame: bool = False) -> Run:
        return observe(Player(self._models, recogniser, self.settings.camera), path, every_frame)

    def against(self, recogniser: Recogniser) -> list[Outcome]:
        """Every visit, against a recogniser that knows everyone."""
        return [self._outcome(visit, recogniser, "everyone") for visit in progress(self.dataset.visits, "visits")]

    def leaving_one_out(self) -> Iterator[Outcome]:
        """Each person's visits against all the others.

        Nobody's radius is wider than when they are alone, so a visit that comes near nobody alone need not be played.
        """
        near = {visit for _, visits in self._alone for visit in visits}
        for person in progress(self.gallery.people, "leaving one out"):
            visits = [visit for visit in self.dataset.visits if visit.person == person.name]
            if not (visits and (others := [other for other in self.gallery.people if other is not person])):
                continue
            if self.profile.pca_share or near.intersection(visits):  # with PCA, each gallery has its own distances
                recogniser = self.knowing(others)
                yield from (self._outcome(visit, recogniser, "the others") for visit in visits)
            else:
                names = {other.name for other in others}
                for visit in visits:
                    distance = _nearest(self.everyone, self._unknown[visit].probes, names)
                    yield Outcome(
                        self.label(visit.path), person.name, visit.kind, "the others", False, [], None, distance
                    )

    def one_at_a_time(self) -> tuple[int, list[Outcome]]:
        """Each visit against each other person alone. Gives the number of such pairs, and those that were played."""
        pairs = sum(visit.person != person.name for person in self.gallery.people for visit in self.dataset.visits)
        alone = progress(self._alone, "one-person galleries")
        return pairs, [self._outcome(visit, recogniser, "one other") for recogniser, near in alone for visit in near]

    @cached_property
    def _alone(self) -> list[tuple[Recogniser, list[Visit]]]:
        """The one-person galleries that someone else's visit comes near, each with those visits.

        Any other visit takes the same course as it did before an empty gallery.
        """
        found = []
        for person in self.gallery.people:
            recogniser = self.knowing([person])
            limit = recogniser.people[0].radius + NEAR_MARGINS * self.profile.limits.margin
            others = (
                (visit, run) for visit, run in self._unknown.items() if visit.person != person.name and run.probes
            )
            if near := [visit for visit, run in others if (_nearest(recogniser, run.probes) or 0) <= limit]:
                found.append((recogniser, near))
        return found

    def _enroll(self) -> Gallery:
        gallery = Gallery(self.profile.signature)
        for name, folder in progress(self.dataset.enrollments, "enrolling"):
            collector = Collector(self._models, self.profile)
            try:
                collector.add_paths([folder])
                changes.enroll(gallery, self._store, name, collector.finish(), "evaluate")
            except (FootageError, RefusedError) as error:
                self.refused[self.label(folder)] = str(error)
        if not gallery.people:
            raise RefusedError(f"nobody could be enrolled: {next(iter(self.refused.values()))}")
        gallery.trained = trained(gallery, self.profile)
        return gallery

    def label(self, path: Path) -> str:
        return printable(path.relative_to(self.dataset.folder))

    def _outcome(self, visit: Visit, recogniser: Recogniser, against: Against) -> Outcome:
        run, owner = self.play(recogniser, visit.path), against == "everyone" and visit.person in self._owners
        named_at = run.named_at
        seconds = round(named_at[visit.person] - (run.seen_at or 0), 3) if visit.person in named_at else None
        distance = _nearest(recogniser, run.probes + self._unknown[visit].probes, {visit.person} if owner else None)
        label = self.label(visit.path)
        return Outcome(label, visit.person, visit.kind, against, owner, sorted(named_at), seconds, distance)


def printable(path: Path) -> str:
    """A file's name need not be UTF-8, but a report must be."""
    return os.fsencode(path).decode(errors="replace")


def _nearest(recogniser: Recogniser, probes: list[Floats], names: set[str] | None = None) -> float | None:
    points = [recogniser.anchors_of(tag) for tag, one in enumerate(recogniser.people) if not names or one.name in names]
    if not (probes and points):
        return None
    return round(float(distances(recogniser.space.points(np.array(probes)), np.concatenate(points)).min()), 4)
