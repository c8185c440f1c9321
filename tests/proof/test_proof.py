import random
import statistics
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands import named, until
from harness.proof_trials import times
from harness.scenes import Mistaken, Stage, daemon_on
from knownface.base.errors import RefusedError
from knownface.client.targets import Local
from knownface.commands.proof import Verify
from knownface.proof.cooldown import Cooldown
from knownface.proof.failures import Failed
from knownface.proof.movement import Challenge, FreeTurn

seeds = st.integers(0, 2**32 - 1)


def view(yaw):
    return SimpleNamespace(yaw=yaw, vouched=True, fades=lambda first, middle: False)


def attempt(seed, head, lag_s=None):
    """`head` gives the next yaw from the last one, the cue, and how long the cue has shown.

    With `lag_s`, each cue shows that late, and is confirmed then.
    """
    challenge, yaw, cue, shows_at = Challenge(random.Random(seed), lag_s is not None), 0.0, "front", lag_s or 0
    for t in (n / 20 for n in range(400)):
        if t >= shows_at:
            challenge.confirm(cue, t)
        yaw = head(yaw, {"left": 0.35, "right": -0.35, "front": 0.0}[cue], t - shows_at)
        challenge.step(t, view(yaw))
        if challenge.done:
            return True
        if challenge.cue != cue:
            cue, shows_at = challenge.cue, t + (lag_s or 0)
    return False


def smooth(yaw, goal, since):
    return yaw if since < 0.3 else yaw + max(-0.06, min(0.06, goal - yaw))


@given(seeds)
def test_following_the_prompts_passes(seed):
    assert attempt(seed, smooth)


@given(seeds, st.floats(0, 1.4))
def test_the_time_to_answer_runs_from_when_the_prompt_shows_and_is_no_longer(seed, lag_s):
    assert attempt(seed, lambda yaw, goal, since: smooth(yaw, goal, since - 1.3), lag_s)
    with pytest.raises(Failed, match="no smooth turn"):
        attempt(seed, lambda yaw, goal, since: smooth(yaw, goal, since - 1.8), lag_s)


@given(seeds)
def test_a_turn_before_the_prompt_shows_fails(seed):
    with pytest.raises(Failed, match="before the prompt"):
        attempt(seed, lambda yaw, goal, since: smooth(yaw, goal, since + 0.8), lag_s=0.8)


@given(seeds)
def test_an_opening_turn_is_free_and_leaves_both_others_at_stake(seed):
    challenge, yaw, cued_at, asked = Challenge(random.Random(seed), opening=True), 0.0, 0.0, []
    for t in (n / 20 for n in range(400) if not challenge.done):
        cue = challenge.cue
        yaw = smooth(yaw, {"left": 0.35, "right": -0.35, "front": 0.0}[cue], t - cued_at)
        challenge.step(t, view(yaw))
        if challenge.cue != cue:
            cued_at, asked = t, [*asked, challenge.at_stake]
    assert challenge.done
    assert asked == [False, False, True, True, True, True]


def test_no_turn_is_asked_for_until_the_first_prompt_has_shown():
    challenge = Challenge(random.Random(1), confirmed=True)
    for n in range(90):
        challenge.step(n / 20, view(0))
    assert challenge.cue == "front"
    with pytest.raises(Failed, match="could not be shown"):
        for n in range(90, 200):
            challenge.confirm("front", n / 20)
            challenge.step(n / 20, view(0))
    assert challenge.cue != "front"


@given(seeds, st.none() | st.floats(0, 1.4))
@pytest.mark.parametrize(
    ("head", "reason"),
    [
        (lambda yaw, goal, since: 0.0, "no smooth turn"),
        (lambda yaw, goal, since: goal if since > 0.3 else yaw, "no smooth turn"),
        (lambda yaw, goal, since: smooth(yaw, goal * 0.4, since), "no smooth turn"),
        (lambda yaw, goal, since: smooth(yaw, -goal, since), "the other way"),
        (lambda yaw, goal, since: yaw + max(-0.12, min(0.12, goal - yaw)), "before the prompt"),
        (lambda yaw, goal, since: yaw + max(-0.04, min(0.04, goal - yaw)) * (1 + (since > 0.1)), "before the prompt"),
    ],
    ids=["a photo", "swapped photos", "a bent photo", "the wrong side", "too quick for a person", "already on its way"],
)
def test_anything_else_fails(head, reason, seed, lag_s):
    with pytest.raises(Failed, match=reason):
        attempt(seed, head, lag_s)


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


def test_failures_at_a_screen_share_the_wait_and_are_all_that_a_session_can_take_back():
    cooldown = Cooldown({}, 0)
    for at_screen in (False, True, True):
        cooldown.charge("a", 100, at_screen)
    assert cooldown.remaining_s("a", 100) == 30
    cooldown.clear("a", at_screen=True)
    assert cooldown.remaining_s("a", 100) == 0
    for at_screen in (False, False, True):
        cooldown.charge("a", 200, at_screen)
    cooldown.clear("a", at_screen=True)
    assert cooldown.remaining_s("a", 200) == 30
    cooldown.charge("a", 300, at_screen=True)
    cooldown.clear("a")
    assert cooldown.remaining_s("a", 300) == 0


def test_real_faces_that_follow_the_prompts_pass(trials):
    passed = times(trials.followers(40))
    assert len(passed) >= 38
    assert statistics.median(passed) <= 3.7


def test_replays_swapped_photos_and_borrowed_turns_do_not(trials):
    assert len(times(trials.replays(100))) <= 1
    assert times(trials.swapped_photos(30) + trials.swapped_photos(30, fading=True) + trials.borrowed_turns(30)) == []


@pytest.mark.parametrize("mode", ["challenge", "turn"])
def test_no_hand_held_print_is_verified(trials, mode):
    results = trials.prints(mode, every=4)
    assert any(result.named_s is not None for result in results)
    assert times(results) == []


def test_a_real_head_turn_is_verified_and_speech_is_not(cli, footage):
    cli("enroll", "fadg0", footage / "studio/enroll/fadg0")
    for clip, verified in (("head", ["fadg0"]), ("head2", ["fadg0"]), ("sa1", [])):
        path = footage / f"turns/fadg0/{clip}.mp4"
        assert named(cli.identify(path, "--proof", "turn"), "verified") == verified
        assert named(cli.identify(path), "verified") == []


def test_failures_count_across_tracks_and_restarts(cli, turners):
    stage, ask = Stage(Mistaken(turners.owner, right=1)), Verify("Owner", "n" * 16, hurried=True)
    for tries in (2, 1):
        with daemon_on(cli.open(), stage) as daemon:
            for _ in range(tries):
                until(lambda: daemon.state["present"])
                with pytest.raises(RefusedError, match="the other way"):
                    Local(cli.open()).call(ask)
    stage.actor = turners.owner
    with daemon_on(cli.open(), stage):
        assert "too many failed tries" in cli.run("verify", "Owner").stderr
        stage.t += 31
        assert '"type": "verified"' in cli("verify", "Owner")
    assert [entry["what"] for entry in cli.json("log")][-5:] == ["refused"] * 4 + ["verified"]


def test_on_demand_the_camera_opens_only_for_the_proof(cli, turners):
    cli.configure("[camera]\non_demand = true")
    stage = Stage(turners.owner)
    with daemon_on(cli.open(), stage) as daemon:
        until(lambda: daemon.camera == "idle")
        assert daemon.frames == 0
        assert "Turn your head" in cli.run("verify", "Owner").stderr
        assert named(daemon.events, "verified") == ["Owner"]
        until(lambda: not stage.open)
