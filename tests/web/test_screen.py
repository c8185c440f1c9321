import pytest
from msgspec.structs import replace

from harness.pages import NAMES
from knownface.base.events import Event
from knownface.base.state import State
from knownface.commands.status import News
from knownface.door.reasons import WORDS, Standing
from knownface.proof.failures import WORDS as CAUSES
from knownface_tools.web.kiosk_words import Words
from knownface_tools.web.screen import Screen, Sight

LI, SAYS = NAMES[2], Words()
EMPTY = State("test", True, "ok")
KNOWN = replace(EMPTY, present=[LI], present_ids=["li"])
IDLE = Sight("idle", SAYS.look)


class Kiosk:
    def __init__(self, door=False, proof="challenge", button=False):
        self.screen = Screen(SAYS, door, proof, button)

    def __call__(self, t, *events, state=KNOWN, door=(), stranger=False):
        return self.screen.step(News("one", 0, list(events), [], state, list(door)), stranger, t)


def prompt(kind, track=1, cause=None):
    return Event("prompt", track, LI, "li", prompt=kind, cause=cause)


def event(kind, track=1):
    return Event(kind, track, LI, "li")


def at(stage, retry_s=None, person="li", cause=None):
    return [Standing(1, person, stage, retry_s, cause)]


def test_a_challenge_from_start_to_end_without_a_door():
    kiosk = Kiosk()
    for t, (said, kind) in enumerate({"front": "front", "left": "left", "failed": "refused", "right": "right"}.items()):
        assert kiosk(t, prompt(said)).kind == kiosk(t + 0.9).kind == kind
    assert kiosk(5, event("verified")) == Sight("welcome", "Welcome", [LI])
    assert kiosk(10) == Sight("greeting", "Hello", [LI], [])
    assert kiosk(11, event("left"), state=EMPTY) == IDLE


def test_at_a_door_only_its_opening_is_a_welcome_and_not_for_long():
    kiosk = Kiosk(door=True)
    assert kiosk(0, prompt("left"), door=at("proving")).kind == "left"
    assert kiosk(1, event("verified"), door=at("no_rule")) == Sight("refused", "Sorry", [LI], [SAYS.no_rule])
    assert kiosk(2, event("verified"), door=at("press_button")).details == [SAYS.press_button]
    assert kiosk(3, event("verified"), event("opened"), door=at("opened")).kind == "welcome"
    assert kiosk(9, door=at("opened")) == Sight("greeting", "Hello", [LI], [SAYS.opened])


def test_a_welcome_is_not_left_for_whoever_comes_next():
    other, stranger = replace(EMPTY, present=["Other"], present_ids=["other"]), replace(EMPTY, strangers=1)
    for after in ({"state": other, "door": at("no_rule", person="other")}, {"state": stranger, "stranger": True}):
        kiosk = Kiosk(door=True)
        assert kiosk(0, event("opened"), door=at("opened")).kind == "welcome"
        assert kiosk(1, event("left"), state=EMPTY).kind == "welcome"
        assert kiosk(2, **after).kind == "refused"
        assert kiosk(3, state=EMPTY) == IDLE


def test_a_door_that_is_opened_from_afar_welcomes_a_stranger():
    opened = Event("opened", 0, reason="remote")
    assert Kiosk(door=True)(0, opened, state=replace(EMPTY, strangers=1), stranger=True).kind == "welcome"


def test_a_paused_door_points_to_its_button_only_if_it_has_one():
    paused = replace(EMPTY, camera="paused")
    assert Kiosk(door=True, button=True)(0, state=paused) == Sight("button", SAYS.press_button, (), [SAYS.paused])
    assert Kiosk(door=True)(0, state=paused) == Sight("paused", SAYS.paused)


@pytest.mark.parametrize("reason", WORDS)
def test_each_refusal_is_told_for_as_long_as_it_holds(reason):
    kiosk = Kiosk(door=True)
    told = Sight("refused", "Sorry", [LI], [getattr(SAYS, reason)])
    assert kiosk(0, event("denied"), door=at(reason)) == kiosk(3600, door=at(reason)) == told


@pytest.mark.parametrize("cause", CAUSES)
def test_it_says_why_a_try_failed_and_still_does_in_a_lockout(cause):
    why, failed, wait = getattr(SAYS, cause), prompt("failed", cause=cause), prompt("wait", cause=cause)
    for proof in ("challenge", "turn"):
        kiosk = Kiosk(proof=proof)
        assert kiosk(0, event("arrived"), failed) == kiosk(5) == Sight("refused", "Sorry", [LI], [why])
    assert Kiosk()(0, wait).details == [why, SAYS.locked_out]
    kiosk, retry = Kiosk(door=True), "Stay here to try again in 3 s"
    assert kiosk(0, failed, door=at("no_proof", 3, cause=cause)).details == [why, retry]
    assert kiosk(3, wait, door=at("locked_out", 3, cause=cause)).details == [why, SAYS.locked_out, retry]


def test_an_outcome_outlasts_the_button_and_the_camera_that_it_woke():
    failed, paused = prompt("failed", cause="wrong_way"), replace(EMPTY, camera="paused")
    kiosk = Kiosk(door=True, button=True)
    assert kiosk(0, failed, door=at("press_button")).details == kiosk(3, state=paused).details == [SAYS.wrong_way]
    assert kiosk(9, state=paused).kind == "button"
    assert kiosk(20, event("opened"), event("left"), state=paused).kind == "welcome"


def test_a_refusal_is_not_left_for_whoever_comes_next():
    kiosk, other = Kiosk(), replace(EMPTY, present=["Other"], present_ids=["other"])
    assert kiosk(0, prompt("failed", cause="out_of_view")).kind == "refused"
    assert kiosk(2, state=other).kind == "greeting"


def test_it_says_what_to_do_next():
    assert Kiosk(door=True)(0, prompt("failed"), door=at("no_proof", 4)).details[-1].endswith("try again in 4 s")
    assert Kiosk(door=True, proof="turn")(0, door=at("proving")).details == [SAYS.turn]
    assert Kiosk(proof="turn")(0, event("arrived")).details == [SAYS.turn]
    assert Kiosk(door=True)(0).details == [SAYS.closer]
    assert Kiosk(door=True)(0, state=replace(EMPTY, camera="idle")).text == SAYS.press_button
    assert Kiosk(door=True)(0, door=at("no_rule", person="other") + at("press_button")).kind == "button"


def test_a_stranger_who_comes_near_gets_an_answer_and_no_name():
    alone, beside = replace(EMPTY, strangers=1), replace(KNOWN, strangers=1)
    assert Kiosk()(0, state=alone) == IDLE
    assert Kiosk()(0, state=alone, stranger=True) == Sight("refused", "Sorry", (), [SAYS.stranger])
    assert Kiosk()(0, event("verified"), state=beside, stranger=True) == Sight("welcome", "Welcome")
    assert not Kiosk(door=True)(0, state=beside, door=at("expired")).names


def test_nothing_about_a_bystander_hides_a_cue_or_a_decision():
    others = [prompt("closer", 2), prompt("wait", 3), event("left", 2), event("arrived", 4)]
    assert Kiosk()(0, prompt("right"), *others, stranger=True).kind == "right"
    assert Kiosk(door=True)(0, prompt("closer", 2), door=at("expired")).details == [SAYS.expired]


@pytest.mark.parametrize(("kind", "ending"), [("front", "left"), ("closer", "stranger"), ("closer", "arrived")])
def test_a_prompt_goes_when_it_no_longer_applies(kind, ending):
    assert Kiosk()(0, prompt(kind), event(ending), state=EMPTY) == IDLE


def test_camera_trouble_replaces_a_prompt_for_good():
    kiosk = Kiosk()
    assert kiosk(0, prompt("left"), state=replace(KNOWN, camera="missing")).kind == "trouble"
    assert kiosk(1, state=EMPTY) == IDLE
