"""What a failed try costs, how often someone is asked again, and what they are told."""

from copy import copy
from itertools import pairwise

import pytest

from harness.scenes import Mistaken
from knownface.audit.database import AuditLog
from knownface.base.errors import RefusedError
from knownface.client.targets import Local
from knownface.commands.proof import Verify
from knownface.proof.attempt import Attempt
from knownface.proof.failures import WORDS, Failed

ON_ARRIVAL = {"relay": False, "prompts": "on_arrival = true"}


@pytest.mark.parametrize("place", [{}, ON_ARRIVAL], ids=["a door", "on arrival"])
def test_passing_by_costs_one_failure_at_most_even_across_restarts(doorway, allowed, place):
    for actor in (allowed.photo, Mistaken(copy(allowed.owner))):  # one who walks on may well turn the wrong way
        with doorway(**place) as door:
            for seconds in (0, 0.5, 3):
                door.reaches(actor, "side")
                door.comes(actor, seconds)
                door.leaves()
            assert door.counted() == 1
    with doorway(**place) as door:
        door.comes(allowed.owner)
        assert (door.prompts().count("side"), door.daemon.audit.failures) == (3, {})


def test_ignoring_a_prompt_after_two_real_failures_starts_no_wait(cli, doorway, allowed):
    AuditLog(cli.home).write([], {cli.json("door", "list")[0]["person"]: 2})
    with doorway() as door:
        door.comes(allowed.photo, 12)
        assert (door.prompts().count("failed"), door.counted()) == (2, 2)


def test_nothing_is_at_stake_while_the_door_has_just_opened_for_another(cli, doorway, allowed):
    cli("door", "allow", "Other")
    with doorway("remote_open = true") as door:
        door.comes(allowed.other, until=door.decisions)
        door.reaches(allowed.photo, "side", "failed")
        door.comes(None, 6)
        door.reaches(allowed.photo, "front")
        door.daemon.access.open_door()
        door.reaches(allowed.photo, "side", "failed")
        assert door.daemon.audit.failures == {}
        door.reaches(allowed.photo, "side", "failed")
        assert door.counted() == 1


def test_free_turns_are_asked_for_ever_less_often(doorway, allowed):
    with doorway() as door:
        asked = []
        for _ in range(4):
            door.comes(Mistaken(allowed.owner), 40)
            asked.append(len(door.decisions()) - sum(asked))
        assert asked[0] <= 20 and asked[-1] <= asked[0] / 2 and min(asked) < 5
        assert door.counted() == 1


def test_failures_fade_in_the_file_and_go_with_their_person(cli, doorway, turners):
    owner, other = (cli.json("people", "show", name)["person"] for name in ("Owner", "Other"))
    AuditLog(cli.home).write([], {owner: 3, other: 2, f"{other}/screen": 1, f"{other}/excused": 1})
    with doorway() as door:
        whole = (cli.home / "gallery.bin").read_bytes()
        (cli.home / "gallery.bin").write_bytes(b"damaged")  # which makes it know nobody, but removes nobody
        door.comes(None, 1)
        assert door.daemon.state["faults"] and door.counted() == 6
        (cli.home / "gallery.bin").write_bytes(whole)
        cli("people", "remove", "Other", "--yes")
        door.stage.t += 3600
        door.comes(None, 1)
    assert AuditLog(cli.home).failures() == {owner: 2}


def test_a_screen_has_time_to_say_why_and_a_lockout_keeps_the_cause(doorway, allowed):
    with doorway(prompts="screen = true") as door:
        door.page, actor, moments = True, Mistaken(allowed.owner, right=1), []
        for prompt in ("failed", "front", "failed", "front", "failed", "wait"):
            door.reaches(actor, prompt)
            moments.append(door.stage.t)
        assert all(later - earlier >= 3 - 1e-6 for earlier, later in list(pairwise(moments))[::2])
        (standing,) = door.daemon.handle.snapshot.door
        assert (standing.stage, standing.cause) == ("locked_out", "wrong_way")
    denials = [(event["reason"], event["cause"]) for event in door.daemon.events if event["type"] == "denied"]
    assert denials == [("no_proof", "wrong_way")] * 3 + [("locked_out", "wrong_way")]


@pytest.mark.parametrize("relay", [True, False], ids=["a door", "on arrival"])
@pytest.mark.parametrize(("proof", "cause"), [("challenge", "poor_view"), ("turn", "poor_samples")])
def test_someone_who_cannot_be_verified_is_told_why_and_logged_once(
    cli, doorway, allowed, monkeypatch, relay, proof, cause
):
    def refuse(*_):
        raise Failed(cause, ignored=True)

    monkeypatch.setattr(Attempt, "step", refuse)
    with doorway(prompts="screen = true\non_arrival = true", relay=relay, proof=proof) as door:
        door.page = True
        door.reaches(allowed.photo, "failed")
        assert [one.cause for one in door.daemon.handle.snapshot.door] == [cause] * relay
        door.comes(allowed.photo, 45)
        told = [event["cause"] for event in door.daemon.events if event.get("prompt") == "failed"]
        assert set(told) == {cause} and len(told) <= 5
        steps = []  # which `verify` prints, and PAM shows
        with pytest.raises(RefusedError, match=WORDS[cause]):
            door.during(Local(cli.open()).call, Verify("Owner", "n" * 16), steps.append)
        assert steps[-1] == {"prompt": "failed", "text": f"Not verified: {WORDS[cause]}"}
        assert door.daemon.audit.failures == {}
    logged = cli.json("log", "--outcome", "denied", "--outcome", "refused")
    assert [(entry["detail"], bool(entry["by"])) for entry in logged] == [(WORDS[cause], False), (WORDS[cause], True)]


def test_someone_who_is_named_but_never_sure_is_asked_less_and_less(doorway, allowed, monkeypatch):
    monkeypatch.setattr("knownface.recognition.recogniser._STRICTER", 20)
    with doorway() as door:
        door.comes(allowed.photo, 45)
        assert door.prompts() == ["front", "failed"] * 4
        assert (door.decisions(), door.counted()) == ([("denied", "Owner", "no_proof")], 0)
