"""The relay, the button and the prompt LEDs. A part that fails has a `fault`, and recovers as that is asked for."""

import select
import socket
import subprocess
import sys
import time
from contextlib import suppress

from knownface.base.errors import KnownfaceError
from knownface.door import keeper
from knownface.door.line import Line, Mode

_START_S = 10.0
_ANSWER_S = 1.0
_RESTART_S = 2.0


class PinError(KnownfaceError):
    """The relay was not driven."""


class Relay:
    """Driven by a small process of its own, the keeper, so that a frozen or killed daemon cannot hold the door open."""

    def __init__(self, pin: int, active_high: bool, pulse_s: float) -> None:
        level = "high" if active_high else "low"
        self._command = [sys.executable, "-P", "-m", keeper.__name__, str(pin), level, str(pulse_s)]
        self._stopped = f"cannot use GPIO {pin} (the relay's process stopped); it is being restarted"
        self._fault: str | None = self._stopped
        self._process: subprocess.Popen[bytes] | None = None
        self._start()
        self._hear(_START_S)

    @property
    def fault(self) -> str | None:
        while self._hear(0):
            pass
        if not self._process and time.monotonic() - self._started_at > _RESTART_S:
            self._start()
        return self._fault

    def pulse(self) -> None:
        """Release the lock. Returns once the pin is driven, and raises PinError if it was not."""
        if not self.fault:
            self._say(keeper.PULSE)
            if self._hear(_ANSWER_S) == keeper.DRIVEN:
                return
            self._stop()  # or it might act on the request later, with nobody at the door
        raise PinError(self._fault or self._stopped)

    def off(self) -> None:
        self._say(keeper.OFF)

    def close(self) -> None:
        if self._process:
            self._socket.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_ANSWER_S)
            self._stop()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.setblocking(False)
        with theirs, suppress(OSError):  # a session of its own keeps it from a terminal's Ctrl-Z
            self._process = subprocess.Popen(self._command, stdin=theirs.fileno(), start_new_session=True)

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._socket.close()
            self._process, self._fault = None, self._fault or self._stopped

    def _say(self, command: bytes) -> None:
        with suppress(OSError):  # the silence that follows tells
            self._socket.send(command)

    def _hear(self, timeout_s: float) -> bytes:
        """The keeper's next message, or nothing."""
        message = b""
        if self._process and select.select([self._socket], [], [], timeout_s)[0]:
            with suppress(ConnectionError):
                message = self._socket.recv(1024)
            if message:
                self._fault = None if message in (keeper.READY, keeper.DRIVEN) else message.decode()
            else:
                self._stop()
        return message


class Button:
    """A push button between its pin and ground."""

    def __init__(self, pin: int) -> None:
        self._line = Line(pin, Mode.BUTTON)

    @property
    def fault(self) -> str | None:
        self._line.check()
        return self._line.fault

    def was_pressed(self) -> bool:
        return self._line.fell()

    def close(self) -> None:
        self._line.close()


class Leds:
    """The challenge's prompts. Both lit: look at the camera. One lit: turn towards it."""

    def __init__(self, left_pin: int, right_pin: int) -> None:
        self._lines = {"left": Line(left_pin, Mode.LOW), "right": Line(right_pin, Mode.LOW)}

    @property
    def fault(self) -> str | None:
        for line in self._lines.values():
            line.check()
        return self._lines["left"].fault or self._lines["right"].fault

    def show(self, cue: str | None) -> None:
        """With one LED out of order, the other would give the wrong prompt, so it stays dark."""
        working = not any(line.fault for line in self._lines.values())
        for side, line in self._lines.items():
            line.set(Mode.HIGH if working and cue in (side, "front") else Mode.LOW)

    def close(self) -> None:
        for line in self._lines.values():
            line.close()
