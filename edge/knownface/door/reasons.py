"""Why the door stayed shut, and where a visitor stands: a code for programs, and its words for people."""

from typing import Literal

import msgspec

Reason = Literal[
    "stranger", "no_rule", "not_started", "expired", "out_of_hours", "clock_not_set", "locked_out", "no_proof", "fault"
]
Stage = Literal[Reason, "press_button", "proving", "opened"]

WORDS: dict[Reason, str] = {
    "stranger": "a stranger",
    "no_rule": "not allowed",
    "not_started": "access has not begun",
    "expired": "access has ended",
    "out_of_hours": "outside their hours",
    "clock_not_set": "the clock is not set",
    "locked_out": "too many failed tries",
    "no_proof": "no proof",
    "fault": "the relay or the prompts do not work",
}


class Standing(msgspec.Struct, frozen=True):
    """The door's decision about someone who is here, for as long as it holds."""

    track: int
    person: str
    stage: Stage
    retry_s: int | None = None  # until they are asked again, when that is all that they wait for
    cause: str | None = None  # why their last try failed, with no_proof or locked_out
