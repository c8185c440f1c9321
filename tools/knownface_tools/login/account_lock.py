"""Whether an administrator has locked an account. A face skips the password, and so would skip its lock."""

import os
import pwd
import time

from knownface.base.errors import RefusedError

_SHADOW = "/etc/shadow"
_DAY_S = 86400


def check_not_locked(account: str) -> None:
    try:
        no_shell = os.path.basename(pwd.getpwnam(account).pw_shell) in ("nologin", "false")
        locked, expires_at = _from_shadow(account) if os.geteuid() == 0 else _from_tools(account)
    except (OSError, LookupError, ValueError):
        raise RefusedError(f"cannot tell whether the account {account} is locked; use the password") from None
    if no_shell or locked or (expires_at is not None and time.time() >= expires_at):
        raise RefusedError(f"the account {account} is locked or has expired; ask an administrator")


def _from_shadow(account: str) -> tuple[bool, float | None]:
    with open(_SHADOW, errors="replace") as file:
        for name, password, *ages in (line.split(":") for line in file if ":" in line):
            if name == account:
                return password.startswith("!"), int(ages[5]) * _DAY_S if ages[5] not in ("", "-1") else None
    return False, None  # a directory's account, which the service's account rules look up


def _from_tools(account: str) -> tuple[bool, float | None]:
    """An ordinary user cannot read the shadow file, but may ask these two about their own entry."""
    import calendar
    import subprocess

    def ask(*command: str) -> str:
        environment = {"PATH": os.defpath, "LC_ALL": "C"}
        return subprocess.run([*command, account], env=environment, capture_output=True, text=True).stdout

    locked = ask("passwd", "-S").split()[1].startswith("L")
    expiry = ask("chage", "-l").split("Account expires")[1].splitlines()[0].strip("\t :")
    return locked, None if expiry == "never" else calendar.timegm(time.strptime(expiry, "%b %d, %Y"))
