"""A device's end of the broker: checks each message, and hands it to pairing, commands or sync."""

import logging
import threading
import time
from pathlib import Path

import msgspec

from knownface.base.errors import KnownfaceError, RefusedError, explain
from knownface.commands.table import Serve
from knownface.gallery.store import Store
from knownface.keys.envelope import digest, key_id
from knownface.keys.keyring import Keyring
from knownface.mqtt.broker import Broker
from knownface.mqtt.live import Commands
from knownface.mqtt.messages import Answer, Command, PersonRecord, inbox, outbox
from knownface.mqtt.sync import Delivery, Sync

log = logging.getLogger(__name__)

_POLL_S = 0.5
_GATHER_S = 0.05  # retained records come in a burst, and deserve one write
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
        self._waiting: dict[tuple[str, str], Delivery] = {}
        self._lock = threading.Lock()  # for `_waiting`, which the network thread fills and ours empties
        self._published: object = None
        self._admins: set[bytes] = set()
        self._may_answer, self._may_refuse = _Ration(20), _Ration(2)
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
        try:
            if topic == inbox(self._device, "pair"):
                self._pair(payload)
            elif payload:  # an empty one only clears a retained record
                self._dispatch(payload)
        except KnownfaceError as error:
            if self._may_refuse():
                log.warning("refused a message: %s", error)
                refusal = {"message": digest(payload), "reason": str(error)}
                self._broker.publish(outbox(self._device, "refused"), msgspec.json.encode(refusal))

    def _pair(self, payload: bytes) -> None:
        reply = self._keyring.accept(payload, self._ca)
        log.info("paired a new key")
        self._broker.publish(outbox(self._device, "paired"), reply)
        self._wake.set()

    def _dispatch(self, payload: bytes) -> None:
        sender, message = self._identity.open(payload, Command | PersonRecord, lambda k: bool(self._keyring.caller(k)))
        caller = self._keyring.caller(sender)
        if caller and isinstance(message, Command):
            self._commands.receive(sender, caller, message, self._may_answer)
            return
        if not caller or caller.role != "admin":
            raise RefusedError("this key may only ask for proof; pair again with --role admin")
        delivery = Delivery(key_id(sender), caller, message)
        if not self._sync.is_news(delivery):
            self._wipe(delivery)
            return
        place = delivery.key, message.person
        with self._lock:
            waiting = self._waiting.get(place)
            if len(self._waiting) >= _MAX_WAITING:
                raise RefusedError("too many records are waiting; they will be read at the next connection")
            if not waiting or (not waiting.removes and waiting.record.changes[-1][0] < message.changes[-1][0]):
                self._waiting[place] = delivery
        self._wake.set()

    def _answer(self, recipient: bytes, answer: Answer) -> None:
        self._broker.publish(outbox(self._device, key_id(recipient), "answer"), self._identity.seal(recipient, answer))

    def _run(self) -> None:
        while not self._closed:
            if self._wake.wait(_POLL_S):
                time.sleep(_GATHER_S)
            self._wake.clear()
            try:
                self._catch_up()
                self._publish_rosters()
                self.fault = None
            except (KnownfaceError, OSError) as error:
                self.fault = f"remote changes are held up: {explain(error)}"
                self._wake.wait(10 * _POLL_S)

    def _catch_up(self) -> None:
        """A record stays waiting until its effect is on disk."""
        with self._lock:
            batch = dict(self._waiting)
        if batch:
            self._sync.catch_up(list(batch.values()))
        with self._lock:
            for place, delivery in batch.items():
                if self._waiting.get(place) is delivery:
                    del self._waiting[place]
                    self._wipe(delivery)

    def _wipe(self, delivery: Delivery) -> None:
        """Take templates off the broker once they are of no more use. A removal stays there, to outlast a restore."""
        if not delivery.removes:
            self._broker.publish(inbox(self._device, "record", delivery.key, delivery.record.person), b"", retain=True)

    def _publish_rosters(self) -> None:
        version = self._store.file.stamp(), self._keyring.file.stamp()
        if version == self._published:
            return
        self._sync.refresh()
        self._published = version
        admins = {paired.key for paired in self._keyring.keys.paired if paired.role == "admin"}
        for key in admins | self._admins:
            sealed = self._identity.seal(key, self._sync.roster(key_id(key))) if key in admins else b""
            self._broker.publish(outbox(self._device, key_id(key), "roster"), sealed, retain=True)
        self._admins = admins
