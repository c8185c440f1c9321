"""The gallery's stored form. docs/gallery.md describes it, and docs/development.md says when FORMAT must rise.

Older formats migrate as they are decoded, because people also arrive in backups and in a companion's waiting changes.
"""

import re
import secrets
import zlib
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from knownface.base.arrays import Floats
from knownface.base.messages import Text
from knownface.door.rules import Rule
from knownface.gallery import names
from knownface.recognition.region import Threshold

FORMAT = 2
MAX_LOOKS = 64


def new_id() -> str:
    return secrets.token_hex(8)


def is_id(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{16}", text))


def id_of(templates: bytes) -> str:
    """An id that follows from the content, so that the same footage given twice changes nothing."""
    return f"{zlib.crc32(templates):08x}"


def pack(templates: Floats) -> bytes:
    return bytes(np.rint(np.clip(templates, -1, 1) * 32767).astype("<i2").tobytes())


def unpack(data: bytes, size: int) -> Floats:
    return np.asarray(np.frombuffer(data, "<i2").reshape(-1, size) / np.float32(32767))


class FaceSamples(msgspec.Struct, frozen=True):
    """Templates of one face, and where each came from."""

    signature: Text
    templates: bytes
    origins: Annotated[list[Annotated[str, Meta(max_length=80)]], Meta(min_length=1, max_length=MAX_LOOKS)]
    clarities: list[Annotated[float, Meta(ge=0, le=100)]] = []  # one for each, or none if the encoder cannot tell


class Sample(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    id: str
    added_at: int  # Unix time
    origin: str  # the file or camera, and the moment in it
    clarity: float | None = None


class Look(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A face that is kept beside a person's samples, and is listed and deleted as one."""

    id: str
    added_at: int
    origin: str
    templates: bytes
    forced: bool = False  # a correction that was made although it matches the person, as a twin's does


class Person(msgspec.Struct, omit_defaults=True):
    id: str
    name: str
    enrolled_at: int
    enrolled_by: str
    samples: list[Sample] = []  # what an administrator enrolled
    templates: bytes = b""  # one for each sample
    door: Rule | None = None  # their own rule, without which nothing admits them
    group: str | None = None
    curb: Rule | None = None  # what they had before some of it was taken away, which no import gives back
    login_held: bool = False  # their face came from a copy, and logs nobody in until an administrator says so
    former_ids: list[str] = []  # from before they were given the id that they have on other devices
    learned: list[Look] = []  # from verified visits, one template each
    corrections: list[Look] = []  # faces that were mistaken for this person
    format_1_refuted: bytes = msgspec.field(default=b"", name="refuted")

    def __post_init__(self) -> None:
        if old := self.format_1_refuted:
            self.corrections = [*self.corrections, Look(id_of(old), self.enrolled_at, "an earlier release", old)]
            self.format_1_refuted = b""

    @property
    def refuted(self) -> bytes:
        return b"".join(correction.templates for correction in self.corrections)

    @property
    def checksum(self) -> int:
        """Of all that an administrator has said about their face."""
        return zlib.crc32(self.refuted, zlib.crc32(self.templates))


class Listed(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A person without their templates."""

    name: str
    samples: int = 0
    rule: Rule | None = None  # their own
    group: str | None = None
    checksum: int = 0
    curb: Rule | None = None

    @classmethod
    def of(cls, person: Person) -> "Listed":
        return cls(person.name, len(person.samples), person.door, person.group, person.checksum, person.curb)


class Group(msgspec.Struct):
    """Its rule limits its members' own rules, and admits nobody by itself."""

    name: str
    rule: Rule = Rule()


class Calibration(msgspec.Struct, frozen=True):
    """What all footage of known strangers has shown, added up."""

    cap: float
    people: int  # how many were enrolled then
    strangers: int
    rate: float
    counted: tuple[str, ...] = ()  # a checksum of each stranger's footage, so that none counts twice


class Trained(msgspec.Struct, frozen=True):
    """Derived from the samples, so that the daemon computes nothing when it starts."""

    profile: str
    weights: bytes
    step: float
    axes: bytes
    thresholds: list[Threshold]


class Receipt(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What became of one of a companion's changes. It holds no name."""

    person: str = ""
    refusal: str = ""
    kind: Literal["", "conflict", "removed"] = ""  # of the refusal
    code: str = ""


class Withdrawal(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """When one author took access from one subject, by the versions of their changes."""

    last: int = 0
    earlier: int = 0  # the last one before the changes that were made together with that


class Ledger(msgspec.Struct):
    """Which changes have been acted on, and which took access away. Saved with their effects."""

    lineage: str = ""  # random, and the same in every edition of one gallery
    edition: int = 0
    reached: dict[str, int] = {}  # by author: the version of their last change
    withdrawals: dict[str, dict[str, Withdrawal]] = {}  # by subject, then author
    denied: set[str] = set()  # the subjects that have been given nothing since they lost everything
    receipts: dict[str, dict[int, Receipt]] = {}  # by author, then version, until the author has seen them
    format_1: dict[str, int] = {}  # like `reached`, for records of format 1, by "author/person"


class _Format1Ledger(msgspec.Struct):
    versions: dict[str, tuple[int, bool]] = {}


class Gallery(msgspec.Struct):
    signature: str = ""
    people: list[Person] = []
    removed: list[str] = []  # ids, which are never used again
    calibration: Calibration | None = None
    groups: dict[str, Group] = {}  # by the key of their name
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    trained: Trained | None = msgspec.field(default=None, name="training")  # format 1's "trained" is left unread
    format_1_ledgers: dict[str, _Format1Ledger] = msgspec.field(default_factory=dict, name="ledgers")

    def __post_init__(self) -> None:
        for author, old in self.format_1_ledgers.items():
            self.ledger.format_1 |= {f"{author}/{person}": version for person, (version, _) in old.versions.items()}
        self.format_1_ledgers = {}

    def get(self, who: str) -> Person | None:
        """By id or by name."""
        newest_first = self.people[::-1]  # an import asks for whom it has just enrolled
        if is_id(who):
            found = next((person for person in newest_first if person.id == who or who in person.former_ids), None)
            return found or next((person for person in newest_first if person.name == who), None)
        wanted = names.key(who)
        return next((person for person in newest_first if names.key(person.name) == wanted), None)

    def find(self, who: str) -> Person:
        if person := self.get(who):
            return person
        raise names.unknown(who)

    def group(self, name: str | None) -> Group | None:
        return None if name is None else self.groups.get(names.key(name))

    def rule_of(self, person: Person) -> Rule | None:
        """When the door opens for them: as both their own rule and their group's allow."""
        group = self.group(person.group)
        return person.door.limited_by(group.rule) if person.door and group else person.door

    def rules(self) -> dict[str, Rule]:
        return {person.id: rule for person in self.people if (rule := self.rule_of(person))}
