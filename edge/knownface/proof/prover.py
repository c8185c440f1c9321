"""Who is asked for proof, and when. One attempt runs at a time, as there is one set of prompts."""

import math
import random

from knownface.base.events import Event
from knownface.proof.attempt import Attempt
from knownface.proof.cooldown import Cooldown
from knownface.proof.delivery import Delivery
from knownface.proof.failures import UNFIT, WORDS, Cause, Failed
from knownface.proof.movement import Challenge, FreeTurn, Movement
from knownface.proof.request import ARRIVAL_S, Outlets, ProofRequest
from knownface.proof.round import Round
from knownface.proof.walking import Walkers
from knownface.tracking.looks import Look
from knownface.tracking.pipeline import Pipeline, match_event
from knownface.tracking.tracks import Track

_TEXTS = {"front": "Look at the camera", "left": "Turn your head left", "right": "Turn your head right"}
_RETRY_S = 1.0
_READ_S = 3.0  # the time before a retry where a screen says what went wrong, so that it can be read
_SHARE_S = 6.0


class Prover:
    def __init__(self, pipeline: Pipeline, cooldown: Cooldown, chance: random.Random | None = None) -> None:
        self.requests: list[ProofRequest] = []
        self.outlets = Outlets()  # whoever steps this keeps them up to date
        self._pipeline = pipeline
        self._cooldown = cooldown
        self._chance = chance or random.SystemRandom()
        self._walkers = Walkers()
        self._running: Round | None = None
        self._last_causes: dict[str, Cause] = {}  # by person: why their last try at stake failed
        self._rest_until = self._passing_until = -math.inf

    @property
    def cue(self) -> str | None:
        return self._running.movement.cue if self._running else None

    @property
    def at_stake(self) -> bool:
        return bool(self._running and self._running.charged)

    @property
    def needs_camera(self) -> bool:
        """Whether a caller waits for proof, or someone is in the midst of a challenge."""
        return bool(self._running and self._running.asked) or any(request.nonce for request in self.requests)

    def ask(self, request: ProofRequest) -> None:
        if self._pipeline.recogniser.profile.can_verify:
            self.requests.append(request)
        else:
            request.refusal = "the paper profile never verifies anyone"

    def cancel(self, request: ProofRequest) -> None:
        """Whoever asked has gone: stop prompting at the next step."""
        request.cancelled = True

    def confirm(self, nonce: str, cue: str, t: float) -> None:
        """The caller has shown this prompt."""
        if (running := self._running) and running.request.nonce == nonce:
            running.delivery.note_shown(cue)
            if running.delivery.by_caller:
                running.movement.confirm(cue, t)

    def note_shown(self, cue: str, t: float, spoken: bool = False) -> None:
        """One of the device's own outlets has given this prompt."""
        if (running := self._running) and (not running.delivery.confirmed or (spoken and running.delivery.by_speaker)):
            running.delivery.note_shown(cue)
            running.movement.confirm(cue, t)

    def expect_passers(self, until: float) -> None:
        """The door is open, so whoever is there until then may only be going through it."""
        self._passing_until = until
        if self._running and not (self._running.asked or self._running.request.nonce):
            self._stop()  # it begins again, with an opening turn

    def forgive(self, person: str, at_screen: bool = False, trusted: bool = True) -> None:
        """Take back the person's failures, or only those at a screen. Whoever was told to wait is asked now.

        A word that is not `trusted` takes back only a few, and only at a screen.
        """
        if trusted:
            self._cooldown.clear(person, at_screen)
        else:
            self._cooldown.take_back(person)
        for request in self.requests:
            if request.person == person:
                request.resume_at = -math.inf
                request.cancelled |= request.at_screen  # it would be charged afresh, after the password

    def call_off(self, refusal: str) -> None:
        """End every request, and undo the charge for a running try. No visitor may be able to bring this about."""
        if self._running:
            self._running.refund()
        self._stop()
        for request in list(self.requests):
            self._end(request, refusal)

    def step(self, t: float, has_picture: bool = True) -> list[Event]:
        """Call after every step of the pipeline, and also when no frame came."""
        self._cooldown.fade(t)
        self._walkers.note(self._pipeline.tracks)
        events = self._advance(self._running, t, has_picture) if self._running else []
        alive = {track.id for track in self._pipeline.tracks}
        for request in list(self.requests):
            if self._running and self._running.request is request:
                continue
            if request.is_over(t) or (request.track is not None and request.track not in alive):
                self._end(request, request.refusal or self._why_not_begun(request))
            elif has_picture and t >= max(self._rest_until, request.resume_at):
                track = self._track_for(request, t)
                events += self._begin(request, track, t) if track else []
        return events

    def _why_not_begun(self, request: ProofRequest) -> str:
        if not request.can_prompt(self.outlets):
            return WORDS["not_shown"]
        far = {track.person.id for track in self._pipeline.tracks if track.named and track.person and not track.near}
        return "too far from the camera; come closer" if request.person in far else "not recognised in time"

    def _track_for(self, request: ProofRequest, t: float) -> Track | None:
        if not (request.can_prompt(self.outlets) and self._is_next(request, t)):
            return None
        named = (n for n in self._pipeline.tracks if n.named and n.person and n.person.id == request.person)
        return next((track for track in named if track.near and request.track in (None, track.id)), None)

    def _is_next(self, request: ProofRequest, t: float) -> bool:
        """Until a turn has been asked for, an attempt gives way to a login, or to the next person after a while."""
        if not (running := self._running):
            return True
        return not (running.asked or running.request.nonce) and bool(request.nonce or t - running.began_at > _SHARE_S)

    def _begin(self, request: ProofRequest, track: Track, t: float) -> list[Event]:
        if request.mode == "challenge" and (wait_s := math.ceil(self._cooldown.remaining_s(request.person, t))):
            request.refusal = "too many failed tries"
            if request.nonce:
                self._end(request, request.refusal)
            else:  # if they stay, ask when the wait is over
                request.resume_at, request.until = t + wait_s, t + wait_s + ARRIVAL_S
            text = f"Too many failed tries. Try again in {wait_s} s"
            return _say(request, track, "wait", text, self._last_causes.get(request.person))
        self._stop()
        delivery = Delivery(request, self.outlets)
        movement = self._challenge(request, track, delivery, t) if request.mode == "challenge" else FreeTurn[Look]()
        self._running, track.watched = Round(request, Attempt(track, movement, t), delivery, self._cooldown, t), True
        self.requests.sort(key=lambda other: other is request)  # to the back of the queue
        return _say(request, track, movement.cue, _TEXTS[movement.cue]) if movement.cue else []

    def _challenge(self, request: ProofRequest, track: Track, delivery: Delivery, t: float) -> Movement[Look]:
        # Someone who only walks by can fail in any way at all, so every kind of failure brings the opening turn.
        return Challenge(
            self._chance,
            delivery.confirmed,
            opening=self._cooldown.has_failed(request.person) or (t < self._passing_until and not request.nonce),
            before=track.yaws,
            punctual=delivery.by_speaker,
            ready=lambda: not (delivery.pending or self._walkers.is_walking(track)),
        )

    def _advance(self, running: Round, t: float, has_picture: bool) -> list[Event]:
        request, track, movement, cue = running.request, running.track, running.movement, running.movement.cue
        try:
            match = running.step(t, self._pipeline, self.outlets, has_picture)
        except Failed as failure:
            return self._fail(running, failure, t)
        if match:
            self._stop()
            request.events.append(track.locate(match_event("verified", track.id, match, request.mode, request.nonce)))
            self._end(request, None)
            return request.events[-1:]
        return _say(request, track, movement.cue, _TEXTS[movement.cue]) if movement.cue and movement.cue != cue else []

    def _fail(self, running: Round, failure: Failed, t: float) -> list[Event]:
        request = running.request
        self._stop()
        request.refusal = str(failure)
        if running.charged:
            self._last_causes[request.person] = failure.cause
        if running.asked or failure.cause in UNFIT:
            request.resume_at = self._rest_until = t + (_READ_S if self.outlets.readable else _RETRY_S)
        if failure.ignored:  # asking again would only bother someone who is passing by
            self._end(request, request.refusal)
        told = running.movement.cue or failure.cause in UNFIT
        return _say(request, running.track, "failed", f"Not verified: {failure}", failure.cause) if told else []

    def _stop(self) -> None:
        if self._running:
            self._running.track.watched = False
        self._running = None

    def _end(self, request: ProofRequest, refusal: str | None) -> None:
        self.requests.remove(request)
        request.refusal = refusal


def _say(request: ProofRequest, track: Track, prompt: str, text: str, cause: Cause | None = None) -> list[Event]:
    name = track.person.name if track.person else None
    event = Event("prompt", track.id, name, request.person, prompt=prompt, text=text, cause=cause)
    request.events.append(track.locate(event))
    return request.events[-1:]
