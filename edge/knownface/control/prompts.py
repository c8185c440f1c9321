"""The device's own ways to prompt: its LEDs, its loudspeaker, and the kiosk's page."""

import math

from knownface.base.events import Event
from knownface.base.settings import PromptSettings
from knownface.door.parts import DoorParts
from knownface.proof.prover import Prover
from knownface.proof.request import Outlets

_SILENCE_S = 3.0  # a page that is showing says so every second
_NO_PAGE = (
    "no kiosk page is showing, though prompts.screen is set; "
    "start knownface-kiosk and open its page in a browser, or take prompts.screen out of config.toml"
)


class Prompts:
    def __init__(self, settings: PromptSettings, parts: DoorParts, prover: Prover) -> None:
        self.fault: str | None = None  # the page's. The hardware reports its own
        self._settings = settings
        self._leds, self._speaker = parts.leds, parts.speaker
        self._prover = prover
        self._started_at, self._page_at = math.inf, -math.inf

    def page_shows(self, kind: str, t: float) -> None:
        """A kiosk's page is in view, and is putting up a picture of this kind."""
        self._page_at = t
        if self._settings.screen:
            self._prover.note_shown(kind, t)

    def check(self, t: float) -> None:
        """Before the prover's step: tell it what works. After a start, the page is given a moment to call."""
        self._started_at = min(self._started_at, t)
        screen, page, speaker = self._settings.screen, t - self._page_at <= _SILENCE_S, self._speaker
        starting = screen and t - self._started_at <= _SILENCE_S
        self.fault = _NO_PAGE if screen and not (page or starting) else None
        self._prover.outlets = Outlets(
            fitted=self._settings.any,
            visible=self._leds_work or (screen and page),
            speaker=speaker is not None,
            audible=bool(speaker and not speaker.fault),
            readable=page,
            starting=starting,
        )

    def give(self, events: list[Event], t: float) -> None:
        """After the prover's step: light and speak its prompts, and tell it which have been given."""
        cue, speaker = self._prover.cue, self._speaker
        if self._leds:
            self._leds.show(cue)
        if speaker and (heard := speaker.step(events)):
            self._prover.note_shown(heard, t, spoken=True)
        if cue and (self._leds_work or (speaker and not speaker.fault)):
            self._prover.note_shown(cue, t)

    def darken(self) -> None:
        if self._leds:
            self._leds.show(None)

    @property
    def _leds_work(self) -> bool:
        return bool(self._leds and not self._leds.fault)
