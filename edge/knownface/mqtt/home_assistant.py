"""Home Assistant's MQTT discovery. Names go in only as values, never into a topic or a template."""

from collections.abc import Callable
from typing import Any, get_args

import msgspec

from knownface.base.events import EventType
from knownface.base.state import DaemonEvent
from knownface.base.times import when
from knownface.base.version import VERSION
from knownface.gallery.records import Gallery
from knownface.mqtt.broker import Broker
from knownface.mqtt.topics import topic

_RECENT_REMOVALS = 200

Components = dict[str, dict[str, Any]]


def _reading(device: str, key: str, platform: str, name: str, value: str, **more: Any) -> Components:
    naming = {"platform": platform, "name": name, "unique_id": f"knownface_{device}_{key}"}
    return {key: naming | {"state_topic": topic(device, "state"), "value_template": f"{{{{ {value} }}}}"} | more}


def _occupancy(device: str, key: str, name: str, test: str) -> Components:
    return _reading(device, key, "binary_sensor", name, f"'ON' if {test} else 'OFF'", device_class="occupancy")


def _person(device: str, person: str, name: str) -> Components:
    seen = {"state_topic": topic(device, "seen", person), "device_class": "timestamp"}
    return _occupancy(device, person, name, f"'{person}' in value_json.present_ids") | _reading(
        device, f"{person}_seen", "sensor", f"{name} last seen", "value or None", **seen
    )


def _deleted(components: Components) -> Components:
    """A component with only its platform is how an entity is deleted."""
    return {key: {"platform": component["platform"]} for key, component in components.items()}


def _components(device: str, people: dict[str, str], removed: list[str]) -> Components:
    # Deletions come first, as Home Assistant drops the rest of a message at an entity that it is still setting up.
    components: Components = {}
    for person in removed:
        components |= _deleted(_person(device, person, ""))
    components |= _reading(
        device,
        "event",
        "event",
        "Event",
        "dict(value_json, event_type=value_json.type) | to_json",
        state_topic=topic(device, "event"),
        event_types=get_args(EventType),
    )
    components |= _reading(
        device, "present", "sensor", "Present", "(value_json.present | join(', ') or 'nobody')[:255]"
    )
    components |= _reading(device, "camera", "sensor", "Camera", "value_json.camera", entity_category="diagnostic")
    components |= _occupancy(device, "stranger", "Stranger", "value_json.strangers")
    for person, name in people.items():
        components |= _person(device, person, name)
    return components


def _discovery(device: str, components: Components) -> bytes:
    online = "{{ 'online' if value_json.online else 'offline' }}"
    software = {"sw_version": VERSION}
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
        self._listed: tuple[dict[str, str], list[str]] | None = None  # names by id, and ids no longer in use
        self._seen: dict[str, bytes] = {}  # by id; empty for the removed, which clears what the broker retains
        self._swept: set[str] = set()
        broker.on_connect(self._announce)
        broker.on_connect(lambda: self._send_seen(list(self._seen)))
        broker.subscribe("homeassistant/status", self._hear_status)

    def update(self, gallery: Gallery) -> None:
        removed = gallery.removed[-_RECENT_REMOVALS:] + [id for person in gallery.people for id in person.former_ids]
        if (listed := ({person.id: person.name for person in gallery.people}, removed)) != self._listed:
            self._listed = listed
            self._announce()
            cleared = [person for person in removed if self._seen.get(person) != b""]
            self._seen |= dict.fromkeys(cleared, b"")
            self._send_seen(cleared)

    def event(self, event: DaemonEvent) -> None:
        if event.type in ("arrived", "left") and event.person and self._seen.get(event.person) != b"":
            self._seen[event.person] = when(event.time).encode()
            self._send_seen([event.person])

    def _hear_status(self, _topic: str, status: bytes) -> None:
        if status == b"online":
            self._announce()
            self._send_state()
            self._sweep()

    def _sweep(self) -> None:
        """Home Assistant deletes only what it has discovered since it started. Without this, someone removed while
        it was off would stay in its registry, name and all."""
        removed = set(self._listed[1] if self._listed else ())
        for person in removed - self._swept:
            for key, component in _person(self._device, person, "Removed").items():
                self._send({key: component})
                self._send(_deleted({key: component}))
        self._swept = removed

    def _announce(self) -> None:
        if self._listed:
            self._send(_components(self._device, *self._listed), retain=True)

    def _send_seen(self, people: list[str]) -> None:
        for person in people:
            self._broker.publish(topic(self._device, "seen", person), self._seen[person], retain=True)

    def _send(self, components: Components, retain: bool = False) -> None:
        self._broker.publish(
            f"homeassistant/device/{self._device}/config", _discovery(self._device, components), retain
        )
