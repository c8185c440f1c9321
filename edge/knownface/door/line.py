"""One pin of a Raspberry Pi's header, through libgpiod. A pin that fails says why, and is claimed again later."""

import errno
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # it exists only on Linux, and only a door needs it
    import gpiod

CHECK_S = 1.0
# A chip's number changes with the board and the kernel, but its label does not.
_HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
_MAX_CHIPS = 100
_BOUNCE = timedelta(milliseconds=20)
_FIXES = {
    errno.EACCES: "add this user to the gpio group",
    errno.EPERM: "add this user to the gpio group",
    errno.EBUSY: "stop the program or overlay that holds it, or choose another pin",
}


class Mode(Enum):
    PULLED_DOWN = auto()
    PULLED_UP = auto()
    LOW = auto()
    HIGH = auto()
    BUTTON = auto()


class Line:
    """Nothing here raises: `fault` says what is wrong. A pin is always claimed in its `idle` mode."""

    def __init__(self, pin: int, idle: Mode) -> None:
        self.fault: str | None = None
        self._pin = pin
        self._idle = self._mode = idle
        self._request: gpiod.LineRequest | None = None
        self._checked_at = -math.inf
        self.check()

    def check(self) -> None:
        """Notice a pin that has gone, or claim one that has come back. It costs nothing to call often."""
        if time.monotonic() - self._checked_at < CHECK_S:
            return
        self._checked_at = time.monotonic()
        with self._noting_faults():
            if self._request:
                self._request.get_value(self._pin)
            else:
                self._request = _claim(self._pin, self._idle)
                self._mode, self.fault = self._idle, None

    def set(self, mode: Mode) -> None:
        if self._request and mode != self._mode:
            with self._noting_faults():
                self._request.reconfigure_lines({self._pin: _settings(mode)})
                self._mode = mode

    def fell(self) -> bool:
        """Whether a button has been pressed since the last call. The kernel keeps presses until they are read."""
        with self._noting_faults():
            return bool(self._request and self._request.wait_edge_events(0) and self._request.read_edge_events())
        return False

    def close(self) -> None:
        """A Pi's kernel may keep the level of a pin that is let go, so make it idle first."""
        self.set(self._idle)
        self._release()

    def _release(self) -> None:
        if self._request:
            self._request.release()
            self._request = None

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, ImportError) as error:  # libgpiod turns EINVAL into ValueError
            fix = _FIXES.get(getattr(error, "errno", 0), "check the board and the pin's number")
            self.fault = f"cannot use GPIO {self._pin} ({getattr(error, 'strerror', None) or error}); {fix}"
            self._release()


def _claim(pin: int, mode: Mode) -> "gpiod.LineRequest":
    import gpiod

    for path in filter(gpiod.is_gpiochip_device, (f"/dev/gpiochip{n}" for n in range(_MAX_CHIPS))):
        with gpiod.Chip(path) as chip:
            if chip.get_info().label in _HEADER_LABELS:
                return chip.request_lines({pin: _settings(mode)}, consumer="knownface")
    raise OSError(errno.ENODEV, "there is no Raspberry Pi header")


def _settings(mode: Mode) -> "gpiod.LineSettings":
    from gpiod import LineSettings
    from gpiod.line import Bias, Direction, Edge, Value

    if mode in (Mode.LOW, Mode.HIGH):
        return LineSettings(Direction.OUTPUT, output_value=Value.ACTIVE if mode is Mode.HIGH else Value.INACTIVE)
    if mode is Mode.BUTTON:
        return LineSettings(Direction.INPUT, Edge.FALLING, Bias.PULL_UP, debounce_period=_BOUNCE)
    return LineSettings(Direction.INPUT, bias=Bias.PULL_UP if mode is Mode.PULLED_UP else Bias.PULL_DOWN)
