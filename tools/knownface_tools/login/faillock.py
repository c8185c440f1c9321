"""pam_faillock's lockout, for an unlock that goes through logind and so past PAM.

The faillock command cannot say whether an account is locked out, and can only clear a whole tally. So this reads the
tally itself, which belongs to the account that it counts.
"""

import fcntl
import logging
import struct
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from knownface.base.errors import RefusedError
from knownface_tools.login.faillock_policy import Policy, read_policies
from knownface_tools.login.pam_rules import PamFolders

log = logging.getLogger(__name__)

_ENTRY = struct.Struct("=52sHHQ")
_VALID, _FROM_TERMINAL = 1, 4
# An entry names the caller's terminal, or else its service. Plasma gives no terminal, and GDM gives its greeter's.
_LOCK_SCREENS = ((b"kde", _VALID), (b"gdm-password", _VALID), (b"/dev/tty1", _VALID | _FROM_TERMINAL))


class _Entry(NamedTuple):
    source: bytes
    reserved: int
    status: int
    time: int


class Faillock:
    def __init__(self, folders: PamFolders, account: str) -> None:
        self._folders = folders
        self._account = account
        self._checked: dict[Path, list[_Entry]] = {}  # each tally as the last check found it

    @property
    def in_use(self) -> bool:
        return bool(self._checked)

    def check(self, spare: int = 0) -> None:
        """Refuses if the account is locked out, or would be by `spare` more wrong passwords, or if that is unknown."""
        try:
            policies = read_policies(self._folders, self._account)
            self._checked = {policy.tally: _read(policy.tally) for policy in policies}
        except (OSError, ValueError, struct.error, RefusedError) as error:
            raise RefusedError(
                f"cannot tell whether pam_faillock has locked {self._account} out ({error}); use the password"
            ) from None
        now = int(time.time())
        for policy in policies:
            times = [entry.time for entry in self._checked[policy.tally] if entry.status & _VALID]
            if _locks_out(policy, times, now) or _locks_out(policy, times + [now] * spare, now):
                raise RefusedError(
                    f"pam_faillock has counted too many wrong passwords for {self._account}; "
                    "wait and use the password, or ask an administrator"
                )

    def take_back_closed_prompt(self) -> None:
        """A lock screen that closes at its password prompt makes PAM count one wrong password.

        This removes one entry at most: a lock screen's, made since the last check. Every other entry stays.
        """
        for path, before in self._checked.items():
            try:
                with suppress(FileNotFoundError), path.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX)
                    entries = _unpack(file.read())
                    new = Counter(entries) - Counter(before)
                    if closed := [
                        entry for entry in new if (entry.source.rstrip(b"\0"), entry.status) in _LOCK_SCREENS
                    ]:
                        entries.remove(max(closed, key=lambda entry: entry.time))
                        file.seek(0)
                        file.write(b"".join(_ENTRY.pack(*entry) for entry in entries))
                        file.truncate()
            except (OSError, struct.error) as error:
                log.warning("the unlock may count as a wrong password, as %s cannot be changed: %s", path, error)


def _locks_out(policy: Policy, times: list[int], now: int) -> bool:
    """As in pam_faillock, both the interval and the wait are measured from the latest wrong password."""
    latest = max(times, default=0)
    count = sum(latest - then < policy.interval_s for then in times)
    return 0 < policy.deny <= count and now <= latest + policy.wait_s


def _read(path: Path) -> list[_Entry]:
    with suppress(FileNotFoundError), path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        return _unpack(file.read())
    return []


def _unpack(data: bytes) -> list[_Entry]:
    return [_Entry(*fields) for fields in _ENTRY.iter_unpack(data)]
