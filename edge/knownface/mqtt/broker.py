"""A connection to an MQTT 3.1.1 broker that keeps itself up."""

import logging
import secrets
import ssl
import sys
import threading
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion

from knownface.base.address import Address
from knownface.base.errors import SettingsError, UnreachableError
from knownface.base.settings import MqttSettings

KEEPALIVE_S = 10
_UNTRIED = "no answer yet"

Handler = Callable[[str, bytes], None]


def tls_context(ca_file: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise SettingsError(f"cannot use {ca_file} as mqtt.ca_file: {error.strerror}; give a PEM certificate") from None


def _guarded(callback: Callable[[], None]) -> None:
    """An exception would end paho's network thread, while it went on saying that it is connected."""
    try:
        callback()
    except Exception:
        logging.exception("a message could not be handled")


class Broker:
    """Subscriptions and `on_connect` hooks are renewed at every reconnection. Callbacks run on the network thread."""

    def __init__(self, address: Address, tls: ssl.SSLContext | None) -> None:
        self.address = address
        self.fault: str | None = _UNTRIED
        self._tried = threading.Event()
        self._topics: dict[str, None] = {}
        self._hooks: list[Callable[[], None]] = []
        self._client = Client(CallbackAPIVersion.VERSION2, f"knownface{secrets.token_hex(7)}", protocol=MQTTv311)
        self._client.reconnect_delay_set(1, 5)
        self._client.on_connect = self._on_connect
        self._client.on_disconnect = self._on_disconnect
        self._client.on_connect_fail = self._on_connect_fail
        if address.username:
            self._client.username_pw_set(address.username, address.password)
        if tls:
            self._client.tls_set_context(tls)

    @classmethod
    def of(cls, settings: MqttSettings) -> "Broker":
        address = Address.of(settings)
        return cls(address, tls_context(settings.ca_file) if address.tls else None)

    def set_will(self, topic: str, payload: bytes) -> None:
        self._client.will_set(topic, payload, qos=1, retain=True)

    def on_connect(self, hook: Callable[[], None]) -> None:
        self._hooks.append(hook)

    def subscribe(self, topic: str, handler: Handler) -> None:
        def deliver(_client: Client, _data: object, message: MQTTMessage) -> None:
            _guarded(lambda: handler(message.topic, bytes(message.payload)))

        self._topics[topic] = None
        self._client.message_callback_add(topic, deliver)
        self._client.subscribe(topic)

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """QoS 0: paho would queue anything else while offline, without bound, and deliver it late."""
        self._client.publish(topic, payload, retain=retain)

    def start(self) -> None:
        self._client.connect_async(self.address.host, self.address.port, KEEPALIVE_S)
        self._client.loop_start()

    def wait(self, timeout_s: float) -> None:
        """For the first attempt to connect."""
        self._tried.wait(timeout_s)
        if complaint := self.complaint():
            raise UnreachableError(complaint)

    def complaint(self) -> str | None:
        return (
            self.fault and f"no connection to {self.address}: {self.fault}; check the broker, its address and the login"
        )

    def close(self) -> None:
        """What was published goes out first. A clean disconnect sends no will."""
        self.fault = "closed"
        self._client.disconnect()
        self._client.loop_stop()

    def _on_connect(self, _client: Client, _data: object, _flags: object, reason: Any, _properties: object) -> None:
        if reason.is_failure:
            self._failed(f"it refused the user or password ({reason})")
            return
        self.fault = None
        for topic in list(self._topics):
            self._client.subscribe(topic)
        for hook in self._hooks:
            _guarded(hook)
        self._tried.set()

    def _on_connect_fail(self, _client: Client, _data: object) -> None:
        # paho calls this inside its except block, and passes the reason no other way.
        error = sys.exception()
        self._failed(getattr(error, "verify_message", None) or getattr(error, "strerror", None) or str(error))

    def _on_disconnect(self, *_: object) -> None:
        if self.fault in (None, _UNTRIED):
            self._failed("the connection was lost" if self.fault is None else "it hung up (mqtt:// for mqtts://?)")

    def _failed(self, why: str) -> None:
        self.fault = why
        self._tried.set()
