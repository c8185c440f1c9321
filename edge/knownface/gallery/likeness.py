"""Whether new templates are of someone who is enrolled. An administrator's question, which admits nobody."""

from collections.abc import Sequence

import numpy as np

from knownface.base.arrays import Floats, distances
from knownface.gallery.records import Person, unpack
from knownface.recognition.profile import Profile
from knownface.recognition.region import anchors_of, cut_between

_SHORTLIST = 8  # by their first and last samples alone, so that enrolling a whole club stays quick
_SUSPECTS = 3  # the people with the nearest samples, among whom a second enrollment of one face is sought


def could_be(new: Floats, person: Person, profile: Profile) -> bool:
    distance, cut = _apart(person, profile.features(new.mean(axis=0)), profile)
    return distance + max(0.0, cut - 2 * profile.limits.margin) <= profile.limits.same_person


def duplicate_of(
    new: Floats, people: Sequence[Person], profile: Profile, claimed: Person | None = None
) -> Person | None:
    """Someone whose face this surely is, and more surely than the claimed person's."""
    point, size = profile.features(new.mean(axis=0)), profile.size
    others = [other for other in people if other is not claimed]
    if len(others) > _SHORTLIST:
        ends = b"".join([other.templates[: 2 * size] + other.templates[-2 * size :] for other in others])
        scores = (np.frombuffer(ends, "<i2").reshape(-1, size)[:, profile.features_from :] @ point).reshape(-1, 2)
        others = [others[n] for n in np.argsort(-scores.max(axis=1))[:_SHORTLIST]]
    nearest = [float((profile.features(unpack(other.templates, size)) @ point).max()) for other in others]
    # A mean of samples can be nearer than any of them, but one face's samples lie too close to double its cosine.
    floor = (1 - profile.limits.alike**2 / 2) / 2
    suspects = [others[n] for n in np.argsort(nearest)[::-1][:_SUSPECTS] if nearest[n] > floor]
    limit = min(sum(_apart(claimed, point, profile)) if claimed else np.inf, profile.limits.alike)
    return next((other for other in suspects if sum(_apart(other, point, profile)) < limit), None)


def _apart(person: Person, point: Floats, profile: Profile) -> tuple[float, float]:
    """The distance to the person's region, and what crowding takes off the cap there."""
    anchors = anchors_of(profile, profile.features(unpack(person.templates, profile.size)))
    return float(distances(point, anchors).min()), cut_between(profile, point, anchors)
