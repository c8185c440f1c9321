"""Cuts between an owner's photo and a real look-alike or relative. `benchmarks.alternation` finds the nearest."""

import random

import pytest

from harness.alternation import KNOWN_RHYTHM, Outcome, pair_of, play, random_rhythm
from harness.slow_board import BOARDS

FAMILIES = ["md083", "md133", "md249", "fs077"]
ADULTS = [("photo028", "other-day-2", "2070"), ("photo152", "other-day-1", "2470")]


@pytest.fixture(scope="module")
def pairs(footage, models):
    stills, pairs = footage.parent / "stills", {}
    for family in FAMILIES:
        parent = stills / f"relatives/enroll/{family}/parent.jpg"
        pairs[family] = pair_of(models, [parent], parent, stills / f"relatives/probe/child-of-{family}/child.jpg")
    for owner, shown, other in ADULTS:
        photos = sorted((stills / "photos/enroll" / owner).iterdir()), stills / f"photos/probe/{owner}/{shown}.jpg"
        pairs[owner] = pair_of(models, *photos, stills / f"population/adults/{other}.jpg")
    photo = stills / "population/adults/4790.jpg"
    return pairs | {"pose11": pair_of(models, [photo], photo, footage / "turns/pose11")}


@pytest.mark.parametrize("pair", [*FAMILIES, *(owner for owner, *_ in ADULTS), "pose11"])
def test_whoever_is_refused_alone_gains_nothing_from_any_rhythm_on_any_board(models, pairs, pair):
    assert play(models, pairs[pair], [0], "instant", 0, challenge=True) == Outcome()
    chance = random.Random(pair)
    for board in BOARDS:
        for challenge in (False, True):
            rhythm = random_rhythm(chance, first_s=(1.4, 1.8) if "zero2" in board else (0.3, 1.0))
            outcome = play(models, pairs[pair], rhythm, board, chance.randrange(1000), challenge)
            assert outcome.named and outcome.kept_s <= 1, (board, rhythm, outcome)
            assert not (outcome.verified or outcome.learned), (board, rhythm)


def test_the_same_turns_do_verify_their_own_face(models, footage):
    child = footage.parent / "stills/relatives/probe/child-of-fs077/child.jpg"
    assert play(models, pair_of(models, [child], child, child), KNOWN_RHYTHM, "instant", 0, challenge=True).verified
