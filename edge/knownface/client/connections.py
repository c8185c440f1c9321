"""A companion's connections to its brokers, and its contacts with the devices behind them."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from knownface.base.errors import UnreachableError
from knownface.client.contact import Contact
from knownface.client.state import Companion
from knownface.keys.envelope import Identity

STRAGGLER_S = 1.5  # for one of several devices to answer, as a dead one must not hold up the rest
_OFFLINE_S = 0.1  # for a device to answer although the broker says that it is offline
_GREET_AGAIN_S = 0.5


class Connections:
    def __init__(self, state: Companion, devices: Sequence[str]) -> None:
        self._changed = threading.Condition()
        self.brokers = {route: route.broker() for route in {state.devices[device].route for device in devices}}
        self.contacts: dict[str, Contact] = {}
        for device in devices:
            peer, identity = state.devices[device], Identity(state.seed_for(device))
            broker = self.brokers[peer.route]
            self.contacts[device] = Contact(broker, identity, device, peer.key, peer.role == "admin", self._notify)

    def open(self, timeout_s: float, patience_s: float) -> None:
        """Connect and greet. A device that has not answered after `patience_s` may still do so later."""
        for broker in self.brokers.values():
            broker.start()
        deadline = time.monotonic() + (timeout_s if len(self.brokers) == 1 else STRAGGLER_S)
        for broker in self.brokers.values():
            with suppress(UnreachableError):
                broker.wait(max(0.0, deadline - time.monotonic()))
        contacts = list(self.contacts.values())
        self.greet(contacts, patience_s)
        self.wait(lambda: all(one.is_current for one in contacts if one.admin and one.status == "online"), patience_s)

    def close(self) -> None:
        for broker in self.brokers.values():
            if broker.fault:  # it may be in the middle of a long try to connect
                threading.Thread(target=broker.close, daemon=True).start()
            else:
                broker.close()

    def greet(self, contacts: Sequence[Contact], patience_s: float = _OFFLINE_S) -> None:
        def all_have_answered() -> bool:
            return all(contact.status != "not answering" for contact in contacts)

        start = time.monotonic()
        while not all_have_answered() and (left_s := start + patience_s - time.monotonic()) > 0:
            self.wait(all_have_answered, min(left_s, _GREET_AGAIN_S))
            for contact in contacts:
                contact.greet()
        self.wait(lambda: all(one.status != "offline" for one in contacts), start + _OFFLINE_S - time.monotonic())

    def wait(self, done: Callable[[], bool], timeout_s: float, while_busy: bool = False) -> None:
        """`while_busy` starts the time again whenever a device is heard from, within a limit."""
        start = time.monotonic()
        deadline = start + timeout_s
        with self._changed:
            while not done() and (left_s := deadline - time.monotonic()) > 0:
                # A lost connection notifies nobody, so look again now and then.
                if self._changed.wait(min(left_s, _GREET_AGAIN_S)) and while_busy:
                    deadline = min(time.monotonic() + timeout_s, start + 10 * timeout_s)

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()
