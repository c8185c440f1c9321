"""Writing login.toml."""

import json
import os
import pwd
from pathlib import Path

from knownface.base.errors import RefusedError
from knownface.base.files import Record, write_atomically
from knownface.base.home import Home
from knownface.client.state import Companion, Peer
from knownface.commands.accounts import Login

_FIRST_ORDINARY_UID = 1000


def find_account(account: str) -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(account)
    except KeyError:
        raise RefusedError(f"there is no account called {account!r} on this computer; check its spelling") from None


def trust_home(login: Login, home: Home) -> None:
    owner = home.folder.stat()
    if owner.st_uid >= _FIRST_ORDINARY_UID or owner.st_mode & 0o022:
        raise RefusedError(
            f"an ordinary user can change the gallery in {home.folder}, so login cannot trust it; "
            "install knownface as a system service first (docs/install.md)"
        )
    _check_same(login, "")
    login.device, login.socket, login.daemon_uid = "", home.socket, owner.st_uid


def trust_device(login: Login, account: str, device: str, companion: Companion) -> None:
    """Lockers run the helper as the user, so each account gets a copy of the pairing that it can read."""
    peer = companion.devices[device]
    if any(other.role != "workstation" for other in companion.devices.values()):
        raise RefusedError(
            "this key has the admin role, and every mapped account could use it; "
            "pair with a --role workstation code, in a KNOWNFACE_HOME that has no admin pairing"
        )
    _check_same(login, device)
    login.device, login.socket = device, ""
    path = Path(login.pairing_file(account))
    pairing = Companion(companion.seed_for(device), devices={device: Peer(peer.key, peer.role, peer.route)})
    Record(path, Companion).write(pairing)
    os.chown(path, -1, find_account(account).pw_gid)
    path.chmod(0o640)


def _check_same(login: Login, device: str) -> None:
    if login.accounts and login.device != device:
        raise RefusedError(f"login trusts {login.device or 'the local daemon'}; first unmap every account")


def save(login: Login) -> None:
    keys = {"socket": login.socket, "daemon_uid": login.daemon_uid, "device": login.device, "services": login.services}
    lines = ["# Written by: knownface login", *(f"{key} = {_toml(value)}" for key, value in keys.items())]
    for name, table in (("accounts", login.accounts), ("insisted", login.insisted), ("trials", login.trials)):
        if table:
            lines += ["", f"[{name}]", *(f"{_toml(key)} = {_toml(value)}" for key, value in table.items())]
    write_atomically(Path(login.path), "\n".join(lines).encode() + b"\n", mode=0o644)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
