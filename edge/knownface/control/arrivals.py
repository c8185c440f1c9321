"""What becomes of those who come near, apart from the door's decision about the people it knows."""

from knownface.audit.entries import Audit, Entry
from knownface.base.events import Event
from knownface.base.settings import Settings
from knownface.door.reasons import WORDS
from knownface.proof.failures import UNFIT
from knownface.proof.prover import Prover
from knownface.proof.request import ARRIVAL_S, ProofRequest
from knownface.tracking.pipeline import Pipeline


class Arrivals:
    def __init__(self, settings: Settings, pipeline: Pipeline, prover: Prover, audit: Audit, at_door: bool) -> None:
        self._mode = settings.proof
        self._pipeline, self._prover, self._audit = pipeline, prover, audit
        self._at_door = at_door
        # A hands-free turn bothers nobody, so it needs no one to ask for it. A door does its own asking.
        self._asks_everyone = not at_door and (settings.proof == "turn" or settings.prompts.on_arrival)
        self._far: dict[int, Event] = {}  # by track: those who have not yet come near
        self._asked: list[ProofRequest] = []

    def meet(self, seen: list[Event], may_ask: bool, t: float) -> list[Event]:
        """Before the prover's step, with the pipeline's events."""
        events = []
        for event in self._come_near(seen):
            if not event.person:
                events += self._miss(event)
            elif self._asks_everyone and may_ask:
                self._asked.append(ProofRequest(event.person, self._mode, t + ARRIVAL_S, track=event.track))
                self._prover.ask(self._asked[-1])
        return events

    def log_the_unfit(self) -> None:
        """After the prover's step. Most people ignore a request that they did not make, so only these are logged."""
        for request in [request for request in self._asked if request not in self._prover.requests]:
            self._asked.remove(request)
            if request.events and request.events[-1].cause in UNFIT:
                self._audit(Entry("refused", request.person, request.refusal or "", reason="no_proof"))

    def _come_near(self, events: list[Event]) -> list[Event]:
        """The announcements of those who are near for the first time. A passer-by is asked, and denied, nothing."""
        near = {track.id: track.near for track in self._pipeline.tracks}
        waiting = self._far | {event.track: event for event in events if event.type in ("arrived", "stranger")}
        self._far = {track: event for track, event in waiting.items() if near.get(track) is False}
        return [event for track, event in waiting.items() if near.get(track, event.near)]

    def _miss(self, stranger: Event) -> list[Event]:
        """Who was nearest goes into the log alone: on the broker, it would help a stranger to find a likeness."""
        match, words = self._pipeline.nearest(stranger), WORDS["stranger"]
        nearest, distance = (match.person.id, round(match.distance, 3)) if match else (None, None)
        if self._at_door or match:
            what = "denied" if self._at_door else "stranger"
            self._audit(Entry(what, detail=words, reason="stranger", nearest=nearest, distance=distance))
        return [Event("denied", stranger.track, reason="stranger", text=words)] if self._at_door else []
