"""Which of the faces in some footage are of the one person whom it is about."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from knownface.base.arrays import Floats, distances, unit
from knownface.recognition.profile import Profile
from knownface.recognition.region import people_among
from knownface.vision.face import Face

_RIVAL = 0.4  # a second person who is this prominent might be the one who is meant
_ENOUGH_CLEAR = 1 / 3  # of the views; with fewer, the poor ones are the footage and not a flaw in it


@dataclass(frozen=True, eq=False)
class View:
    template: Floats
    clarity: float
    soft: bool  # it only just passes as sharp
    face: Face
    picture: int
    prominence: float  # its area, against the largest face in its picture
    file: str
    t: float | None
    turned: str | None  # what was wrong with the picture's way up
    where: str | None = None  # among the other faces of a photo


def subject_of(views: list[View], profile: Profile, unjudged: float, photos: bool) -> list[View] | None:
    """That person's views, or None if another might be meant. `unjudged` is the prominence of unusable faces."""
    labels = people_among(profile, _points(views, profile), photos)
    weights = np.bincount(labels, [view.prominence for view in views])
    subject, *rivals = np.argsort(-weights)
    own: dict[int, View] = {}  # by picture
    doubled = 0.0  # a second face in the same picture is a second person, however alike
    for view, label in zip(views, labels, strict=True):
        if label == subject and own.setdefault(view.picture, view) is not view:
            doubled += view.prominence
    rival = max(doubled, unjudged + (weights[rivals[0]] if rivals else 0))
    return None if rival > _RIVAL * (weights[subject] - doubled) else list(own.values())


def poor_frames(views: list[View], profile: Profile) -> list[View]:
    """The frames of a clip that may differ from its clear ones only because they are soft."""
    clear = [view for view in views if not view.soft]
    if len(clear) < _ENOUGH_CLEAR * len(views):
        return []
    limits, faces = profile.limits, Counter(view.picture for view in views)
    # The paper's bits of a poor view can lie at any distance. SFace still tells when it shows someone else.
    limit = limits.same_person + 2 * limits.margin if profile.crowd else np.inf
    gaps = distances(unit(_points(clear, profile).mean(axis=0)), _points(views, profile))
    return [
        view
        for view, gap in zip(views, gaps, strict=True)
        if view.soft and view.t is not None and faces[view.picture] == 1 and gap <= limit
    ]


def _points(views: list[View], profile: Profile) -> Floats:
    return profile.features(np.array([view.template for view in views]))
