"""Recognition, proof and the door, stepped together by frames and a clock that are passed in."""

import random

from knownface.audit.entries import Audit, Entry
from knownface.base.arrays import Image
from knownface.base.errors import RefusedError
from knownface.base.events import Event
from knownface.base.settings import Settings
from knownface.capture.picture import Picture
from knownface.door.door import Door
from knownface.door.parts import DoorParts
from knownface.door.pins import PinError
from knownface.door.reasons import WORDS
from knownface.door.rules import Rule
from knownface.proof.cooldown import Cooldown
from knownface.proof.prover import ARRIVAL_S, ProofRequest, Prover
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline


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
        spoken = bool(parts.speaker and not parts.leds and not settings.prompts.screen)
        self.prover = Prover(pipeline, cooldown, chance, spoken)
        self._settings = settings
        self._audit = audit
        self._leds, self._speaker = parts.leds, parts.speaker
        self._unannounced: list[Event] = []
        self._far: dict[int, Event] = {}  # by track: those who have not yet come near
        relay, button = parts.relay, parts.button
        self.door = Door(relay, button, settings.proof, parts.now, self._can_prompt) if relay else None

    def step(self, picture: Picture | Image | None, t: float) -> list[Event]:
        events, self._unannounced = self._unannounced, []
        seen = self.pipeline.expire(t) if picture is None else self.pipeline.step(picture, t)
        events += seen
        for event in self._come_near(seen):
            if event.person and self._asks_everyone:
                self.prover.ask(ProofRequest(event.person, self._settings.proof, t + ARRIVAL_S, track=event.track))
            elif not event.person:
                events += self._miss(event)
        if self.door:
            events += self._logged(self.door.ask(self.pipeline.tracks, self.prover, t))
        events += self.prover.step(t)
        if self.door:
            events += self._logged(self.door.decide(self.pipeline.tracks, self.prover, t))
        self._show(self.prover.cue)
        if self._speaker and (heard := self._speaker.step(events)):
            self.prover.confirm(None, heard, t)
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

    def make_safe(self) -> None:
        self._show(None)
        if self.door:
            self.door.relay.off()

    def _logged(self, decisions: list[Event]) -> list[Event]:
        for event in decisions:
            self._audit(Entry(event.type, event.person, event.text or event.proof or "", reason=event.reason))
        return decisions

    def _come_near(self, events: list[Event]) -> list[Event]:
        """The announcements of those who are near for the first time. A passer-by is asked, and denied, nothing."""
        near = {track.id: track.near for track in self.pipeline.tracks}
        waiting = self._far | {event.track: event for event in events if event.type in ("arrived", "stranger")}
        self._far = {track: event for track, event in waiting.items() if near.get(track) is False}
        return [event for track, event in waiting.items() if near.get(track, event.near)]

    def _miss(self, stranger: Event) -> list[Event]:
        """Who was nearest goes into the log alone: on the broker, it would help a stranger to find a likeness."""
        match, words = self.pipeline.nearest(stranger), WORDS["stranger"]
        nearest, distance = (match.person.id, round(match.distance, 3)) if match else (None, None)
        if self.door or match:
            what = "denied" if self.door else "stranger"
            self._audit(Entry(what, detail=words, reason="stranger", nearest=nearest, distance=distance))
        return [Event("denied", stranger.track, reason="stranger", text=words)] if self.door else []

    def _show(self, cue: str | None) -> None:
        if self._leds:
            self._leds.show(cue)

    def _can_prompt(self) -> bool:
        prompts = self._settings.prompts
        elsewhere = self._settings.proof == "turn" or prompts.screen or bool(prompts.sound)
        return elsewhere or not (self._leds and self._leds.fault)

    @property
    def _asks_everyone(self) -> bool:
        """A hands-free turn bothers nobody, so it needs no one to ask for it. A door does its own asking."""
        return not self.door and (self._settings.proof == "turn" or self._settings.prompts.on_arrival)
