"""A turning head is told from a fade between two of its photos."""

import random

import cv2
import pytest

from harness.actors import public_stills, shaken, stills_of
from knownface.capture.picture import Picture
from knownface.vision.dissolve import is_dissolve
from knownface.vision.windows import WHOLE, cut


def fades(models, frames, seed):
    chance = random.Random(seed)
    seen = [cut(Picture(shaken(frame, chance)), WHOLE).sightings(models.detector) for frame in frames]
    return is_dissolve(*(sightings[0] for sightings in seen))


@pytest.mark.parametrize("person", range(1, 11))
def test_a_fade_is_caught_however_wide_the_turn(models, footage, person):
    stills = stills_of(sorted(footage.glob("turns/pose*"))[person - 1], models)
    for angle in (-60, -45, -30, 30, 45, 60):
        for share in (0.3, 0.7):
            middle = cv2.addWeighted(stills[0], 1 - share, stills[angle], share, 0)
            assert fades(models, (stills[0], middle, stills[angle]), person)
    for side in (1, -1):
        assert not fades(models, (stills[0], stills[15 * side], stills[30 * side]), person)


@pytest.mark.parametrize("seed", range(10))
def test_a_slight_turn_is_no_fade(models, seed):
    stills = public_stills(39, models)
    assert not any(fades(models, (stills[0], stills[20 * side], stills[30 * side]), seed) for side in (1, -1))
