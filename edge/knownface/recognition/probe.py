"""Which views of a track may be added up into one probe. The mean of two faces could resemble a third."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from knownface.base.arrays import Floats, distances
from knownface.recognition.recogniser import Recogniser
from knownface.vision.face import Encoded

ENCODINGS_TO_DECIDE = 3

_E = TypeVar("_E", bound=Encoded)


@dataclass(frozen=True, kw_only=True)
class Encoding(Encoded):
    """One encoded view of a track."""

    t: float
    potentials: Floats
    clear: bool  # good enough that its owner would have been recognised


def summed(views: Sequence[Encoded]) -> Encoded:
    """The probe that these views make, with their mean clarity."""
    return Encoded(np.sum([view.template for view in views], axis=0), sum(view.clarity for view in views) / len(views))


def apart(one: Floats, other: Floats, recogniser: Recogniser) -> float:
    return float(distances(recogniser.profile.features(one), recogniser.profile.features(other)))


def like_the_last(views: Sequence[_E], recogniser: Recogniser) -> list[_E]:
    """The views that show the same face as the last one, which is among them."""
    if not views:
        return []
    profile, last = recogniser.profile, views[-1].template
    # The paper's bits of one face can lie as far apart as two people's, so only a gross difference counts there.
    limit = recogniser.same_face_limit(last) if profile.crowd else profile.limits.same_person + profile.limits.jitter
    gaps = distances(profile.features(last), profile.features(np.array([view.template for view in views])))
    return [view for view, gap in zip(views, gaps, strict=True) if gap <= limit]
