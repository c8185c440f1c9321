"""Everything that can be asked of a device: by a local command, over its socket, or over MQTT."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from knownface.base.messages import Caller, Message, PersonId, Text
from knownface.door.rules import Rule
from knownface.gallery.records import Calibration, FaceSamples, Person

Reply = dict[str, Any]
Progress = Callable[[Reply], None]


class ListPeople(Message, frozen=True):
    pass


class Show(Message, frozen=True):
    who: Text
    with_templates: bool = False


class Enroll(Message, frozen=True):
    name: Text
    looks: FaceSamples
    replace: bool = False
    force: bool = False
    person: PersonId | None = None  # chosen by a companion, so that one person has one id on every device


class EnrollAtCamera(Message, frozen=True):
    name: Text
    replace: bool = False
    force: bool = False


class Rename(Message, frozen=True):
    who: Text
    name: Text


class Remove(Message, frozen=True):
    who: Text


class RemoveSample(Message, frozen=True):
    who: Text
    sample: Text


class Refute(Message, frozen=True):
    """This face is not that person."""

    who: Text
    looks: FaceSamples


class SetDoor(Message, frozen=True):
    who: Text
    rule: Rule | None


class Restore(Message, frozen=True):
    """One person from a backup."""

    signature: Text
    person: Person


class Adopt(Message, frozen=True):
    """The rest of a backup."""

    removed: list[PersonId]
    calibration: Calibration | None


class Lookup(Message, frozen=True):
    """A name's id, which is all that a workstation may learn of the gallery."""

    who: Text


class Backup(Message, frozen=True):
    """A page of people, in the order of their ids."""

    after: Text = ""


class ReadLog(Message, frozen=True):
    count: Annotated[int, Meta(ge=1)] = 50


class Calibrate(Message, frozen=True):
    """With no strangers, only recomputes."""

    strangers: Annotated[list[FaceSamples], Meta(max_length=5000)] = msgspec.field(
        default_factory=list
    )  # a few probes of each
    rate: Annotated[float, Meta(gt=0, le=0.1)] = 0.01
    reset: bool = False


class Status(Message, frozen=True):
    pass


class Presence(Message, frozen=True):
    pass


class Events(Message, frozen=True):
    """The latest few, after the one that the caller saw last."""

    boot: Text = ""
    after: int = 0


class Verify(Message, frozen=True):
    who: Text
    nonce: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{16,64}\Z")]
    timeout_s: Annotated[float, Meta(gt=0, le=30)] = 12.0
    challenge: bool = False  # even where the device is content with a turn


class Pause(Message, frozen=True):
    seconds: Annotated[float, Meta(ge=0, le=86400)]  # 0 resumes


class Snapshot(Message, frozen=True):
    """Only over the local socket: no image goes to a broker."""


class ListKeys(Message, frozen=True):
    pass


class RevokeKey(Message, frozen=True):
    key: Text


Change = Enroll | Rename | Remove | RemoveSample | Refute | SetDoor | Restore
Stored = Change | ListPeople | Show | Lookup | Calibrate | Backup | Adopt | ReadLog | ListKeys | RevokeKey
Live = EnrollAtCamera | Status | Events | Presence | Verify | Pause | Snapshot
Request = Stored | Live
Serve = Callable[[Request, Caller, Progress], Reply]
