"""Run by pam_exec for each login. Exit status 0 lets the user in; anything else moves on to the password.

The caller can shape this process's environment, so nothing is read from it but what PAM itself sets.
It starts afresh every time, so whatever only some logins need is imported where it is used.
"""

import os
import pwd
import signal
import sys

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.commands.accounts import LOGIN_FILE, Login
from knownface_tools.login import password_login, services
from knownface_tools.login.account_lock import check_not_locked
from knownface_tools.login.conversation import Conversation
from knownface_tools.login.locality import desktop_in_front, is_remote
from knownface_tools.login.trusted_daemon import TrustedDaemon

DEADLINE_S = 12
_PROBE_S = 0.5


def authenticate(login: Login, service: str, account: str, pam: dict[str, str], talk: Conversation) -> bool:
    terminal = pam.get("PAM_TTY", "")
    if is_remote(service, pam.get("PAM_RHOST", "")):
        return False
    # Network services borrow the name "login" by default, so it counts only on a virtual console.
    if service == "login" and not terminal.removeprefix("/dev/").removeprefix("tty").isdecimal():
        return False
    user = pwd.getpwnam(account)
    session = desktop_in_front(user.pw_uid)
    if session and service in services.LOCK_SCREENS:
        _unlock_beside_the_password(login, user, session)
        return False
    unseen = service in services.TERMINAL_ONLY and not terminal
    over_the_lock = service in services.SCREENS or login.insisted.get(service) is True
    unseen = unseen or bool(session and not over_the_lock and _is_locked(session))
    _prove(TrustedDaemon(login, account), None if unseen else talk, at_screen=service in services.SCREENS)
    return True


def rehearse(login: Login, account: str, talk: Conversation) -> bool:
    """For `login test`: as a login, but a failure is taken back."""
    if is_remote("", ""):
        raise RefusedError("this looks like a remote login, or your account has one open; try at the computer itself")
    daemon = TrustedDaemon(login, account)
    check_not_locked(account)
    try:
        daemon.verify(DEADLINE_S - 2, talk.show, at_screen=True)
    finally:
        daemon.forgive()
    return True


def _prove(daemon: TrustedDaemon, talk: Conversation | None, at_screen: bool) -> None:
    check_not_locked(daemon.account)
    daemon.presence(_PROBE_S)  # a daemon that hangs must not hold the password up
    daemon.verify(DEADLINE_S - 2, talk.show if talk else None, at_screen, hurried=True)


def _is_locked(session: str) -> bool:
    from knownface_tools.login.desktop import Desktop

    return Desktop(session).locked


def _show_trial_code(login: Login, service: str, account: str, remote_host: str) -> None:
    from knownface_tools.login import trial

    if trial.is_running(login, service) and not is_remote(service, remote_host):
        session = desktop_in_front(pwd.getpwnam(account).pw_uid)
        trial.show_code(login, service, locked=bool(session and _is_locked(session)))


def _unlock_beside_the_password(login: Login, user: pwd.struct_passwd, session: str) -> None:
    """A lock screen takes no password while PAM is busy, so the proof runs apart, with the user's own rights."""
    import subprocess

    runtime, root = f"/run/user/{user.pw_uid}", os.geteuid() == 0
    subprocess.Popen(
        [sys.executable, "-I", "-m", "knownface_tools.login.unlock", login.path, session],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={"HOME": user.pw_dir, "XDG_RUNTIME_DIR": runtime, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime}/bus"},
        user=user.pw_uid if root else None,
        group=user.pw_gid if root else None,
        extra_groups=os.getgrouplist(user.pw_name, user.pw_gid) if root else None,
    )


def _answer(login: Login, purpose: str, pam: dict[str, str], talk: Conversation) -> bool:
    service, account = pam.get("PAM_SERVICE", ""), pam.get("PAM_USER", "")
    if purpose == "test":
        return rehearse(login, account, talk)
    if pam.get("PAM_TYPE") != purpose or account not in login.accounts:
        return False
    if not services.takes_a_face(login, service):
        if purpose == "auth" and service in login.trials:
            _show_trial_code(login, service, account, pam.get("PAM_RHOST", ""))
        return False
    if purpose != "auth":
        password_login.note_success(login, account, service)
        return False
    password_login.note_start(login, account)
    return authenticate(login, service, account, pam, talk)


def main(login_file: str = LOGIN_FILE, purpose: str = "auth") -> None:
    # pam_exec has no timeout. The signal's default action ends us whatever we are stuck in.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.alarm(DEADLINE_S)
    pam = dict(os.environ)
    os.environ.clear()
    talk, passed = Conversation(pam.get("PAM_SERVICE", ""), pam.get("PAM_TTY", "")), False
    try:
        passed = _answer(Login(login_file), purpose, pam, talk)
    except (KnownfaceError, OSError, KeyError) as error:
        if purpose == "test":
            print(error, file=sys.stderr, flush=True)
        else:
            talk.explain(str(error).partition(";")[0])
    os._exit(0 if passed else 1)  # without waiting for a broker's thread


if __name__ == "__main__":
    main(*sys.argv[1:3])
