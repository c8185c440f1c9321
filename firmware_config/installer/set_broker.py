"""Point a home at a broker, and leave the rest of its config.toml as it is.

Usage: set_broker.py URL CA_FILE < PASSWORD. An empty URL means no broker, and an empty CA_FILE the system's.
"""

import json
import re
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

from knownface.base.address import Address
from knownface.base.errors import KnownfaceError, SettingsError
from knownface.base.files import locked, write_atomically
from knownface.base.home import Home
from knownface.base.settings import MqttSettings
from knownface.mqtt.broker import tls_context

_HEADING = re.compile(r"^[ \t]*\[[ \t]*mqtt[ \t]*\].*\n", re.MULTILINE)
_LOGIN_LINE = re.compile(r"^[ \t]*(broker|username|password|ca_file)[ \t]*=.*\n", re.MULTILINE)


def rewritten(config: Path, login: dict[str, str]) -> str:
    before = config.read_text("utf-8-sig")
    text = _LOGIN_LINE.sub("", before.rstrip("\n") + "\n")
    if not _HEADING.search(text):
        text += "\n[mqtt]\n"
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in login.items())
    text = _HEADING.sub(lambda heading: heading[0] + lines, text)
    table = tomllib.loads(before)
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(text) == table | {"mqtt": table.get("mqtt", {}) | login}:
            return text
    raise SettingsError(f"cannot edit {config} safely; put its broker's keys under a plain [mqtt] heading")


def set_broker(home: Home, url: str, ca_file: str, password: str) -> None:
    ca_copy = home.folder / "broker-ca.crt"  # where the daemon's sandbox can read it
    login = {"broker": "", "username": "", "password": password, "ca_file": str(ca_copy) if ca_file else ""}
    if url:
        address = Address.of(MqttSettings(url, ca_file=ca_file))
        login |= {"broker": str(address), "username": address.username}
        tls_context(ca_file)
    with locked(home.folder):
        text = rewritten(home.config, login)
        if ca_file:
            write_atomically(ca_copy, Path(ca_file).read_bytes())
        write_atomically(home.config, text.encode())


if __name__ == "__main__":
    try:
        set_broker(Home.open(), sys.argv[1], sys.argv[2], sys.stdin.readline().rstrip("\r\n"))
    except KnownfaceError as error:
        sys.exit(f"error: {error}")
