"""Takes back a person's failed challenges once PAM has accepted their password.

PAM runs its account rules after a good password, but also with none, as for sudo's NOPASSWD. So root's helper notes
which process began to authenticate, and believes only the account rules of that one.
"""

import os
from contextlib import suppress

from knownface.commands.accounts import Login
from knownface_tools.login.services import SCREENS
from knownface_tools.login.trusted_daemon import TrustedDaemon


def note_start(login: Login, account: str) -> None:
    if path := _note_file(login, account):
        with suppress(OSError):  # the daemon's folder goes when it stops
            _take_note(path)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(_caller())


def note_success(login: Login, account: str, service: str) -> None:
    path = _note_file(login, account)
    believed = _take_note(path) == _caller() if path else service in SCREENS
    if believed and os.fork() == 0:  # so that a slow daemon never holds a login up
        TrustedDaemon(login, account).forgive(at_screen=not path)


def _note_file(login: Login, account: str) -> str | None:
    if login.device or os.geteuid() != 0:
        return None
    return os.path.join(os.path.dirname(login.socket), f"authenticating-{account}")


def _take_note(path: str) -> str | None:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            os.unlink(path)
            return file.read(64).decode(errors="replace")
    except OSError:
        return None


def _caller() -> str:
    """With the time at which it started, as process ids are used again."""
    with open(f"/proc/{os.getppid()}/stat", errors="replace") as file:
        return f"{os.getppid()} {file.read().rpartition(')')[2].split()[19]}"
