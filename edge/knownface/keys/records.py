"""The stored form of keys.bin. It needs no cryptography, so that the gallery can read it at no cost."""

import time
from pathlib import Path

import msgspec

from knownface.base.files import Record
from knownface.base.messages import Role

INVITATION_S = 600
MAX_LABEL = 80
_FORMAT = 2
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Paired(msgspec.Struct, frozen=True):
    key: bytes
    role: Role
    label: str
    paired_at: int


class Invitation(msgspec.Struct, frozen=True):
    secret: bytes
    role: Role
    boot: str
    made_at: float  # on the monotonic clock, which setting the time does not move

    def is_open(self) -> bool:
        return self.boot == boot() and 0 <= time.monotonic() - self.made_at < INVITATION_S


class Keys(msgspec.Struct):
    seed: bytes = b""
    paired: list[Paired] = []
    invitations: list[Invitation] = []
    revoked: list[bytes] = []  # never paired again
    safeguard: bytes = b""  # the gallery's, kept here so that it lasts exactly as long as old messages can be opened


def boot() -> str:
    return _BOOT_ID.read_text() if _BOOT_ID.exists() else ""


def keys_file(folder: Path) -> Record[Keys]:
    return Record(folder / "keys.bin", Keys, _FORMAT)
