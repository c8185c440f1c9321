"""Home Assistant's MQTT discovery. Names go in only as values, never into a topic or a template."""

from collections.abc import Callable
from typing import Any

import msgspec

from knownface import __version__
from knownface.gallery.records import Gallery
from knownface.mqtt.broker import Broker
from knownface.mqtt.publisher import topic

_RECENT_REMOVALS = 200
_DELETED = {"platform": "binary_sensor"}  # a component with only its platform is how an entity is deleted

Components = dict[str, dict[str, Any]]


def _reading(device: str, key: str, platform: str, name: str, value: str, **more: Any) -> Components:
    naming = {"platform": platform, "name": name, "unique_id": f"knownface_{device}_{key}"}
    return {key: naming | {"state_topic": topic(device, "state"), "value_template": f"{{{{ {value} }}}}"} | more}


def _occupancy(device: str, key: str, name: str, test: str) -> Components:
    return _reading(device, key, "binary_sensor", name, f"'ON' if {test} else 'OFF'", device_class="occupancy")


def _components(device: str, gallery: Gallery) -> Components:
    # Deletions come first, as Home Assistant drops the rest of a message at an entity that it is still setting up.
    components = dict.fromkeys(gallery.removed[-_RECENT_REMOVALS:], _DELETED)
    components |= _reading(
        device,
        "event",
        "event",
        "Event",
        "dict(value_json, event_type=value_json.type) | to_json",
        state_topic=topic(device, "event"),
        event_types=["arrived", "stranger", "left", "prompt", "verified"],
    )
    components |= _reading(
        device, "present", "sensor", "Present", "(value_json.present | join(', ') or 'nobody')[:255]"
    )
    components |= _reading(device, "camera", "sensor", "Camera", "value_json.camera", entity_category="diagnostic")
    components |= _occupancy(device, "stranger", "Stranger", "value_json.strangers")
    for person in gallery.people:
        components |= _occupancy(device, person.id, person.name, f"'{person.id}' in value_json.present_ids")
    return components


def _discovery(device: str, components: Components) -> bytes:
    online = "{{ 'online' if value_json.online else 'offline' }}"
    software = {"sw_version": __version__}
    return msgspec.json.encode(
        {
            "device": {"identifiers": [f"knownface_{device}"], "name": device, "model": "knownface"} | software,
            "origin": {"name": "knownface"} | software,
            "availability": [{"topic": topic(device, "state"), "value_template": online}],
            "components": components,
        }
    )


class HomeAssistant:
    def __init__(self, broker: Broker, device: str, send_state: Callable[[], None]) -> None:
        self._broker = broker
        self._device = device
        self._send_state = send_state
        self._components: Components = {}
        self._swept: set[str] = set()
        broker.on_connect(self._announce)
        broker.subscribe("homeassistant/status", self._hear_status)

    def update(self, gallery: Gallery) -> None:
        if (components := _components(self._device, gallery)) != self._components:
            self._components = components
            self._announce()

    def _hear_status(self, _topic: str, status: bytes) -> None:
        if status == b"online":
            self._announce()
            self._send_state()
            self._sweep()

    def _sweep(self) -> None:
        """Home Assistant deletes only what it has discovered since it started. Without this, someone removed while
        it was off would stay in its registry, name and all."""
        removed = {key for key, component in self._components.items() if component is _DELETED}
        for person in removed - self._swept:
            self._send(_occupancy(self._device, person, "Removed", "false"))
            self._send({person: _DELETED})
        self._swept = removed

    def _announce(self) -> None:
        if self._components:
            self._send(self._components, retain=True)

    def _send(self, components: Components, retain: bool = False) -> None:
        self._broker.publish(
            f"homeassistant/device/{self._device}/config", _discovery(self._device, components), retain
        )
