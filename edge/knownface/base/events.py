"""What the pipeline tells the world. docs/mqtt.md is the reference."""

from typing import Literal

import msgspec

EventType = Literal["arrived", "stranger", "left", "prompt", "verified", "opened", "denied"]


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    type: EventType
    track: int
    name: str | None = None
    person: str | None = None
    distance: float | None = None
    radius: float | None = None
    sample: str | None = None
    prompt: str | None = None
    text: str | None = None  # the prompt, or the reason for a denial, in words
    proof: str | None = None
    nonce: str | None = None
    reason: str | None = None  # why the door opened, or stayed shut
    cause: str | None = None  # why a try at proof failed
    # The face's centre and width, as shares of the view, and whether that makes it near.
    x: float | None = None
    y: float | None = None
    size: float | None = None
    near: bool | None = None

    def describe(self) -> str:
        who = self.name or f"track {self.track}"
        if self.type == "arrived":
            return f"arrived  {who} (distance {self.distance:.2f}, radius {self.radius:.2f}, sample {self.sample})"
        return f"{self.type:8} {who}" + (f": {self.text}" if self.text else "")
