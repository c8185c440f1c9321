"""login.toml: which face belongs to which account, and what may trust it. Only root writes it.

Plain dicts and few imports, as the PAM helper reads this afresh for every login.
"""

import os
import tomllib
from typing import Any

from knownface.base.errors import SettingsError

LOGIN_FILE = "/etc/knownface/login.toml"


class Login:
    def __init__(self, path: str = LOGIN_FILE) -> None:
        self.path = path
        table = _read(path)
        try:
            self.accounts: dict[str, str] = dict(table.get("accounts", {}))  # person ids
            self.services: list[str] = [*table.get("services", [])]
            # Services whose prompts an administrator has seen, each with whether the session was locked at the time.
            self.insisted: dict[str, bool] = dict(table.get("insisted", {}))
            # Services that show a code and take no face, each with the Unix time at which its trial began.
            self.trials = {name: float(began) for name, began in dict(table.get("trials", {})).items()}
            self.socket = str(table.get("socket", ""))
            self.daemon_uid = int(table.get("daemon_uid", 0))
            self.device = str(table.get("device", ""))  # a paired one, instead of the socket
        except (TypeError, ValueError):
            raise SettingsError(f"{path} is malformed; remove it, and run: knownface login map") from None

    def person_of(self, uid: int) -> str | None:
        import pwd  # not on Windows

        try:
            return self.accounts.get(pwd.getpwuid(uid).pw_name)
        except KeyError:
            return None

    def pairing_file(self, account: str) -> str:
        return os.path.join(os.path.dirname(self.path), f"pairing-{account}.bin")


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            for status in (os.fstat(file.fileno()), os.stat(os.path.dirname(os.path.abspath(path)))):
                if status.st_uid not in (0, os.geteuid()) or status.st_mode & 0o022:
                    raise SettingsError(f"others can change {path}; make it and its folder root's, with go-w")
            return tomllib.load(file)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read {path} ({error}); remove it, and run: knownface login map") from None
