"""Everything that recognition needs to know about a profile, as data."""

import hashlib
import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from knownface.base.arrays import Floats, Ints, unit
from knownface.base.settings import Decision
from knownface.recognition.crowd import Crowd
from knownface.recognition.memory import Layout


@dataclass(frozen=True)
class Limits:
    """Distances between unit vectors. docs/recognition.md says where each comes from."""

    drift: float  # how far a person moves between days, which their tree cannot see
    cap: float  # the widest radius that strangers allow, up to 100 people
    same_visit: float  # two views of one face in one visit are nearer than this
    same_person: float  # two visits of one person are nearer than this
    alike: float  # faces nearer than this, with crowding's cut added, are not enrolled under two names
    surely: float  # a "stranger" who is nearer than this is an enrolled person in the wrong folder
    jitter: float  # how much further off one view may lie than the mean of several
    margin: float  # the lead that a match needs over the runner-up; also the step between strictness levels

    def cap_for(self, people: int) -> float:
        """Ten times the people give a stranger ten times the chances."""
        return self.cap - self.margin * math.log10(max(1.0, people / 100))


@dataclass(frozen=True)
class Profile:
    signature: str  # templates compare only under one signature
    size: int  # of a template
    limits: Limits
    crowd: Crowd | None  # with none, a probe is measured against each sample, and one cap serves everyone
    layout: Layout
    features_from: int  # where the part of a template that thresholds work on starts
    rotated: bool  # the receptor is signs of random rotations of a template, not the template's own bits
    pca_share: float  # of the gallery's eigenvectors to keep; 0 for no PCA
    prototypes: int  # at most, a person
    damping: float
    settles: bool  # recall runs to an attractor; otherwise one step is enough, and only the tags' rows are kept
    decision: Decision
    nominees: int
    can_verify: bool

    def features(self, templates: Floats) -> Floats:
        return unit(templates[..., self.features_from :])

    def bits(self, template: Floats) -> Ints:
        count = self.layout.receptor
        signs = _rotations(count, self.size) @ template if self.rotated else template[:count]
        return (signs > 0).astype(np.int16) * np.int16(2) - np.int16(1)


@cache
def _rotations(count: int, size: int) -> Floats:
    """Hadamard matrices between fixed random signs. Unlike numpy's generators, they are the same everywhere."""
    hadamard = np.ones((1, 1), np.float32)
    while len(hadamard) < size:
        hadamard = np.block([[hadamard, hadamard], [hadamard, -hadamard]])
    blocks = -(-count // size)
    noise = np.frombuffer(hashlib.shake_128(b"knownface receptor").digest(blocks * 3 * size), np.uint8)
    signs = np.where(noise < 128, 1, -1).astype(np.float32).reshape(blocks, 3, size)
    return np.concatenate([(hadamard * a) @ (hadamard * b) @ (hadamard * c) for a, b, c in signs])[:count]
