"""Recognition, proof and the door, stepped together by frames and a clock that are passed in."""

import random
from collections.abc import Callable
from typing import Any

from knownface.base.arrays import Image
from knownface.base.events import Event
from knownface.base.settings import Settings
from knownface.door.clock import trusted_now
from knownface.door.door import Audit, Door
from knownface.door.pins import Button, Leds, Relay
from knownface.door.rules import Rule
from knownface.proof.cooldown import Cooldown
from knownface.proof.prover import ARRIVAL_S, ProofRequest, Prover
from knownface.recognition.evidence import Verdict
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline


class AccessControl:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        cooldown: Cooldown,
        audit: Audit = lambda *_: None,
        chance: random.Random | None = None,
    ) -> None:
        self.pipeline = pipeline
        self.prover = Prover(pipeline, cooldown, chance)
        self.door: Door | None = None
        self._settings = settings
        self._audit = audit
        door, prompts = settings.door, settings.prompts
        if door.relay_pin is not None:
            relay = Relay(door.relay_pin, door.active_high, door.pulse_s)
            button = None if door.button_pin is None else Button(door.button_pin)
            self.door = Door(relay, button, settings.proof, lambda: trusted_now(door.trust_clock), audit)
        self._show: Callable[[str | None], None] = lambda _: None
        if prompts.left_pin is not None and prompts.right_pin is not None:
            self._show = Leds(prompts.left_pin, prompts.right_pin).show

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

    def presence(self) -> dict[str, Any]:
        tracks = self.pipeline.tracks
        people = {track.person.id: track.person.name for track in tracks if track.person}
        strangers = sum(track.evidence.verdict is Verdict.STRANGER for track in tracks)
        return {"present": list(people.values()), "present_ids": list(people), "strangers": strangers}

    @property
    def _asks_everyone(self) -> bool:
        """A hands-free turn bothers nobody, so it needs no one to ask for it. A door does its own asking."""
        return not self.door and (self._settings.proof == "turn" or self._settings.prompts.on_arrival)
