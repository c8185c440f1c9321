"""The door on gpiozero's mock pins, as timelines."""

from contextlib import contextmanager

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from harness.commands import until
from harness.mosquitto import Listener
from harness.scenes import Stage, daemon_on
from knownface.audit import journal
from knownface.base.errors import CameraError
from knownface.door.pins import Relay

RELAY, LEFT, RIGHT, BUTTON = 17, 5, 6, 22


@pytest.fixture(autouse=True)
def pins():
    Device.pin_factory = MockFactory()
    yield Device.pin_factory.pin
    Device.pin_factory.close()


class Doorway:
    def __init__(self, daemon, stage, pins):
        self.daemon, self.stage, self.pins, self.lights = daemon, stage, pins, set()

    def comes(self, actor, seconds=8):
        """Gives how often the relay has closed so far."""
        self.stage.actor, end = actor, self.stage.t + seconds
        while self.stage.t < end:
            self.daemon.step()
            self.lights.add((self.daemon.access.prover.cue, self.pins(LEFT).state, self.pins(RIGHT).state))
        return sum(bool(change.state) for change in self.pins(RELAY).states)

    def leaves(self):
        self.comes(None, 2)
        until(lambda: not self.pins(RELAY).state)


@pytest.fixture
def doorway(cli, turners, pins):
    @contextmanager
    def opened(more="", pulse_s=0.1):
        leds = f"[prompts]\nleft_pin = {LEFT}\nright_pin = {RIGHT}"
        cli.configure(f'device_id = "test"\n{leds}\n[door]\nrelay_pin = {RELAY}\npulse_s = {pulse_s}\n{more}')
        stage = Stage(speed=1000)
        with daemon_on(cli.open(), stage, threaded=False) as daemon:
            yield Doorway(daemon, stage, pins)
            daemon.access.make_safe()

    return opened


def log(cli):
    return [(entry["what"], entry["name"], entry["detail"]) for entry in cli.json("log")]


def test_nobody_gets_in_until_allowed_and_then_once_a_visit(cli, turners, doorway):
    with doorway() as door:
        assert door.comes(turners.owner) == 0
        cli("door", "allow", "Owner")
        assert door.comes(turners.owner, 30) == 1
        door.leaves()
        assert door.comes(turners.owner) == 2
        for actor in (turners.stranger, turners.other, turners.photo):
            door.leaves()
            assert door.comes(actor) == 2
    assert door.lights <= {(None, 0, 0), ("front", 1, 1), ("left", 1, 0), ("right", 0, 1)}
    assert len(door.lights) >= 3
    assert log(cli) == [
        ("denied", "Owner", "not allowed"),
        *[("opened", "Owner", "challenge")] * 2,
        ("denied", None, "a stranger"),
        ("denied", "Other", "not allowed"),
        ("denied", "Owner", "no smooth turn in time"),
    ]
    cli("people", "remove", "Owner", "--yes")
    assert b"Owner" not in b"".join(path.read_bytes() for path in cli.home.iterdir())


@pytest.mark.parametrize("command", [("door", "deny", "Owner"), ("people", "remove", "Owner", "--yes")])
def test_losing_access_during_the_challenge_keeps_the_door_shut(cli, turners, doorway, command):
    cli("door", "allow", "Owner")
    with doorway() as door:
        door.comes(turners.owner, 1.5)
        cli(*command)
        assert door.comes(turners.owner) == 0


def test_someone_who_waits_out_their_failures_is_asked_again(cli, turners, doorway):
    cli("door", "allow", "Owner")
    journal.journal_file(cli.home).write(journal.Pages(failures={cli.json("door", "list")[0]["person"]: 3}))
    with doorway() as door:
        assert door.comes(turners.owner, 29) == 0
        assert door.comes(turners.owner) == 1


def test_a_damaged_log_is_set_aside_and_the_door_works(cli, turners, doorway):
    cli("door", "allow", "Owner")
    (cli.home / "journal.bin").write_bytes(b"torn")
    with doorway() as door:
        assert door.comes(turners.owner) == 1
    assert (cli.home / "journal.damaged").read_bytes() == b"torn"
    assert [what for what, _, _ in log(cli)] == ["fault", "opened"]


def test_with_a_button_the_challenge_waits_for_it(cli, turners, doorway, pins):
    cli("door", "allow", "Owner")
    with doorway(f"button_pin = {BUTTON}") as door:
        assert door.comes(turners.owner) == 0
        assert door.lights == {(None, 0, 0)}
        pins(BUTTON).drive_low()
        assert door.comes(turners.owner) == 1


def test_a_camera_fault_or_the_exit_cuts_a_pulse_short(cli, turners, doorway, pins):
    cli("door", "allow", "Owner")
    with doorway(pulse_s=30) as door:
        door.comes(turners.owner)
        assert pins(RELAY).state
        door.comes(CameraError("missing", "gone"), 2)
        assert not pins(RELAY).state
        door.comes(turners.owner)
        assert pins(RELAY).state
        door.daemon.stopping = True
        door.daemon.run(True)
        assert not pins(RELAY).state


def test_it_works_with_the_broker_down_and_no_message_opens_it(cli, turners, doorway, mosquitto):
    cli("door", "allow", "Owner")
    with doorway(mosquitto.section()) as door:
        with Listener(mosquitto) as listener:
            assert door.comes(turners.owner) == 1
            door.leaves()
            until(lambda: any(event["type"] == "verified" for event in listener.json("/event")))
            for topic, payload in list(listener.heard):
                for place in (topic, "knownface/test/in/command"):
                    listener.broker.publish(place, payload, retain=True)
            until(lambda: listener.json("/refused"))
            assert door.comes(None) == 1
        mosquitto.stop()
        assert door.comes(turners.owner) == 2
        mosquitto.start()
        until(lambda: door.comes(None, 0.1) and not door.daemon.state["faults"])
        assert door.comes(None) == 2


def test_a_guest_is_kept_out_while_the_clock_is_not_set(cli, turners, doorway, monkeypatch):
    cli("door", "allow", "Owner", "--until", "2999-01-01")
    with doorway() as door:
        for synchronised in (False, True):
            monkeypatch.setattr("knownface.door.clock.is_synchronised", lambda now=synchronised: now)
            assert door.comes(turners.owner) == synchronised
            door.leaves()
    assert log(cli)[0] == ("denied", "Owner", "the clock is not set")


def test_an_active_low_relay_is_never_driven_but_to_open(pins):
    relay = Relay(RELAY, active_high=False, pulse_s=30)
    assert (pins(RELAY).function, pins(RELAY).pull, pins(RELAY).state) == ("input", "up", True)
    relay.pulse()
    assert (pins(RELAY).function, pins(RELAY).state) == ("output", False)
    relay.off()
    assert (pins(RELAY).function, pins(RELAY).state) == ("input", True)


def test_the_log_is_bounded(tmp_path):
    log = journal.Journal(tmp_path)
    log.add("opened", None, "kept")
    for n in range(journal.MAX_ENTRIES + 9):
        log.add("denied", None, str(n))
    log.close()
    entries = journal.journal_file(tmp_path).read().entries
    assert (len(entries), entries[0].detail, entries[1].detail) == (journal.MAX_ENTRIES, "kept", "10")
