"""Made-up templates at exact distances from one another, where no face is common."""

import math

import numpy as np

from knownface.base.arrays import Floats
from knownface.base.settings import Settings
from knownface.gallery.records import Gallery, Look, Person, Sample, pack
from knownface.gallery.store import recogniser_for
from knownface.recognition.presets import profile_for
from knownface.recognition.recogniser import Recogniser
from knownface.vision.grain import FULL_CLARITY

PROFILE = profile_for(Settings())
AXES = np.linalg.svd(PROFILE.crowd.centres)[2][::-1]  # the first 64 are rare faces, square to every centre


def at(distance: float, way: int = 1, start: Floats = AXES[0]) -> Floats:
    along = 1 - distance**2 / 2
    return along * start + math.sqrt(1 - along**2) * AXES[way]


def knowing(template: Floats, clarity: float | None = FULL_CLARITY, refuted: Floats | None = None) -> Recogniser:
    """A gallery of one person, Owner, enrolled from one view."""
    person = Person("0" * 16, "Owner", 0, "test", [Sample("a", 0, "", clarity)], pack(template))
    person.corrections = [] if refuted is None else [Look("b", 0, "", pack(refuted), forced=True)]
    return recogniser_for(Gallery(PROFILE.signature, [person]), PROFILE)
