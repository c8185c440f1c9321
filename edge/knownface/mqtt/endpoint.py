"""A device's end of the broker: checks each message, and hands it to pairing, commands or sync."""

import logging
import queue
import threading
import time
from pathlib import Path

import msgspec

from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface.base.errors import KnownfaceError, RefusedError, explain
from knownface.commands.request import cause_of
from knownface.commands.table import Serve
from knownface.gallery.store import Store
from knownface.keys.envelope import StrangerError, digest, key_id
from knownface.keys.keyring import Keyring, describe
from knownface.mqtt.broker import Broker
from knownface.mqtt.live import Commands
from knownface.mqtt.messages import Answer, Command, Parcel, PersonRecord, Stamp
from knownface.mqtt.sync import Delivery, Sync
from knownface.mqtt.topics import inbox, outbox

log = logging.getLogger(__name__)

_POLL_S = 0.5
_GATHER_S, _LONGEST_GATHER_S = 0.05, 2.0
_MAX_WAITING = 2000


class _Ration:
    """So many a second."""

    def __init__(self, rate: int) -> None:
        self._rate = self._left = rate
        self._second = 0

    def __call__(self) -> bool:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._left = second, self._rate
        self._left -= 1
        return self._left >= 0


class Endpoint:
    def __init__(self, broker: Broker, store: Store, keyring: Keyring, boot: str, serve: Serve) -> None:
        self.fault: str | None = None
        self._broker = broker
        self._store = store
        self._device = store.home.settings.device_id
        ca_file = store.home.settings.mqtt.ca_file
        self._ca = Path(ca_file).read_text() if ca_file else ""
        self._keyring = keyring
        self._identity = self._keyring.identity()
        self._commands = Commands(boot, serve, self._answer)
        self._sync = Sync(store)
        self._sync.refresh()
        self._waiting: dict[object, tuple[str, bytes, Delivery]] = {}  # each with its topic and its sender
        self._asking = queue.SimpleQueue[bytes]()  # the keys that want a fresh roster
        self._lock = threading.Lock()  # for `_waiting`, which the network thread fills and ours empties
        self._published: object = None
        self._admins: set[bytes] = set()
        self._may_answer, self._may_republish, self._may_refuse = _Ration(20), _Ration(20), _Ration(2)
        self._wake = threading.Event()
        self._closed = False
        broker.subscribe(inbox(self._device, "#"), self._receive)
        broker.on_connect(self._connected)
        self._thread = threading.Thread(target=self._run, name="sync", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._thread.join()

    def _connected(self) -> None:
        self._published = None
        self._wake.set()

    def _receive(self, topic: str, payload: bytes) -> None:
        if self._closed:  # a companion greets us as it hears that we are offline, and an answer would undo that
            return
        try:
            if topic == inbox(self._device, "pair"):
                self._pair(payload)
            elif payload:  # an empty one only clears a retained record
                self._dispatch(topic, payload)
        except KnownfaceError as error:
            refusal = {"message": digest(payload), "reason": str(error)}
            if isinstance(error, StrangerError):
                refusal["code"] = error.code
                if error.sender in self._keyring.keys.revoked:
                    self._wipe(topic)
            if self._may_refuse():
                log.warning("refused a message: %s", cause_of(error))
                self._broker.publish(outbox(self._device, "refused"), msgspec.json.encode(refusal))

    def _pair(self, payload: bytes) -> None:
        paired, reply = self._keyring.accept(payload, self._ca)
        log.info("paired a new key")
        AuditLog(self._store.home.folder).record(Entry("pair", detail=f"as {paired.role}", by=describe(paired)))
        self._broker.publish(outbox(self._device, "paired"), reply)
        self._wake.set()

    def _dispatch(self, topic: str, payload: bytes) -> None:
        kinds = Command | Parcel | PersonRecord
        sender, message = self._identity.open(payload, kinds, lambda key: bool(self._keyring.caller(key)))
        caller = self._keyring.caller(sender)
        if caller and isinstance(message, Command):
            self._commands.receive(sender, caller, message, self._may_answer)
            if message.roster and self._may_republish():
                self._asking.put(sender)
                self._wake.set()
            return
        if not caller or caller.role != "admin":
            raise RefusedError("this key may only ask for proof; pair again with --role admin")
        delivery = Delivery(key_id(sender), caller, message)
        if not self._sync.is_news(delivery):
            self._wipe(topic)
            return
        with self._lock:
            if len(self._waiting) >= _MAX_WAITING:
                raise RefusedError("too many records are waiting; they will be read at the next connection")
            self._waiting[delivery.place] = topic, sender, delivery
        self._wake.set()

    def _answer(self, recipient: bytes, answer: Answer) -> None:
        self._broker.publish(outbox(self._device, key_id(recipient), "answer"), self._identity.seal(recipient, answer))

    def _run(self) -> None:
        while not self._closed:
            self._wake.wait(_POLL_S)
            self._wake.clear()
            try:
                self._gather()
                self._catch_up()
                self._publish_rosters()
                self.fault = None
            except (KnownfaceError, OSError) as error:
                self.fault = f"remote changes are held up: {explain(error)}"
                self._wake.wait(10 * _POLL_S)

    def _gather(self) -> None:
        """Records come in a burst, and deserve one write."""
        deadline = time.monotonic() + _LONGEST_GATHER_S
        while self._waiting and not self._closed and time.monotonic() < deadline and self._wake.wait(_GATHER_S):
            self._wake.clear()

    def _catch_up(self) -> None:
        """A record stays waiting until its effect is on disk, or its key is revoked."""
        with self._lock:
            batch = dict(self._waiting)
        trusted = {place: delivery for place, (_, key, delivery) in batch.items() if self._keyring.caller(key)}
        self._sync.catch_up(list(trusted.values()))
        for place, (topic, _, delivery) in batch.items():
            if place not in trusted or not self._sync.is_news(delivery):
                with self._lock:
                    del self._waiting[place]
                self._wipe(topic)

    def _wipe(self, topic: str) -> None:
        """Take templates off the broker once they are of no more use. A removal stays there, to outlast a restore."""
        if topic.startswith(inbox(self._device, "record", "")) and not topic.endswith("/gone"):
            self._broker.publish(topic, b"", retain=True)

    def _publish_rosters(self) -> None:
        asking = {self._asking.get() for _ in range(self._asking.qsize())}
        stamp, version = self._commands.stamp(), (self._store.file.stamp(), self._keyring.file.stamp())
        admins = {paired.key for paired in self._keyring.keys.paired if paired.role == "admin"}
        if version != self._published:
            self._sync.refresh()
            self._published, asking = version, admins
        for key in asking & admins:
            self._broker.publish(self._roster_topic(key), self._sealed_roster(key, stamp), retain=True)
        for key in self._admins - admins:
            self._broker.publish(self._roster_topic(key), b"", retain=True)
        self._admins = admins

    def _roster_topic(self, key: bytes) -> str:
        return outbox(self._device, key_id(key), "roster")

    def _sealed_roster(self, key: bytes, stamp: Stamp) -> bytes:
        roster = self._sync.roster(key_id(key), stamp)
        try:
            return self._identity.seal(key, roster)
        except RefusedError:  # too large; the receipts alone still tell what happened
            return self._identity.seal(key, msgspec.structs.replace(roster, details={}))
