"""Visits to the door, as timelines."""

import threading

import pytest

from harness.commands import until
from harness.mosquitto import Listener
from knownface.audit.database import AuditLog
from knownface.base.errors import CameraError
from knownface.door import clock


def log(cli):
    entries = cli.json("log", "--outcome", "opened", "--outcome", "denied")
    return [(entry["what"], entry["name"], entry["detail"]) for entry in entries]


def test_nobody_gets_in_until_allowed_and_then_once_a_visit(cli, turners, doorway):
    with doorway() as door:
        assert door.comes(turners.owner, 3) == 0
        cli("door", "allow", "Owner")
        assert door.comes(turners.owner, 20) == 1
        assert door.stages == ["no_rule", "proving", "opened"]
        door.leaves()
        assert door.comes(turners.owner) == 2
        for actor in (turners.stranger, turners.other, turners.photo):
            door.leaves()
            assert door.comes(actor, 5) == 2
    assert door.lights <= {(None, 0, 0), ("front", 1, 1), ("left", 1, 0), ("right", 0, 1)}
    assert len(door.lights) >= 3
    assert door.decisions() == [
        ("denied", "Owner", "no_rule"),
        *[("opened", "Owner", "verified")] * 2,
        ("denied", None, "stranger"),
        ("denied", "Other", "no_rule"),
        ("denied", "Owner", "no_proof"),
    ]
    assert log(cli) == [
        ("denied", "Owner", "not allowed"),
        *[("opened", "Owner", "challenge")] * 2,
        ("denied", None, "a stranger"),
        ("denied", "Other", "not allowed"),
        ("denied", "Owner", "no smooth turn in time"),
    ]
    (miss,) = (entry for entry in cli.json("log") if entry["reason"] == "stranger")
    assert miss["nearest"] in ("Owner", "Other") and 0.9 < miss["distance"] < 1.6
    (told,) = (event for event in door.daemon.events if event.get("reason") == "stranger")
    assert not {"name", "person", "distance", "nearest"} & told.keys()
    cli("people", "remove", "Owner", "--yes")
    assert b"Owner" not in b"".join(path.read_bytes() for path in cli.home.iterdir())
    assert log(cli)[1] == ("opened", "(removed)", "challenge")


@pytest.mark.parametrize("command", [("door", "deny", "Owner"), ("people", "remove", "Owner", "--yes")])
def test_losing_access_during_the_challenge_keeps_the_door_shut(cli, turners, doorway, command):
    cli("door", "allow", "Owner")
    with doorway() as door:
        door.comes(turners.owner, 1.5)
        cli(*command)
        assert door.comes(turners.owner) == 0


def test_someone_who_is_denied_after_it_opened_is_not_told_to_come_back(cli, turners, doorway):
    with doorway() as door:
        cli("door", "allow", "Owner")
        assert door.comes(turners.owner) == 1
        cli("door", "deny", "Owner")
        assert (door.comes(turners.owner, 2), door.stages[-2:]) == (1, ["opened", "no_rule"])
    assert door.decisions()[-2:] == [("opened", "Owner", "verified"), ("denied", "Owner", "no_rule")]


def test_someone_who_is_waiting_when_their_hours_begin_is_let_in(cli, turners, doorway):
    cli("door", "allow", "Owner", "--hours", "weekdays 8am-6pm")
    with doorway() as door:
        assert door.comes(turners.owner, 9.9) == 0
        assert door.comes(turners.owner) == 1
    assert door.decisions() == [("denied", "Owner", "out_of_hours"), ("opened", "Owner", "verified")]


def test_a_guest_is_kept_out_while_the_clock_is_not_set(cli, turners, doorway, monkeypatch):
    monkeypatch.setattr(clock, "is_synchronised", lambda: False)
    assert clock.trusted_now(always=False) is None and clock.trusted_now(always=True)
    cli("door", "allow", "Owner", "--until", "2999-01-01")
    with doorway() as door:
        began, door.began = door.began, None
        assert door.comes(turners.owner, 3) == 0
        door.began = began.replace(year=3000)
        assert door.comes(turners.owner, 1) == 0
        door.began = began
        assert door.comes(turners.owner) == 1
    assert [reason for _, _, reason in door.decisions()] == ["clock_not_set", "expired", "verified"]


def test_someone_who_missed_a_prompt_is_asked_again_without_leaving(cli, turners, doorway):
    cli("door", "allow", "Owner")
    with doorway() as door:
        assert door.comes(turners.photo, 5) == 0
        assert 1 <= door.daemon.handle.snapshot.door[0].retry_s <= 4
        assert door.comes(turners.owner, 12) == 1
    assert door.stages == ["proving", "no_proof", "proving", "opened"]


def test_someone_who_only_stands_there_is_asked_ever_less_often(cli, turners, doorway):
    cli("door", "allow", "Owner")
    with doorway() as door:
        assert door.comes(turners.photo, 60) == 0
    assert door.decisions() == [("denied", "Owner", "no_proof")] * 3


def lock_out(cli):
    cli("door", "allow", "Owner")
    AuditLog(cli.home).write([], {cli.json("door", "list")[0]["person"]: 3})


def test_someone_who_waits_out_their_failures_is_asked_again(cli, turners, doorway):
    lock_out(cli)
    with doorway() as door:
        assert door.comes(turners.owner, 29) == 0
        assert door.comes(turners.owner) == 1
    assert door.decisions() == [("denied", "Owner", "locked_out"), ("opened", "Owner", "verified")]


def test_an_administrator_can_clear_a_wait(cli, turners, doorway):
    lock_out(cli)
    with doorway() as door:
        assert door.comes(turners.owner, 3) == 0
        (standing,) = door.daemon.handle.snapshot.door
        assert standing.stage == "locked_out" and 26 <= standing.retry_s <= 28
        assert door.meanwhile(cli, "door", "clear", "owner") == "Owner can try again now\n"
        assert door.comes(turners.owner) == 1
    assert [entry["what"] for entry in cli.json("log", "--person", "Owner")][-3:] == ["denied", "clear", "opened"]


def test_with_a_button_the_challenge_waits_for_it(cli, turners, doorway):
    cli("door", "allow", "Owner")
    with doorway("button_pin = 22") as door:
        assert door.comes(turners.owner, 3) == 0
        assert (door.lights, door.stages, door.decisions()) == ({(None, 0, 0)}, ["press_button"], [])
        door.board.press(door.BUTTON)
        assert door.comes(turners.owner) == 1


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (None, "no_rule"),
        (("--hours", "Sun"), "out_of_hours"),
        (("--from", "2999-01-01"), "not_started"),
        (("--until", "2999-01-01"), "expired"),
        (("--until", "2999-01-01"), "clock_not_set"),
        ((), "fault"),
    ],
)
def test_with_a_button_a_refusal_is_logged_once_whether_or_not_it_is_pressed(cli, turners, doorway, rule, reason):
    if rule is not None:
        cli("door", "allow", "Owner", *rule)
    with doorway("button_pin = 22", prompts="screen = true") as door:
        door.began = {"expired": door.began.replace(year=3000), "clock_not_set": None}.get(reason, door.began)
        door.comes(None, 3)  # the time that a kiosk's page is given to call
        door.comes(turners.owner, 2)
        assert (door.stages, door.decisions()) == ([reason], [("denied", "Owner", reason)])
        door.board.press(door.BUTTON)
        assert door.comes(turners.owner, 2) == 0
    assert [entry["reason"] for entry in cli.json("log", "--outcome", "denied")] == [reason]


def test_a_relay_that_cannot_be_driven_is_a_denial_and_costs_no_failure(cli, turners, doorway):
    cli("door", "allow", "Owner")
    with doorway() as door:
        door.board.unplug()
        until(lambda: door.comes(None, 0.1) == 0 and door.daemon.access.door.relay.fault)
        assert door.comes(turners.owner, 3) == 0
        assert (door.decisions(), door.daemon.audit.failures) == ([("denied", "Owner", "fault")], {})
        door.board.plug_in()
        until(lambda: door.comes(turners.owner, 0.5))


def test_a_camera_fault_or_the_exit_cuts_a_pulse_short(cli, turners, doorway):
    cli("door", "allow", "Owner")
    with doorway(pulse_s=30) as door:
        door.comes(turners.owner)
        assert door.board.is_high(door.RELAY)
        door.comes(CameraError("missing", "gone"), 2)
        door.shuts()
        door.comes(turners.owner)
        assert door.board.is_high(door.RELAY)
        stopping = threading.Event()
        stopping.set()
        door.daemon.run(True, stopping)
        door.shuts()


def test_it_works_with_the_broker_down_and_no_event_opens_it(cli, turners, doorway, mosquitto):
    cli("door", "allow", "Owner")
    with doorway(f"remote_open = true\n{mosquitto.section()}") as door:
        with Listener(mosquitto) as listener:
            assert door.comes(turners.owner) == 1
            door.leaves()
            until(lambda: any(event["type"] == "opened" for event in listener.json("/event")))
            for topic, payload in list(listener.heard):
                for place in (topic, "knownface/test/in/command"):
                    listener.broker.publish(place, payload, retain=True)
            until(lambda: listener.json("/refused"))
            assert door.comes(None, 2) == 1
        mosquitto.stop()
        assert door.comes(turners.owner) == 2
        mosquitto.start()
        until(lambda: door.comes(None, 0.1) and not door.daemon.state["faults"])
        assert door.comes(None, 2) == 2
