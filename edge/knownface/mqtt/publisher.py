"""Events and state, on their MQTT topics."""

from typing import Any

import msgspec

from knownface.mqtt.broker import Broker

NOBODY: dict[str, Any] = {"present": [], "present_ids": [], "strangers": 0}


def topic(device: str, *rest: str) -> str:
    return "/".join(("knownface", device, *rest))


class Publisher:
    def __init__(self, broker: Broker, device: str) -> None:
        self._broker = broker
        self._device = device
        gone = {"device": device, "online": False, "camera": "off", "faults": []} | NOBODY
        self._state = self._offline = msgspec.json.encode(gone)
        broker.set_will(topic(device, "state"), self._offline)
        broker.on_connect(self.send_state)

    def event(self, event: dict[str, Any]) -> None:
        self._broker.publish(topic(self._device, "event"), msgspec.json.encode(event))

    def state(self, state: dict[str, Any]) -> None:
        self._state = msgspec.json.encode(state)
        self.send_state()

    def close(self) -> None:
        self._state = self._offline
        self.send_state()

    def send_state(self) -> None:
        self._broker.publish(topic(self._device, "state"), self._state, retain=True)
