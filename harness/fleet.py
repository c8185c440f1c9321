"""Simulated devices, running the real sync code on real Mosquitto, converge on an enrollment and a removal."""

import secrets
import time
from contextlib import ExitStack, closing
from pathlib import Path

from harness.commands import until
from harness.mosquitto import Listener, Mosquitto
from knownface.base.address import Address
from knownface.base.home import Home
from knownface.base.settings import MqttSettings
from knownface.base.state import State
from knownface.client.fleet import Fleet
from knownface.client.pairing import Code, pair
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove
from knownface.commands.request import Context
from knownface.commands.table import carry_out
from knownface.gallery.store import Store
from knownface.keys.keyring import Keyring
from knownface.mqtt.broker import Broker
from knownface.mqtt.endpoint import Endpoint
from knownface.mqtt.publisher import Publisher
from knownface_tools.bench.synthetic import synthetic_samples


class Device:
    """A device's end of the broker, with no camera."""

    def __init__(self, folder: Path, url: str, capacity: int = 100) -> None:
        self.id, self._url, self._stack = folder.name, url, ExitStack()
        self.store = Store(Home.open(folder, {"device_id": self.id, "gallery": {"capacity": capacity}}))

    def start(self) -> None:
        def serve(request, caller, progress):
            return carry_out(request, Context(self.store, caller, progress))

        broker = self._stack.enter_context(closing(Broker.of(MqttSettings(self._url))))
        self._stack.enter_context(closing(Publisher(broker, self.id))).state(State(self.id, online=True))
        keyring = Keyring(self.store.home.folder)
        self._stack.enter_context(closing(Endpoint(broker, self.store, keyring, secrets.token_hex(8), serve)))
        broker.start()
        broker.wait(30)

    def pair(self, companion: Path, role: str = "admin") -> None:
        code = Code(self.id, Keyring(self.store.home.folder).invite(role), b"")
        pair(companion, code, Address.of(MqttSettings(self._url)))

    def stop(self) -> None:
        self._stack.close()

    def names(self) -> list[str]:
        return [person.name for person in self.store.read().people]


def converge(folder: Path, count: int) -> dict[str, float]:
    laptop = folder / "laptop"
    laptop.mkdir()
    with Mosquitto(folder / "broker") as broker, ExitStack() as stack:
        devices = [Device(folder / f"device{n}", broker.url()) for n in range(count)]
        for device in devices:
            stack.callback(device.stop)
            device.start()
            device.pair(laptop)
        with closing(Fleet(laptop, ["all"])) as fleet:
            fleet.change([Enroll("Leaver", synthetic_samples(1))])
        assert all(device.names() == ["Leaver"] for device in devices)
        off = devices[::5]
        for device in off:
            device.stop()
        with Listener(broker) as listener, closing(Fleet(laptop, ["all"])) as fleet:
            listener.heard.clear()
            start = time.monotonic()
            outcomes = fleet.change([Enroll("Joiner", synthetic_samples(2)), Remove("Leaver")])
            online_s, online_bytes = time.monotonic() - start, _bytes(listener)
            assert [sum(bool(outcome.error) for outcome in row) for row in outcomes] == [len(off)] * 2
            assert sum(row["behind"] > 0 for row in fleet.overview()) == len(off)
            broker.stop()
            broker.start()
            for device in off:
                device.start()
            until(lambda: fleet.settle() or not any(row["behind"] for row in fleet.overview()), 120)
            figures = {"online_s": online_s, "online_bytes": online_bytes, "all_s": time.monotonic() - start}
            assert all(device.names() == ["Joiner"] for device in devices)
            return figures | {"all_bytes": _bytes(listener)}


def _bytes(listener: Listener) -> int:
    return sum(len(topic) + len(payload) for topic, payload in list(listener.heard))
