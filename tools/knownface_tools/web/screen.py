"""What the kiosk shows, given the daemon's news. It has no clock of its own, and decides nothing about the door."""

from collections.abc import Sequence

import msgspec

from knownface.base.events import Event
from knownface.base.settings import ProofMode
from knownface.commands.status import News
from knownface.door.reasons import Standing
from knownface_tools.web.kiosk_words import Words

_CUES = ("front", "left", "right")
_REFUSALS = ("failed", "wait")
_OUTCOMES = (*_REFUSALS, "welcome")
_TRYING = ("proving", "no_proof", "locked_out", "fault")
# How long each stays up if nothing follows it. A request outlasts the time that is allowed for it.
_HOLD_S = dict.fromkeys(_CUES, 6.0) | {"closer": 5.0, "turn": 20.0, "failed": 6.0, "wait": 6.0, "welcome": 4.0}
# Of several people, the one who can still get in is addressed first.
_URGENCY = {"proving": 0, "press_button": 1, "no_proof": 2, "opened": 4}
_REFUSAL_URGENCY = 3


class Sight(msgspec.Struct, frozen=True):
    kind: str  # which picture and colour
    text: str
    names: Sequence[str] = ()  # they follow the text
    details: Sequence[str] = ()  # a line each


class Screen:
    def __init__(self, words: Words, door: bool, proof: ProofMode, button: bool = False) -> None:
        self._words, self._door, self._proof, self._button = words, door, proof, button
        self._event = Event("left", 0)
        self._kind = ""
        self._until = 0.0

    def step(self, news: News, stranger_is_near: bool, t: float) -> Sight:
        if t >= self._until:
            self._kind = ""
        for event in news.events:
            self._hear(event, t)
        # A camera that was woken for a proof rests again as soon as that ends.
        if news.state.camera != "ok" and not (news.state.camera in ("paused", "idle") and self._kind in _OUTCOMES):
            self._kind = ""
            return self._without_camera(news.state.camera)
        if self._kind == "closer" and news.door:  # someone in the distance must not hide the door's decision
            self._kind = ""
        if self._kind in _OUTCOMES and self._is_replaced(news):
            self._kind = ""
        sight = (None if self._door_knows_better(news) else self._held()) or self._lasting(news, stranger_is_near)
        # No name is shown while a stranger could read it.
        return msgspec.structs.replace(sight, names=()) if news.state.strangers else sight

    def _door_knows_better(self, news: News) -> bool:
        """A failed try is shown as the door has it, with the time to the next one, unless it was a login's."""
        stages = [one.stage for one in news.door if one.track == self._event.track]
        return self._kind in _REFUSALS and any(stage in _TRYING for stage in stages)

    def _is_replaced(self, news: News) -> bool:
        """Whether the person has gone, and someone else could take their welcome or refusal for their own."""
        state, person = news.state, self._event.person  # none for a door that was opened from afar
        return bool(person and person not in state.present_ids and (state.present_ids or state.strangers))

    def _hear(self, event: Event, t: float) -> None:
        kind, own = self._kind_of(event), event.track == self._event.track
        if kind in _HOLD_S:
            # A word to a bystander must not hide the cue that someone else is following.
            if own or kind in _CUES or self._kind not in _CUES:
                self._event, self._kind, self._until = event, kind, t + _HOLD_S[kind]
        elif own and self._kind in (*_CUES, "closer", "turn"):  # it has been answered, or they have left
            self._kind = ""

    def _kind_of(self, event: Event) -> str | None:
        """At a door, only its opening is a welcome: `verified` alone opens nothing."""
        if self._door:
            return "welcome" if event.type == "opened" else event.prompt
        if event.type == "arrived" and self._proof == "turn" and event.near is not False:
            return "turn"
        return "welcome" if event.type == "verified" else event.prompt

    def _held(self) -> Sight | None:
        words, kind, names = self._words, self._kind, [self._event.name] if self._event.name else []
        match kind:
            case "":
                return None
            case "welcome":
                return Sight(kind, words.welcome, names)
            case "turn":
                return Sight(kind, words.hello, names, [words.turn])
            case "failed":
                return Sight("refused", words.sorry, names, self._why("no_proof", self._event.cause))
            case "wait":
                return Sight(kind, words.sorry, names, self._why("locked_out", self._event.cause))
        return Sight(kind, getattr(words, kind))

    def _lasting(self, news: News, stranger_is_near: bool) -> Sight:
        words, present = self._words, dict(zip(news.state.present_ids, news.state.present, strict=True))
        first = min(news.door, key=lambda one: _URGENCY.get(one.stage, _REFUSAL_URGENCY), default=None)
        if first and not (first.stage == "opened" and stranger_is_near):
            return self._standing(first, [present[first.person]] if first.person in present else [])
        if stranger_is_near and (self._door or not present):
            return Sight("refused", words.sorry, (), [words.stranger])
        if present:  # a door has decided about everyone who is near
            return Sight("greeting", words.hello, news.state.present, [words.closer] * self._door)
        return Sight("idle", words.look)

    def _standing(self, standing: Standing, names: list[str]) -> Sight:
        words = self._words
        match standing.stage:
            case "proving" if self._proof == "turn":
                return Sight("turn", words.hello, names, [words.turn])
            case "proving":
                return Sight("front", words.hello, names, [words.front])
            case "press_button":
                return Sight("button", words.hello, names, [words.press_button])
            case "opened":  # it has shut again by now
                return Sight("greeting", words.hello, names, [words.opened])
        details = self._why(standing.stage, standing.cause)
        if standing.retry_s is None:
            return Sight("refused", words.sorry, names, details)
        return Sight("wait", words.sorry, names, [*details, words.retry.replace("{seconds}", str(standing.retry_s))])

    def _why(self, reason: str, cause: str | None) -> list[str]:
        """The cause of a failed try says more than that it failed, and still helps someone who is locked out."""
        keys = [reason] if not cause else [cause] if reason == "no_proof" else [cause, reason]
        return [getattr(self._words, key, self._words.no_proof) for key in keys]

    def _without_camera(self, camera: str) -> Sight:
        words = self._words
        if camera == "idle" and self._door:  # only its button wakes a door's camera
            return Sight("button", words.press_button)
        if camera == "paused" and self._door and self._button:
            return Sight("button", words.press_button, (), [words.paused])
        resting = {"starting": words.starting, "paused": words.paused, "idle": words.asleep}
        return Sight("paused", resting[camera]) if camera in resting else Sight("trouble", words.no_camera)
