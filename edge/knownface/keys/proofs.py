"""The signature on a `verified` event."""

from msgspec.structs import replace
from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

from knownface.base.errors import RefusedError
from knownface.base.state import DaemonEvent
from knownface.keys.envelope import Identity

_SIGNED = ("type", "device", "boot", "seq", "person", "name", "proof", "nonce")


def _statement(event: DaemonEvent) -> bytes:
    return "\n".join(["knownface", *(str(getattr(event, key) or "") for key in _SIGNED)]).encode()


def signed(event: DaemonEvent, identity: Identity) -> DaemonEvent:
    return replace(event, signature=identity.sign(_statement(event)).hex())


def check_signature(event: DaemonEvent, device_key: bytes) -> None:
    """The signature shows who made the event. Only a nonce of your own, used once, shows that it is fresh."""
    try:
        VerifyKey(device_key).verify(_statement(event), bytes.fromhex(event.signature or ""))
    except (CryptoError, ValueError):
        raise RefusedError("the proof is not signed by the paired device") from None
