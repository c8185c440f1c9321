"""What the kiosk shows, given the daemon's events and state. It has no clock of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from knownface.base.events import Event
from knownface.base.state import State

_CUES = ("front", "left", "right")
# How long each stays up if nothing follows it. A cue outlasts the time that is allowed for it.
_HOLD_S = dict.fromkeys(_CUES, 6.0) | {"closer": 5.0, "failed": 3.0, "wait": 5.0, "verified": 4.0}


@dataclass(frozen=True)
class Sight:
    kind: str
    text: str


IDLE = Sight("idle", "Look at the camera")
NO_DAEMON = Sight("trouble", "Face recognition is not running")
_CAMERA = {
    "starting": Sight("paused", "Starting"),
    "paused": Sight("paused", "The camera is paused"),
    "idle": Sight("paused", "The camera is off until it is needed"),
}
_NO_CAMERA = Sight("trouble", "The camera is not working")


class Screen:
    def __init__(self) -> None:
        self._event = Event("left", 0)
        self._kind = ""
        self._until = 0.0

    def step(self, events: Sequence[Event], state: State, t: float) -> Sight:
        if t >= self._until:
            self._kind = ""
        for event in events:
            self._hear(event, t)
        if (camera := state.camera) != "ok":
            self._kind = ""
            return _CAMERA.get(camera, _NO_CAMERA)
        if self._kind == "verified":
            return Sight("verified", _greeting("Welcome", [self._event.name or ""], state))
        if self._kind:
            return Sight(self._kind, self._event.text or "")
        return Sight("greeting", _greeting("Hello", state.present, state)) if state.present else IDLE

    def _hear(self, event: Event, t: float) -> None:
        kind = "verified" if event.type == "verified" else event.prompt or ""
        own = event.track == self._event.track
        if kind in _HOLD_S:
            # A word to a bystander must not hide the cue that someone else is following.
            if own or kind in _CUES or self._kind not in _CUES:
                self._event, self._kind, self._until = event, kind, t + _HOLD_S[kind]
        elif own and self._kind in (*_CUES, "closer"):  # they have left, or have come close enough
            self._kind = ""


def _greeting(word: str, names: list[str], state: State) -> str:
    """No name is shown while a stranger could read it."""
    return word if state.strangers else ", ".join([word, *names])
