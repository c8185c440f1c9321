"""Why the door stayed shut: a code for programs, and its words for people."""

from typing import Literal

Reason = Literal[
    "stranger", "no_rule", "not_started", "expired", "out_of_hours", "clock_not_set", "locked_out", "no_proof"
]

WORDS: dict[Reason, str] = {
    "stranger": "a stranger",
    "no_rule": "not allowed",
    "not_started": "access has not begun",
    "expired": "access has ended",
    "out_of_hours": "outside their hours",
    "clock_not_set": "the clock is not set",
    "locked_out": "too many failed tries",
    "no_proof": "no proof",
}
