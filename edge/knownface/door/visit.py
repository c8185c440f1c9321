"""One known person's stay at the door: where they stand, and which denials have been sent."""

import math
from dataclasses import dataclass, field

from knownface.base.events import Event
from knownface.door.reasons import WORDS, Reason, Stage, Standing
from knownface.proof.failures import UNFIT
from knownface.proof.request import ProofRequest

# The pause after a missed prompt grows quickly, so that someone who merely stands in view is soon left alone.
_PAUSE_S, _PAUSE_GROWTH = 4.0, 4
_LONGEST_UNFIT_PAUSE_S = 30.0  # they may add light or come closer at any moment


@dataclass
class Visit:
    track: int
    person: str
    name: str
    stage: Stage = "proving"
    barred: Reason | None = None  # by their rule or a fault, whatever the stage
    request: ProofRequest | None = None
    retry_at: float = -math.inf
    _cause: str | None = None  # of the last failed try
    _sent: set[tuple[Reason, str | None]] = field(default_factory=set)  # since the last request to turn
    _prompts_seen: int = 0
    _asked: bool = False  # this request has asked for a turn
    _misses: int = 0
    _unfit: int = 0

    def standing(self, t: float) -> Standing:
        if self.barred or self.stage not in ("no_proof", "locked_out"):
            return Standing(self.track, self.person, self.barred or self.stage)
        wait_s = (self.request.resume_at if self.request else self.retry_at) - t
        return Standing(self.track, self.person, self.stage, math.ceil(wait_s) if wait_s > 0 else None, self._cause)

    def bar(self, reason: Reason | None) -> list[Event]:
        """One event for as long as the reason stays the same."""
        before, self.barred = self.barred, reason
        return [self._denied(reason)] if reason and reason != before else []

    def deny(self, reason: Reason, text: str | None = None, cause: str | None = None) -> list[Event]:
        """One event for each try that asked for a turn. Otherwise, one for each cause."""
        self.stage, self._cause = reason, cause
        repeated = (reason, cause) in self._sent
        self._sent.add((reason, cause))
        return [] if repeated else [self._denied(reason, text, cause)]

    def begin(self, request: ProofRequest) -> None:
        self.request, self.stage, self._prompts_seen, self._asked = request, "proving", 0, False

    def follow(self, request: ProofRequest) -> list[Event]:
        """The denials for what the person has been told since the last call."""
        events = []
        for said in request.events[self._prompts_seen :]:
            if said.prompt == "failed":
                events += self.deny("no_proof", request.refusal, said.cause)
            elif said.prompt == "wait":
                events += self.deny("locked_out", cause=said.cause)
            else:
                self.stage = "proving"
                if said.prompt in ("left", "right"):
                    self._asked, self._sent = True, set()
        self._prompts_seen = len(request.events)
        return events

    def pause(self, t: float) -> None:
        """The request has ended without proof."""
        pause_s = _PAUSE_S
        if self._asked:
            pause_s, self._misses = _PAUSE_S * _PAUSE_GROWTH**self._misses, self._misses + 1
        elif self._cause in (*UNFIT, "not_sure"):
            self._unfit += 1
            pause_s = min(_PAUSE_S * self._unfit, _LONGEST_UNFIT_PAUSE_S)
        self.retry_at = t + pause_s

    def jam(self, t: float) -> list[Event]:
        """They gave proof, and the relay was not driven."""
        self.stage, self.retry_at = "fault", t + _PAUSE_S
        return self.bar("fault")

    def ring(self) -> None:
        """The button ends the pause, and the try that follows is a decision of its own."""
        self.retry_at, self._sent = -math.inf, set()

    def forgive(self) -> None:
        self.retry_at, self._misses, self._unfit = -math.inf, 0, 0

    def _denied(self, reason: Reason, text: str | None = None, cause: str | None = None) -> Event:
        return Event(
            "denied", self.track, self.name, self.person, reason=reason, text=text or WORDS[reason], cause=cause
        )
