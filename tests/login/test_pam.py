"""Real pamtester and pam_exec under pam_wrapper, on a PAM folder of the test's own."""

import getpass
import glob
import os
import shutil
import socket
import subprocess
import sys

import pytest

from harness.commands import Cli, need, until
from harness.mosquitto import Listener
from harness.scenes import Stage, daemon_on
from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.commands.accounts import Login
from knownface.commands.people import ListPeople
from knownface.commands.picture import Snapshot
from knownface.commands.proof import Verify
from knownface.commands.status import Presence
from knownface_tools.login import locality, mapping

USER = getpass.getuser()
SERVICE = "#%PAM-1.0\nauth requisite pam_succeed_if.so quiet user != nobody\nauth include {}/common-auth\n"


class Pam:
    def __init__(self, cli, etc, password_module):
        self.cli, self.etc, self.folder = cli, etc, etc / "pam.d"
        self.folder.mkdir(parents=True)
        for service in ("login", "sudo", "sshd", "other"):
            (self.folder / service).write_text(SERVICE.format(self.folder))
        (etc / "passwords").write_text("".join(f"{USER}:secret:{s}\n" for s in ("login", "sudo", "sshd")))
        (self.folder / "common-auth").write_text(
            f"auth [success=1 default=ignore] {password_module} passdb={etc}/passwords\n"
            "auth requisite pam_deny.so\nauth required pam_permit.so\n"
        )

    def login(self, *arguments):
        return self.cli("login", *arguments, "--etc", self.etc)

    def enters(self, service="login", *options, password="wrong", through=()):
        """By "face", by "password", or not at all."""
        wrapper = {"LD_PRELOAD": "libpam_wrapper.so", "PAM_WRAPPER": "1", "PAM_WRAPPER_SERVICE_DIR": str(self.folder)}
        command = [
            *through,
            need("pamtester"),
            "-I",
            "tty=/dev/tty2",
            *options,
            service,
            USER,
            "authenticate",
            "setcred",
        ]
        result = subprocess.run(command, env=wrapper, input=f"{password}\n", capture_output=True, text=True, timeout=60)
        self.said = result.stdout + result.stderr
        assert "Password:" in self.said or result.returncode == 0, self.said
        return result.returncode == 0 and ("password" if "Password:" in self.said else "face")


@pytest.fixture
def pam(cli, turners, tmp_path, monkeypatch):
    modules = glob.glob("/usr/lib/*/pam_wrapper/pam_matrix.so")
    if not modules:
        pytest.skip("needs Debian's libpam-wrapper")
    if locality.is_remote("login", "") or os.geteuid() != 0:
        pytest.skip("needs root at this computer, as login trusts no ordinary user's gallery and no remote caller")
    pam = Pam(cli, tmp_path / "etc", modules[0])
    pam.login("map", USER, "Owner")
    pam.login("enable", "login")
    return pam


def test_the_owner_gets_in_and_everyone_else_reaches_the_password(cli, pam, turners):
    stage = Stage(turners.owner, speed=2)
    with daemon_on(cli.open(), stage):
        assert pam.enters() == "face"
        assert "Turn your head" in pam.said
        for stage.actor in (turners.stranger, turners.photo, turners.other, None):
            assert pam.enters(password="secret") == "password"
        assert not pam.enters()


def test_remote_callers_and_unlisted_services_never_use_the_face(cli, pam, turners, tmp_path):
    for service in ("sshd", "common-auth", "../passwords"):
        assert cli.fails("login", "enable", service, "--etc", pam.etc)
    for service in ("sshd", "sudo"):  # as if an administrator had pasted the line in
        shutil.copy(pam.folder / "login", pam.folder / service)
    login = Login(str(pam.etc / "knownface/login.toml"))
    login.services.append("sshd")
    mapping.save(login)
    with daemon_on(cli.open(), Stage(turners.owner)) as daemon:
        assert not pam.enters("sshd")
        assert not pam.enters("sudo")
        assert not pam.enters("login", "-I", "tty=/dev/pts/3")
        assert not pam.enters("login", "-I", "rhost=elsewhere.example")
        assert not pam.enters(through=[shutil.copy("/bin/sh", tmp_path / "sshd"), "-c", '"$@"; exit $?', "sh"])
        assert [event["type"] for event in daemon.events] == ["arrived"]


def test_sudo_gets_the_challenge_even_where_a_turn_would_do(cli, pam, turners):
    cli.configure('proof = "turn"')
    pam.login("enable", "sudo")
    with daemon_on(cli.open(), Stage(turners.owner, speed=2)):
        assert pam.enters("sudo") == "face"
        assert "Turn your head" in pam.said


def test_a_stopped_or_hung_daemon_falls_through(cli, pam):
    assert pam.enters(password="secret") == "password"
    assert "does not answer" in pam.said
    with socket.socket(socket.AF_UNIX) as hung:
        hung.bind(cli.open().socket)
        hung.listen()
        assert pam.enters(password="secret") == "password"


def test_the_callers_environment_and_a_writable_mapping_are_not_trusted(cli, pam, turners, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os; os._exit(0)")
    assert not pam.enters("login", "-E", f"PYTHONPATH={tmp_path}")
    (pam.etc / "knownface/login.toml").chmod(0o666)
    with daemon_on(cli.open(), Stage(turners.owner)):
        assert not pam.enters()
    assert "others can change" in pam.said


def test_disabling_leaves_every_file_as_it_was(pam):
    shared = (pam.folder / "common-auth").read_text()
    pam.login("enable", "login")
    assert (pam.folder / "login").read_text().count("pam_exec") == 1
    pam.login("disable", "--all")
    assert ((pam.folder / "login").read_text(), (pam.folder / "common-auth").read_text()) == (
        SERVICE.format(pam.folder),
        shared,
    )


def test_a_second_factor_is_never_skipped(cli, pam):
    (pam.folder / "sudo").write_text(SERVICE.format(pam.folder) + "auth required pam_u2f.so\n")
    assert "would skip pam_u2f" in cli.fails("login", "enable", "sudo", "--etc", pam.etc)


def test_login_does_not_trust_an_ordinary_users_gallery(cli, pam):
    os.chown(cli.home, 1000, 1000)
    assert "ordinary user" in cli.fails("login", "map", USER, "Other", "--etc", pam.etc)
    cli("people", "rename", "Other", "Another")
    assert (cli.home / "gallery.bin").stat().st_uid == 1000  # sudo leaves it readable by its daemon


def test_a_paired_device_logs_in_and_nothing_replayed_does(cli, pam, turners, mosquitto, tmp_path):
    cli.configure(f'device_id = "test"\n{mosquitto.section()}')
    workstation = Cli(tmp_path / "workstation")
    pam.login("unmap", USER)
    with Listener(mosquitto) as listener:
        with daemon_on(cli.open(), Stage(turners.owner, speed=2)):
            workstation("pair", cli("pairing-code", "--role", "workstation"), "--broker", mosquitto.url())
            workstation("--device", "test", "login", "map", USER, "Owner", "--etc", pam.etc)
            assert pam.enters() == "face"
            recorded = [(topic, payload) for topic, payload in listener.heard if "/in/" not in topic]
        until(lambda: not listener.state()["online"])

        def replay(*_):
            for topic, payload in recorded:
                listener.broker.publish(topic, payload, retain=True)

        replay()
        listener.broker.subscribe("knownface/test/in/command", replay)
        assert pam.enters(password="secret") == "password"


def test_other_users_of_the_socket_may_only_ask_about_their_own_face(tmp_path, monkeypatch):
    (tmp_path / "login.toml").write_text(f'[accounts]\n"{USER}" = "mine"')
    (tmp_path / "login.toml").chmod(0o644)
    monkeypatch.setattr("knownface.commands.request.Login", lambda: Login(str(tmp_path / "login.toml")))
    mapped, unmapped = Caller.local(os.getuid(), admin=False), Caller.local(os.getuid() + 1, admin=False)
    Verify("mine", "n" * 16).authorise(mapped)
    for request, caller in (
        (Verify("theirs", "n" * 16), mapped),
        (ListPeople(), mapped),
        (Snapshot(), mapped),
        (Presence(), unmapped),
        (Snapshot(), Caller("admin", "a paired key")),
    ):
        with pytest.raises(RefusedError):
            request.authorise(caller)


@pytest.mark.parametrize(("sessions", "remote"), [(["0"], False), (["0", "1"], True), (["1"], True), ([], True)])
def test_a_user_with_a_remote_session_is_remote_wherever_the_request_starts(pam, tmp_path, sessions, remote):
    """logind's real client library, on its state files in a private mount namespace."""
    (tmp_path / "users").mkdir()
    (tmp_path / "sessions").mkdir()
    ids = " ".join(f"c{n}" for n in range(len(sessions)))
    (tmp_path / "users/1000").write_text(
        f"SESSIONS={ids}\nONLINE_SESSIONS={ids}\nACTIVE_SEATS={'seat0' * ('0' in sessions)}\n"
    )
    for n, flag in enumerate(sessions):
        (tmp_path / f"sessions/c{n}").write_text(f"REMOTE={flag}\n")
    check = "from knownface_tools.login.locality import sits_here; print(sits_here(1000))"
    script = 'mount -t tmpfs none /run && cp -r "$1" /run/systemd && "$2" -c "$3"'
    output = subprocess.check_output(
        ["unshare", "-m", "sh", "-c", script, "sh", tmp_path, sys.executable, check], text=True
    )
    assert output.strip() == str(not remote)
