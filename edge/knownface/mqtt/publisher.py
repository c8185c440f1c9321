"""Events and state, on their MQTT topics."""

import msgspec

from knownface.base.state import DaemonEvent, State
from knownface.mqtt.broker import Broker
from knownface.mqtt.topics import topic


class Publisher:
    def __init__(self, broker: Broker, device: str) -> None:
        self._broker = broker
        self._device = device
        self._state = self._offline = msgspec.json.encode(State(device))
        broker.set_will(topic(device, "state"), self._offline)
        broker.on_connect(self.send_state)

    def event(self, event: DaemonEvent) -> None:
        self._broker.publish(topic(self._device, "event"), msgspec.json.encode(event))

    def state(self, state: State) -> None:
        self._state = msgspec.json.encode(state)
        self.send_state()

    def close(self) -> None:
        self._state = self._offline
        self.send_state()

    def send_state(self) -> None:
        self._broker.publish(topic(self._device, "state"), self._state, retain=True)
