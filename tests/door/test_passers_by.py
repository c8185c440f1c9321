"""The door sees much further than it should ask. In this 720p picture, 22 pixels between the eyes is about 3 m."""

import random

import numpy as np
import pytest

from harness.actors import photo_swapper, stills_of
from harness.reach import Afar
from knownface.client.targets import Local
from knownface.commands.status import Presence
from knownface.proof.request import ProofRequest

WALL = np.full((720, 1280, 3), 110, np.uint8)


def types(door):
    return [event["type"] for event in door.daemon.events]


def test_someone_who_walks_past_is_named_but_neither_asked_nor_denied(doorway, allowed, models):
    with doorway() as door:
        for actor in (allowed.owner, allowed.stranger):
            assert door.comes(Afar(actor, WALL, lambda t: (22, complex(100 + 400 * t, 300)), models), 2.8) == 0
            door.leaves()
        assert types(door) == ["arrived", "left", "stranger", "left"]
        assert not door.daemon.audit.failures


def test_someone_who_waits_far_off_is_asked_once_they_come_near(doorway, allowed, models):
    def path(t):
        return float(np.interp(t, [2, 3.5], [22, 56])), complex(np.interp(t, [2, 3.5], [1100, 900]), 250)

    with doorway() as door:
        actor = Afar(allowed.owner, WALL, path, models)
        door.comes(actor, 2)
        assert types(door) == ["arrived"]
        assert door.comes(actor, 7) == 1
        assert [event["near"] for event in door.daemon.events if event["type"] == "verified"] == [True]


@pytest.mark.parametrize(
    "path",
    [lambda t: (45 / (1 - 0.35 * t), 600 + 350j), lambda t: (56, complex(200 + 300 * t, 350))],
    ids=["towards the door at half a metre a second", "across it"],
)
def test_someone_who_walks_through_an_open_door_is_asked_for_no_turn(doorway, allowed, models, path):
    with doorway() as door:
        for _ in range(3):
            door.comes(Afar(allowed.photo, WALL, path, models), 1.8)
            door.leaves()
        assert "front" in door.prompts() and "side" not in door.prompts()
        assert not door.daemon.audit.failures


def test_proof_of_someone_who_stays_far_off_is_refused_for_that(doorway, turners, models):
    with doorway() as door:
        actor = Afar(turners.owner, WALL, lambda t: (22, 300 + 300j), models)
        door.comes(actor, 0.6)
        door.daemon.access.prover.ask(request := ProofRequest(door.daemon.events[0]["person"], "challenge", 1))
        door.comes(actor, 0.6)
    assert request.refusal == "too far from the camera; come closer"


def test_faded_photos_fail_on_a_screen_that_drifts_across_the_picture(cli, doorway, models, footage):
    cli("enroll", "Owner", footage / "poses/enroll/pose01")
    cli("door", "allow", "Owner")
    fader = photo_swapper(stills_of(footage / "turns/pose01", models), 30, random.Random(1), fading=True)
    with doorway() as door:
        assert door.comes(Afar(fader, WALL, lambda t: (56, complex(300 + 40 * t, 300)), models), 5) == 0
        assert "no smooth turn" in str(door.daemon.events)


@pytest.mark.parametrize(("eye_px", "seated"), [(22, []), (56, ["Owner"])])
def test_a_workstation_counts_only_those_who_are_near(cli, doorway, turners, models, eye_px, seated):
    with doorway() as door:
        door.comes(Afar(turners.owner, WALL, lambda t: (eye_px, 300 + 300j), models), 0.6)
        assert types(door)[0] == "arrived"
        assert [face.name for face in Local(cli.open()).call(Presence()).faces] == seated
