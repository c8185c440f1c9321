"""The door's policy, stepped with the tracks in view. Only proof from this device's own camera satisfies it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from knownface.base.events import Event
from knownface.base.settings import ProofMode
from knownface.door.pins import Button, PinError, Relay
from knownface.door.reasons import WORDS, Reason, Stage, Standing
from knownface.door.rules import Rule
from knownface.proof.prover import ARRIVAL_S, ProofRequest, Prover
from knownface.tracking.tracks import Track

# The pause after a missed prompt grows faster than the wait that failures earn, so that someone who merely stands
# in view is never locked out for longer than the door would have left them alone anyway.
_PAUSE_S, _PAUSE_GROWTH = 4.0, 4


@dataclass
class _Visit:
    track: int
    person: str
    name: str
    stage: Stage = "proving"
    announced: Reason | None = None
    request: ProofRequest | None = None
    prompts_seen: int = 0
    charged: bool = False  # this request has asked for a turn, so it counts as a failure
    misses: int = 0
    retry_at: float = -math.inf

    def deny(self, reason: Reason, text: str | None = None) -> list[Event]:
        """One event for as long as the reason stays the same."""
        repeated, self.stage, self.announced = reason == self.announced, reason, reason
        event = Event("denied", self.track, self.name, self.person, reason=reason, text=text or WORDS[reason])
        return [] if repeated else [event]


class Door:
    def __init__(
        self,
        relay: Relay,
        button: Button | None,
        mode: ProofMode,
        now: Callable[[], datetime | None],
        can_prompt: Callable[[], bool],
    ) -> None:
        self.relay = relay
        self.rules: dict[str, Rule] = {}
        self._button = button
        self._mode = mode
        self._now = now
        self._can_prompt = can_prompt
        self._visits: dict[int, _Visit] = {}  # by track
        self._pressed_at: float | None = None

    @property
    def ringing(self) -> bool:
        return self._pressed_at is not None

    def standings(self, t: float) -> list[Standing]:
        standings = []
        for visit in self._visits.values():
            wait_s = (visit.request.resume_at if visit.request else visit.retry_at) - t
            waits = wait_s > 0 and visit.stage in ("no_proof", "locked_out")
            stage = (self._refusal(visit.person) if visit.stage == "opened" else None) or visit.stage
            standings.append(Standing(visit.track, visit.person, stage, math.ceil(wait_s) if waits else None))
        return standings

    def ask(self, tracks: list[Track], prover: Prover, t: float) -> list[Event]:
        """Before the prover's step: turn people away, or ask them for proof. The rules are applied at every step."""
        if self._button and self._button.was_pressed():
            self._pressed_at = t
            for visit in self._visits.values():
                visit.announced, visit.retry_at = None, -math.inf
        if self._pressed_at is not None and t - self._pressed_at > ARRIVAL_S:
            self._pressed_at = None
        events = []
        for track in tracks:
            if track.named and track.near and track.person:
                visit = self._visits.setdefault(track.id, _Visit(track.id, track.person.id, track.person.name))
                if not visit.request and visit.stage != "opened":
                    events += self._consider(visit, prover, t)
        return events

    def decide(self, tracks: list[Track], prover: Prover, t: float) -> list[Event]:
        """After the prover's step: open, or say why not."""
        events = []
        for visit in self._visits.values():
            if request := visit.request:
                events += self._follow(visit, request)
                if request not in prover.requests:
                    events += self._conclude(visit, request, t)
        alive = {track.id for track in tracks}
        self._visits = {track: visit for track, visit in self._visits.items() if track in alive}
        return events

    def ask_again(self, person: str) -> None:
        """End the pause after a missed prompt."""
        for visit in self._visits.values():
            if visit.person == person:
                visit.misses, visit.retry_at = 0, -math.inf

    def _consider(self, visit: _Visit, prover: Prover, t: float) -> list[Event]:
        refusal = self._refusal(visit.person)
        if self._button and not self.ringing:
            visit.stage = refusal or "press_button"
        elif refusal:
            return visit.deny(refusal)
        elif t >= visit.retry_at:
            visit.request = ProofRequest(visit.person, self._mode, t + ARRIVAL_S, track=visit.track)
            visit.stage, visit.prompts_seen, visit.charged = "proving", 0, False
            prover.ask(visit.request)
        else:
            visit.stage = "no_proof"
        return []

    def _follow(self, visit: _Visit, request: ProofRequest) -> list[Event]:
        events = []
        for said in request.events[visit.prompts_seen :]:
            if said.prompt == "failed":
                events += visit.deny("no_proof", request.refusal)
            elif said.prompt == "wait":
                events += visit.deny("locked_out")
            else:
                visit.stage = "proving"
                if said.prompt in ("left", "right"):  # each such try is a decision of its own
                    visit.charged, visit.announced = True, None
        visit.prompts_seen = len(request.events)
        return events

    def _conclude(self, visit: _Visit, request: ProofRequest, t: float) -> list[Event]:
        visit.request = None
        if not request.proof:
            visit.retry_at = t + _PAUSE_S * _PAUSE_GROWTH ** (visit.misses * visit.charged)
            visit.misses += visit.charged
            return visit.deny("no_proof", request.refusal) if visit.stage == "proving" else []
        if refusal := self._refusal(visit.person):  # the rule may have changed during the challenge
            return visit.deny(refusal)
        try:
            self.relay.pulse()
        except PinError:
            visit.retry_at = t + _PAUSE_S
            return visit.deny("fault")
        visit.stage, self._pressed_at = "opened", None
        return [Event("opened", visit.track, visit.name, visit.person, proof=request.mode, reason="verified")]

    def _refusal(self, person: str) -> Reason | None:
        rule = self.rules.get(person)
        if not rule:
            return "no_rule"
        return rule.refusal(self._now()) or ("fault" if self.relay.fault or not self._can_prompt() else None)
