"""Real desktops on Xvfb: GNOME through GDM's own greeter, and Plasma's own session."""

import os
import subprocess
import time
from pathlib import Path

from checks.desktops.eyes import FRAMEBUFFERS, HEIGHT, WIDTH
from harness.commands import until

USER, PASSWORD, GREETER = "owner", "secret", "Debian-gdm"
BOOKWORM = Path("/etc/debian_version").read_text().startswith("12.")
_XVFB = f"Xvfb -screen 0 {WIDTH}x{HEIGHT}x24 -ac -nolisten tcp -noreset -fbdir"


def run(command, check=True):
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert not (check and result.returncode), f"{command}: {result.stdout}{result.stderr}"
    return result.stdout.strip()


def as_user(command):
    return f"systemd-run --quiet --user --machine {USER}@ --pipe --wait {command}"


def prepare():
    """A new account, and an Xvfb wherever GDM would start an X server."""
    run(f"userdel -rf {USER}; rm -f /var/lib/AccountsService/users/*; useradd -m -s /bin/bash -G sudo {USER}")
    run(f"echo {USER}:{PASSWORD} | chpasswd && install -dm 777 {FRAMEBUFFERS}")
    server = Path("/usr/lib/xorg/Xorg")
    server.write_text(f'#!/bin/sh\nmkdir -p "{FRAMEBUFFERS}/$USER"\nexec {_XVFB} "{FRAMEBUFFERS}/$USER" -displayfd 3\n')
    run(f"chmod +x {server} && ln -sf {server} /usr/bin/Xorg")
    Path("/etc/gdm3/daemon.conf").write_text("[daemon]\nWaylandEnable=false\n")


class Session:
    def __init__(self, user, display):
        self.user, self.display = user, display
        self.id = until(lambda: session_of(user), 60)

    @property
    def locked(self):
        return run(f"loginctl show-session {self.id} -P LockedHint") == "yes"

    def lock(self):
        run(f"loginctl lock-session {self.id}")
        until(lambda: self.locked)

    def press(self, *keys):
        subprocess.run(["xdotool", "key", *keys], env=os.environ | {"DISPLAY": self.display}, check=True)

    def wait_for(self, name):
        until(lambda: name in run(as_user("busctl --user list --acquired"), check=False), 120)


def session_of(user):
    rows = (row.split() for row in run("loginctl list-sessions --no-legend").splitlines())
    return next((row[0] for row in rows if row[2:4] == [user, "seat0"]), None)


def start_greeter():
    run("systemctl start gdm")
    until(lambda: "Registering session with GDM" in run("journalctl -b _COMM=gnome-shell"), 120)
    time.sleep(5)
    return Session(GREETER, ":0")


def await_gnome():
    session = Session(USER, ":1")
    session.wait_for("org.gnome.Shell.Notifications")
    return session


def start_plasma():
    (FRAMEBUFFERS / USER).mkdir(exist_ok=True)
    run(f"systemd-run --collect -u xvfb {_XVFB} {FRAMEBUFFERS / USER} :7")
    kind, compositor = ("x11", "N") if BOOKWORM else ("wayland", "Q")  # KWin 5 hangs in a window of Xvfb
    settings = f"XDG_SEAT=seat0 XDG_SESSION_TYPE={kind} XDG_SESSION_CLASS=user DISPLAY=:7 LANG=C.UTF-8"
    settings += f" KWIN_COMPOSE={compositor} QT_QUICK_BACKEND=software"  # there is no graphics card
    run(f"systemd-run --collect --uid {USER} -p PAMName=login -p 'Environment={settings}' startplasma-{kind}")
    session = Session(USER, ":7")
    session.wait_for("org.kde.Solid.PowerManagement")
    return session


def end_all():
    run(f"systemctl stop gdm; loginctl terminate-user {USER}; systemctl stop xvfb", check=False)
    until(lambda: not run(f"pgrep -u {USER}", check=False), 120)
