"""Tighten the cap until known strangers are let in no more often than is wanted."""

import math
from collections.abc import Sequence
from typing import Any

from knownface.arrays import Floats
from knownface.errors import RefusedError
from knownface.gallery.records import Calibration, Gallery
from knownface.gallery.store import cap_of, recogniser_for
from knownface.recognition.recipe import Recipe


def strangers_needed(rate: float) -> int:
    """With this many and none let in, the true rate is under `rate` with 95% confidence."""
    return math.ceil(math.log(0.05) / math.log1p(-rate))


def calibrate(gallery: Gallery, recipe: Recipe, strangers: Sequence[Floats], rate: float) -> dict[str, Any]:
    """Each stranger is the probes from all their visits. One person's visits are not independent, so count once."""
    if not gallery.people:
        raise RefusedError("nobody is enrolled, so there is nothing to calibrate; enroll people first")
    recogniser, limits = recogniser_for(gallery, recipe), recipe.limits
    everyone = range(len(gallery.people))
    closest = []
    for probes in strangers:
        matches = [match for probe in probes if (match := recogniser.nearest(probe, everyone))]
        closest.append(min(matches, key=lambda match: match.distance))
    closest.sort(key=lambda match: match.distance)
    if closest[0].distance < limits.cap - 4 * limits.margin:
        raise RefusedError(
            f"one of the strangers is almost surely {closest[0].person.name!r}; take them out of the footage, "
            "or for a true look-alike use: knownface people not"
        )
    # With too few strangers to trust the nearest, keep a further margin from them.
    enough = len(closest) >= strangers_needed(rate)
    cap = closest[int(rate * len(closest))].distance - limits.margin * (0.5 if enough else 1.0)
    gallery.calibration = Calibration(cap, len(gallery.people), len(closest), rate)
    return {
        "strangers": len(closest),
        "needed": strangers_needed(rate),
        "supported_rate": round(1 - 0.05 ** (1 / len(closest)), 4),
        "nearest_stranger": round(closest[0].distance, 3),
        "named_before": sum(match.accepted for match in closest),
        "within_cap": sum(match.distance <= cap_of(gallery, recipe) for match in closest),
    }
