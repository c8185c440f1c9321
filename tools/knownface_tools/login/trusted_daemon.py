"""The daemon that a workstation trusts: on this computer's socket, or on a paired device."""

import os
from collections.abc import Callable
from typing import Any

from knownface.base.errors import RefusedError, SettingsError
from knownface.commands.accounts import Login
from knownface.ipc.client import call


class TrustedDaemon:
    """On this computer. The kernel vouches for who is at the other end of the socket."""

    def __init__(self, login: Login, account: str) -> None:
        self.person = login.accounts[account]
        self._login = login

    def presence(self) -> dict[str, Any]:
        return self._call({"type": "Presence"}, lambda _: None, 2.0)

    def verify(self, timeout_s: float, challenge: bool, show: Callable[[str], None]) -> None:
        """Returns only on proof."""
        nonce = os.urandom(16).hex()
        request = {"type": "Verify", "who": self.person, "nonce": nonce, "timeout_s": timeout_s, "challenge": challenge}
        proof = self._call(request, lambda step: show(step["text"]), timeout_s + 1)
        if (proof.get("type"), proof.get("person"), proof.get("nonce")) != ("verified", self.person, nonce):
            raise RefusedError("the proof answers another question")
        if challenge and proof.get("proof") != "challenge":
            raise RefusedError("the proof is weaker than was asked for")

    def _call(
        self, request: dict[str, Any], progress: Callable[[dict[str, Any]], None], timeout_s: float
    ) -> dict[str, Any]:
        return call(self._login.socket, request, progress, timeout_s, owners=(0, self._login.daemon_uid))


def open_trusted_daemon(login: Login, account: str) -> TrustedDaemon:
    if account not in login.accounts:
        raise SettingsError(f"no face is mapped to {account}; run: sudo knownface login map {account} NAME")
    if login.device:
        from knownface_tools.login.paired import PairedDaemon

        return PairedDaemon(login, account)
    return TrustedDaemon(login, account)
