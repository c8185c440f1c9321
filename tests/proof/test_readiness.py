"""The two ways in which a challenge is timed by something other than its own clock."""

import random
from types import SimpleNamespace

import pytest

from knownface.proof.failures import Failed
from knownface.proof.movement import Challenge


def view(yaw):
    return SimpleNamespace(yaw=yaw, vouched=True, fades=lambda first, middle: False)


def test_standing_still_after_a_walk_does_not_choose_the_moment_of_the_request():
    def asked_after(seed):
        t = 0.0
        challenge = Challenge(random.Random(seed), ready=lambda: t >= 2)
        while challenge.cue == "front":
            challenge.step(t := t + 0.05, view(0))
        return t - 2

    delays = [asked_after(seed) for seed in range(30)]
    assert min(delays) >= 0.25 and max(delays) - min(delays) > 0.3


def test_a_loudspeaker_allows_no_quicker_turn_than_a_light_does():
    def turn_quickly(punctual):
        challenge, t = Challenge(random.Random(1), confirmed=True, punctual=punctual), 0.0
        while challenge.cue == "front":
            challenge.confirm("front", t)
            challenge.step(t := t + 0.05, view(0))
        challenge.confirm(side := challenge.cue, t)
        for reach in (0, 0, 0.08, 0.16, 0.24):
            challenge.step(t := t + 0.05, view(reach if side == "left" else -reach))
        return len(challenge.turns)

    assert turn_quickly(punctual=False) == 1
    with pytest.raises(Failed, match="before the prompt"):
        turn_quickly(punctual=True)
