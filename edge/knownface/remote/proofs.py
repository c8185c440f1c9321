"""The signature on a `verified` event."""

import secrets
from typing import Any

from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

from knownface.errors import RefusedError
from knownface.remote.envelope import Identity

_SIGNED = ("type", "device", "boot", "seq", "person", "name", "proof", "nonce")


def _statement(event: dict[str, Any]) -> bytes:
    return "\n".join(["knownface", *(str(event.get(key, "")) for key in _SIGNED)]).encode()


def signed(event: dict[str, Any], identity: Identity) -> dict[str, Any]:
    return event | {"signature": identity.sign(_statement(event)).hex()}


class Expectation:
    """One wish for proof of one person. Its nonce is new, so no earlier event can meet it, and it is met once."""

    def __init__(self, device_key: bytes, person: str) -> None:
        self.nonce = secrets.token_hex(16)
        self._key = VerifyKey(device_key)
        self._person = person
        self._met = False

    def check(self, event: dict[str, Any]) -> None:
        try:
            self._key.verify(_statement(event), bytes.fromhex(event.get("signature", "")))
        except (CryptoError, ValueError, TypeError):
            raise RefusedError("the proof is not signed by the paired device") from None
        if self._met or (event.get("type"), event.get("person"), event.get("nonce")) != (
            "verified",
            self._person,
            self.nonce,
        ):
            raise RefusedError("the proof answers another question, or has been used")
        self._met = True
