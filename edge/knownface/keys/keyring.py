"""The device's own key, the keys that are paired with it, and the invitations that are open."""

import hashlib
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox
from nacl.signing import VerifyKey

from knownface.base.errors import RefusedError, StorageError
from knownface.base.messages import Caller, Message, Role
from knownface.keys.envelope import Identity, decode, key_id
from knownface.keys.records import Invitation, Keys, Paired, boot, keys_file

MAX_KEYS = 64
_MAX_INVITATIONS = 8

PublicKey = Annotated[bytes, Meta(min_length=32, max_length=32)]


class PairRequest(Message, frozen=True):
    key: PublicKey
    label: Annotated[str, Meta(max_length=80)]


class PairReply(Message, frozen=True):
    requester: PublicKey
    key: PublicKey
    role: Role
    ca: str  # the certificates by which the device trusts its broker; empty for the system's


def pairing_box(secret: bytes) -> SecretBox:
    return SecretBox(hashlib.sha256(b"knownface pairing" + secret).digest())


class Keyring:
    def __init__(self, folder: Path) -> None:
        self.file = keys_file(folder)
        self._stamp: tuple[int, ...] | None = None
        self._keys = Keys()
        self._new_seed = secrets.token_bytes(32)

    @property
    def keys(self) -> Keys:
        """As they are on disk now, so that a revoked key stops working with the next message."""
        if (stamp := self.file.stamp()) != self._stamp:
            self._keys, self._stamp = self.file.read(), stamp
        return self._keys

    def identity(self) -> Identity:
        """A new key that cannot be saved, as in a read-only home, serves until it can."""
        if not self.keys.seed:
            with suppress(StorageError), self.file.edit() as keys:
                keys.seed = keys.seed or self._new_seed
        return Identity(self.keys.seed or self._new_seed)

    def caller(self, key: bytes) -> Caller | None:
        paired = next((paired for paired in self.keys.paired if paired.key == key), None)
        return Caller(paired.role, f"key {key_id(key)} ({paired.label})") if paired else None

    def invite(self, role: Role) -> bytes:
        invitation = Invitation(secrets.token_bytes(16), role, boot(), time.monotonic())
        with self.file.edit() as keys:
            keys.invitations = [*filter(Invitation.is_open, keys.invitations), invitation][-_MAX_INVITATIONS:]
        return invitation.secret

    def accept(self, sealed: bytes, ca: str) -> bytes:
        """Pair whoever holds an open invitation's secret, use the invitation up, and give the reply."""
        for invitation in filter(Invitation.is_open, self.keys.invitations if len(sealed) < 1024 else ()):
            box = pairing_box(invitation.secret)
            try:
                request: PairRequest = decode(box.decrypt(sealed), PairRequest)
                VerifyKey(request.key).to_curve25519_public_key()
            except CryptoError:
                continue
            label = "".join(filter(str.isprintable, request.label))
            with self.file.edit() as keys:
                others = [paired for paired in keys.paired if paired.key != request.key]
                if len(others) >= MAX_KEYS:
                    raise RefusedError(f"{MAX_KEYS} keys are paired already; revoke one")
                keys.invitations = [other for other in keys.invitations if other != invitation]
                keys.paired = [*others, Paired(request.key, invitation.role, label, int(time.time()))]
            reply = PairReply(request.key, self.identity().public, invitation.role, ca)
            return bytes(box.encrypt(msgspec.msgpack.encode(reply)))
        raise RefusedError("the pairing code is wrong, used or expired; make a new one with: knownface pairing-code")

    def revoke(self, wanted: str) -> None:
        with self.file.edit() as keys:
            kept = [paired for paired in keys.paired if key_id(paired.key) != wanted]
            if len(kept) == len(keys.paired):
                raise RefusedError(f"no paired key has the id {wanted!r}; see: knownface keys list")
            keys.paired = kept
