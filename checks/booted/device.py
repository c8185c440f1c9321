"""Asking the installed knownface, as its administrator would."""

import json
import re
import time
from pathlib import Path
from typing import Any

from rig import BUTTON, CAMERA, LEFT, RELAY, RIGHT, sh, until

HOME = "/var/lib/knownface"
INSTALLER = "/src/firmware_config/install.sh"
LAPTOP = "setpriv --reuid laptop --regid laptop --init-groups --reset-env setsid --wait"
REMOTE = f"{LAPTOP} knownface --device front-door"
PULSE_S = 1.0
DOOR = f"""
[door]
relay_pin = {RELAY}
button_pin = {BUTTON}
pulse_s = {PULSE_S}
remote_open = true
[prompts]
left_pin = {LEFT}
right_pin = {RIGHT}
sound = "default"
[camera]
source = "{CAMERA}"
"""


def say(text: str) -> None:
    print(f"{time.monotonic():5.0f} s  {text}")


def unit(name: str) -> str:
    return sh(f"systemctl show --value --property {name} knownfaced")


def override(service: str, lines: str) -> None:
    path = Path(f"/etc/systemd/system/{service}.service.d/check.conf")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"[Service]\n{lines}\n")
    sh("sync && systemctl daemon-reload")


def journal() -> str:
    return sh("journalctl --boot --unit knownfaced --output cat")


def status() -> Any:
    return json.loads(sh("knownface status --json"))


def door_log() -> list[str]:
    return [entry["what"] for entry in json.loads(sh("knownface log --json"))]


def wait_for_daemon(instead_of: str = "") -> None:
    until(lambda: unit("ActiveState") == "active" and unit("MainPID") not in ("0", instead_of), 120, 1)


def pair(printed: str, host: str = "front-door.local") -> None:
    sh("useradd --create-home laptop")
    code, password = re.findall(r"knownface pair (\S+).*broker password: (\w+)", printed, re.S)[0]
    sh(f"echo {password} | {LAPTOP} knownface pair {code} --broker mqtts://companion@{host}")
