"""Why a try at proof failed: a code for programs, and its words for the person."""

from typing import Literal

Cause = Literal[
    "out_of_view",
    "moved_away",
    "out_of_time",
    "not_sure",
    "poor_view",
    "poor_samples",
    "not_shown",
    "no_picture",
    "not_still",
    "too_soon",
    "no_turn",
    "wrong_way",
    "too_fast",
    "too_slow",
]

WORDS: dict[Cause, str] = {
    "out_of_view": "your face went out of view",
    "moved_away": "you moved away",
    "out_of_time": "out of time",
    "not_sure": "not recognised clearly enough; if that keeps happening, enroll again",
    "poor_view": "the camera cannot see you clearly enough; add light, or come closer",
    "poor_samples": "you were enrolled from unclear pictures; enroll again from clear ones",
    "not_shown": "the prompt could not be shown",
    "no_picture": "the camera gave no picture",
    "not_still": "you did not look back at the camera and hold still",
    "too_soon": "you turned before the prompt",
    "no_turn": "no smooth turn in time",
    "wrong_way": "you turned the other way",
    "too_fast": "the camera is too slow; turn more slowly",
    "too_slow": "the device is too slow for proof of presence",
}

# Doing as told cannot help with these, so the person hears of them even where no prompt has been given.
UNFIT: tuple[Cause, ...] = ("poor_view", "poor_samples", "too_slow")


class Failed(Exception):
    """Its text is for the person. It is the cause's own words, unless more exact ones are given."""

    def __init__(self, cause: Cause, text: str | None = None, ignored: bool = False, refunded: bool = False) -> None:
        super().__init__(text or WORDS[cause])
        self.cause = cause
        self.ignored = ignored  # they did not move at all, so may not want to
        self.refunded = refunded  # the fault is the device's and gains an attacker nothing, so it never counts
