"""The door's policy. It hears only the pipeline on this device, so no message can open it."""

from collections.abc import Callable
from datetime import datetime

from knownface.base.settings import ProofMode
from knownface.door.pins import Button, Relay
from knownface.door.reasons import WORDS
from knownface.door.rules import Rule
from knownface.proof.prover import ARRIVAL_S, ProofRequest, Prover
from knownface.tracking.tracks import Track

Audit = Callable[[str, str | None, str], None]  # what happened, to whom, and why


class Door:
    def __init__(
        self, relay: Relay, button: Button | None, mode: ProofMode, now: Callable[[], datetime | None], audit: Audit
    ) -> None:
        self.relay = relay
        self._rules: dict[str, Rule] = {}
        self._button = button
        self._mode = mode
        self._now = now
        self._audit = audit
        self._asked: set[int] = set()
        self._pending: set[int] = set()
        self._admitted: set[int] = set()
        self._pressed_at: float | None = None

    @property
    def ringing(self) -> bool:
        return self._pressed_at is not None

    def use(self, rules: dict[str, Rule]) -> None:
        """Someone who was turned away may be allowed now."""
        if rules != self._rules:
            self._rules = rules
            self._asked &= self._pending

    def step(self, tracks: list[Track], prover: Prover, t: float) -> None:
        alive = {track.id for track in tracks}
        self._admitted &= alive
        self._asked &= alive
        if self._button and self._button.was_pressed():
            self._pressed_at = t
            self._asked &= self._pending
        if self._pressed_at is not None and t - self._pressed_at > ARRIVAL_S:
            self._pressed_at = None
        if self._button and not self.ringing:
            return
        for track in tracks:
            if track.named and track.person and track.id not in self._asked | self._admitted:
                self._asked.add(track.id)
                if refusal := self._refusal(track.person.id):
                    self._audit("denied", track.person.id, refusal)
                else:
                    self._pending.add(track.id)
                    prover.ask(
                        ProofRequest(track.person.id, self._mode, t + ARRIVAL_S, track=track.id, on_end=self._answer)
                    )

    def _answer(self, request: ProofRequest) -> None:
        assert request.track is not None
        self._pending.discard(request.track)
        # Asked again, as the rule may have changed during the challenge.
        refusal = self._refusal(request.person) if request.proof else request.refusal or "no proof"
        if refusal:
            self._audit("denied", request.person, refusal)
            return
        self.relay.pulse()
        self._admitted.add(request.track)
        self._pressed_at = None
        self._audit("opened", request.person, request.mode)

    def _refusal(self, person: str) -> str | None:
        rule = self._rules.get(person)
        reason = rule.refusal(self._now()) if rule else "no_rule"
        return reason and WORDS[reason]
