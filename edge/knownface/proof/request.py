"""A request for proof, and the ways by which its prompts can reach the person."""

import math
from dataclasses import dataclass, field
from typing import Literal

from knownface.base.events import Event
from knownface.base.settings import ProofMode

ARRIVAL_S = 20.0  # how long after arriving, or pressing the button, someone is asked

Display = Literal["instant", "confirms", "none"]


@dataclass(frozen=True)
class Outlets:
    """The state of the device's own ways to prompt."""

    fitted: bool = False  # the settings name at least one
    visible: bool = False  # the LEDs work, or the kiosk's page is showing
    speaker: bool = False  # there is one. Only by playing can it show that it has recovered
    audible: bool = False  # and it worked when it was last tried
    readable: bool = False  # a page is showing, on which people read why they failed
    starting: bool = False  # the daemon has only just started, and the kiosk's page may be about to call

    @property
    def usable(self) -> bool:
        return self.visible or self.speaker


@dataclass(eq=False)
class ProofRequest:
    """Someone wants proof of a person until a deadline: a login, the door, or the settings."""

    person: str
    mode: ProofMode
    until: float
    nonce: str | None = None  # the device's own requests have none
    track: int | None = None  # or any track with that name
    at_screen: bool = False  # for a login or lock screen, where a password takes a failure back
    display: Display = "none"  # how whoever asks shows the prompts. With "confirms", they call `Prover.confirm`
    cancelled: bool = False
    events: list[Event] = field(default_factory=list)
    refusal: str | None = None
    resume_at: float = -math.inf

    @property
    def proof(self) -> Event | None:
        return self.events[-1] if self.events and self.events[-1].type == "verified" else None

    def is_over(self, t: float) -> bool:
        return self.cancelled or t > self.until

    def can_prompt(self, outlets: Outlets) -> bool:
        """A device that asks by itself, and has no outlet in its settings, prompts through its events alone."""
        by_events = not (outlets.fitted or self.nonce)
        return self.mode == "turn" or self.display != "none" or outlets.usable or by_events
