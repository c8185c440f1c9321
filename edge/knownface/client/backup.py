"""A gallery in one file, encrypted with a passphrase (Argon2id and a NaCl secret box)."""

import secrets
import unicodedata
from pathlib import Path

import msgspec
from nacl.exceptions import CryptoError
from nacl.pwhash import argon2id
from nacl.secret import SecretBox

from knownface.base.errors import RefusedError, StorageError
from knownface.client.targets import Outcome, Target
from knownface.commands.backup import Adopt, Backup, Restore
from knownface.commands.request import Changed
from knownface.gallery.records import Gallery, Person
from knownface.keys.envelope import decode
from knownface.recognition.presets import profile_for

_HEADER, _FIRST_HEADER = b"knownface backup 2\n", b"knownface backup 1\n"
_MAX_BYTES = 512 << 20
_MIN_PASSPHRASE = 8


def _box(passphrase: str, salt: bytes) -> SecretBox:
    # 64 MiB, so that the smallest Pi can open it.
    secret = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    return SecretBox(argon2id.kdf(SecretBox.KEY_SIZE, secret, salt, opslimit=4, memlimit=64 << 20))


def make(target: Target, passphrase: str) -> tuple[bytes, int]:
    """The file's contents, and how many people are in it."""
    if len(passphrase) < _MIN_PASSPHRASE:
        raise RefusedError(f"the passphrase is all that protects a backup; use at least {_MIN_PASSPHRASE} characters")
    people: list[Person] = []
    while True:
        page = target.ask(Backup(people[-1].id if people else ""))[0].result()
        if not page.people:
            break
        people += page.people
    page.people, salt = people, secrets.token_bytes(argon2id.SALTBYTES)
    return _HEADER + salt + _box(passphrase, salt).encrypt(msgspec.msgpack.encode(page)), len(people)


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MAX_BYTES)


def restore(target: Target, data: bytes, passphrase: str) -> list[tuple[str, list[Outcome[Changed]]]]:
    """Adds the backup's people to whoever is there. Nobody who has been removed comes back."""
    if not data.startswith((_HEADER, _FIRST_HEADER)):
        raise StorageError("that is not a backup from this knownface or an older one; check the file")
    salt, sealed = data[len(_HEADER) :][: argon2id.SALTBYTES], data[len(_HEADER) + argon2id.SALTBYTES :]
    try:
        gallery: Gallery = decode(_box(passphrase, salt).decrypt(sealed), Gallery)
    except CryptoError:
        raise RefusedError("the passphrase is wrong, or the backup is damaged; nothing was changed") from None
    if gallery.signature != profile_for(target.settings()).signature:
        raise RefusedError(f"the backup is of the profile {gallery.signature!r}; restore it to a home of that profile")
    for outcome in target.ask(Adopt(gallery.removed, gallery.calibration)):
        outcome.result()
    outcomes = target.change([Restore(gallery.signature, person) for person in gallery.people])
    return [(person.name, row) for person, row in zip(gallery.people, outcomes, strict=True)]
