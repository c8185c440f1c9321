"""The process that holds the relay's pin, so that a pulse ends on time whatever becomes of the daemon.

Usage: python -m knownface.door.keeper PIN high|low PULSE_S

Its standard input is a packet socket. It takes PULSE and OFF there, and answers a PULSE with DRIVEN once the pin is
driven, or else with its fault. It also sends its fault, or READY, whenever that changes. When the socket closes, it
ends any pulse and exits. Keep its imports few, as its memory adds to the daemon's.
"""

import ctypes
import math
import os
import select
import signal
import struct
import sys
import time
from contextlib import closing, suppress

from knownface.door.line import CHECK_S, Line, Mode

PULSE, OFF, READY, DRIVEN = b"pulse", b"off", b"ready", b"driven"
_SOCKET = 0
_GRACE_S = 0.25


class _Alarm:
    """A signal that the kernel sends to this process at a set time, even while it is not running."""

    def __init__(self, number: signal.Signals) -> None:
        self._libc, self._timer = ctypes.CDLL(None), ctypes.c_void_p()
        sigevent = struct.pack("Pi", 0, number).ljust(64, b"\0")
        if self._libc.timer_create(time.CLOCK_MONOTONIC, sigevent, ctypes.byref(self._timer)):
            raise OSError("cannot make a timer")

    def set(self, after_s: float) -> None:
        """Zero cancels it."""
        itimerspec = struct.pack("4l", 0, 0, *divmod(round(after_s * 1e9), 10**9))
        if self._libc.timer_settime(self._timer, 0, itimerspec, None):
            raise OSError("cannot set a timer")


class Pulses:
    """The pin is driven only during a pulse, so a wrong `active_high` leaves the lock shut rather than open.

    This process can be halted along with the daemon. SIGCONT then undoes a SIGSTOP. Nothing undoes a frozen cgroup
    but SIGKILL, after which the kernel lets go of the pin.
    """

    def __init__(self, pin: int, active_high: bool, pulse_s: float) -> None:
        self._on, self._idle = (Mode.HIGH, Mode.PULLED_DOWN) if active_high else (Mode.LOW, Mode.PULLED_UP)
        self._pulse_s = pulse_s
        self._wake, self._kill = _Alarm(signal.SIGCONT), _Alarm(signal.SIGKILL)
        self.line = Line(pin, self._idle)
        self.ends_at = math.inf

    def start(self) -> None:
        self.ends_at = time.monotonic() + self._pulse_s
        self._wake.set(self._pulse_s)
        self._kill.set(self._pulse_s + _GRACE_S)
        self.line.set(self._on)

    def end(self) -> None:
        self.line.set(self._idle)
        self._kill.set(0)
        self.ends_at = math.inf


def keep(pulses: Pulses) -> None:
    told = b""
    while True:
        pulses.line.check()
        if (status := _fault(pulses) or READY) != told:
            os.write(_SOCKET, told := status)
        wait_s = max(0, min(CHECK_S, pulses.ends_at - time.monotonic()))
        command = os.read(_SOCKET, 16) if _readable(wait_s) else None
        if command == b"":
            return
        if command == PULSE:
            pulses.start()
            os.write(_SOCKET, _fault(pulses) or DRIVEN)
        elif command == OFF or time.monotonic() >= pulses.ends_at:
            pulses.end()


def _fault(pulses: Pulses) -> bytes:
    return (pulses.line.fault or "").encode()


def _readable(timeout_s: float) -> bool:
    """With poll, because a select that was stopped resumes with the time that it had left."""
    poller = select.poll()
    poller.register(_SOCKET, select.POLLIN)
    return bool(poller.poll(timeout_s * 1000))


def main(pin: str, level: str, pulse_s: str) -> None:
    # systemd sends these to the whole service. They end the daemon, and that ends this.
    for number in (signal.SIGTERM, signal.SIGABRT, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    pulses = Pulses(int(pin), level == "high", float(pulse_s))
    with closing(pulses.line), suppress(ConnectionError):
        keep(pulses)


if __name__ == "__main__":
    main(*sys.argv[1:])
