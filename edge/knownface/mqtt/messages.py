"""What travels inside envelopes, and on which topics."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from knownface.base.messages import Message, PersonId, Text
from knownface.base.settings import PaperSettings, ProfileName
from knownface.commands.people import Remove
from knownface.commands.request import Changed
from knownface.commands.table import AnyChange, AnyRequest

FRESH_S = 30.0

Token = Annotated[bytes, Meta(min_length=16, max_length=16)]
Version = Annotated[int, Meta(ge=1, le=2**63 - 1)]


def inbox(device: str, *rest: str) -> str:
    return "/".join(("knownface", device, "in", *rest))


def outbox(device: str, *rest: str) -> str:
    return "/".join(("knownface", device, "out", *rest))


class Stamp(msgspec.Struct, frozen=True):
    """A moment in one run of a daemon. A command quotes a recent one, so that no wall clock is needed."""

    boot: Text
    uptime_s: float


class Command(Message, frozen=True):
    id: Token
    stamp: Stamp | None = None
    request: AnyRequest | None = None  # with none, it only asks for a stamp


class Answer(Message, frozen=True):
    id: Token
    stamp: Stamp
    number: int = 0  # rises with each answer to one command
    progress: dict[str, Any] | None = None
    reply: dict[str, Any] | None = None
    error: str | None = None
    stale: bool = False  # nothing was done: the stamp was old, or from another run


class PersonRecord(Message, frozen=True):
    """Retained: what one companion wants done about one person, oldest first."""

    person: PersonId
    changes: Annotated[list[tuple[Version, AnyChange]], Meta(min_length=1, max_length=64)]

    @property
    def removes(self) -> bool:
        return any(isinstance(change, Remove) for _, change in self.changes)


class Roster(Message, frozen=True):
    """Retained: who is on a device, and how far it has got with one companion's records."""

    profile: ProfileName
    paper: PaperSettings
    people: dict[str, tuple[str, int]]  # by id: name, and number of samples
    versions: dict[str, tuple[int, bool]]
    floor: int
    errors: dict[str, str]
    replies: dict[str, Changed] = msgspec.field(default_factory=dict)  # by person: to the last change
