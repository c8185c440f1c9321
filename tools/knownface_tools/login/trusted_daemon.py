"""The daemon that a workstation trusts: on this computer's socket, or on a paired device."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from knownface.base.errors import RefusedError, SettingsError
from knownface.commands.accounts import Login
from knownface.ipc.client import call

# Given a prompt's kind and its words. Returns once the person can perceive it, and raises if they cannot.
Show = Callable[[str, str], None]


class TrustedDaemon:
    def __init__(self, login: Login, account: str) -> None:
        if account not in login.accounts:
            raise SettingsError(f"no face is mapped to {account}; run: sudo knownface login map {account} NAME")
        self.account, self.person = account, login.accounts[account]
        self.login_file = login.path
        self._call: Callable[[dict[str, Any], Callable[[dict[str, Any]], None], float], dict[str, Any]]
        if login.device:
            from knownface_tools.login.paired import PairedDevice

            self._call = PairedDevice(login, account).call
        else:  # the kernel vouches for who is at the other end of the socket
            self._call = partial(call, login.socket, owners=(0, login.daemon_uid))

    def presence(self, timeout_s: float = 2.0) -> dict[str, Any]:
        return self._ask({"type": "Presence"}, timeout_s)

    def verify(self, timeout_s: float, show: Show | None, at_screen: bool, hurried: bool = False) -> None:
        """Returns only on proof. Without `show`, no challenge starts unless the device has prompts of its own.

        Away from a login or lock screen it is always the challenge, as any script can start sudo.
        """
        nonce = os.urandom(16).hex()

        def pass_on(step: dict[str, Any]) -> None:
            if show:
                show(step["prompt"], step["text"])
                self._ask({"type": "Shown", "nonce": nonce, "prompt": step["prompt"]})

        request = {"type": "Verify", "who": self.person, "nonce": nonce, "timeout_s": timeout_s, "hurried": hurried}
        request |= {"challenge": not at_screen, "at_screen": at_screen, "display": "confirms" if show else "none"}
        proof = self._call(request, pass_on, timeout_s + 1)
        if (proof.get("type"), proof.get("person"), proof.get("nonce")) != ("verified", self.person, nonce):
            raise RefusedError("the proof answers another question")
        if not at_screen and proof.get("proof") != "challenge":
            raise RefusedError("the proof is weaker than was asked for")
        if Login(self.login_file).accounts.get(self.account) != self.person:
            raise RefusedError(f"that face no longer stands for {self.account}")

    def forgive(self, at_screen: bool = True) -> None:
        """The person has got in another way. Only root is believed for more than their failures at a screen."""
        self._ask({"type": "LoggedIn", "who": self.person, "at_screen": at_screen})

    def _ask(self, request: dict[str, Any], timeout_s: float = 2.0) -> dict[str, Any]:
        return self._call(request, lambda _: None, timeout_s)
