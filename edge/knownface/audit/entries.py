"""What the audit log holds, and how much of it."""

import time
from collections.abc import Callable
from enum import IntEnum

import msgspec

from knownface.base.network_time import is_synchronised

KEPT = 100_000  # on each shelf
MAX_TEXT = 200


class Shelf(IntEnum):
    """Each drops only its own oldest entries, so that a flood of one kind cannot push out another."""

    OPENINGS = 0
    CHANGES = 1
    ATTEMPTS = 2  # by or about someone who is enrolled
    NOISE = 3  # what anyone at all can cause


class Entry(msgspec.Struct, frozen=True, gc=False):
    """People are given by id, and no field may hold a name: removing someone then erases theirs from the log too."""

    what: str  # opened, denied, verified, refused, stranger or fault; or the verb of a change, such as allow or remove
    person: str | None = None
    detail: str = ""
    by: str | None = None  # who asked, where it was not the device's own decision
    reason: str | None = None  # as the `denied` event gives it
    nearest: str | None = None  # whom a stranger was most like
    distance: float | None = None
    time: int = msgspec.field(default_factory=lambda: int(time.time()))
    clock_set: bool = msgspec.field(default_factory=is_synchronised)  # else `time` may be far behind

    @property
    def shelf(self) -> Shelf:
        if self.what == "opened":
            return Shelf.OPENINGS
        if self.what in ("denied", "refused", "stranger", "fault"):
            return Shelf.ATTEMPTS if self.person else Shelf.NOISE
        # No administrator is needed for these.
        return Shelf.ATTEMPTS if self.what in ("verified", "learn", "pause", "resume") else Shelf.CHANGES


Audit = Callable[[Entry], None]
