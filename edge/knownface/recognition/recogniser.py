"""Online: the memory nominates a few people, and the regions from their trees accept or reject."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, Ints, distances, unit
from knownface.recognition.decision import MODES
from knownface.recognition.memory import Weights
from knownface.recognition.region import cut_between
from knownface.recognition.training import Space
from knownface.vision.grain import FULL_CLARITY, MIN_CLARITY, clarity_of

# In margins. Few-sample radii lie where the nearest relatives begin, so `verified` keeps further inside those.
_STRICTER, _STRICTER_THAN_CROWD, _STRICT_LEAD = 0.6, 1.6, 2
_LEARNED_HANDICAP = 2  # a learned look shares its camera and light with every stranger, who is nearer for that alone
_UNCLEAR = 0.8  # margins that `verified` loses for each unit by which both probe and sample are under FULL_CLARITY


@dataclass(frozen=True)
class Known:
    """An enrolled person, as recognition sees them. Their place in the list is their tag."""

    id: str
    name: str
    radius: float
    samples: Ints  # their templates as they are stored; none where the anchors are the samples
    sample_ids: Sequence[str]
    clarities: Sequence[float | None]  # of the samples, where that was stored
    learned: Floats
    learned_ids: Sequence[str]
    refuted: Floats

    def clarity(self, sample: int) -> float:
        """Where none was stored, it is judged from the template. The paper's bits have no clarity."""
        if (stored := self.clarities[sample]) is not None:
            return stored
        return clarity_of(unit(self.samples[sample].astype(np.float32))) if len(self.samples) else math.inf


@dataclass(frozen=True)
class Match:
    person: Known
    distance: float  # rho: to the nearest anchor of their region
    radius: float  # theirs, or less for a probe that is a more common face than theirs
    cut: float  # what crowding took off the cap for this probe
    sample: str  # their nearest sample, or the learned look that helped
    clarity: float  # of their nearest sample
    lead: float  # over the runner-up, or over a face known not to be theirs
    nominated: bool  # by the memory
    accepted: bool
    sure: bool  # enough for `verified`: clear on both sides, inside a stricter radius, and with a wider lead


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

    def match(self, probe: Floats, potentials: Floats, clarity: float = math.inf) -> Match | None:
        """The nearest person, who is accepted only if these frames' potentials nominate them."""
        if not self.people:
            return None
        nominees = MODES[self.profile.decision](potentials, self.profile.nominees).tolist()
        return self.nearest(probe, nominees, clarity=clarity)

    def identify(self, template: Floats, clarity: float = math.inf) -> Match | None:
        """One template on its own, with no track behind it."""
        return self.match(template, self.potentials(template)[None], clarity)

    def same_face_limit(self, template: Floats, person: Known | None = None) -> float:
        """How far another view of this face may lie in one visit.

        Where faces crowd, as small children's do, two people can lie within the usual limit. So it is no wider than
        what would verify one view against the other, nor than the radius of the `person` whose name the face has.
        """
        limits, crowd = self.profile.limits, self.profile.crowd
        if not crowd:
            return limits.same_visit
        cut = crowd.cut(float(crowd.crowding(self.profile.features(template))))
        return min(
            limits.same_visit, limits.cap - cut - _STRICTER_THAN_CROWD * limits.margin, person.radius if person else 2.0
        )

    def anchors_of(self, tag: int) -> Floats:
        return self.anchors[self._starts[tag] : self._starts[tag + 1]]

    def nearest(
        self, probe: Floats, nominees: Container[int] | None = None, learned: bool = True, clarity: float = math.inf
    ) -> Match | None:
        """Without `nominees`, anyone may be accepted. Without `learned`, only enrolled samples count.

        `clarity` is the probe's, and matters only to `sure`.
        """
        if not self.people:
            return None
        point, margin = self.space.points(probe), self.profile.limits.margin
        to_people = np.sqrt(np.maximum(2 - 2 * np.maximum.reduceat(self.anchors @ point, self._starts[:-1]), 0))
        tag = int(to_people.argmin())
        person, distance = self.people[tag], float(to_people[tag])
        to_people[tag] = 2.0
        lead = float(distances(point, person.refuted).min(initial=to_people.min())) - distance
        anchors = self.anchors_of(tag)
        number = int(((person.samples if len(person.samples) else anchors) @ point).argmax())
        sample, sample_clarity = person.sample_ids[number], person.clarity(number)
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
        # Two poor views come nearer for what they share, so the loss goes by the geometric mean of what they lack.
        strict -= _UNCLEAR * margin * math.sqrt(max(FULL_CLARITY - clarity, 0) * max(FULL_CLARITY - sample_clarity, 0))
        clear = min(clarity, sample_clarity) >= MIN_CLARITY
        sure = accepted and clear and distance <= strict and lead >= _STRICT_LEAD * margin
        return Match(person, distance, radius, cut, sample, sample_clarity, lead, nominated, accepted, sure)
