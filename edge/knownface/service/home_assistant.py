"""Home Assistant's MQTT discovery. Names go in only as values, never into a topic or a template."""

from collections.abc import Callable
from typing import Any

import msgspec

from knownface import __version__
from knownface.gallery.records import Gallery
from knownface.service.broker import Broker
from knownface.service.publisher import topic

_RECENT_REMOVALS = 200


def discovery(device: str, gallery: Gallery) -> dict[str, Any]:
    state = topic(device, "state")

    def reading(platform: str, name: str, value: str, **more: Any) -> dict[str, Any]:
        return {"platform": platform, "name": name, "state_topic": state, "value_template": f"{{{{ {value} }}}}"} | more

    def occupancy(name: str, test: str) -> dict[str, Any]:
        return reading("binary_sensor", name, f"'ON' if {test} else 'OFF'", device_class="occupancy")

    components = {
        "event": reading(
            "event",
            "Event",
            "dict(value_json, event_type=value_json.type) | to_json",
            state_topic=topic(device, "event"),
            event_types=["arrived", "stranger", "left", "prompt", "verified"],
        ),
        "present": reading("sensor", "Present", "(value_json.present | join(', ') or 'nobody')[:255]"),
        "stranger": occupancy("Stranger", "value_json.strangers"),
        "camera": reading("sensor", "Camera", "value_json.camera", entity_category="diagnostic"),
    } | {person.id: occupancy(person.name, f"'{person.id}' in value_json.present_ids") for person in gallery.people}
    for key, component in components.items():
        component["unique_id"] = f"knownface_{device}_{key}"
    # A component with only its platform is how an entity is deleted.
    components |= {person: {"platform": "binary_sensor"} for person in gallery.removed[-_RECENT_REMOVALS:]}
    return {
        "device": {
            "identifiers": [f"knownface_{device}"],
            "name": device,
            "model": "knownface",
            "sw_version": __version__,
        },
        "origin": {"name": "knownface", "sw_version": __version__},
        "availability": [{"topic": state, "value_template": "{{ 'online' if value_json.online else 'offline' }}"}],
        "components": components,
    }


class HomeAssistant:
    def __init__(self, broker: Broker, device: str, send_state: Callable[[], None]) -> None:
        self._broker = broker
        self._device = device
        self._send_state = send_state
        self._payload = b""
        broker.on_connect(self._send)
        broker.subscribe("homeassistant/status", self._hear_status)

    def update(self, gallery: Gallery) -> None:
        self._payload = msgspec.json.encode(discovery(self._device, gallery))
        self._send()

    def _hear_status(self, _topic: str, status: bytes) -> None:
        if status == b"online":
            self._send()
            self._send_state()

    def _send(self) -> None:
        if self._payload:
            self._broker.publish(f"homeassistant/device/{self._device}/config", self._payload, retain=True)
