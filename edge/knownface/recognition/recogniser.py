"""Online: the memory nominates a few people, and the regions from their trees accept or reject."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, Ints, distances
from knownface.recognition.decision import MODES
from knownface.recognition.memory import Weights
from knownface.recognition.region import cut_between
from knownface.recognition.training import Space

# In margins. Few-sample radii lie where the nearest relatives begin, so `verified` keeps further inside those.
_STRICTER, _STRICTER_THAN_CROWD, _STRICT_LEAD = 0.6, 1.6, 2
_LEARNED_HANDICAP = 2  # a learned look shares its camera and light with every stranger, who is nearer for that alone


@dataclass(frozen=True)
class Known:
    """An enrolled person, as recognition sees them. Their place in the list is their tag."""

    id: str
    name: str
    radius: float
    samples: Ints  # their templates as they are stored; none where the anchors are the samples
    sample_ids: Sequence[str]
    learned: Floats
    learned_ids: Sequence[str]
    refuted: Floats


@dataclass(frozen=True)
class Match:
    person: Known
    distance: float  # rho: to the nearest anchor of their region
    radius: float  # theirs, or less for a probe that is a more common face than theirs
    cut: float  # what crowding took off the cap for this probe
    sample: str  # their nearest sample, or the learned look that helped
    lead: float  # over the runner-up, or over a face known not to be theirs
    nominated: bool  # by the memory
    accepted: bool
    sure: bool  # enough for `verified`: inside a stricter radius, and with a wider lead


class Recogniser:
    def __init__(
        self, space: Space, weights: Weights, people: Sequence[Known], anchors: Sequence[Floats], cap: float
    ) -> None:
        self.profile = space.profile
        self.space = space
        self.weights = weights
        self.people = people
        self.by_id = {person.id: person for person in people}
        self.cap = cap
        self.anchors = np.concatenate(anchors) if people else np.zeros((0, 0), np.float32)  # everyone's, by tag
        self._starts = np.cumsum([0, *map(len, anchors)])

    def potentials(self, template: Floats, last: Floats | None = None) -> Floats:
        """Recall from (R, all -1). `last` is the previous frame's result, for the neurons that carry it."""
        if not self.people:
            return np.zeros(0, np.float32)
        layout = self.profile.layout
        carried = np.flatnonzero(last > 0).tolist() if layout.carry and last is not None else []
        state = layout.pattern(self.profile.bits(template), carried=carried)
        if self.profile.settles:
            sums = self.weights.settle(state)[1][-layout.tags :]
        else:
            sums = self.weights.sums(state, layout.tags)
        return np.asarray(sums[: len(self.people)] * self.weights.step)

    def match(self, probe: Floats, potentials: Floats) -> Match | None:
        """The nearest person, who is accepted only if these frames' potentials nominate them."""
        if not self.people:
            return None
        return self.nearest(probe, MODES[self.profile.decision](potentials, self.profile.nominees).tolist())

    def identify(self, template: Floats) -> Match | None:
        """One template on its own, with no track behind it."""
        return self.match(template, self.potentials(template)[None])

    def anchors_of(self, tag: int) -> Floats:
        return self.anchors[self._starts[tag] : self._starts[tag + 1]]

    def nearest(self, probe: Floats, nominees: Container[int] | None = None, learned: bool = True) -> Match | None:
        """Without `nominees`, anyone may be accepted. Without `learned`, only enrolled samples count."""
        if not self.people:
            return None
        point, margin = self.space.points(probe), self.profile.limits.margin
        to_people = np.sqrt(np.maximum(2 - 2 * np.maximum.reduceat(self.anchors @ point, self._starts[:-1]), 0))
        tag = int(to_people.argmin())
        person, distance = self.people[tag], float(to_people[tag])
        to_people[tag] = 2.0
        lead = float(distances(point, person.refuted).min(initial=to_people.min())) - distance
        anchors = self.anchors_of(tag)
        sample = person.sample_ids[int(((person.samples if len(person.samples) else anchors) @ point).argmax())]
        if learned and len(person.learned):
            to_learned = distances(point, person.learned) + _LEARNED_HANDICAP * margin
            if to_learned.min() < distance:
                # Never more than a margin nearer, so no chain of looks leads away from what was enrolled.
                distance = max(float(to_learned.min()), distance - margin)
                sample = person.learned_ids[int(to_learned.argmin())]
        cut = cut_between(self.profile, point, anchors)
        radius = min(person.radius, self.cap - cut)
        nominated = nominees is None or tag in nominees
        accepted = nominated and distance <= radius and lead >= margin
        strict = min(radius - _STRICTER * margin, self.cap - cut - _STRICTER_THAN_CROWD * margin)
        sure = accepted and distance <= strict and lead >= _STRICT_LEAD * margin
        return Match(person, distance, radius, cut, sample, lead, nominated, accepted, sure)
