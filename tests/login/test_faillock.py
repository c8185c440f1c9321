"""Unlocking beside the real pam_faillock, under pam_wrapper and with a tally folder of the test's own."""

import getpass
import struct
import subprocess

import pytest

from harness.commands import need
from harness.logind import private_logind
from knownface.base.errors import RefusedError
from knownface_tools.login.desktop import Desktop
from knownface_tools.login.faillock import Faillock
from knownface_tools.login.pam_rules import PamFolders
from knownface_tools.login.trusted_daemon import TrustedDaemon
from knownface_tools.login.unlock import try_unlock

USER = getpass.getuser()
SERVICES = ("kde", "gdm-password", "sudo", "hyprlock")


class Lockout:
    def __init__(self, root, password_module):
        self.etc, self.tally, self.password_module = root / "etc", root / "tallies" / USER, password_module
        for folder in (self.etc / "pam.d", self.etc / "security", self.tally.parent):
            folder.mkdir(parents=True)
        (self.etc / "passwords").write_text("".join(f"{USER}:secret:{service}\n" for service in SERVICES))
        self.configure()

    def configure(self, conf="", arguments=""):
        path = self.etc / "security/faillock.conf"
        path.write_text(f"dir = {self.tally.parent}\neven_deny_root\n{conf}\n")
        for service in (*SERVICES, "other"):
            (self.etc / "pam.d" / service).write_text(
                f"auth required pam_faillock.so preauth conf={path} {arguments}\n"
                f"auth [success=1 default=bad] {self.password_module} passdb={self.etc}/passwords\n"
                f"auth [default=die] pam_faillock.so authfail conf={path} {arguments}\n"
                f"auth required pam_faillock.so authsucc conf={path} {arguments}\n"
            )

    def types(self, keys, service="kde", item=None):
        """No keys at all is a prompt that closes."""
        wrapper = {"LD_PRELOAD": "libpam_wrapper.so", "PAM_WRAPPER": "1", "PAM_WRAPPER_SERVICE_DIR": self.etc / "pam.d"}
        command = [need("pamtester"), *(("-I", item) if item else ()), service, USER, "authenticate"]
        return subprocess.run(command, env=wrapper, input=keys, capture_output=True, text=True).returncode == 0

    def guess(self, count):
        assert not any(self.types("wrong\n") for _ in range(count))

    def pass_time(self, seconds):
        entries = struct.iter_unpack("=56sQ", self.tally.read_bytes())
        self.tally.write_bytes(b"".join(struct.pack("=56sQ", head, time - seconds) for head, time in entries))

    def counted(self):
        """The sources that the real faillock command lists."""
        command = ["/usr/sbin/faillock", "--dir", self.tally.parent, "--user", USER]
        return [line.split()[3] for line in subprocess.check_output(command, text=True).splitlines()[2:]]

    def faillock(self):
        return Faillock(PamFolders(self.etc), USER)


@pytest.fixture
def lockout(tmp_path, password_module):
    return Lockout(tmp_path, password_module)


@pytest.mark.parametrize(
    ("conf", "arguments", "timeline", "locked"),
    [
        ("", "", [(2, 0)], False),
        ("", "", [(3, 500)], True),
        ("", "", [(3, 700)], False),
        ("", "", [(2, 1000), (1, 0)], False),
        ("", "", [(2, 800), (1, 500)], True),
        ("deny = 2 # fewer", "", [(2, 0)], True),
        ("deny 2", "deny=4", [(3, 0)], False),
        ("deny=0", "", [(4, 0)], False),
        ("fail_interval = 60", "", [(2, 100), (1, 0)], False),
        ("unlock_time = never", "", [(3, 10**6)], True),
        ("", "unlock_time=0", [(3, 10**6)], True),
        ("", "unlock_time=60 root_unlock_time=60", [(3, 100)], False),
        ("", "unlock_time=6000", [(3, 700)], True),
    ],
)
def test_it_agrees_with_pam_on_who_is_locked_out(lockout, conf, arguments, timeline, locked):
    lockout.configure(conf, arguments)
    for guesses, seconds in timeline:
        lockout.guess(guesses)
        lockout.pass_time(seconds)
    if locked:
        with pytest.raises(RefusedError, match="too many wrong passwords"):
            lockout.faillock().check()
    else:
        lockout.faillock().check()
    assert lockout.types("secret\n") != locked


def test_the_usual_settings_file_is_read_when_no_rule_names_one(lockout):
    lockout.configure("deny = 1")
    lockout.guess(1)
    for path in (lockout.etc / "pam.d").iterdir():
        path.write_text("auth required pam_faillock.so preauth\n")
    with pytest.raises(RefusedError, match="too many wrong passwords"):
        lockout.faillock().check()


@pytest.mark.parametrize("arguments", ["uid_based_files", "deny=few", "dir=here", "conf=/nowhere", "dir=/dev/null"])
def test_it_refuses_when_it_cannot_tell(lockout, arguments):
    lockout.configure(arguments=arguments)
    with pytest.raises(RefusedError, match="cannot tell"):
        lockout.faillock().check()


def test_it_refuses_a_tally_that_it_cannot_make_out(lockout):
    lockout.tally.write_bytes(b"another format")
    with pytest.raises(RefusedError, match="cannot tell"):
        lockout.faillock().check()


@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [
        pytest.param([], [], id="no prompt was up"),
        pytest.param([("", "kde")], [], id="Plasma closes"),
        pytest.param([("", "gdm-password", "tty=/dev/tty1")], [], id="GNOME closes"),
        pytest.param([("wrong\n", "kde"), ("", "kde")], ["kde"], id="a last guess at the screen"),
        pytest.param([("wrong\n", "sudo", "tty=/dev/pts/1")], ["/dev/pts/1"], id="a guess at sudo"),
        pytest.param([("", "kde"), ("wrong\n", "sudo", "rhost=kde")], ["kde"], id="a guess from afar"),
        pytest.param([("wrong\n", "sudo", "rhost=kde")], ["kde"], id="from a host that is named as a lock screen"),
    ],
)
def test_only_the_entry_of_the_closed_prompt_is_taken_back(lockout, meanwhile, left):
    lockout.guess(1)
    first, faillock = lockout.tally.read_bytes(), lockout.faillock()
    faillock.check()
    for attempt in meanwhile:
        lockout.types(*attempt)
    assert len(lockout.counted()) == 1 + len(meanwhile)
    faillock.take_back_closed_prompt()
    assert lockout.counted() == ["kde", *left]
    assert lockout.tally.read_bytes().startswith(first)


def come_back(login, logind, on_unlock=lambda: None):
    """Says whether the face was asked for, and whether the session was unlocked."""

    class Session(Desktop):
        def unlock(self):
            super().unlock()
            on_unlock()

    logind.properties["LockedHint"], logind.calls = True, []
    return try_unlock(TrustedDaemon(login, USER), Session(), sound=False), logind.calls == ["Unlock"]


def test_unlocks_do_not_pile_up_and_a_lockout_holds(desk, turners, login, logind, lockout):
    lockout.guess(2)
    guesses = lockout.tally.read_bytes()
    with desk(turners.owner):
        for _ in range(2):
            assert come_back(login, logind, lambda: lockout.types("")) == (True, True)
            assert lockout.tally.read_bytes() == guesses
        lockout.guess(1)
        assert come_back(login, logind) == (False, False)
    assert not lockout.types("secret\n")


def test_a_lockout_that_begins_during_the_challenge_holds(desk, turners, login, logind, lockout, monkeypatch):
    verify = TrustedDaemon.verify
    monkeypatch.setattr(TrustedDaemon, "verify", lambda *how, **more: (verify(*how, **more), lockout.guess(3)))
    with desk(turners.owner):
        assert come_back(login, logind) == (True, False)
    assert len(lockout.counted()) == 3


def test_a_guess_at_a_screen_that_stays_locked_is_not_taken_back(desk, turners, login, logind, lockout, monkeypatch):
    monkeypatch.setattr("knownface_tools.login.unlock._OPENING_S", 0)
    with desk(turners.owner):
        come_back(login, logind, lambda: (logind.properties.update(LockedHint=True), lockout.guess(1)))
    assert lockout.counted() == ["kde"]


def test_on_another_desktop_an_unlock_never_uses_the_last_try(login, lockout, monkeypatch):
    monkeypatch.setattr(TrustedDaemon, "verify", lambda *_, **__: None)
    with private_logind(monkeypatch, "other") as logind:
        unlocked = [come_back(login, logind, lambda: lockout.types("", "hyprlock"))[1] for _ in range(3)]
    assert unlocked == [True, True, False]
    assert lockout.types("secret\n")
