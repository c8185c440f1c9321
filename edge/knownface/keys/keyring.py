"""The device's own key, the keys that are paired with it, and the invitations that are open."""

import hashlib
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox
from nacl.signing import VerifyKey

from knownface.base.errors import RefusedError, StorageError
from knownface.base.messages import Caller, Message, Role
from knownface.keys.envelope import Identity, decode, key_id
from knownface.keys.records import MAX_LABEL, Invitation, Keys, Paired, boot, keys_file

MAX_KEYS = 64
_MAX_INVITATIONS = 8
_MAX_REVOKED = 1000

PublicKey = Annotated[bytes, Meta(min_length=32, max_length=32)]


class PairRequest(Message, frozen=True):
    key: PublicKey
    spare: PublicKey  # paired instead if `key` was revoked, as whoever it was revoked for may still have it
    label: Annotated[str, Meta(max_length=MAX_LABEL)]


class PairReply(Message, frozen=True):
    requester: PublicKey  # the key that was paired
    key: PublicKey
    role: Role
    ca: str  # the certificates by which the device trusts its broker; empty for the system's


def pairing_box(secret: bytes) -> SecretBox:
    return SecretBox(hashlib.sha256(b"knownface pairing" + secret).digest())


def describe(paired: Paired) -> str:
    return f"key {key_id(paired.key)} ({paired.label})"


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
        return Caller(paired.role, describe(paired), key=key_id(key)) if paired else None

    def invite(self, role: Role) -> bytes:
        invitation = Invitation(secrets.token_bytes(16), role, boot(), time.monotonic())
        with self.file.edit() as keys:
            keys.invitations = [*filter(Invitation.is_open, keys.invitations), invitation][-_MAX_INVITATIONS:]
        return invitation.secret

    def accept(self, sealed: bytes, ca: str) -> tuple[Paired, bytes]:
        """Pair whoever holds an open invitation's secret, use the invitation up, and give the pairing and the reply."""
        for invitation in filter(Invitation.is_open, self.keys.invitations if len(sealed) < 1024 else ()):
            box = pairing_box(invitation.secret)
            try:
                request: PairRequest = decode(box.decrypt(sealed), PairRequest)
                key = request.spare if request.key in self.keys.revoked else request.key
                VerifyKey(key).to_curve25519_public_key()
            except CryptoError:
                continue
            new = Paired(key, invitation.role, _printable(request.label), int(time.time()))
            with self.file.edit() as keys:
                others = [paired for paired in keys.paired if paired.key != key]
                if len(others) >= MAX_KEYS:
                    raise RefusedError(f"{MAX_KEYS} keys are paired already; revoke one")
                keys.invitations = [other for other in keys.invitations if other != invitation]
                keys.paired = [*others, new]
            reply = PairReply(key, self.identity().public, invitation.role, ca)
            return new, bytes(box.encrypt(msgspec.msgpack.encode(reply)))
        raise RefusedError("the pairing code is wrong, used or expired; make a new one with: knownface pairing-code")

    def revoke(self, wanted: str) -> Paired:
        with self.file.edit() as keys:
            keys.paired.remove(paired := _find(keys, wanted))
            keys.revoked = [*keys.revoked, paired.key][-_MAX_REVOKED:]
        return paired

    def relabel(self, wanted: str, label: str) -> Paired:
        with self.file.edit() as keys:
            place = keys.paired.index(_find(keys, wanted))
            keys.paired[place] = replace(keys.paired[place], label=_printable(label))
        return keys.paired[place]


def _printable(label: str) -> str:
    return "".join(filter(str.isprintable, label)).strip()


def _find(keys: Keys, wanted: str) -> Paired:
    """By id, or by a label that only one key has."""
    found = [paired for paired in keys.paired if key_id(paired.key) == wanted]
    found = found or [paired for paired in keys.paired if paired.label.casefold() == wanted.casefold()]
    if len(found) > 1:
        raise RefusedError(f"{len(found)} keys have the label {wanted!r}; give an id from: knownface keys list")
    if not found:
        raise RefusedError(f"no paired key has the id or label {wanted!r}; see: knownface keys list")
    return found[0]
