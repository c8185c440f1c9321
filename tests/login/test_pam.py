"""Real pamtester and pam_exec under pam_wrapper, on a PAM folder of the test's own."""

import getpass
import json
import os
import re
import select
import shutil
import socket
import subprocess
import sys

import pytest

from harness.commands import Cli, need, until
from harness.mosquitto import Listener
from harness.scenes import Mistaken, Stage, daemon_on
from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.commands.accounts import Login
from knownface.commands.aim import SharePictures, ShowView
from knownface.commands.people import ListPeople
from knownface.commands.proof import LoggedIn, Verify
from knownface.commands.request import Context
from knownface.commands.status import Presence
from knownface.gallery.store import Store
from knownface_tools.login import locality, mapping, pam_helper, pam_stack
from knownface_tools.login.conversation import Conversation
from knownface_tools.login.pam_rules import PamFolders

USER = getpass.getuser()
SERVICE = "#%PAM-1.0\nauth requisite pam_succeed_if.so quiet user != nobody\nauth include {}/common-auth\n"
SERVICE += "account required pam_permit.so\n"
SERVICES = ("login", "sudo", "sshd", "gdm-password", "kde", "greetd", "hyprlock")


class Pam:
    def __init__(self, cli, etc, password_module):
        self.cli, self.etc, self.folder = cli, etc, etc / "pam.d"
        self.folder.mkdir(parents=True)
        for service in (*SERVICES, "other"):
            (self.folder / service).write_text(SERVICE.format(self.folder))
        (etc / "passwords").write_text("".join(f"{USER}:secret:{service}\n" for service in SERVICES))
        (self.folder / "common-auth").write_text(
            f"auth [success=1 default=ignore] {password_module} passdb={etc}/passwords\n"
            "auth requisite pam_deny.so\nauth required pam_permit.so\n"
        )

    def login(self, *arguments):
        return self.cli("login", *arguments, "--etc", self.etc)

    def enable(self, service):
        """As the command does, without the cost of starting it."""
        login = Login(str(self.etc / "knownface/login.toml"))
        pam_stack.enable(PamFolders(self.etc), service, login.path)
        login.services.append(service)
        mapping.save(login)

    def code_shown_by(self, service, **how):
        assert not self.enters(service, **how)
        return "".join(re.findall(r"Code \w+ (\d+)", self.said))

    def run(self, *arguments, password="wrong", through=()):
        wrapper = {"LD_PRELOAD": "libpam_wrapper.so", "PAM_WRAPPER": "1", "PAM_WRAPPER_SERVICE_DIR": str(self.folder)}
        command = [*through, "env", *map("=".join, wrapper.items()), need("pamtester"), *arguments]
        result = subprocess.run(command, input=f"{password}\n", capture_output=True, text=True, timeout=60)
        self.said = result.stdout + result.stderr
        return result.returncode == 0

    def enters(self, service="login", *options, tty="/dev/tty99", **how):
        """By "face", by "password", or not at all."""
        passed = self.run("-I", f"tty={tty}", *options, service, USER, "authenticate", "acct_mgmt", "setcred", **how)
        assert "Password:" in self.said or passed, self.said
        return passed and ("password" if "Password:" in self.said else "face")


@pytest.fixture
def pam(cli, turners, tmp_path, password_module):
    if locality.is_remote("login", "") or os.geteuid() != 0:
        pytest.skip("needs root at this computer, as login trusts no ordinary user's gallery and no remote caller")
    pam = Pam(cli, tmp_path / "etc", password_module)
    pam.login("map", USER, "Owner")
    pam.enable("login")
    return pam


def test_the_owner_gets_in_and_everyone_else_reaches_the_password(desk, pam, turners):
    with desk(turners.owner) as daemon:
        assert pam.enters() == "face"
        assert "Turn your head" in pam.said
        for daemon.stage.actor in (turners.stranger, turners.photo, turners.other, None):
            assert pam.enters(password="secret") == "password"
        assert not pam.enters()


def test_messages_are_made_for_the_screen(desk, pam, turners):
    with desk(turners.owner):
        for service in ("gdm-password", "kde"):
            pam.enable(service)
            assert pam.enters(service) == "face"
            messages = [line for line in pam.said.splitlines() if not line.startswith(("pamtester", "PWRAP"))]
            assert len(messages) >= 4
            assert len(set(messages)) == len(messages) if service == "kde" else max(map(len, messages)) <= 10


def test_a_password_takes_failures_back_and_nothing_less_does(desk, pam, turners):
    pam.enable("sudo")
    with desk(Mistaken(turners.owner, right=1)) as daemon:
        assert not any(pam.enters(service) for service in ("login", "sudo", "sudo"))
        assert pam.run("sudo", USER, "acct_mgmt")  # as with NOPASSWD
        assert not pam.enters()
        assert "Too many failed tries" in pam.said
        person = next(iter(daemon.state["present_ids"]))
        context = Context(None, Caller("workstation", "a paired key"), running=daemon.handle)
        LoggedIn(person, at_screen=False).run(context)
        assert daemon.failures == {person: 2}
        daemon.stage.actor = turners.photo
        assert pam.enters("sudo", password="secret") == "password"
        until(lambda: daemon.audit.failures == {})


def test_enter_goes_to_the_password_and_with_no_terminal_nothing_is_asked(desk, pam, turners):
    pam.enable("sudo")
    keyboard, terminal = os.openpty()
    with desk(turners.photo, speed=1) as daemon:
        assert pam.enters("sudo", tty="", password="secret") == "password"
        assert "no prompt could reach you" in pam.said
        os.write(keyboard, b"\n")
        assert pam.enters("sudo", tty=os.ttyname(terminal), password="secret") == "password"
        assert "Turn your head" not in pam.said
    assert not select.select([terminal], [], [], 0)[0]
    assert daemon.audit.failures == {}


def test_an_included_stack_runs_the_helper_once_and_keeps_its_checks(desk, pam, turners):
    (pam.folder / "sudo").write_text(f"auth include {pam.folder}/login\naccount include {pam.folder}/login\n")
    pam.enable("sudo")
    assert pam.enters("sudo", password="secret") == "password"
    assert pam.said.count("does not answer") == 1
    (pam.folder / "login").write_text(SERVICE.format(pam.folder).replace("!= nobody", f"!= {USER}"))
    pam.enable("sudo")
    with desk(turners.owner):
        assert not pam.run("-I", "tty=/dev/tty99", "sudo", USER, "authenticate")
    assert "Look at" not in pam.said


def test_the_lines_of_the_first_release_still_work_and_are_renewed(desk, pam, turners):
    login = Login(str(pam.etc / "knownface/login.toml"))
    helper = f"{sys.executable} -I -m knownface_tools.login.pam_helper {login.path}"
    released = "# Face login. Take it out with: knownface login disable\n"
    released += f"auth [success=done default=ignore] pam_exec.so quiet quiet_log seteuid stdout {helper}\n"
    current, stock = (pam.folder / "login").read_text(), SERVICE.format(pam.folder)
    (pam.folder / "login").write_text(stock.replace("auth include", released + "auth include"))
    with desk(turners.owner):
        assert pam.enters() == "face"
    pam.login("enable", "--again")
    assert (pam.folder / "login").read_text() == current


def test_a_service_that_an_older_release_enabled_asks_nothing_unless_it_is_known_to_show_prompts(
    cli, desk, pam, turners
):
    pam.enable("hyprlock")
    with desk(turners.photo) as daemon:
        assert pam.enters("hyprlock", password="secret") == "password"
        assert [event["type"] for event in until(lambda: daemon.events)] == ["arrived"]
        assert daemon.audit.failures == {}
        assert json.loads(pam.login("list", "--json"))[0]["services"] == ["login"]
        assert "hyprlock is not known to show" in cli.fails("login", "test", USER, "--etc", pam.etc)
    assert "hyprlock is disabled: hyprlock is not known" in cli.fails("login", "enable", "--again", "--etc", pam.etc)
    assert (pam.folder / "hyprlock").read_text() == SERVICE.format(pam.folder)
    assert Login(str(pam.etc / "knownface/login.toml")).services == ["login"]


def test_another_service_takes_a_face_only_once_the_code_that_it_showed_is_given(cli, desk, pam, turners):
    def refusal(*options):
        return cli.fails("login", "enable", *options, "--etc", pam.etc)

    assert "login test --service greetd" in refusal("greetd")
    assert "has had no test" in refusal("greetd", "--insist", "123456")
    assert (pam.folder / "greetd").read_text() == SERVICE.format(pam.folder)
    cli.configure('proof = "turn"')
    with desk(turners.owner) as daemon:
        said = "".join(pam.login("test", USER, "--service", service) for service in ("greetd", "hyprlock"))
        code = pam.code_shown_by("greetd")
        assert len(code) == 6
        assert code not in said
        assert [event["type"] for event in until(lambda: daemon.events)] == ["arrived"]
        assert "not known to show" in refusal("greetd")
        assert "not the code" in refusal("greetd", "--insist", code[3:])
        assert "not the code" in refusal("hyprlock", "--insist", code)
        pam.login("enable", "greetd", "--insist", code)
        pam.login("enable", "--again")
        assert pam.enters("greetd") == "face"
        assert "Turn your head" in pam.said
    pam.login("disable", "--all")
    assert {(pam.folder / service).read_text() for service in ("greetd", "hyprlock")} == {SERVICE.format(pam.folder)}
    assert "not known to show" in refusal("greetd")


def test_a_trial_ends_after_an_hour(cli, pam):
    pam.login("test", USER, "--service", "greetd")
    login = Login(str(pam.etc / "knownface/login.toml"))
    login.trials["greetd"] -= 3600
    mapping.save(login)
    assert pam.code_shown_by("greetd") == ""
    assert "has had no test" in cli.fails("login", "enable", "greetd", "--insist", "123456", "--etc", pam.etc)
    pam.login("enable", "--again")
    assert (pam.folder / "greetd").read_text() == SERVICE.format(pam.folder)


@pytest.mark.parametrize("locked", [True, False])
def test_a_service_prompts_on_a_locked_session_only_if_its_code_was_read_there(pam, monkeypatch, capsys, locked):
    shown, variables = [], {"PAM_TYPE": "auth", "PAM_SERVICE": "greetd", "PAM_USER": USER}
    monkeypatch.setattr(pam_helper, "desktop_in_front", lambda _: "c1")
    monkeypatch.setattr(pam_helper, "_prove", lambda _, talk, at_screen: shown.append(bool(talk)))
    monkeypatch.setattr("knownface_tools.login.trial._HALF_S", 0)

    def authenticate(locked):
        monkeypatch.setattr(pam_helper, "_is_locked", lambda _: locked)
        pam_helper._answer(Login(str(pam.etc / "knownface/login.toml")), "auth", variables, Conversation("greetd"))

    pam.login("test", USER, "--service", "greetd")
    authenticate(locked)
    pam.login("enable", "greetd", "--insist", "".join(re.findall(r"\d+", capsys.readouterr().out)))
    authenticate(locked=True)
    assert shown == [locked]


@pytest.mark.parametrize("service", ["sshd", "common-auth"])
def test_no_trial_and_no_insisting_opens_a_remote_or_shared_service(cli, pam, service):
    before = (pam.folder / service).read_text()
    for command in (("test", USER, "--service", service), ("enable", service, "--insist", "123456")):
        assert "remote or many kinds" in cli.fails("login", *command, "--etc", pam.etc)
    assert (pam.folder / service).read_text() == before


@pytest.mark.parametrize(
    "entry", ["!$y$hash:20000:0:99999:7:::", "$y$hash:20000:0:99999:7::1:"], ids=["locked", "expired"]
)
def test_an_account_that_an_administrator_has_locked_is_not_let_in(desk, pam, turners, tmp_path, entry):
    (tmp_path / "shadow").write_text(f"{USER}:{entry}\n")
    private = ["unshare", "-m", "sh", "-c", f'mount --bind {tmp_path}/shadow /etc/shadow && exec "$@"', "sh"]
    with desk(turners.owner):
        assert not pam.enters(through=private)
    assert "locked or has expired" in pam.said


def test_login_test_tries_the_whole_way_and_counts_no_failure(cli, desk, pam, turners):
    with desk(turners.owner) as daemon:
        said = pam.login("test", USER)
        assert all(words in said for words in ("ok      PAM service login", "Turn your head", "ok      the face of"))
        daemon.stage.actor = turners.photo
        (pam.folder / "login").write_text(SERVICE.format(pam.folder))
        result = cli.run("login", "test", USER, "--etc", pam.etc)
        assert result.returncode != 0
        assert all(words in result.stdout for words in ("missing or out of date", "no smooth turn"))
        assert daemon.audit.failures == {}


def test_remote_callers_and_unlisted_services_never_use_the_face(cli, pam, turners, tmp_path):
    assert "remote" in cli.fails("login", "enable", "sshd", "--etc", pam.etc)
    for service in ("sshd", "sudo"):  # as if an administrator had pasted the line in
        (pam.folder / service).write_text((pam.folder / "login").read_text().replace("= login", f"= {service}"))
    login = Login(str(pam.etc / "knownface/login.toml"))
    login.services.append("sshd")
    login.insisted["sshd"] = False
    mapping.save(login)
    with daemon_on(cli.open(), Stage(turners.owner)) as daemon:
        assert not pam.enters("sshd")
        assert not pam.enters("sudo")
        assert not pam.enters(tty="/dev/pts/9999")
        assert not pam.enters("login", "-I", "rhost=elsewhere.example")
        for server in ("sshd", "polkit-agent-helper-1"):  # the second with no login uid, as when systemd starts it
            assert not pam.enters(through=[shutil.copy("/bin/sh", tmp_path / server), "-c", '"$@"; exit $?', "sh"])
        assert [event["type"] for event in until(lambda: daemon.events)] == ["arrived"]


def test_sudo_gets_the_challenge_even_where_a_turn_would_do(cli, desk, pam, turners):
    cli.configure('proof = "turn"')
    pam.login("enable", "sudo")
    with desk(turners.owner):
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


def test_a_second_factor_that_is_added_later_ends_face_login_there_at_the_next_renewal(cli, pam):
    stock = SERVICE.format(pam.folder) + "auth required pam_duo.so\n"
    (pam.folder / "login").write_text((pam.folder / "login").read_text() + "auth required pam_duo.so\n")
    assert "login is disabled" in cli.run("login", "enable", "--again", "--etc", pam.etc).stderr
    assert (pam.folder / "login").read_text() == stock


def test_the_lines_for_an_unknown_stack_work_when_added_by_hand_until_that_stack_changes(cli, desk, pam, turners):
    path, stock = pam.folder / "sudo", SERVICE.format(pam.folder) + "auth optional pam_warn.so\n"
    path.write_text(stock)
    refused = cli.run("login", "enable", "sudo", "--etc", pam.etc)
    assert (refused.returncode, path.read_text()) == (1, stock)
    assert "unknown rule 'optional pam_warn.so'" in refused.stderr
    _, lines, checks = refused.stdout.split("\n\n")
    assert "a second factor" in checks
    path.write_text(edited := stock.replace("auth include", f"{lines}\nauth include"))
    pam.login("enable", "sudo")
    assert "sudo" in pam.login("enable", "--again")
    with desk(turners.owner):
        assert pam.enters("sudo") == "face"
        path.write_text(edited := edited + "auth optional pam_debug.so\n")
        assert "sudo is disabled" in cli.run("login", "enable", "--again", "--etc", pam.etc).stderr
        assert (pam.enters("sudo"), pam.enters("sudo", password="secret")) == (False, "password")
    assert path.read_text() == edited


def test_lines_that_a_jump_counts_on_are_disabled_but_not_taken_out(cli, pam):
    """Without them, this jump would pass over the password."""
    path, jump = pam.folder / "login", "auth [success=2 default=ignore] pam_succeed_if.so quiet user != nobody\n"
    path.write_text(edited := jump + path.read_text().partition("nobody\n")[2])
    assert "now do nothing" in cli.run("login", "enable", "--again", "--etc", pam.etc).stderr
    assert path.read_text() == edited
    assert Login(str(pam.etc / "knownface/login.toml")).services == []
    assert (pam.enters(), pam.enters(password="secret")) == (False, "password")


def test_a_continued_line_never_lets_the_password_be_jumped_over(pam):
    gate = "auth required pam_succeed_if.so quiet \\ \n user != nobody\n"
    (pam.folder / "login").write_text(SERVICE.format(pam.folder) + gate)
    pam.login("enable", "login")
    assert (pam.enters(), pam.enters(password="secret")) == (False, "password")


def test_disabling_leaves_every_file_as_it_was(cli, pam):
    assert "no PAM service called" in cli.fails("login", "disable", "logn", "--etc", pam.etc)
    pam.login("disable", "--all")
    assert (pam.folder / "login").read_text() == SERVICE.format(pam.folder)


def test_login_does_not_trust_an_ordinary_users_gallery(cli, pam):
    os.chown(cli.home, 1000, 1000)
    assert "ordinary user" in cli.fails("login", "map", USER, "Other", "--etc", pam.etc)
    cli("people", "rename", "Other", "Another")
    assert (cli.home / "gallery.bin").stat().st_uid == 1000  # sudo leaves it readable by its daemon


def test_a_paired_device_logs_in_and_nothing_replayed_does(cli, desk, pam, turners, mosquitto, tmp_path):
    cli.configure(f'device_id = "test"\n{mosquitto.section()}')
    workstation = Cli(tmp_path / "workstation")
    pam.login("unmap", USER)
    with Listener(mosquitto) as listener:
        with desk(turners.owner, speed=4):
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
        (LoggedIn("theirs"), mapped),
        (ListPeople(), mapped),
        (ShowView(), mapped),
        (Presence(), unmapped),
        (SharePictures(1), Caller("admin", "a paired key")),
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


def test_a_restored_face_logs_nobody_in_until_it_is_mapped_again(cli, desk, pam, turners):
    with Store(cli.open()).edit() as gallery:
        gallery.find("Owner").login_held = True
    with desk(turners.owner):
        assert not pam.enters()
        assert "came from a backup" in pam.said
        pam.login("map", USER, "Owner")
        assert pam.enters() == "face"
