"""The gallery's stored form. docs/gallery.md describes it; a change here needs a new FORMAT and a migration.

Older formats migrate as they are decoded, because people also arrive in backups and in a companion's waiting changes.
"""

import secrets
import zlib
from typing import Annotated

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


class Sample(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: str
    added_at: int  # Unix time
    origin: str  # the file or camera, and the moment in it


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
    door: Rule | None = None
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


class Ledger(msgspec.Struct):
    """How far one companion's records have been acted on. Saved with their effects, so that none applies twice."""

    versions: dict[str, tuple[int, bool]] = {}  # by person: the last version, and whether it was accepted
    floor: int = 0  # stands for the entries that were dropped to keep this bounded


class Gallery(msgspec.Struct):
    signature: str = ""
    people: list[Person] = []
    removed: list[str] = []  # ids, which are never used again
    calibration: Calibration | None = None
    ledgers: dict[str, Ledger] = {}  # by the id of the key that wrote
    trained: Trained | None = msgspec.field(default=None, name="training")  # format 1's "trained" is left unread

    def get(self, who: str) -> Person | None:
        """By id or by name."""
        found = names.matching({person.id: person.name for person in self.people}, who)
        return next((person for person in self.people if person.id in found), None)

    def find(self, who: str) -> Person:
        if person := self.get(who):
            return person
        raise names.unknown(who)
