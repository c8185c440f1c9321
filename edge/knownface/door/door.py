"""The door's policy, stepped with the tracks in view. Only proof from this device's own camera satisfies it."""

from collections.abc import Callable
from datetime import datetime

from knownface.base.events import Event
from knownface.base.settings import ProofMode
from knownface.door.pins import Button, PinError, Relay
from knownface.door.reasons import Reason, Standing
from knownface.door.rules import Rule
from knownface.door.visit import Visit
from knownface.proof.prover import Prover
from knownface.proof.request import ARRIVAL_S, ProofRequest
from knownface.tracking.tracks import Track


class Door:
    def __init__(
        self, relay: Relay, button: Button | None, mode: ProofMode, now: Callable[[], datetime | None], prover: Prover
    ) -> None:
        self.relay = relay
        self.rules: dict[str, Rule] = {}
        self._button = button
        self._mode = mode
        self._now = now
        self._prover = prover
        self._visits: dict[int, Visit] = {}  # by track
        self._pressed_at: float | None = None

    @property
    def ringing(self) -> bool:
        return self._pressed_at is not None

    def standings(self, t: float) -> list[Standing]:
        return [visit.standing(t) for visit in self._visits.values()]

    def hear_button(self, t: float) -> None:
        if self._button and self._button.was_pressed():
            self._pressed_at = t
            for visit in self._visits.values():
                visit.ring()
        if self._pressed_at is not None and t - self._pressed_at > ARRIVAL_S:
            self._pressed_at = None

    def ask(self, tracks: list[Track], t: float) -> list[Event]:
        """Before the prover's step: turn people away, or ask them for proof. The rules are applied at every step."""
        events = []
        for track in tracks:
            if track.named and track.near and track.person:
                visit = self._visits.setdefault(track.id, Visit(track.id, track.person.id, track.person.name))
                if not visit.request:
                    events += self._judge(visit, t)
        return events

    def decide(self, tracks: list[Track], t: float) -> list[Event]:
        """After the prover's step: open, or say why not."""
        events = []
        for visit in self._visits.values():
            if request := visit.request:
                events += visit.follow(request)
                if request not in self._prover.requests:
                    events += self._conclude(visit, request, t)
                elif not self._can_prompt:
                    self._prover.cancel(request)
        alive = {track.id for track in tracks}
        self._visits = {track: visit for track, visit in self._visits.items() if track in alive}
        return events

    def ask_again(self, person: str) -> None:
        """End the pause after a missed prompt."""
        for visit in self._visits.values():
            if visit.person == person:
                visit.forgive()

    def forget_visits(self) -> None:
        self._visits, self._pressed_at = {}, None

    def _judge(self, visit: Visit, t: float) -> list[Event]:
        """A fault denies nobody who has been let in already, and nobody while the kiosk's page may be about to call."""
        refusal, opened = self._refusal(visit.person), visit.stage == "opened"
        harmless = refusal == "fault" and (opened or (self._prover.outlets.starting and not self.relay.fault))
        events = visit.bar(None if harmless else refusal)
        if not (refusal or opened):
            self._consider(visit, t)
        return events

    def _consider(self, visit: Visit, t: float) -> None:
        if self._button and not self.ringing:
            visit.stage = "press_button"
        elif t >= visit.retry_at:
            visit.begin(request := ProofRequest(visit.person, self._mode, t + ARRIVAL_S, track=visit.track))
            self._prover.ask(request)

    def _conclude(self, visit: Visit, request: ProofRequest, t: float) -> list[Event]:
        visit.request = None
        if not request.proof:
            if visit.stage == "proving" and not self._can_prompt:
                return visit.bar("fault")
            events = visit.deny("no_proof", request.refusal) if visit.stage == "proving" else []
            visit.pause(t)
            return events
        if refusal := self._refusal(visit.person):  # the rule may have changed during the challenge
            return visit.bar(refusal)
        try:
            self.relay.pulse()
        except PinError:
            return visit.jam(t)
        visit.stage, self._pressed_at = "opened", None
        return [Event("opened", visit.track, visit.name, visit.person, proof=request.mode, reason="verified")]

    def _refusal(self, person: str) -> Reason | None:
        rule = self.rules.get(person)
        if not rule:
            return "no_rule"
        return rule.refusal(self._now()) or ("fault" if self.relay.fault or not self._can_prompt else None)

    @property
    def _can_prompt(self) -> bool:
        return self._mode == "turn" or self._prover.outlets.usable
