"""The signature on a `verified` event."""

from typing import Any

from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

from knownface.base.errors import RefusedError
from knownface.keys.envelope import Identity

_SIGNED = ("type", "device", "boot", "seq", "person", "name", "proof", "nonce")


def _statement(event: dict[str, Any]) -> bytes:
    return "\n".join(["knownface", *(str(event.get(key, "")) for key in _SIGNED)]).encode()


def signed(event: dict[str, Any], identity: Identity) -> dict[str, Any]:
    return event | {"signature": identity.sign(_statement(event)).hex()}


def check_signature(event: dict[str, Any], device_key: bytes) -> None:
    """The signature shows who made the event. Only a nonce of your own, used once, shows that it is fresh."""
    try:
        VerifyKey(device_key).verify(_statement(event), bytes.fromhex(event.get("signature", "")))
    except (CryptoError, ValueError, TypeError):
        raise RefusedError("the proof is not signed by the paired device") from None
