"""A simulated person at the real lock screens. checks/desktops.sh runs this inside its container.

Only the camera is a stand-in. The person reacts to what `Eyes` read from the screen, in real time.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import time
from pathlib import Path

import cv2

from checks.desktops import sessions
from checks.desktops.desk import FOOTAGE, Camera, Desk
from checks.desktops.eyes import screenshot
from checks.desktops.sessions import GREETER, PASSWORD, USER, as_user, run
from harness.commands import BIN, Cli, until
from harness.scenes import daemon_on
from knownface.base.socket_path import SYSTEM_HOME

RESULTS = Path("/screens")
_LOCK_SCREEN_ROWS, _GREETER_ROWS = slice(702, 738) if sessions.BOOKWORM else slice(715, 755), slice(510, 545)
_POLKIT_ROWS = {"gnome": slice(440, 540), "plasma": slice(250, 450)}
_FAILLOCK = """auth required pam_faillock.so preauth
auth [success=1 default=bad] pam_unix.so
auth [default=die] pam_faillock.so authfail
auth required pam_faillock.so authsucc
"""


def happens(condition, timeout_s):
    deadline = time.monotonic() + timeout_s
    while not (done := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return done


def report(name, passed, detail=""):
    print(f"{'ok    ' if passed else 'FAILED'} {name} {detail} (load {os.getloadavg()[0]:.1f})")
    report.failed |= not passed


def type_password(session):
    """Gives the time from its Enter to the desktop."""
    session.press("Up")
    time.sleep(1)
    session.press(*PASSWORD, "Return")
    typed_at = time.monotonic()
    until(lambda: not session.locked)
    return time.monotonic() - typed_at


def log_in_at_the_greeter(desk):
    greeter = sessions.start_greeter()
    desk.eyes.place = GREETER, _GREETER_ROWS
    desk.sit_down()
    time.sleep(1)
    greeter.press("Return")
    until(lambda: desk.has_read("left", "right"))
    cv2.imwrite(RESULTS / "gdm.png", screenshot(GREETER))
    report("GDM's greeter", happens(lambda: sessions.session_of(USER), 20), desk.timings())
    return sessions.await_gnome()


def come_back(desk, session, name, count):
    """The agent, with default settings. The first time, it also does the locking."""
    desk.camera.actor = None
    report("the agent locks", happens(lambda: session.locked, 20))
    time.sleep(3)
    tries = []
    for _ in range(count):
        sat_at = desk.sit_down()
        if happens(lambda: desk.has_read("left", "right"), 10):
            cv2.imwrite(RESULTS / f"{name}.png", screenshot(USER))
        if passed := happens(lambda: not session.locked, 15):
            took_s, asked_s = time.monotonic() - sat_at, desk.given[0][1] - sat_at
            tries.append({"took_s": round(took_s, 2), "asked_s": round(asked_s, 2), "prompts": desk.timings()})
            tries[-1]["opening_s"] = round(took_s + sat_at - desk.verified_at, 2)
        print(tries[-1] if passed else f"missed: {desk.given} {desk.eyes.seen}")
        if not passed:
            type_password(session)
        time.sleep(1)
        desk.leave(session)
    (RESULTS / f"{name}.json").write_text(json.dumps(tries))
    median_s = statistics.median([one["took_s"] for one in tries] or [math.inf])
    report("returns", len(tries) >= 0.95 * count and median_s < 5, f"{len(tries)} of {count}, median {median_s:.1f} s")


def ignore_the_prompts(desk, session, count):
    for _ in range(count):
        desk.sit_down(follows=False)
        until(lambda: desk.has_read("failed"))
        desk.leave(session)
    sat_at = desk.sit_down()
    passed = happens(lambda: not session.locked, 15)
    report(f"face after {count} ignored returns", passed, f"in {time.monotonic() - sat_at:.1f} s")
    waits = []
    for _ in range(3):
        time.sleep(1)
        desk.leave(session)
        desk.sit_down(follows=False)
        until(lambda: desk.has_read("front"))
        waits.append(round(type_password(session), 2))
    report("password during a challenge", max(waits) < 1 and happens(lambda: not desk.failures, 5), f"{waits} s")


def follow_after_a_key(desk, session):
    desk.sit_down()
    time.sleep(1)
    session.press("Up")
    pressed_at = time.monotonic()
    return happens(lambda: not session.locked, 15), f"in {time.monotonic() - pressed_at:.1f} s"


def guess_wrong(count):
    for _ in range(count):
        run(f"echo wrong | runuser -u nobody -- su {USER} -c true", check=False)


def tally():
    return run(f"faillock --user {USER}").splitlines()[2:]  # below its headings


def with_a_lockout_module(desk, session):
    """As on Arch, where three wrong passwords lock the account."""
    shared = Path("/etc/pam.d/common-auth")
    stock = shared.read_text()
    try:
        shared.write_text(_FAILLOCK)
        run(f"{BIN}/knownface login enable --again")
        desk.leave(session)
        guess_wrong(1)
        passed, _ = follow_after_a_key(desk, session)
        time.sleep(3)
        report("a face adds no wrong password, and wipes none", passed and len(tally()) == 1, tally())
        desk.leave(session)
        guess_wrong(2)
        run(as_user("systemctl --user start knownface-agent"))
        time.sleep(12)  # the agent must see the seat empty before a return counts
        desk.sit_down()
        report("no face during a lockout", not happens(lambda: desk.given or not session.locked, 8), tally())
        run(as_user("systemctl --user stop knownface-agent"))
        run(f"faillock --user {USER} --reset; loginctl unlock-session {session.id}")
        until(lambda: not session.locked)
    finally:
        shared.write_text(stock)
        run(f"{BIN}/knownface login enable --again")


def press_a_key(desk, session):
    """PAM alone, with no agent."""
    desk.leave(session)
    report("face after a key, with no agent", *follow_after_a_key(desk, session))
    time.sleep(1)
    desk.leave(session)
    desk.sit_down(follows=False)
    time.sleep(1)
    session.press("Up")
    until(lambda: desk.failures)
    waited_s = type_password(session)
    report("password, with no agent", waited_s < 1 and happens(lambda: not desk.failures, 5), f"{waited_s:.2f} s")
    for lock, unlock in (("passwd -l", "passwd -u"), ("chage -E 0", "chage -E -1")):
        time.sleep(1)
        desk.leave(session)
        run(f"{lock} {USER}")
        desk.sit_down()
        time.sleep(1)
        session.press("Up")
        report(f"no face after {lock}", not happens(lambda: desk.given or not session.locked, 4))
        run(f"{unlock} {USER}; loginctl unlock-session {session.id}")
        until(lambda: not session.locked)


def at_a_terminal(desk, command):
    """The person reads what the command prints."""
    desk.sit_down()
    time.sleep(1)
    line = as_user(f"script -qec '{command}' /dev/null")
    with subprocess.Popen(f"sleep 15 | {line}", shell=True, stdout=subprocess.PIPE, text=True) as process:
        said = [text.strip() for text in process.stdout if not desk.eyes.take_in(text.lower(), time.monotonic())]
    report(command, process.returncode == 0 and desk.has_read("left", "right"), said)


def at_polkits_dialog(desk, name):
    desk.eyes.place = USER, _POLKIT_ROWS[name]
    desk.sit_down()
    with subprocess.Popen(
        as_user("-u asking sh -c 'pkexec true; exit $$?'"), shell=True, stdin=subprocess.DEVNULL
    ) as process:
        happens(lambda: len(desk.given) > 1, 15)
        time.sleep(0.3)
        cv2.imwrite(RESULTS / f"{name}-polkit.png", screenshot(USER))
        passed = happens(lambda: process.poll() == 0, 12)
        run(as_user("systemctl --user stop asking"), check=False)
    report("polkit's dialog", passed and desk.has_read("left", "right"), desk.timings())


def try_desktop(desk, name, session, arguments):
    print(f"== {name}")
    time.sleep(10)  # the session's start takes every core
    desk.eyes.place = None
    for command in (f"{BIN}/knownface login test", "sudo true"):
        at_a_terminal(desk, command)
    at_polkits_dialog(desk, name)
    desk.eyes.place = USER, _LOCK_SCREEN_ROWS
    run(as_user("systemctl --user start knownface-agent"))
    desk.sit_down()
    time.sleep(12)  # it locks only for an owner whom it has seen
    come_back(desk, session, name, arguments.returns)
    ignore_the_prompts(desk, session, arguments.ignored)
    run(as_user("systemctl --user stop knownface-agent"))
    press_a_key(desk, session)
    with_a_lockout_module(desk, session)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("gnome", "plasma"))
    parser.add_argument("--returns", type=int, default=10)
    parser.add_argument("--ignored", type=int, default=10)
    arguments, cli, camera = parser.parse_args(), Cli(SYSTEM_HOME), Camera(speed=float("inf"))
    report.failed = False
    sessions.prepare()
    run(f"rm -rf {SYSTEM_HOME} && mkdir /run/knownface && cp /src/systemd/user/* /etc/systemd/user/")
    cli("login", "disable", "--all")
    cli("enroll", "Owner", FOOTAGE / "poses/enroll/pose01")
    cli("login", "map", USER, "Owner")
    for service in ("gdm-password", "kde", "sudo", "polkit-1"):
        cli("login", "enable", service)
    camera.t = time.monotonic()
    with daemon_on(cli.open(), camera) as daemon:
        desk = Desk(daemon, camera)
        for name, start in (("gnome", lambda: log_in_at_the_greeter(desk)), ("plasma", sessions.start_plasma)):
            if arguments.only in (None, name):
                try:
                    try_desktop(desk, name, start(), arguments)
                finally:
                    (RESULTS / f"{name}.log").write_text(run("journalctl -b"))
                    if desk.eyes.place:
                        cv2.imwrite(RESULTS / "last.png", screenshot(desk.eyes.place[0]))
                sessions.end_all()
    os._exit(report.failed)  # the eyes are still reading


main()
