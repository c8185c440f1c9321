"""Who is asked for proof, and when. One attempt runs at a time, as there is one set of prompts."""

import math
import random
from dataclasses import dataclass, field

from knownface.base.events import Event
from knownface.base.settings import ProofMode
from knownface.proof.attempt import Attempt
from knownface.proof.cooldown import Cooldown
from knownface.proof.failures import Failed
from knownface.proof.movement import Challenge, FreeTurn, Movement
from knownface.tracking.looks import Look
from knownface.tracking.pipeline import Pipeline, match_event
from knownface.tracking.tracks import Track

_TEXTS = {"front": "Look at the camera", "left": "Turn your head left", "right": "Turn your head right"}
_RETRY_S = 1.0
_SHARE_S = 6.0
ARRIVAL_S = 20.0  # how long after arriving, or pressing the button, someone is asked


@dataclass(eq=False)
class ProofRequest:
    """Someone wants proof of a person until a deadline: a login, the door, or the settings."""

    person: str
    mode: ProofMode
    until: float
    nonce: str | None = None
    track: int | None = None  # or any track with that name
    at_screen: bool = False  # for a login or lock screen, where a password takes a failure back
    confirms: bool = False  # whoever asks will call `Prover.confirm` as each prompt shows
    cancelled: bool = False
    events: list[Event] = field(default_factory=list)
    refusal: str | None = None
    resume_at: float = -math.inf

    @property
    def proof(self) -> Event | None:
        return self.events[-1] if self.events and self.events[-1].type == "verified" else None

    def is_over(self, t: float) -> bool:
        return self.cancelled or t > self.until


class Prover:
    def __init__(
        self, pipeline: Pipeline, cooldown: Cooldown, chance: random.Random | None = None, spoken: bool = False
    ) -> None:
        """`spoken`: the device has only a loudspeaker for its own requests, and will confirm what that has played."""
        self.requests: list[ProofRequest] = []
        self._pipeline = pipeline
        self._cooldown = cooldown
        self._chance = chance or random.SystemRandom()
        self._spoken = spoken
        self._running: tuple[ProofRequest, Attempt] | None = None
        self._rest_until = self._began_at = -math.inf

    @property
    def cue(self) -> str | None:
        return self._running[1].movement.cue if self._running else None

    def ask(self, request: ProofRequest) -> None:
        if self._pipeline.recogniser.profile.can_verify:
            self.requests.append(request)
        else:
            request.refusal = "the paper profile never verifies anyone"

    def cancel(self, request: ProofRequest) -> None:
        """Whoever asked has gone: stop prompting at the next step."""
        request.cancelled = True

    def confirm(self, nonce: str | None, cue: str, t: float) -> None:
        """A prompt has reached the person. The device's own requests have no nonce."""
        if self._running and self._running[0].nonce == nonce:
            self._running[1].movement.confirm(cue, t)

    def forgive(self, person: str, at_screen: bool = False) -> None:
        """Take back the person's failures, or only those at a screen. Whoever was told to wait is asked now."""
        self._cooldown.clear(person, at_screen)
        for request in self.requests:
            if request.person == person:
                request.resume_at = -math.inf
                request.cancelled |= request.at_screen  # it would be charged afresh, after the password

    def step(self, t: float) -> list[Event]:
        """Call after every step of the pipeline, and also when no frame came."""
        events: list[Event] = []
        alive = {track.id for track in self._pipeline.tracks}
        if self._running:
            events += self._advance(*self._running, t)
        for request in list(self.requests):
            if not (self._running and self._running[0] is request):
                if request.is_over(t) or (request.track is not None and request.track not in alive):
                    self._end(request, request.refusal or self._why_not_begun(request))
                elif t >= max(self._rest_until, request.resume_at) and (track := self._track_for(request, t)):
                    events += self._begin(request, track, t)
        return events

    def _why_not_begun(self, request: ProofRequest) -> str:
        far = {track.person.id for track in self._pipeline.tracks if track.named and track.person and not track.near}
        return "too far from the camera; come closer" if request.person in far else "not recognised in time"

    def _track_for(self, request: ProofRequest, t: float) -> Track | None:
        if self._running:
            running, attempt = self._running
            # Until a turn has been asked for, an attempt gives way to a login, or to the next person after a while.
            if attempt.movement.at_stake or running.nonce or not (request.nonce or t - self._began_at > _SHARE_S):
                return None
        named = (n for n in self._pipeline.tracks if n.named and n.person and n.person.id == request.person)
        return next((track for track in named if track.near and request.track in (None, track.id)), None)

    def _begin(self, request: ProofRequest, track: Track, t: float) -> list[Event]:
        if request.mode == "challenge" and (wait_s := math.ceil(self._cooldown.remaining_s(request.person, t))):
            events = _say(request, track, "wait", f"Too many failed tries. Try again in {wait_s} s")
            if request.nonce:
                self._end(request, "too many failed tries")
            else:  # if they stay, ask when the wait is over
                request.refusal, request.resume_at, request.until = (
                    "too many failed tries",
                    t + wait_s,
                    t + wait_s + ARRIVAL_S,
                )
            return events
        self._stop()
        confirmed = request.confirms or (self._spoken and not request.nonce)
        # A screen asks whoever sits down, so ignoring it must never lead to a wait.
        opening = request.at_screen and self._cooldown.is_last_try(request.person)
        movement: Movement[Look] = (
            Challenge(self._chance, confirmed, opening, track.yaws) if request.mode == "challenge" else FreeTurn()
        )
        self._running = request, Attempt(track, movement, t)
        track.watched, self._began_at = True, t
        self.requests.sort(key=lambda other: other is request)  # to the back of the queue
        return _say(request, track, self.cue, _TEXTS[self.cue]) if self.cue else []

    def _advance(self, request: ProofRequest, attempt: Attempt, t: float) -> list[Event]:
        track, movement = attempt.track, attempt.movement
        cue, at_stake = movement.cue, movement.at_stake
        try:
            if track not in self._pipeline.tracks:
                raise Failed("out_of_view")
            if not track.near:
                raise Failed("moved_away", ignored=not at_stake)
            if request.is_over(t) and (request.nonce or not at_stake):
                raise Failed("out_of_time" if at_stake else "not_sure", ignored=True)
            match = attempt.step(t, self._pipeline)
        except Failed as failure:
            self._stop()
            self._rest_until, request.refusal = t + _RETRY_S * at_stake, str(failure)
            events = _say(request, track, "failed", f"Not verified: {failure}") if cue else []
            if failure.excused and at_stake:
                self._cooldown.refund(request.person, request.at_screen)
            if failure.ignored:  # asking again would only run up failures for someone who is passing by
                self._end(request, str(failure))
            return events
        if match:
            self._stop()
            if request.mode == "challenge":
                self._cooldown.clear(request.person, request.at_screen)
            request.events.append(track.locate(match_event("verified", track.id, match, request.mode, request.nonce)))
            self._end(request, None)
            return request.events[-1:]
        if movement.at_stake and not at_stake:
            self._cooldown.charge(request.person, t, request.at_screen)
        return _say(request, track, movement.cue, _TEXTS[movement.cue]) if movement.cue and movement.cue != cue else []

    def _stop(self) -> None:
        if self._running:
            self._running[1].track.watched = False
        self._running = None

    def _end(self, request: ProofRequest, refusal: str | None) -> None:
        self.requests.remove(request)
        request.refusal = refusal


def _say(request: ProofRequest, track: Track, prompt: str, text: str) -> list[Event]:
    name = track.person.name if track.person else None
    request.events.append(track.locate(Event("prompt", track.id, name, request.person, prompt=prompt, text=text)))
    return request.events[-1:]
