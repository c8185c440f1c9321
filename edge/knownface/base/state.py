"""What a daemon tells the world about itself. docs/mqtt.md is the reference."""

import msgspec

from knownface.base.events import Event


class DaemonEvent(Event, frozen=True, kw_only=True):
    """An event, with where and when it happened."""

    device: str
    boot: str
    seq: int
    time: float
    signature: str | None = None  # on `verified`


class State(msgspec.Struct, frozen=True):
    device: str
    online: bool = False
    camera: str = "off"
    faults: list[str] = []
    present: list[str] = []
    present_ids: list[str] = []
    strangers: int = 0
