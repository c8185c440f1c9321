"""Simulated devices, running the real sync code on real Mosquitto, converge on an enrollment and a removal.

A fifth of them are off when both are sent, and the broker restarts once, forgetting all that it held.

    python benchmarks/fleet.py [--devices 200]
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import knownface  # noqa: F401 (it sets up numpy, so comes before it)
from knownface.gallery.store import Store
from knownface.home import Home
from knownface.remote.endpoint import Endpoint
from knownface.remote.keyring import Keyring
from knownface.requests import Enroll, Remove
from knownface.service.address import Address
from knownface.service.broker import Broker
from knownface.service.publisher import Publisher
from knownface.settings import MqttSettings
from knownface_tools.bench.props import synthetic_looks
from knownface_tools.companion.fleet import Fleet
from knownface_tools.companion.pairing import Code, pair
from support.commands import until
from support.mosquitto import Listener, Mosquitto


class Device:
    def __init__(self, folder: Path, url: str) -> None:
        self.id, self._url, self._stack = folder.name, url, ExitStack()
        self.store = Store(Home.open(folder, {"device_id": self.id}))

    def start(self) -> None:
        broker = self._stack.enter_context(closing(Broker.of(MqttSettings(self._url))))
        self._stack.enter_context(closing(Publisher(broker, self.id))).state({"online": True})
        self._stack.enter_context(closing(Endpoint(broker, self.store, "boot", lambda *_: {})))
        broker.start()
        broker.wait(30)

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
            code = Code(device.id, Keyring(device.store.home.folder).invite("admin"), b"")
            pair(laptop, code, Address.of(MqttSettings(broker.url())))
        with closing(Fleet(laptop, ["all"])) as fleet:
            fleet.change([Enroll("Leaver", synthetic_looks(1))])
        assert all(device.names() == ["Leaver"] for device in devices)
        off = devices[::5]
        for device in off:
            device.stop()
        with Listener(broker) as listener, closing(Fleet(laptop, ["all"])) as fleet:
            listener.heard.clear()
            start = time.monotonic()
            outcomes = fleet.change([Enroll("Joiner", synthetic_looks(2)), Remove("Leaver")])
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", type=int, default=200)
    with tempfile.TemporaryDirectory() as temporary:
        print({key: round(value, 1) for key, value in converge(Path(temporary), parser.parse_args().devices).items()})
