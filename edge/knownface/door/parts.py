"""The hardware at a door, as the settings describe it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from knownface.base.settings import Settings
from knownface.door.clock import trusted_now
from knownface.door.pins import Button, Leds, Relay
from knownface.door.speaker import Speaker


@dataclass(frozen=True)
class DoorParts:
    """The hardware at the door, and the wall clock, which gives None while it cannot be trusted."""

    relay: Relay | None = None
    button: Button | None = None
    leds: Leds | None = None
    now: Callable[[], datetime | None] = lambda: None
    speaker: Speaker | None = None

    @property
    def hardware(self) -> list[Relay | Button | Leds | Speaker]:
        """Each has a `fault`, which the frame loop reads at every step, and a `close`."""
        return [part for part in (self.relay, self.button, self.leds, self.speaker) if part]


def open_parts(settings: Settings) -> DoorParts:
    door, left, right = settings.door, settings.prompts.left_pin, settings.prompts.right_pin
    return DoorParts(
        None if door.relay_pin is None else Relay(door.relay_pin, door.active_high, door.pulse_s),
        None if door.button_pin is None else Button(door.button_pin),
        None if left is None or right is None else Leds(left, right),
        lambda: trusted_now(door.trust_clock),
        Speaker(settings.prompts.sound) if settings.prompts.sound else None,
    )
