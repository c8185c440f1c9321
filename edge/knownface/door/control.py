"""Recognition, proof and the door, stepped together by frames and a clock that are passed in."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from knownface.base.arrays import Image
from knownface.base.events import Event
from knownface.base.settings import Settings
from knownface.door.clock import trusted_now
from knownface.door.door import Audit, Door
from knownface.door.pins import Button, Leds, Relay
from knownface.door.rules import Rule
from knownface.proof.cooldown import Cooldown
from knownface.proof.prover import ARRIVAL_S, ProofRequest, Prover
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline


@dataclass(frozen=True)
class DoorParts:
    """The hardware at the door, and the wall clock, which gives None while it cannot be trusted."""

    relay: Relay | None = None
    button: Button | None = None
    leds: Leds | None = None
    now: Callable[[], datetime | None] = lambda: None

    @property
    def hardware(self) -> list[Relay | Button | Leds]:
        """Each has a `fault`, which the frame loop reads at every step, and a `close`."""
        return [part for part in (self.relay, self.button, self.leds) if part]


def open_parts(settings: Settings) -> DoorParts:
    door, left, right = settings.door, settings.prompts.left_pin, settings.prompts.right_pin
    return DoorParts(
        None if door.relay_pin is None else Relay(door.relay_pin, door.active_high, door.pulse_s),
        None if door.button_pin is None else Button(door.button_pin),
        None if left is None or right is None else Leds(left, right),
        lambda: trusted_now(door.trust_clock),
    )


class AccessControl:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        cooldown: Cooldown,
        parts: DoorParts | None = None,
        audit: Audit = lambda *_: None,
        chance: random.Random | None = None,
    ) -> None:
        parts = parts or DoorParts()
        self.pipeline = pipeline
        self.prover = Prover(pipeline, cooldown, chance)
        self.door = Door(parts.relay, parts.button, settings.proof, parts.now, audit) if parts.relay else None
        self._settings = settings
        self._audit = audit
        self._show: Callable[[str | None], None] = parts.leds.show if parts.leds else lambda _: None

    def step(self, frame: Image | None, t: float) -> list[Event]:
        events = self.pipeline.expire(t) if frame is None else self.pipeline.step(frame, t)
        for event in events:
            if event.type == "arrived" and event.person and self._asks_everyone:
                self.prover.ask(ProofRequest(event.person, self._settings.proof, t + ARRIVAL_S, track=event.track))
            elif event.type == "stranger" and self.door:
                self._audit("denied", None, "a stranger")
        if self.door:
            self.door.step(self.pipeline.tracks, self.prover, t)
        events += self.prover.step(frame, t)
        self._show(self.prover.cue)
        return events

    def use(self, recogniser: Recogniser, rules: dict[str, Rule], t: float) -> list[Event]:
        if self.door:
            self.door.use(rules)
        return self.pipeline.use(recogniser, t)

    def make_safe(self) -> None:
        self._show(None)
        if self.door:
            self.door.relay.off()

    @property
    def _asks_everyone(self) -> bool:
        """A hands-free turn bothers nobody, so it needs no one to ask for it. A door does its own asking."""
        return not self.door and (self._settings.proof == "turn" or self._settings.prompts.on_arrival)
