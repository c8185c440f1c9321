"""The relay, the button and the prompt LEDs, through gpiozero."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from knownface.base.errors import SettingsError


@contextmanager
def _gpiozero(pin: int) -> Iterator[Any]:
    try:
        import gpiozero
    except ImportError:
        raise SettingsError("GPIO pins need gpiozero; install Debian's python3-gpiozero, or the 'pi' extra") from None
    try:
        yield gpiozero
    except Exception as error:  # each pin library raises its own kinds
        raise SettingsError(f"cannot use GPIO {pin} ({error}); check the number, and the user's gpio group") from None


class Relay:
    """Driven only while it is on, and otherwise an input that is pulled to its idle level.

    lgpio claims an output low before setting its level, which would pulse an active-low relay at every start.
    """

    def __init__(self, pin: int, active_high: bool, pulse_s: float) -> None:
        self._active_high = active_high
        self._pulse_s = pulse_s
        self._timer: threading.Timer | None = None
        with _gpiozero(pin) as gpiozero:
            self._device = gpiozero.InputDevice(pin, pull_up=not active_high)

    def pulse(self) -> None:
        """Ends on a thread of its own, so that nothing in the frame loop can hold the door open."""
        self._cancel()
        self._device.pin.output_with_state(self._active_high)
        self._timer = threading.Timer(self._pulse_s, self._idle)
        self._timer.start()

    def off(self) -> None:
        """There is no close, as gpiozero's would leave the pin floating."""
        self._cancel()
        self._idle()

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()

    def _idle(self) -> None:
        self._device.pin.input_with_pull("down" if self._active_high else "up")


class Button:
    def __init__(self, pin: int) -> None:
        self._pressed = threading.Event()
        with _gpiozero(pin) as gpiozero:
            self._device = gpiozero.Button(pin, bounce_time=0.05)
        self._device.when_pressed = lambda: self._pressed.set()

    def was_pressed(self) -> bool:
        pressed = self._pressed.is_set()
        if pressed:
            self._pressed.clear()
        return pressed


class Leds:
    """Both lit: look at the camera. One lit: turn towards it."""

    def __init__(self, left_pin: int, right_pin: int) -> None:
        self._cue: str | None = None
        with _gpiozero(left_pin) as gpiozero:
            self._leds = {"left": gpiozero.LED(left_pin), "right": gpiozero.LED(right_pin)}

    def show(self, cue: str | None) -> None:
        if cue != self._cue:
            self._cue = cue
            for side, led in self._leds.items():
                led.value = cue in (side, "front")
