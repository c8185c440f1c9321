"""The story of a device with the first release: an upgrade, a power cut, and uninstalling."""

import json
import shlex
import time
from pathlib import Path

from device import (
    DOOR,
    HOME,
    INSTALLER,
    REMOTE,
    door_log,
    override,
    pair,
    say,
    status,
    wait_for_daemon,
)
from rig import Doorstep, sh, until


def upgrade(doorstep: Doorstep) -> None:
    wait_for_daemon()
    password = sh("cat /etc/mosquitto/knownface/private/companion.password")
    pair(f"knownface pair {sh('knownface pairing-code --role admin')} broker password: {password}", "localhost")
    for name in "Owner", "Other":
        sh(f"knownface enroll {name} /pictures/{name.lower()}.mp4 && {REMOTE} door allow {name}")
    say("the first release was paired, and enrolled two people")

    secrets = sh("sha256sum /etc/mosquitto/knownface/{*.crt,private/*}")
    sh(f"echo {shlex.quote(DOOR)} >>{HOME}/config.toml")
    sh(f"PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels {INSTALLER} --models-from /onnx")
    assert secrets == sh("sha256sum /etc/mosquitto/knownface/{*.crt,private/*}")
    assert doorstep.visit("owner")
    say("it was upgraded while it ran, and opened for the owner")

    # At the next boot Mosquitto waits for the network, as Trixie's does, and the router is slow.
    override("mosquitto", "TimeoutStartSec=infinity\nExecStartPre=sh -c 'until test -e /run/router; do sleep 1; done'")
    sh(f"{REMOTE} door deny Other")
    say("cutting the power as soon as a change is confirmed")
    print("end of upgrade")
    time.sleep(0.1)
    Path("/proc/sysrq-trigger").write_text("b")


def after_the_power_cut(doorstep: Doorstep) -> None:
    wait_for_daemon()
    assert [rule["name"] for rule in json.loads(sh("knownface door list --json"))] == ["Owner"]
    assert door_log().count("opened") == 1 and not doorstep.lock.pulses_s
    until(lambda: status()["camera"] == "ok" and "GPIO" not in str(status()["faults"]))
    assert doorstep.visit("owner") and sh("systemctl is-active mosquitto", check=False) == "activating"
    say("the change and the log were kept, and the door opened before the broker had started")
    Path("/run/router").touch()
    until(lambda: not status()["faults"], 120)
    assert "Other" in sh(f"{REMOTE} people list")

    sh(f"/opt/knownface/firmware_config/install.sh --uninstall && test -e {HOME}/gallery.bin")
    assert sh("pgrep -u knownface; find /opt /etc/systemd /usr/local /etc/udev -name '*knownface*'") == ""
    sh(f"{INSTALLER} --uninstall --purge && test ! -e {HOME} && ! id knownface")
    say("the laptop was still paired, and uninstalling left nothing running")
