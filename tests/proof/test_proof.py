import random
import statistics
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import named, until
from harness.proof_trials import Trials, times
from harness.scenes import Stage, daemon_on
from knownface.proof.cooldown import Cooldown
from knownface.proof.movement import Challenge, Failed, FreeTurn

seeds = st.integers(0, 2**32 - 1)


def view(yaw):
    return SimpleNamespace(yaw=yaw, fades=lambda first, middle: False)


def attempt(seed, head):
    """`head` gives the next yaw from the last one, the cue, and how long the cue has shown."""
    challenge, yaw, cue, cued_at = Challenge(random.Random(seed)), 0.0, "front", 0.0
    for t in (n / 20 for n in range(400)):
        yaw = head(yaw, {"left": 0.35, "right": -0.35, "front": 0.0}[cue], t - cued_at)
        challenge.step(t, view(yaw))
        if challenge.done:
            return True
        if challenge.cue != cue:
            cue, cued_at = challenge.cue, t
    return False


def smooth(yaw, goal, since):
    return yaw if since < 0.3 else yaw + max(-0.06, min(0.06, goal - yaw))


@given(seeds)
def test_following_the_prompts_passes(seed):
    assert attempt(seed, smooth)


@given(seeds)
@pytest.mark.parametrize(
    ("head", "reason"),
    [
        (lambda yaw, goal, since: 0.0, "no smooth turn"),
        (lambda yaw, goal, since: goal if since > 0.3 else yaw, "no smooth turn"),
        (lambda yaw, goal, since: smooth(yaw, goal * 0.4, since), "no smooth turn"),
        (lambda yaw, goal, since: smooth(yaw, -goal, since), "the other way"),
        (lambda yaw, goal, since: yaw + max(-0.12, min(0.12, goal - yaw)), "before the prompt"),
    ],
    ids=["a photo", "swapped photos", "a bent photo", "the wrong side", "too quick for a person"],
)
def test_anything_else_fails(head, reason, seed):
    with pytest.raises(Failed, match=reason):
        attempt(seed, head)


@pytest.mark.parametrize(
    ("yaws", "done"),
    [
        ([0, 0.1, 0.25, 0.1, 0, -0.1, -0.25], True),
        ([0, 0.1, 0.25, 0.1, 0], False),
        ([0, 0.3, 0, -0.3, 0.3, -0.3], False),
    ],
)
def test_a_free_turn_goes_smoothly_to_both_sides(yaws, done):
    turn = FreeTurn()
    for yaw in yaws:
        turn.step(0, view(yaw))
    assert turn.done == done


def test_three_failures_then_a_doubling_wait_that_a_restart_does_not_shorten():
    failures, waits = {}, []
    cooldown = Cooldown(failures, 0)
    for _ in range(5):
        cooldown.charge("a", 100)
        waits.append(cooldown.remaining_s("a", 100))
    assert waits == [0, 0, 30, 60, 120]
    assert cooldown.remaining_s("b", 100) == 0
    assert Cooldown(failures, 5000).remaining_s("a", 5000) == 120
    cooldown.clear("a")
    assert cooldown.remaining_s("a", 100) == 0


@pytest.fixture(scope="module")
def trials(footage, model_folder):
    """benchmarks/proof.py runs many more of each."""
    return Trials(footage, seed=1)


def test_real_faces_that_follow_the_prompts_pass(trials):
    passed = times(trials.followers(40))
    assert len(passed) >= 38
    assert statistics.median(passed) <= 4


def test_replays_swapped_photos_and_borrowed_turns_do_not(trials):
    assert len(times(trials.replays(100))) <= 1
    assert times(trials.swapped_photos(30) + trials.swapped_photos(30, fading=True) + trials.borrowed_turns(30)) == []


@pytest.mark.parametrize("mode", ["challenge", "turn"])
def test_no_hand_held_print_is_verified(trials, mode):
    results = trials.prints(mode, every=4)
    assert any(result.named for result in results)
    assert times(results) == []


def test_a_real_head_turn_is_verified_and_speech_is_not(cli, footage):
    cli("enroll", "fadg0", footage / "studio/enroll/fadg0")
    for clip, verified in (("head", ["fadg0"]), ("head2", ["fadg0"]), ("sa1", [])):
        path = footage / f"turns/fadg0/{clip}.mp4"
        assert named(cli.identify(path, "--proof", "turn"), "verified") == verified
        assert named(cli.identify(path), "verified") == []


def test_failures_count_across_tracks_and_restarts(cli, turners):
    stage = Stage(turners.photo)
    for tries in (2, 1):
        with daemon_on(cli.open(), stage):
            assert all("no smooth turn" in cli.run("verify", "Owner").stderr for _ in range(tries))
    stage.actor = turners.owner
    with daemon_on(cli.open(), stage):
        assert "too many failed tries" in cli.run("verify", "Owner").stderr
        stage.t += 31
        assert '"type": "verified"' in cli("verify", "Owner")
    assert [entry["what"] for entry in cli.json("log")] == ["refused"] * 4 + ["verified"]


def test_on_demand_the_camera_opens_only_for_the_proof(cli, turners):
    cli.configure("[camera]\non_demand = true")
    stage = Stage(turners.owner)
    with daemon_on(cli.open(), stage) as daemon:
        until(lambda: daemon.camera == "idle")
        assert daemon.frames == 0
        assert "Turn your head" in cli.run("verify", "Owner").stderr
        assert named(daemon.events, "verified") == ["Owner"]
        until(lambda: not stage.open)
