"""One device, as a companion follows it: whether it is really there, its roster, and the changes on their way to it."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec.structs import replace

from knownface.client.link import Link
from knownface.client.pairing import refusal_reason
from knownface.commands.people import Remove
from knownface.keys.envelope import Identity, digest
from knownface.mqtt.broker import Broker
from knownface.mqtt.messages import MAX_WAITING, Answer, Command, Parcel, PersonRecord, Roster, Stamp
from knownface.mqtt.topics import inbox

Status = Literal["online", "offline", "not answering", "no broker", "replaced", "revoked", "refusing"]


class Contact(Link):
    """Only a signed answer to a fresh greeting makes a device online: a broker can hold a stale state for ever."""

    def __init__(
        self, broker: Broker, identity: Identity, device: str, key: bytes, admin: bool, changed: Callable[[], None]
    ) -> None:
        super().__init__(broker, identity, device, key)
        self.admin = admin
        self.roster: Roster | None = None
        self.on_broker = 0  # the version up to which the broker has confirmed the parcels
        self._changed = changed
        self._sent: dict[int, int] = {}  # in this connection: how many changes each parcel had, by its last version
        self._sending = threading.Lock()
        self._start_over()
        broker.subscribe(inbox(device, "record", identity.id, "sent", "+"), self._confirmed)
        broker.on_connect(self._connected)

    @property
    def status(self) -> Status:
        if self.broker.fault:
            return "no broker"
        if self._answered:
            return "online"
        if self._turned_away:
            return self._turned_away[0]
        return "offline" if self.offline else "not answering"

    @property
    def trouble(self) -> str | None:
        """Why it is not online, with the remedy where there is one."""
        return {
            "online": None,
            "no broker": self.broker.complaint(),
            "replaced": "another device has taken this id; pair again, then run: knownface devices align",
            "revoked": "it has revoked this computer's key; pair again",
            "refusing": self._turned_away and self._turned_away[1],
        }.get(status := self.status, status)

    @property
    def takes_parcels(self) -> bool:
        return self.status not in ("no broker", "replaced", "revoked")

    @property
    def is_current(self) -> bool:
        """Whether the roster was read after the device was last greeted."""
        greeted, roster = self._answered, self.roster
        return bool(not self.broker.fault and greeted and roster and _is_since(roster.stamp, greeted))

    def greet(self) -> None:
        if not self._answered:
            self.broker.publish(inbox(self.device, "command"), self._greeting)

    def deliver(self, parcels: Sequence[Parcel]) -> None:
        """Send those that this connection has not, and then a mark whose echo shows that the broker has them."""
        with self._sending:
            unsent = [parcel for parcel in parcels if self._sent.get(parcel.last) != len(parcel.changes)]
            if not (unsent and self.takes_parcels):
                return
            for parcel in unsent:
                self.send(parcel, "record", self.identity.id, str(parcel.last), retain=True)
            self._sent = {parcel.last: len(parcel.changes) for parcel in parcels}
            self.broker.publish(inbox(self.device, "record", self.identity.id, "sent", str(parcels[-1].last)), b"")

    def keep_removed(self, person: str) -> None:
        """Leave the removal on the broker, for a device whose whole card is put back from an older copy."""
        self.send(PersonRecord(person, [(1, Remove(person))]), "record", self.identity.id, person, "gone", retain=True)

    def take_back(self, parcels: Sequence[Parcel]) -> None:
        for parcel in parcels:
            self.broker.publish(inbox(self.device, "record", self.identity.id, str(parcel.last)), b"", retain=True)

    def _start_over(self) -> None:
        self._answered: Stamp | None = None
        self._turned_away: tuple[Status, str] | None = None
        self._greeting_id = secrets.token_bytes(16)
        self._greeting = self.identity.seal(self.key, Command(self._greeting_id, roster=self.admin))

    def _greet_afresh(self) -> None:
        self._start_over()
        self.greet()
        self._changed()

    def _connected(self) -> None:
        with self._sending:
            self.state, self._sent = None, {}
        self._greet_afresh()

    def _receive(self, topic: str, payload: bytes) -> None:
        if payload:
            super()._receive(topic, payload)
        elif self._answered:  # a device clears the roster of a key that it revokes
            self._greet_afresh()

    def _heard(self, message: Answer | Roster) -> None:
        if isinstance(message, Roster):
            self._take(message)
        elif message.id == self._greeting_id and not self._answered:
            self._answered = message.stamp
            self._stamp = time.monotonic(), message.stamp
        else:
            super()._heard(message)
        self._changed()

    def _take(self, roster: Roster) -> None:
        before, greeted = self.roster, self._answered
        if not (roster.follows(before) or (greeted and _is_since(roster.stamp, greeted) and not self.is_current)):
            return
        if before:  # another command on this computer may let the device drop receipts that this one is waiting for
            receipts = dict(list((before.receipts | roster.receipts).items())[-2 * MAX_WAITING :])
            details = {v: detail for v, detail in (before.details | roster.details).items() if v in receipts}
            roster = replace(roster, receipts=receipts, details=details)
        self.roster = roster
        if greeted and greeted.boot != roster.stamp.boot:
            self._greet_afresh()

    def _refused(self, payload: bytes) -> None:
        super()._refused(payload)
        if digest(self._greeting).encode() in payload:
            with suppress(msgspec.DecodeError):
                code = msgspec.json.decode(payload, type=_Refusal).code
                self._turned_away = code, refusal_reason(payload)
                self._changed()

    def _receive_state(self, topic: str, payload: bytes) -> None:
        super()._receive_state(topic, payload)
        if self.offline:
            self._greet_afresh()
        else:
            self.greet()

    def _confirmed(self, topic: str, _payload: bytes) -> None:
        with suppress(ValueError):
            if (version := int(topic.rpartition("/")[2])) in self._sent:
                self.on_broker = max(self.on_broker, version)
                self._changed()


class _Refusal(msgspec.Struct):
    code: Literal["replaced", "revoked", "refusing"] = "refusing"


def _is_since(stamp: Stamp, other: Stamp) -> bool:
    return stamp.boot == other.boot and stamp.uptime_s >= other.uptime_s
