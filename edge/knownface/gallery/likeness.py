"""Whether new templates are of someone who is enrolled. An administrator's question, which admits nobody."""

from collections.abc import Sequence

import numpy as np

from knownface.base.arrays import Floats, unit
from knownface.gallery.records import Look, Person, unpack
from knownface.recognition.profile import Profile
from knownface.recognition.region import apart, by_tree, unsupported
from knownface.recognition.tree import spanning_tree

_SHORTLIST = 8  # by their first and last samples alone, so that enrolling a whole club stays quick
_SUSPECTS = 3  # the people with the nearest samples, among whom a second enrollment of one face is sought


def could_be(new: Floats, person: Person, profile: Profile, cap: float | None = None, replacing: bool = False) -> bool:
    """Whether these may go under this person's id unquestioned, and so gain their door rule and their login.

    They must be near enough to be named, but for a margin that the tree allows a new look. To take the place of the
    person's samples, they must be a margin nearer.
    """
    limits, new, own = profile.limits, profile.features(new), _points(person.templates, profile)
    point = unit(new.mean(axis=0))
    distance, cut = apart(profile, point, own)
    if not profile.crowd:
        return distance <= limits.same_person
    cap = limits.cap if cap is None else cap
    reach = min(cap - cut, by_tree(profile, spanning_tree(own), people=1) + limits.margin)
    dates = np.array([sample.added_at for sample in person.samples])
    return (
        distance <= reach - limits.margin * replacing
        # Or a chain of small steps could lead to anyone.
        and sum(apart(profile, point, own[dates == dates.min()])) <= cap + 2 * limits.margin
        # Or someone else's photo could come in among the person's own.
        and not unsupported(profile, new, cap + limits.margin, own)
    )


def corrected(new: Floats, person: Person, profile: Profile) -> Look | None:
    """The correction which says that this face is not theirs."""
    point = profile.features(new.mean(axis=0))
    limit = min(apart(profile, point, _points(person.templates, profile))[0], profile.limits.same_person)
    for correction in person.corrections:
        near = apart(profile, point, _points(correction.templates, profile))[0] < limit
        if near and not is_mistaken(correction, person, profile):
            return correction
    return None


def is_mistaken(correction: Look, person: Person, profile: Profile) -> bool:
    """Whether it is almost surely of the person's own face. Matching them is not enough: so does every look-alike."""
    point = unit(_points(correction.templates, profile).mean(axis=0))
    surely = sum(apart(profile, point, _points(person.templates, profile))) < profile.limits.surely
    return surely and not correction.forced


def duplicate_of(
    new: Floats, people: Sequence[Person], profile: Profile, claimed: Person | None = None
) -> Person | None:
    """Someone whose face this surely is; or, if it is claimed for a person, is likelier to be."""
    point, size = profile.features(new.mean(axis=0)), profile.size
    others = [other for other in people if other is not claimed]
    if len(others) > _SHORTLIST:
        ends = b"".join([other.templates[: 2 * size] + other.templates[-2 * size :] for other in others])
        scores = (np.frombuffer(ends, "<i2").reshape(-1, size)[:, profile.features_from :] @ point).reshape(-1, 2)
        others = [others[n] for n in np.argsort(-scores.max(axis=1))[:_SHORTLIST]]
    nearest = [float((_points(other.templates, profile) @ point).max()) for other in others]
    # A mean of samples can be nearer than any of them, but one face's samples lie too close to double its cosine.
    floor = (1 - profile.limits.alike**2 / 2) / 2
    suspects = [others[n] for n in np.argsort(nearest)[::-1][:_SUSPECTS] if nearest[n] > floor]

    def remoteness(person: Person) -> float:
        return sum(apart(profile, point, _points(person.templates, profile)))

    limit = min(remoteness(claimed), profile.limits.same_person) if claimed else profile.limits.alike
    return next((other for other in suspects if remoteness(other) < limit), None)


def _points(templates: bytes, profile: Profile) -> Floats:
    return profile.features(unpack(templates, profile.size))
