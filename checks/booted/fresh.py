"""The story of a new door, installed in an image, and of the faults that it meets."""

import re
import shlex
import subprocess
import time
import urllib.request
from pathlib import Path

import rig
from device import DOOR, HOME, PULSE_S, REMOTE, door_log, journal, override, pair, say, status, unit, wait_for_daemon
from rig import CAMERA, RELAY, VIVID, Doorstep, sh, until


def wait_until_well() -> None:
    """Seldom asked, as each command takes the one core from the daemon, which then rightly finds it too slow."""
    until(lambda: not status()["faults"], every_s=4)


def first_boot() -> None:
    wait_for_daemon()
    printed = sh("/opt/knownface/firmware_config/install.sh --pairing")
    names = sh("openssl x509 -in /etc/mosquitto/knownface/server.crt -noout -ext subjectAltName")
    assert "DNS:front-door.local" in names and "companion@front-door.local" in printed
    builder = re.escape(sh("cut -d. -f1 /builder.txt"))
    assert not re.search(rf"\b{builder}\b", names + printed + sh(f"cat /installed.txt {HOME}/config.toml"))
    pair(printed)
    say("an image took its names at its first boot, and a laptop paired over TLS")


def enroll_and_open(doorstep: Doorstep) -> None:
    sh(f"echo {shlex.quote(DOOR)} >>{HOME}/config.toml && systemctl restart knownfaced")
    doorstep.who, doorstep.looking_around = "owner", True
    sh(f"{REMOTE} enroll Owner --at-device")
    doorstep.looking_around = False
    say("the laptop enrolled the owner at the device's camera")
    assert not doorstep.visit("owner", 4)
    sh(f"{REMOTE} door allow Owner")
    assert not doorstep.visit("stranger", 4)
    assert doorstep.visit("owner") and door_log().count("opened") == len(doorstep.lock.pulses_s) == 1
    assert doorstep.heard_sound
    wait_until_well()
    memory = [sh(f"grep ^Pss: /proc/{pid}/smaps_rollup").split()[1] for pid in sh("pgrep -u knownface").split()]
    say(f"the door opened only for the allowed owner, for {doorstep.lock.pulses_s[0]:.2f} s")
    say(f"the daemon and the relay's process take {' and '.join(memory)} KiB (PSS)")


def halt_during_pulses(doorstep: Doorstep) -> None:
    """A signal to the whole service reaches the relay's process too."""
    group = "/sys/fs/cgroup/system.slice/knownfaced.service"
    override("knownfaced", "WatchdogSec=10")  # from the next start; a minute is long to emulate
    for what, halt, go_on in [
        ("the daemon stopped", "kill -STOP $daemon", "kill -CONT $daemon"),
        ("the service stopped", "kill -STOP $all", "kill -CONT $all"),
        ("the service's cgroup frozen", f"echo 1 >{group}/cgroup.freeze", f"echo 0 >{group}/cgroup.freeze"),
        ("the daemon killed", "kill -KILL $daemon", None),
        ("the service killed", "kill -KILL $all", None),
        ("the daemon stopped until the watchdog came", "kill -STOP $daemon", None),
    ]:
        wait_until_well()
        daemon, before = unit("MainPID"), len(doorstep.lock.pulses_s)
        ids = f"daemon={daemon} all='{sh(f'cat {group}/cgroup.procs')}';"
        with subprocess.Popen(["knownface", "door", "open"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            until(lambda: rig.is_high(RELAY), 10, 0.01)
            sh(ids + halt)
            assert rig.is_high(RELAY) or "KILL" in halt
            time.sleep(PULSE_S + 1)
            (pulse_s,) = doorstep.lock.pulses_s[before:]
            assert pulse_s < PULSE_S + 0.4
            if go_on:
                sh(ids + go_on)
            else:
                wait_for_daemon(instead_of=daemon)
        assert len(doorstep.lock.pulses_s) == before + 1
        say(f"a pulse of {PULSE_S} s lasted {pulse_s:.2f} s with {what}")


def lose_the_header(doorstep: Doorstep) -> None:
    daemon, opened = unit("MainPID"), door_log().count("opened")
    rig.switch_header(False)
    doorstep.who = "owner"
    until(lambda: (now := status())["present"] == ["Owner"] and "GPIO 17" in str(now["faults"]))
    assert "GPIO 17" in sh("! knownface door open") and door_log().count("opened") == opened
    doorstep.who = "nobody"
    rig.switch_header(True)
    wait_until_well()
    assert doorstep.visit("owner") and unit("MainPID") == daemon
    say("without its GPIO chip the daemon named the owner and opened nothing, and then it recovered")


def try_formats() -> None:
    for path in sorted((rig.PICTURES / "formats").iterdir()):
        feed = rig.Feed("/dev/video11", path.name, path.read_bytes)
        difference = float(sh(f"/opt/knownface/venv/bin/python {Path(__file__).parent}/compare.py /dev/video11"))
        feed.close()
        assert difference < 8, (path.name, difference)
        say(f"a camera with only {path.name} gave the picture, within {difference:.1f} grey levels")


def unplug_the_camera() -> None:
    sh(f"sed -i 's|{CAMERA}|{VIVID}|' {HOME}/config.toml && systemctl restart knownfaced")
    daemon = unit("MainPID")
    until(lambda: status()["camera"] == "ok")
    report = sh(f"{REMOTE} doctor", check=False)
    print(report)
    assert "Traceback" not in report and re.search(r"ok +camera", report)
    sh(f"{REMOTE} aim --rotation 180 && grep 'rotation = 180' {HOME}/config.toml")
    start = len(journal())
    sh("echo vivid.0 >/sys/bus/platform/drivers/vivid/unbind")
    until(lambda: status()["camera"] == "missing")
    assert "recovered" not in journal()[start:]
    sh("echo vivid.0 >/sys/bus/platform/drivers/vivid/bind")
    until(lambda: status()["camera"] == "ok")
    print(journal()[start:].strip())
    assert "recovered" in journal()[start:] and unit("MainPID") == daemon
    say("vivid worked, was aimed from the laptop, was missed when unplugged, and came back")


def other_units() -> None:
    sh("systemctl start knownface-calibrate knownface-kiosk")
    until(lambda: ":20E4 " in Path("/proc/net/tcp").read_text())  # port 8420
    assert urllib.request.urlopen("http://127.0.0.1:8420/").status == 200
    assert sh("systemctl --failed --no-legend") == "" and "Traceback" not in journal()
    say("calibration and the kiosk ran in their sandbox")


def fresh(doorstep: Doorstep) -> None:
    first_boot()
    enroll_and_open(doorstep)
    halt_during_pulses(doorstep)
    lose_the_header(doorstep)
    try_formats()
    unplug_the_camera()
    other_units()
