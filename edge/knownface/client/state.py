"""What a companion keeps: its key, the devices that it trusts, and what they have yet to acknowledge."""

import ssl
from pathlib import Path

import msgspec

from knownface.base.address import Address
from knownface.base.files import Record
from knownface.base.messages import Role
from knownface.commands.request import Change
from knownface.commands.table import AnyChange
from knownface.gallery.records import FORMAT
from knownface.keys.envelope import MAX_BYTES
from knownface.mqtt.broker import Broker
from knownface.mqtt.messages import Parcel, Roster

PARCEL_BYTES = MAX_BYTES - 1024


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


class Refusal(msgspec.Struct, frozen=True):
    """A waiting change that its device turned down."""

    version: int
    person: str  # empty if it was about a group, or about a name that the companion had no id for
    name: str
    what: str  # the change's verb
    reason: str
    conflict: bool = False


class Peer(msgspec.Struct):
    key: bytes
    role: Role
    route: Route
    roster: Roster | None = None  # the last one seen, so that people can be changed while the device is off
    pending: list[Parcel] = msgspec.field(default_factory=list, name="parcels")
    on_broker: int = 0  # the broker has confirmed the pending changes up to this version
    refusals: list[Refusal] = []  # until they have been told
    seed: bytes = b""  # of this computer's key there, if that is not the usual one
    format_1_pending: dict[str, list[tuple[int, AnyChange]]] = msgspec.field(default_factory=dict, name="pending")
    format_1_refused: dict[str, str] = msgspec.field(default_factory=dict, name="refused")

    def __post_init__(self) -> None:
        """What the author of a change of format 1 had seen is not known, so it will apply only if it admits no more."""
        waited = [entry for entries in self.format_1_pending.values() for entry in entries]
        self.pending += in_parcels(sorted(waited, key=lambda entry: entry[0]))
        self.refusals += [Refusal(0, p, name, "change", "refused") for p, name in self.format_1_refused.items()]
        self.format_1_pending, self.format_1_refused = {}, {}

    @property
    def waiting(self) -> list[tuple[int, Change]]:
        return [entry for parcel in self.pending for entry in parcel.changes]


def in_parcels(changes: list[tuple[int, Change]]) -> list[Parcel]:
    """Changes that were made together, in as few messages as they fit."""
    lots: list[list[tuple[int, Change]]] = []
    room = 0
    for entry in changes:
        if (size := len(msgspec.msgpack.encode(entry))) > room:
            lots.append([])
            room = PARCEL_BYTES
        lots[-1].append(entry)
        room -= size
    return [Parcel(lot, changes[0][0], lot[-1][0]) for lot in lots]


class Companion(msgspec.Struct):
    seed: bytes = b""
    version: int = 0
    devices: dict[str, Peer] = {}
    removed: dict[str, set[str]] = {}  # by device, or "all": ids that must not come back with a restore

    def seed_for(self, device: str) -> bytes:
        return self.devices[device].seed or self.seed if device in self.devices else self.seed

    def paired(self, device: str, peer: Peer) -> Peer:
        """Take up a new pairing. If either key is new, nobody can say what the waiting changes have missed."""
        if before := self.devices.get(device):
            same_keys = (peer.key, peer.seed) == (before.key, self.seed_for(device))
            peer.roster = before.roster if peer.key == before.key else None
            peer.refusals = before.refusals
            unsure = [(version, msgspec.structs.replace(change, seen=None)) for version, change in before.waiting]
            peer.pending = before.pending if same_keys else in_parcels(unsure)
        self.devices[device] = peer
        return peer

    def removed_from(self, device: str) -> set[str]:
        return self.removed.get(device, set()) | self.removed.get("all", set())


def companion_file(folder: Path) -> Record[Companion]:
    return Record(folder / "companion.bin", Companion, FORMAT)
