"""What travels inside envelopes."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from knownface.base.messages import Message, PersonId, Text
from knownface.base.settings import PaperSettings, ProfileName
from knownface.commands.request import Changed
from knownface.commands.table import AnyChange, AnyRequest
from knownface.gallery.records import Group, Listed, Receipt

FRESH_S = 30.0
MAX_WAITING = 5000  # changes, from one companion for one device

Token = Annotated[bytes, Meta(min_length=16, max_length=16)]
Version = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class Stamp(msgspec.Struct, frozen=True):
    """A moment in one run of a daemon. A command quotes a recent one, so that no wall clock is needed."""

    boot: Text
    uptime_s: float


class Command(Message, frozen=True):
    id: Token
    stamp: Stamp | None = None
    request: AnyRequest | None = None  # with none, it only asks for a stamp
    roster: bool = False  # and for a fresh roster
    cancel: bool = False  # stop the running command that has this id


class Answer(Message, frozen=True):
    id: Token
    stamp: Stamp
    number: int = 0  # rises with each answer to one command
    progress: dict[str, Any] | None = None
    reply: dict[str, Any] | None = None
    error: str | None = None
    code: str = ""  # of the error
    stale: bool = False  # nothing was done: the stamp was old, or from another run


class Parcel(Message, frozen=True):
    """Retained: a stretch of one companion's changes, oldest first."""

    changes: Annotated[list[tuple[Version, AnyChange]], Meta(max_length=MAX_WAITING)]
    first: Version  # the version of the first change that was made together with these
    last: Version  # stays even if that change is taken out, as a removal does with those that it makes pointless
    after: int = 0  # the `last` of the parcel that must be applied before it; 0 if all those are acknowledged


class PersonRecord(Message, frozen=True):
    """Retained: a removal that stays on the broker. In format 1, every change travelled as one of these."""

    person: PersonId
    changes: Annotated[list[tuple[Version, AnyChange]], Meta(min_length=1, max_length=64)]


class Roster(Message, frozen=True, forbid_unknown_fields=False):
    """Retained: who is on a device, and how far it has got. A companion may hold one of format 1, with less in it."""

    profile: ProfileName
    paper: PaperSettings
    people: dict[str, Listed]  # by id
    groups: dict[str, Group] = field(default_factory=dict)
    stamp: Stamp = Stamp("", 0)  # from just before the gallery was read
    edition: int = 0
    reached: dict[str, int] = field(default_factory=dict)  # by author: the version of their last change
    receipts: dict[int, Receipt] = field(default_factory=dict)  # by version: for the recipient's changes
    details: dict[int, Changed | str] = field(default_factory=dict)  # replies and whole refusals; never stored
    departed: list[str] = field(default_factory=list)  # hashes of the names that an import must not enroll

    def follows(self, other: "Roster | None") -> bool:
        if other is not None and other.stamp.boot == self.stamp.boot:
            return self.stamp.uptime_s >= other.stamp.uptime_s
        return other is None or self.edition >= other.edition
