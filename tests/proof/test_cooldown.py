"""Fading and excusing, and the promise that neither gives an attacker a try any sooner."""

from itertools import accumulate

from hypothesis import example, given, settings
from hypothesis import strategies as st

from knownface.proof.cooldown import Cooldown

HOUR = 3600
# When each try can come at the soonest, if nothing ever fades: three free, and then 30 s, doubling up to an hour.
SOONEST = list(accumulate([0, 0, 0, *(min(30 * 2**n, HOUR) for n in range(400))]))

waits = st.sampled_from([1, 29, 1800, HOUR - 1, HOUR, HOUR + 1, 2 * HOUR, 9 * HOUR]) | st.integers(0, 3 * HOUR)


def moves(*more):
    """Each is done some times over, so that long runs of tries are common."""
    move = st.sampled_from(["try", "try at a screen", "restart", *more]) | waits
    return st.lists(st.tuples(move, st.integers(1, 12)), max_size=25)


def times_of_tries(plan):
    """An aborted try is like any other, as it is charged when it begins. Only what was saved outlives a restart."""
    failures, saved, t, times = {}, [{}], 0, []

    def start():
        return Cooldown(failures, t, lambda: saved.append(dict(failures)))

    cooldown = start()
    for move in (move for move, count in plan for _ in range(count)):
        if move == "restart":
            failures = dict(saved[-1])
            cooldown = start()
        elif isinstance(move, int):
            cooldown.fade(t := t + move)
        else:
            cooldown.fade(t := t + cooldown.remaining_s("a", t))
            cooldown.charge("a", t, at_screen="screen" in move)
            times.append(t)
            if "take back" in move:
                cooldown.take_back("a")
            if "fault" in move:
                cooldown.excuse("a", at_screen="screen" in move)
    return times


@settings(max_examples=500)
@given(moves())
@example([("try", 12), (9 * HOUR, 1), ("try", 12)])
def test_no_waiting_or_restarting_brings_a_try_sooner(plan):
    assert all(t >= soonest for t, soonest in zip(times_of_tries(plan), SOONEST, strict=False))


@settings(max_examples=500)
@given(moves("try at a screen, take back", "try, fault", "try at a screen, fault"))
@example([("try at a screen, take back", 60)])
@example([("try, fault", 60)])
def test_excuses_are_worth_three_tries_in_all(plan):
    assert all(t >= soonest for t, soonest in zip(times_of_tries(plan)[3:], SOONEST, strict=False))


def test_one_failure_fades_in_each_full_hour_without_a_new_one_and_that_is_saved():
    failures, saved = {"a": 1, "a/screen": 1, "a/excused": 1}, []
    cooldown = Cooldown(failures, 0, lambda: saved.append(sum(failures.values())))
    cooldown.fade(HOUR - 1)
    cooldown.charge("a", HOUR - 1)
    cooldown.fade(2 * HOUR - 2)
    assert saved == [4]
    cooldown.fade(4 * HOUR)
    assert (saved, failures, cooldown.has_failed("a")) == ([4, 3, 2, 1], {"a/excused": 1}, True)
    cooldown.fade(99 * HOUR)
    assert (failures, cooldown.has_failed("a")) == ({}, False)


def test_a_session_takes_back_only_failures_at_a_screen_and_a_pass_makes_room_again():
    failures = {"a": 1, "a/screen": 5}
    cooldown = Cooldown(failures, 0)
    for _ in range(2):
        cooldown.take_back("a")
        assert failures == {"a": 1, "a/screen": 2, "a/excused": 3}
    cooldown.clear("a", at_screen=True)
    assert failures == {"a": 1}
