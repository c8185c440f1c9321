"""Online: the memory nominates a few people, and their MST sets accept or reject."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, distances
from knownface.recognition.decision import MODES
from knownface.recognition.memory import Weights
from knownface.recognition.training import Space


@dataclass(frozen=True)
class Known:
    """An enrolled person, as recognition sees them. Their place in the list is their tag."""

    id: str
    name: str
    points: Floats
    sample_ids: Sequence[str]
    refuted: Floats
    radius: float


@dataclass(frozen=True)
class Match:
    person: Known
    distance: float  # rho: to their nearest sample
    sample: str
    lead: float  # over the runner-up, or over a face known not to be theirs
    accepted: bool


class Recogniser:
    def __init__(self, space: Space, weights: Weights, people: Sequence[Known]) -> None:
        self.profile = space.profile
        self.space = space
        self.weights = weights
        self.people = people
        self.by_id = {person.id: person for person in people}

    def potentials(self, template: Floats, last: Floats | None = None) -> Floats:
        """Recall from (R, all -1). `last` is the previous frame's result, for the neurons that carry it."""
        layout = self.profile.layout
        carried = np.flatnonzero(last > 0).tolist() if layout.carry and last is not None else []
        state = layout.pattern(self.profile.bits(template), carried=carried)
        if self.profile.settles:
            sums = self.weights.settle(state)[1][-layout.tags :]
        else:
            sums = self.weights.sums(state, layout.tags)
        return np.asarray(sums[: len(self.people)] * self.weights.step)

    def match(self, probe: Floats, potentials: Floats) -> Match | None:
        """The nearest of the people whom these frames' potentials nominate."""
        if not self.people:
            return None
        return self.nearest(probe, MODES[self.profile.decision](potentials, self.profile.nominees).tolist())

    def nearest(self, probe: Floats, tags: Sequence[int]) -> Match | None:
        if not tags:
            return None
        point = self.space.points(probe)
        ranked = sorted((-float((self.people[tag].points @ point).max()), tag) for tag in tags)
        person = self.people[ranked[0][1]]
        to_samples = distances(point, person.points)
        distance = float(to_samples.min())
        rivals = [math.sqrt(max(2 + 2 * opposite, 0)) for opposite, _ in ranked[1:2]]
        rivals += distances(point, person.refuted).tolist() if len(person.refuted) else []
        lead = min(rivals, default=2.0) - distance
        accepted = distance <= person.radius and lead >= self.profile.limits.margin
        return Match(person, distance, person.sample_ids[int(to_samples.argmin())], lead, accepted)

    def identify(self, template: Floats) -> Match | None:
        """One template on its own, with no track behind it."""
        return self.match(template, self.potentials(template)[None])
