"""The relay's process, the button and the LEDs, on a header made of files."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from harness.board import fake_board
from harness.commands import until
from knownface.door.pins import Button, Leds, PinError, Relay

RELAY, LEFT, RIGHT, BUTTON = 17, 23, 24, 27


@pytest.fixture(autouse=True)
def board(tmp_path):
    with fake_board(tmp_path / "board") as board:
        yield board


def keeper_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return next(int(child) for child in children if b"door.keeper" in Path(f"/proc/{child}/cmdline").read_bytes())


@pytest.fixture
def mid_pulse():
    """Gives the ids of a process that has started a pulse, and of its keeper."""
    script = (
        f"from knownface.door.pins import Relay; r = Relay({RELAY}, True, 1); r.pulse(); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemon:
        assert daemon.stdout.readline()
        keeper = os.pidfd_open(pid := keeper_of(daemon.pid))
        yield daemon.pid, pid
        daemon.kill()
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(keeper, signal.SIGKILL)
        os.close(keeper)


@pytest.mark.parametrize("whole_service", [False, True])
@pytest.mark.parametrize("name", ["SIGSTOP", "SIGABRT", "SIGTERM"])
def test_a_pulse_ends_on_time_though_the_daemon_is_frozen_or_ended(board, mid_pulse, name, whole_service):
    for pid in reversed(mid_pulse[: 1 + whole_service]):
        os.kill(pid, getattr(signal, name))
    until(lambda: not board.is_high(RELAY), 5)
    (started, _), (ended, mode) = board.history(RELAY)[1:]
    assert mode == "pulled-down" and ended - started < 1.25


def test_a_pulse_ends_when_the_daemon_is_killed(board, mid_pulse):
    os.kill(mid_pulse[0], signal.SIGKILL)
    with board.holding(RELAY):
        assert board.modes(RELAY) == ["pulled-down", "high", "pulled-down"]


def test_a_keeper_that_is_stuck_loses_the_pin():
    script = (
        "from knownface.door.keeper import Pulses; import time; p = Pulses(17, True, 0.1); p.start(); time.sleep(9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL


@pytest.mark.parametrize(("active_high", "idle", "on"), [(True, "pulled-down", "high"), (False, "pulled-up", "low")])
def test_the_pin_is_driven_only_to_open(board, active_high, idle, on):
    with closing(Relay(RELAY, active_high, 30)) as relay:
        relay.pulse()
        assert board.modes(RELAY) == [idle, on]
        relay.off()
        relay.pulse()
    assert board.modes(RELAY) == [idle, on, idle, on, idle]


def test_a_pulse_lasts_its_time_and_leaves_the_relay_working(board):
    with closing(Relay(RELAY, True, 0.1)) as relay:
        keeper = keeper_of(os.getpid())
        relay.pulse()
        until(lambda: not board.is_high(RELAY))
        time.sleep(0.4)
        assert relay.fault is None and keeper_of(os.getpid()) == keeper
    (started, _), (ended, _) = board.history(RELAY)[1:]
    assert ended - started > 0.05


@pytest.mark.parametrize("name", ["SIGSTOP", "SIGKILL"])
def test_a_pulse_that_the_keeper_missed_is_an_error_and_never_comes_late(board, name):
    with closing(Relay(RELAY, True, 30)) as relay:
        os.kill(keeper_of(os.getpid()), getattr(signal, name))
        with pytest.raises(PinError, match="process stopped"):
            relay.pulse()
        until(lambda: not relay.fault)
        assert board.pulses(RELAY) == 0
        relay.pulse()
        assert board.is_high(RELAY)


def test_a_busy_pin_is_a_fault_until_it_is_free(board):
    with board.holding(RELAY):
        relay = Relay(RELAY, True, 30)
        with pytest.raises(PinError, match=r"cannot use GPIO 17 \(Device or resource busy\); stop the program"):
            relay.pulse()
    with closing(relay):
        until(lambda: not relay.fault)
        assert board.modes(RELAY) == ["pulled-down"]


def test_every_part_reports_a_lost_chip_and_recovers(board):
    with (
        closing(Relay(RELAY, True, 30)) as relay,
        closing(Button(BUTTON)) as button,
        closing(Leds(LEFT, RIGHT)) as leds,
    ):
        board.unplug()
        with pytest.raises(PinError, match="cannot use GPIO 17"):
            relay.pulse()
        leds.show("front")
        until(lambda: relay.fault and button.fault and leds.fault)
        board.plug_in()
        until(lambda: not (relay.fault or button.fault or leds.fault))
        assert board.pulses(RELAY) == 0
        board.press(BUTTON)
        leds.show("left")
        assert (button.was_pressed(), button.was_pressed()) == (True, False)
        assert (board.is_high(LEFT), board.is_high(RIGHT)) == (True, False)
    assert not board.is_high(LEFT)


@pytest.mark.parametrize("label", ["pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835", "INT3450:00"])
def test_only_a_header_is_used_whatever_its_number(board, label):
    board.plug_in(label)
    with closing(Button(BUTTON)) as button:
        assert (button.fault is None) == label.startswith("pinctrl")


def test_one_led_gives_no_prompt_without_the_other(board):
    with board.holding(RIGHT), closing(Leds(LEFT, RIGHT)) as leds:
        leds.show("front")
        assert "GPIO 24" in leds.fault and not board.is_high(LEFT)
