"""What a companion keeps: its key, the devices that it trusts, and what they have yet to acknowledge."""

import ssl
from pathlib import Path

import msgspec

from knownface.base.address import Address
from knownface.base.files import Record
from knownface.base.messages import Role
from knownface.commands.table import AnyChange
from knownface.gallery.records import FORMAT
from knownface.mqtt.broker import Broker
from knownface.mqtt.messages import Roster


class Route(msgspec.Struct, frozen=True):
    """How to reach a broker, and how to know it."""

    address: Address
    certificates: str = ""  # PEM; empty for the system's
    pinned: bool = False  # they are the broker's own, so whatever name it goes by does not matter

    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cadata=self.certificates or None)
        if self.pinned:
            context.check_hostname = False
            context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    def broker(self) -> Broker:
        return Broker(self.address, self.tls() if self.address.tls else None)


class Peer(msgspec.Struct):
    key: bytes
    role: Role
    route: Route
    roster: Roster | None = None  # the last one seen, so that people can be removed while the device is off
    pending: dict[str, list[tuple[int, AnyChange]]] = {}  # by person
    refused: dict[str, str] = {}  # the names of people whose changes were turned down, until that has been told


class Companion(msgspec.Struct):
    seed: bytes = b""
    version: int = 0
    devices: dict[str, Peer] = {}
    removed: dict[str, set[str]] = {}  # by device, or "all": ids that must not come back with a restore

    def removed_from(self, device: str) -> set[str]:
        return self.removed.get(device, set()) | self.removed.get("all", set())


def companion_file(folder: Path) -> Record[Companion]:
    return Record(folder / "companion.bin", Companion, FORMAT)
