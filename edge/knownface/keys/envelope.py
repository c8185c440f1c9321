"""A message from one key to another: a NaCl box, signed with Ed25519."""

import hashlib
from collections.abc import Callable
from typing import Any, Literal

import msgspec
from nacl.exceptions import CryptoError
from nacl.public import Box
from nacl.signing import SigningKey, VerifyKey

from knownface.base.errors import RefusedError

MAX_BYTES = 1 << 20
_MAGIC = b"kf1"
_SIGNATURE, _KEY = 64, 32


class StrangerError(RefusedError):
    """The two ends of a message are not paired."""

    def __init__(self, code: Literal["replaced", "revoked"], message: str, sender: bytes) -> None:
        super().__init__(message)
        self.code, self.sender = code, sender


def key_id(public: bytes) -> str:
    return hashlib.sha256(public).hexdigest()[:16]


def digest(message: bytes) -> str:
    """Names a message in a refusal."""
    return hashlib.sha256(message[:256]).hexdigest()[:16]


def decode(data: bytes, kind: Any) -> Any:
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise RefusedError(f"malformed message ({str(error)[:100]}); use the same release on both sides") from None


class Identity:
    def __init__(self, seed: bytes) -> None:
        self._key = SigningKey(seed)
        self.public = bytes(self._key.verify_key)
        self.id = key_id(self.public)

    def sign(self, data: bytes) -> bytes:
        return self._key.sign(data).signature

    def seal(self, recipient: bytes, message: object) -> bytes:
        """The layout is: signature, magic, sender, recipient, box."""
        body = _MAGIC + self.public + recipient + self._box(recipient).encrypt(msgspec.msgpack.encode(message))
        if _SIGNATURE + len(body) > MAX_BYTES:
            raise RefusedError(f"the message would be over {MAX_BYTES >> 20} MiB; send less at a time")
        return self.sign(body) + body

    def open(self, sealed: bytes, kind: Any, trusts: Callable[[bytes], bool]) -> tuple[bytes, Any]:
        """The sender and their message. The cheapest checks come first, and nothing unsigned is parsed."""
        if len(sealed) > MAX_BYTES:
            raise RefusedError(f"oversized message (the limit is {MAX_BYTES >> 20} MiB)")
        body = sealed[_SIGNATURE:]
        header, box = body[len(_MAGIC) : len(_MAGIC) + 2 * _KEY], body[len(_MAGIC) + 2 * _KEY :]
        sender, recipient = header[:_KEY], header[_KEY:]
        if not body.startswith(_MAGIC) or not box:
            raise RefusedError("malformed or unsigned message")
        if recipient != self.public:
            raise StrangerError(
                "replaced", "the message is for another device; pair again if this one was replaced", sender
            )
        if not trusts(sender):
            raise StrangerError("revoked", "the sender's key is not paired, or was revoked; pair again", sender)
        try:
            VerifyKey(sender).verify(sealed)
            return sender, decode(self._box(sender).decrypt(box), kind)
        except CryptoError:
            raise RefusedError("bad signature") from None

    def _box(self, other: bytes) -> Box:
        return Box(self._key.to_curve25519_private_key(), VerifyKey(other).to_curve25519_public_key())
