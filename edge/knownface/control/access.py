"""Recognition, proof and the door, stepped together by frames and a clock that are passed in."""

import random

from knownface.audit.entries import Audit, Entry
from knownface.base.arrays import Image
from knownface.base.errors import RefusedError
from knownface.base.events import Event
from knownface.base.settings import Settings
from knownface.capture.picture import Picture
from knownface.control.arrivals import Arrivals
from knownface.control.prompts import Prompts
from knownface.door.door import Door
from knownface.door.parts import DoorParts
from knownface.door.pins import PinError
from knownface.door.rules import Rule
from knownface.proof.cooldown import Cooldown
from knownface.proof.prover import Prover
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline

_HELD_OPEN_S = 5.0  # after the lock has closed again


class AccessControl:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        cooldown: Cooldown,
        parts: DoorParts | None = None,
        audit: Audit = lambda _: None,
        chance: random.Random | None = None,
    ) -> None:
        parts = parts or DoorParts()
        self.pipeline = pipeline
        self.prover = Prover(pipeline, cooldown, chance)
        self.prompts = Prompts(settings.prompts, parts, self.prover)
        self.door = Door(parts.relay, parts.button, settings.proof, parts.now, self.prover) if parts.relay else None
        self._arrivals = Arrivals(settings, pipeline, self.prover, audit, at_door=bool(self.door))
        self._open_s = settings.door.pulse_s + _HELD_OPEN_S
        self._audit = audit
        self._unannounced: list[Event] = []

    @property
    def needs_camera(self) -> bool:
        """Whether someone has asked to be recognised, with the door's button or a request for proof."""
        return bool(self.door and self.door.ringing) or self.prover.needs_camera

    def step(self, picture: Picture | Image | None, t: float, resting: bool = False) -> list[Event]:
        """`resting`: the camera is paused, or opens on demand. Only the button then lets the device ask for proof."""
        events, self._unannounced = self._unannounced, []
        self.prompts.check(t)
        if self.door:
            self.door.hear_button(t)
        if resting and not self.needs_camera:
            events, picture = events + self._let_go(), None
        on_duty = not resting or bool(self.door and self.door.ringing)
        seen = self.pipeline.expire(t) if picture is None else self.pipeline.step(picture, t)
        events += seen + self._arrivals.meet(seen, on_duty, t)
        if self.door and on_duty:
            events += self._logged(self.door.ask(self.pipeline.tracks, t))
        events += self.prover.step(t, has_picture=picture is not None)
        self._arrivals.log_the_unfit()
        if self.door:
            events += self._logged(self.door.decide(self.pipeline.tracks, t))
        if any(event.type == "opened" for event in events):
            self.prover.expect_passers(t + self._open_s)
        self.prompts.give(events, t)
        return events

    def use(self, recogniser: Recogniser, rules: dict[str, Rule], t: float) -> list[Event]:
        if self.door:
            self.door.rules = rules
        return self.pipeline.use(recogniser, t)

    def open_door(self) -> None:
        """On an administrator's word, with no face. Their request does the logging."""
        assert self.door, "the settings allow remote_open only with a relay"
        try:
            self.door.relay.pulse()
        except PinError as error:
            raise RefusedError(f"the door did not open: {error}") from None
        self._unannounced.append(Event("opened", 0, reason="remote"))

    def forgive(self, person: str) -> None:
        """End a person's wait after failed or missed challenges."""
        self.prover.forgive(person)
        if self.door:
            self.door.ask_again(person)

    def call_off(self) -> None:
        """For a pause: end every proof and every visit, at no cost to anyone and with no denial."""
        self.prover.call_off("the camera was paused")
        if self.door:
            self.door.forget_visits()

    def make_safe(self) -> None:
        self.prompts.darken()
        if self.door:
            self.door.relay.off()

    def _let_go(self) -> list[Event]:
        """Nobody counts as present while the camera rests. No try is at stake, or the camera would be needed."""
        self.call_off()
        return self.pipeline.finish()

    def _logged(self, decisions: list[Event]) -> list[Event]:
        for event in decisions:
            self._audit(Entry(event.type, event.person, event.text or event.proof or "", reason=event.reason))
        return decisions
