"""Tighten the cap until known strangers are let in no more often than is wanted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from knownface.base.arrays import Floats, distances
from knownface.base.errors import RefusedError
from knownface.gallery.changes import templates_of
from knownface.gallery.records import Calibration, FaceSamples, Gallery, id_of
from knownface.gallery.store import calibrated_cap, cap_of, recogniser_for
from knownface.recognition.profile import Profile
from knownface.recognition.recogniser import Match, Recogniser

_DOUBT = 0.05  # every claim about a rate is made with 95% confidence
_MAX_COUNTED = 20_000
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


class Findings(NamedTuple):
    """What the strangers of one calibration showed."""

    nearest_stranger: float
    accepted_before: int
    within_cap: int


def calibrate(gallery: Gallery, profile: Profile, strangers: Sequence[FaceSamples], rate: float) -> Findings:
    """Add these strangers to what earlier ones showed. Each is the probes from all their visits, and counts once."""
    if not gallery.people:
        raise RefusedError("nobody is enrolled, so there is nothing to calibrate; enroll people first")
    recogniser, limits = recogniser_for(gallery, profile), profile.limits
    caps, nearest, inside = [], _FARTHEST, 0
    distinct = {id_of(looks.templates): looks for looks in strangers}
    for looks in distinct.values():
        matches = _matches(recogniser, templates_of(looks, profile))
        if matches and _least_cap(matches[0]) < limits.surely:
            raise RefusedError(
                f"the stranger {looks.origins[0]!r} is almost surely {matches[0].person.name!r}; take them out of "
                "the footage, or for a true look-alike first use: knownface people not --force"
            )
        caps.append(_least_cap(matches[0]) if matches else _FARTHEST)
        nearest = min([nearest, *(match.distance for match in matches)])
        inside += any(match.accepted for match in matches)
    caps.sort()
    total = _added_up(gallery.calibration, list(distinct), rate)
    # With too few strangers to trust the nearest, keep a further margin from them.
    enough = total.strangers >= strangers_needed(total.rate)
    cap = caps[tolerated(len(caps), total.rate)] - limits.margin * (0.5 if enough else 1.0)
    people = len(gallery.people)
    earlier = gallery.calibration and calibrated_cap(gallery.calibration, people, profile)
    gallery.calibration = replace(total, cap=min(cap, earlier or _FARTHEST), people=people)
    return Findings(round(nearest, 3), inside, sum(least <= cap_of(gallery, profile) for least in caps))


def _added_up(earlier: Calibration | None, checksums: list[str], rate: float) -> Calibration:
    """The count of strangers, and the strictest rate that has been asked for. The cap is still to be set."""
    if earlier is None or (rate < earlier.rate and tolerated(earlier.strangers, earlier.rate)):
        # Some of the earlier ones may be inside the cap, so they cannot bear out a stricter rate.
        earlier = Calibration(_FARTHEST, 0, 0, rate)
    counted = set(earlier.counted)
    fresh = [checksum for checksum in checksums if checksum not in counted]
    # Format 1 did not record who its strangers were, and these may be the same.
    count = max(earlier.strangers, len(earlier.counted) + len(fresh))
    return Calibration(_FARTHEST, 0, count, min(rate, earlier.rate), (*earlier.counted, *fresh)[:_MAX_COUNTED])


def _least_cap(match: Match) -> float:
    """The cap at which this probe would be let in. A near miss among toddlers must not shut every adult out."""
    return match.distance + match.cut


def _matches(recogniser: Recogniser, probes: Floats) -> list[Match]:
    """The likeliest to be let in first, and without those that a correction already turns away."""
    matches = []
    for probe in probes:
        if match := recogniser.nearest(probe):
            to_refuted = distances(recogniser.space.points(probe), match.person.refuted).min(initial=math.inf)
            if to_refuted > match.distance:
                matches.append(match)
    return sorted(matches, key=_least_cap)
