"""Who is asked for proof, and when. One attempt runs at a time, as there is one set of prompts."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from knownface.arrays import Image
from knownface.events import Event
from knownface.pipeline import Pipeline, match_event
from knownface.proof.attempt import Attempt
from knownface.proof.cooldown import Cooldown
from knownface.proof.movement import Challenge, Failed, FreeTurn
from knownface.settings import ProofMode
from knownface.tracks import Track

_TEXTS = {"front": "Look at the camera", "left": "Turn your head left", "right": "Turn your head right"}
_RETRY_S = 1.0
_SHARE_S = 6.0
ARRIVAL_S = 20.0  # how long after arriving, or pressing the button, someone is asked


@dataclass(eq=False)
class Demand:
    """Someone wants proof of a person until a deadline: a login, the door, or the settings."""

    person: str
    mode: ProofMode
    until: float
    nonce: str | None = None
    track: int | None = None  # or any track with that name
    events: list[Event] = field(default_factory=list)
    refusal: str | None = None
    resume_at: float = -math.inf
    on_end: Callable[["Demand"], None] = lambda _: None

    @property
    def proof(self) -> Event | None:
        return self.events[-1] if self.events and self.events[-1].type == "verified" else None


class Prover:
    def __init__(self, pipeline: Pipeline, cooldown: Cooldown, chance: random.Random | None = None) -> None:
        self.demands: list[Demand] = []
        self._pipeline = pipeline
        self._cooldown = cooldown
        self._chance = chance or random.SystemRandom()
        self._running: tuple[Demand, Attempt] | None = None
        self._rest_until = self._began_at = -math.inf

    @property
    def cue(self) -> str | None:
        return self._running[1].movement.cue if self._running else None

    def ask(self, demand: Demand) -> None:
        if self._pipeline.recogniser.recipe.can_verify:
            self.demands.append(demand)
        else:
            demand.refusal = "the paper profile never verifies anyone"
            demand.on_end(demand)

    def step(self, frame: Image | None, t: float) -> list[Event]:
        """Call after every step of the pipeline, and also when no frame came."""
        events: list[Event] = []
        alive = {track.id for track in self._pipeline.tracks}
        if self._running:
            events += self._advance(*self._running, frame, t)
        for demand in list(self.demands):
            if not (self._running and self._running[0] is demand):
                if t > demand.until or (demand.track is not None and demand.track not in alive):
                    self._end(demand, demand.refusal or "not recognised in time")
                elif t >= max(self._rest_until, demand.resume_at) and (track := self._track_for(demand, t)):
                    events += self._begin(demand, track, t)
        return events

    def _track_for(self, demand: Demand, t: float) -> Track | None:
        if self._running:
            running, attempt = self._running
            # Until a turn has been asked for, an attempt gives way to a login, or to the next person after a while.
            if attempt.movement.at_stake or running.nonce or not (demand.nonce or t - self._began_at > _SHARE_S):
                return None
        named = (n for n in self._pipeline.tracks if n.named and n.person and n.person.id == demand.person)
        return next((track for track in named if demand.track in (None, track.id)), None)

    def _begin(self, demand: Demand, track: Track, t: float) -> list[Event]:
        if demand.mode == "challenge" and (wait_s := math.ceil(self._cooldown.remaining_s(demand.person, t))):
            events = _say(demand, track, "wait", f"Too many failed tries. Try again in {wait_s} s")
            if demand.nonce:
                self._end(demand, "too many failed tries")
            else:  # if they stay, ask when the wait is over
                demand.refusal, demand.resume_at, demand.until = (
                    "too many failed tries",
                    t + wait_s,
                    t + wait_s + ARRIVAL_S,
                )
            return events
        self._stop()
        self._running = demand, Attempt(track, Challenge(self._chance) if demand.mode == "challenge" else FreeTurn())
        track.watched, self._began_at = True, t
        self.demands.sort(key=lambda other: other is demand)  # to the back of the queue
        return _say(demand, track, self.cue, _TEXTS[self.cue]) if self.cue else []

    def _advance(self, demand: Demand, attempt: Attempt, frame: Image | None, t: float) -> list[Event]:
        track, movement = attempt.track, attempt.movement
        cue, at_stake = movement.cue, movement.at_stake
        try:
            if track not in self._pipeline.tracks:
                raise Failed("your face went out of view")
            if t > demand.until and (demand.nonce or not at_stake):
                raise Failed("out of time" if at_stake else "not recognised clearly enough", ignored=True)
            match = attempt.step(frame, t, self._pipeline.recogniser)
        except Failed as failure:
            self._stop()
            self._rest_until, demand.refusal = t + _RETRY_S * at_stake, str(failure)
            events = _say(demand, track, "failed", f"Not verified: {failure}") if cue else []
            if failure.ignored:  # asking again would only run up failures for someone who is passing by
                self._end(demand, str(failure))
            return events
        if match:
            self._stop()
            if demand.mode == "challenge":
                self._cooldown.clear(demand.person)
            demand.events.append(match_event("verified", track.id, match, proof=demand.mode, nonce=demand.nonce))
            self._end(demand, None)
            return demand.events[-1:]
        if movement.at_stake and not at_stake:
            self._cooldown.charge(demand.person, t)
        return _say(demand, track, movement.cue, _TEXTS[movement.cue]) if movement.cue and movement.cue != cue else []

    def _stop(self) -> None:
        if self._running:
            self._running[1].track.watched = False
        self._running = None

    def _end(self, demand: Demand, refusal: str | None) -> None:
        self.demands.remove(demand)
        demand.refusal = refusal
        demand.on_end(demand)


def _say(demand: Demand, track: Track, prompt: str, text: str) -> list[Event]:
    name = track.person.name if track.person else None
    demand.events.append(Event("prompt", track.id, name, demand.person, prompt=prompt, text=text))
    return demand.events[-1:]
