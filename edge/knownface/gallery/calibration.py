"""Tighten the cap until known strangers are let in no more often than is wanted."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec

from knownface.base.arrays import Floats, distances
from knownface.base.errors import RefusedError
from knownface.gallery.changes import templates_of
from knownface.gallery.records import Calibration, FaceSamples, Gallery
from knownface.gallery.store import cap_of, recogniser_for
from knownface.recognition.profile import Profile
from knownface.recognition.recogniser import Match, Recogniser

_DOUBT = 0.05  # every claim about a rate is made with 95% confidence
_FARTHEST = 2.0  # between unit vectors


def strangers_needed(rate: float) -> int:
    """With this many and none let in, the true rate is under `rate`."""
    return math.ceil(math.log(_DOUBT) / math.log1p(-rate))


def tolerated(strangers: int, rate: float) -> int:
    """The most of these that may be let in while the true rate is still shown to be under `rate`."""
    count, log_chance, total = 0, strangers * math.log1p(-rate), 0.0
    while (total := total + math.exp(log_chance)) <= _DOUBT:  # the binomial's lower tail
        log_chance += math.log((strangers - count) / (count + 1) * rate / (1 - rate))
        count += 1
    return max(count - 1, 0)


class Support(msgspec.Struct, frozen=True):
    """How well a calibration's strangers bear out its rate."""

    strangers: int
    rate: float
    needed: int
    supported_rate: float


def describe(calibration: Calibration | None) -> Support | None:
    if calibration is None:
        return None
    count, rate = calibration.strangers, calibration.rate
    return Support(count, rate, strangers_needed(rate), max(rate, round(1 - _DOUBT ** (1 / count), 4)))


def calibrate(gallery: Gallery, profile: Profile, strangers: Sequence[FaceSamples], rate: float) -> dict[str, Any]:
    """Each stranger is the probes from all their visits. One person's visits are not independent, so count once."""
    if not gallery.people:
        raise RefusedError("nobody is enrolled, so there is nothing to calibrate; enroll people first")
    recogniser, limits = recogniser_for(gallery, profile), profile.limits
    nearest, inside = [], 0
    for looks in strangers:
        matches = _matches(recogniser, templates_of(looks, profile))
        if matches and matches[0].distance < limits.cap - 4 * limits.margin:
            raise RefusedError(
                f"the stranger {looks.origins[0]!r} is almost surely {matches[0].person.name!r}; take them out of "
                "the footage, or for a true look-alike first use: knownface people not"
            )
        nearest.append(matches[0].distance if matches else _FARTHEST)
        inside += any(match.accepted for match in matches)
    nearest.sort()
    # With too few strangers to trust the nearest, keep a further margin from them.
    enough = len(nearest) >= strangers_needed(rate)
    cap = nearest[tolerated(len(nearest), rate)] - limits.margin * (0.5 if enough else 1.0)
    gallery.calibration = Calibration(cap, len(gallery.people), len(nearest), rate)
    return {
        "nearest_stranger": round(nearest[0], 3),
        "accepted_before": inside,
        "within_cap": sum(distance <= cap_of(gallery, profile) for distance in nearest),
    }


def _matches(recogniser: Recogniser, probes: Floats) -> list[Match]:
    """Nearest first, and without those that a correction already turns away."""
    everyone, matches = range(len(recogniser.people)), []
    for probe in probes:
        if match := recogniser.nearest(probe, everyone):
            to_refuted = distances(recogniser.space.points(probe), match.person.refuted).min(initial=math.inf)
            if to_refuted > match.distance:
                matches.append(match)
    return sorted(matches, key=lambda match: match.distance)
