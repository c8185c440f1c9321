"""A camera that is paused, or opens on demand, recognises people only for the button or a request for proof."""

from functools import partial

import pytest

from knownface.audit.database import AuditLog
from knownface.base.messages import Caller
from knownface.client.targets import Local
from knownface.commands.aim import ShowView
from knownface.commands.doctor import Examine
from knownface.commands.enroll import EnrollAtCamera
from knownface.commands.pause import Pause
from knownface.commands.request import Context
from knownface.gallery.store import Store

BUTTON = "button_pin = 22\n"


@pytest.fixture(params=["paused", "idle"])
def resting(request, cli, doorway, allowed):
    with doorway(BUTTON + "[camera]\non_demand = true" * (request.param == "idle")) as door:
        if request.param == "paused":
            door.meanwhile(cli, "pause")
        door.comes(None, 0.1)
        door.rest, door.ask = request.param, partial(door.during, Local(cli.open()).call)
        yield door


def test_looking_through_it_shows_faces_and_judges_nobody(cli, resting, allowed):
    for actor in (allowed.owner, allowed.stranger):
        resting.stage.actor = actor
        assert any("between the eyes" in finding.text for finding in resting.ask(Examine()).findings)
        resting.ask(ShowView())
        resting.comes(actor, 1)
        assert [(face.name, face.near) for face in resting.ask(ShowView()).faces] == [(None, True)]
        assert (resting.daemon.camera, resting.daemon.handle.snapshot.faces) == (resting.rest, [])
    assert resting.ask(EnrollAtCamera("New")).name == "New"
    resting.daemon.audit.flush()
    assert resting.daemon.events == AuditLog(cli.home).latest(9, what=["denied", "stranger", "opened"]) == []


@pytest.mark.parametrize("relay", [True, False], ids=["a door", "on arrival"])
def test_a_request_for_proof_wakes_it_for_that_proof_alone(cli, doorway, allowed, relay):
    with doorway(prompts="left_pin = 5\nright_pin = 6\non_arrival = true", relay=relay) as door:
        door.meanwhile(cli, "pause")
        door.comes(allowed.owner, 0.1)
        assert '"verified"' in door.during(cli, "verify", "Owner")
        assert door.comes(allowed.owner, 1) == 0
        assert (door.prompts().count("side"), door.stages, door.stage.open) == (2, [], False)


def test_the_button_wakes_it_and_a_challenge_is_seen_through(resting, allowed):
    resting.board.press(resting.BUTTON)
    resting.comes(None, 18.5)
    assert resting.comes(allowed.owner, 6) == 1
    assert (resting.daemon.camera, resting.daemon.state["present"]) == (resting.rest, [])


def test_an_administrators_pause_ends_a_challenge_at_no_cost(cli, doorway, allowed):
    with doorway(BUTTON) as door:
        door.board.press(door.BUTTON)
        door.reaches(allowed.photo, "side")
        door.meanwhile(cli, "pause")
        assert door.comes(allowed.owner, 3) == 0
        assert (door.daemon.audit.failures, door.decisions(), door.cue, door.stage.open) == ({}, [], None, False)


@pytest.mark.parametrize(("who", "counted"), [("owner", 0), ("photo", 1)])
def test_a_users_pause_waits_for_the_challenge_so_that_it_is_no_way_out_of_one(cli, doorway, allowed, who, counted):
    with doorway() as door:
        door.reaches(getattr(allowed, who), "side")
        user = Context(Store(cli.open()), Caller("workstation", "a user", 1000), running=door.daemon.handle)
        door.during(Pause(60).run, user)
        assert (door.comes(None, 0.5), door.counted(), door.daemon.camera) == (1 - counted, counted, "paused")
