"""A broker's address and login."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from knownface.base.errors import SettingsError
from knownface.base.settings import MqttSettings

_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: bool
    username: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def of(cls, settings: MqttSettings) -> "Address":
        try:
            url = urlsplit(settings.broker if "://" in settings.broker else f"mqtt://{settings.broker}")
            port = url.port or _PORTS[url.scheme]
            if not url.hostname or url.scheme not in _PORTS or url.path.strip("/") or url.fragment or url.query:
                raise ValueError
            url.hostname.encode("idna")
        except (ValueError, KeyError):
            raise SettingsError(
                "the broker's address is not of the form mqtt://HOST[:PORT] or mqtts://HOST[:PORT]; "
                "a password with special characters goes in mqtt.password"
            ) from None
        username, password = unquote(url.username or ""), unquote(url.password or "")
        tls = url.scheme == "mqtts"
        if settings.ca_file and not tls:
            raise SettingsError("mqtt.ca_file is set, but the broker's address is not mqtts://; change one of them")
        return cls(url.hostname, port, tls, username or settings.username, password or settings.password)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"
