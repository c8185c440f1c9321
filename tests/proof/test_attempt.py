"""Whose face a proof rests on. The heads and their turns are real, and the templates are made up at exact distances."""

import random
from functools import partial
from types import SimpleNamespace

import pytest

from harness.face_space import AXES, at, knowing
from harness.slow_board import BOARDS, SlowBoard
from knownface.base.settings import PromptSettings, Settings
from knownface.control.access import AccessControl
from knownface.proof.attempt import Attempt
from knownface.proof.cooldown import Cooldown
from knownface.tracking.tracks import Track
from knownface.vision.face import Encoded
from knownface.vision.models import FaceModels

OWNER = AXES[0]


def challenge(models, actor, recogniser, front, turned=None, board="instant", proof="challenge", seconds=9):
    """The face is encoded as `front`, or as `turned` while it turns. Gives the events and the counted failures."""

    def encode(frame, face):
        return turned if turned and abs(face.yaw) > 0.07 else front

    slow, failures = SlowBoard(FaceModels(models.detector, SimpleNamespace(encode=encode)), BOARDS[board]), {}
    pipeline, settings = slow.pipeline(recogniser), Settings(proof=proof, prompts=PromptSettings(on_arrival=True))
    access = AccessControl(settings, pipeline, Cooldown(failures, 0), chance=random.Random(1))
    frames = (actor.frame(taken_at, access.prover.cue) for taken_at in slow.frames(pipeline, seconds))
    return [event for frame in frames for event in access.step(frame, slow.t)], failures


def outcome(events):
    assert events[0].type == "arrived"
    return next((e.cause or e.type for e in events if e.type == "verified" or e.prompt == "failed"), None)


@pytest.mark.parametrize(("distance", "expected"), [(0.9, "verified"), (0.95, "not_sure")])
def test_a_face_that_is_only_near_enough_for_a_name_is_not_verified(models, turners, distance, expected):
    events, failures = challenge(models, turners.owner, knowing(OWNER), Encoded(at(distance)))
    assert (outcome(events), failures) == (expected, {})


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize(("distance", "verified"), [(0.8, True), (0.94, False), (1.03, False)])
def test_the_owners_photo_lends_nothing_to_the_turns_of_a_look_alike(models, turners, board, distance, verified):
    events, _ = challenge(models, turners.owner, knowing(OWNER), Encoded(OWNER), Encoded(at(distance)), board)
    assert any(event.prompt in ("left", "right") for event in events)
    assert any(event.type == "verified" for event in events) == verified


@pytest.mark.parametrize(("distance", "verified"), [(0.98, True), (1.03, False)])
def test_nor_does_a_blend_of_the_two_faces(models, turners, distance, verified):
    events, _ = challenge(models, turners.owner, knowing(OWNER), Encoded(at(0.55)), Encoded(at(distance)))
    assert outcome(events) == ("verified" if verified else "not_sure")


@pytest.mark.parametrize(
    ("enrolled", "seen", "distance", "expected"),
    [
        (12, 9, 0.9, "verified"),
        (9, 12, 0.9, "verified"),
        (9, 9, 0.75, "verified"),
        (9, 9, 0.85, "poor_samples"),
        (11, 9, 0.9, "poor_view"),
        (12, 8, 0.3, "poor_view"),
        (None, 9, 0.88, "poor_view"),
    ],
)
def test_verified_needs_clarity_on_both_sides(models, turners, enrolled, seen, distance, expected):
    events, failures = challenge(models, turners.owner, knowing(OWNER, enrolled), Encoded(at(distance), seen))
    assert (outcome(events), failures) == (expected, {})


@pytest.mark.parametrize("proof", ["challenge", "turn"])
def test_whoever_was_enrolled_too_unclearly_is_told_to_enroll_again(models, turners, proof):
    events, _ = challenge(models, turners.photo, knowing(OWNER, 9), Encoded(at(0.85), 9), proof=proof, seconds=21)
    assert ["enroll again" in event.text for event in events if event.prompt == "failed"] == [True]


@pytest.mark.parametrize(
    ("vouched", "now_in_view", "verified"),
    [(True, OWNER, True), (True, at(1.3), False), (False, OWNER, False), (None, OWNER, False)],
    ids=["all is well", "another face has come", "a turn was another's", "a turn is not encoded yet"],
)
def test_two_turns_prove_nothing_while_any_view_is_in_question(vouched, now_in_view, verified):
    recogniser, track = knowing(OWNER), Track(1, None, 0.0)
    pipeline = SimpleNamespace(
        recogniser=recogniser, too_slow=None, queue=SimpleNamespace(cost_s=0), pace=SimpleNamespace(sparse=False)
    )
    movement = SimpleNamespace(cue="front", done=False, turns=[], step=lambda *_: None)
    attempt = Attempt(track, movement, 0.0)
    for t in (0.0, 0.05, 0.1):
        track.evidence.add(t, Encoded(OWNER), recogniser)
    assert attempt.step(0.1, pipeline) is None

    def turn(middle):
        look = partial(SimpleNamespace, yaw=0.0, encoding=True, encoded=Encoded(OWNER))
        looks = [look(vouched=one) for one in (True, middle, True)]
        return SimpleNamespace(witnesses=lambda: looks)

    movement.turns, movement.done = [turn(vouched), turn(True)], True
    track.evidence.add(0.2, Encoded(now_in_view), recogniser)
    assert (attempt.step(0.2, pipeline) is not None) == verified
