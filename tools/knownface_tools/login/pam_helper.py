"""Run by pam_exec for each login. Exit status 0 lets the user in; anything else moves on to the password.

The caller can shape this process's environment, so nothing is read from it but what PAM itself sets.
"""

import os
import signal
import sys

from knownface.base.errors import KnownfaceError
from knownface.commands.accounts import LOGIN_FILE, Login
from knownface_tools.login.locality import is_remote
from knownface_tools.login.trusted_daemon import open_trusted_daemon

DEADLINE_S = 12

# Where someone is plainly asking to get in. Any script can start sudo, so all else needs the challenge.
_SCREENS = {
    *("login", "greetd", "gdm-password", "lightdm", "sddm", "kde"),
    *(
        "cinnamon-screensaver",
        "mate-screensaver",
        "xfce4-screensaver",
        "xscreensaver",
        "swaylock",
        "hyprlock",
        "i3lock",
    ),
}


def authenticate(login: Login) -> bool:
    service, account = os.environ.get("PAM_SERVICE", ""), os.environ.get("PAM_USER", "")
    if os.environ.get("PAM_TYPE") != "auth" or service not in login.services or account not in login.accounts:
        return False
    if is_remote(service, os.environ.get("PAM_RHOST", "")):
        return False
    # Network services borrow the name "login" by default, so it counts only on a virtual console.
    if service == "login" and not os.environ.get("PAM_TTY", "").removeprefix("/dev/").removeprefix("tty").isdecimal():
        return False
    daemon = open_trusted_daemon(login, account)
    daemon.verify(DEADLINE_S - 2, challenge=service not in _SCREENS, show=lambda text: print(text, flush=True))
    return True


def main() -> None:
    # pam_exec has no timeout. The signal's default action ends us whatever we are stuck in.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.alarm(DEADLINE_S)
    try:
        passed = authenticate(Login(sys.argv[1] if len(sys.argv) > 1 else LOGIN_FILE))
    except KnownfaceError as error:
        print(f"Face login: {str(error).partition(';')[0]}", flush=True)
        passed = False
    os._exit(0 if passed else 1)  # without waiting for a broker's thread


if __name__ == "__main__":
    main()
