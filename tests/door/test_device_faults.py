"""Prompts that cannot be shown and a camera that fails cost nobody a try, and give nobody a free guess."""

import pytest

from harness.actors import Loop
from harness.commands import need, until
from harness.scenes import Mistaken
from knownface.base.errors import CameraError, RefusedError
from knownface.client.targets import Local
from knownface.commands.proof import Verify

SCREEN, DEAD_SPEAKER = "screen = true", 'sound = "unplugged"'
UNPLUGGED = CameraError("missing", "gone")


@pytest.mark.parametrize("relay", [True, False], ids=["a door", "on arrival"])
def test_no_challenge_starts_until_a_page_is_showing(doorway, allowed, relay):
    with doorway(prompts=f"{SCREEN}\non_arrival = true", relay=relay) as door:
        door.comes(allowed.owner, 10)
        assert (door.prompts(), door.decisions()) == ([], [("denied", "Owner", "fault")] * relay)
        assert "start knownface-kiosk" in door.daemon.state["faults"][0]
        door.page = True
        assert door.comes(allowed.owner) == relay
        assert (door.prompts().count("side"), door.daemon.audit.failures, door.daemon.state["faults"]) == (2, {}, [])


def test_leds_keep_a_door_working_without_its_page(doorway, allowed):
    with doorway(prompts=f"{SCREEN}\nleft_pin = 5\nright_pin = 6") as door:
        assert door.comes(allowed.owner) == 1
        assert "no kiosk page" in door.daemon.state["faults"][0]


def test_a_dead_loudspeaker_does_not_stand_in_for_a_missing_page(doorway, allowed):
    need("aplay", "alsa-utils")
    with doorway(prompts=f"{SCREEN}\n{DEAD_SPEAKER}") as door:
        door.reaches(allowed.owner, "failed")
        assert (door.prompts(), door.daemon.audit.failures) == (["front", "failed"], {})
        door.page = True
        assert door.comes(allowed.owner, 12) == 1


@pytest.mark.parametrize("prompts", [SCREEN, DEAD_SPEAKER, "left_pin = 5\nright_pin = 6"])
def test_a_caller_with_no_display_gets_no_turn_from_outlets_that_do_not_work(cli, doorway, turners, prompts):
    need("aplay", "alsa-utils")
    with doorway(prompts=prompts, relay=False) as door:
        door.board.unplug()
        until(lambda: door.comes(turners.owner, 0.5) or door.daemon.state["faults"] or prompts == DEAD_SPEAKER)
        with pytest.raises(RefusedError, match=r"no prompt could reach you|could not be shown"):
            door.during(Local(cli.open()).call, Verify("Owner", "n" * 16, display="none"))
        assert ("side" in door.prompts(), door.daemon.audit.failures) == (False, {})


@pytest.mark.parametrize("cues", [["front"], ["side"], ["side", "front"], ["side", "front", "side"]], ids=" ".join)
def test_a_page_that_dies_before_it_shows_a_prompt_costs_nothing(doorway, allowed, cues):
    with doorway(prompts=SCREEN) as door:
        door.page = True
        door.reaches(allowed.owner, *cues)
        door.page = False
        still = Loop([allowed.owner.frame(door.stage.t, door.cue)], 1)
        door.comes(still, 8)
        assert (door.counted(), door.stages[-1]) == (0, "fault")
        assert [event["cause"] for event in door.daemon.events if event.get("prompt") == "failed"] == ["not_shown"]


def test_closing_the_page_on_seeing_the_side_takes_nothing_back(doorway, allowed):
    with doorway(prompts=SCREEN) as door:
        door.page = True
        door.reaches(allowed.photo, "side")
        door.comes(allowed.photo, 0.05)
        door.page = False
        door.comes(allowed.photo, 8)
        assert door.counted() == 1


@pytest.mark.parametrize("right", [0, 2])
def test_a_turn_that_no_page_asked_for_is_a_guess_and_counts(doorway, allowed, right):
    with doorway(prompts=SCREEN) as door:
        door.page, guesser = True, Mistaken(allowed.owner, right)
        door.reaches(guesser, "side")
        door.page = False
        door.reaches(guesser, "failed")
        assert door.counted() == 1


@pytest.mark.parametrize(
    ("cues", "counted"),
    [(["front"], 0), (["side"], 1), (["side", "front"], 0), (["side", "front", "side"], 1)],
    ids=str,
)
def test_a_camera_fault_costs_nothing_unless_it_could_dodge_a_side(doorway, allowed, cues, counted):
    with doorway() as door:
        door.reaches(allowed.owner, *cues)
        door.comes(UNPLUGGED, 3)
        assert door.counted() == counted
        assert [event["cause"] for event in door.daemon.events if event.get("prompt") == "failed"] == ["no_picture"]


def test_a_page_that_calls_late_or_goes_after_the_opening_denies_nobody(doorway, allowed):
    with doorway(prompts="screen = true") as door:
        door.comes(allowed.owner, 2)
        door.page = True
        assert door.comes(allowed.owner, 8) == 1
        door.page = False
        door.comes(allowed.owner, 5)
        assert door.decisions() == [("opened", "Owner", "verified")]
