"""A gallery in one file, encrypted with a passphrase (Argon2id and a NaCl secret box)."""

import secrets
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
from nacl.exceptions import CryptoError
from nacl.pwhash import argon2id
from nacl.secret import SecretBox

from knownface.base.errors import RefusedError, StorageError
from knownface.client.targets import Outcome, Target
from knownface.commands.access import AllowLogin
from knownface.commands.backup import Adopt, Backup, Restore, RestoreRule
from knownface.commands.request import Change, Changed
from knownface.gallery.access import limit_of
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


def fetch(ask: Callable[[Backup], Gallery], only: list[str] | None = None) -> Gallery:
    """A device's gallery, or only these people of it."""
    people: list[Person] = []
    while (page := ask(Backup(people[-1].id if people else "", only))).people:
        people += page.people
    page.people = people
    return page


def make(target: Target, passphrase: str) -> tuple[bytes, int]:
    """The file's contents, and how many people are in it."""
    if len(passphrase) < _MIN_PASSPHRASE:
        raise RefusedError(f"the passphrase is all that protects a backup; use at least {_MIN_PASSPHRASE} characters")
    # The pages are read one by one, so the backup can only vouch for what was known before the first.
    before = target.ask(Backup(only=[]))[0].result()
    gallery, salt = fetch(lambda page: target.ask(page)[0].result()), secrets.token_bytes(argon2id.SALTBYTES)
    gallery.ledger = before.ledger
    return _HEADER + salt + _box(passphrase, salt).encrypt(msgspec.msgpack.encode(gallery)), len(gallery.people)


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MAX_BYTES)


def unlock(data: bytes, passphrase: str) -> Gallery:
    if not data.startswith((_HEADER, _FIRST_HEADER)):
        raise StorageError("that is not a backup from this knownface or an older one; check the file")
    salt, sealed = data[len(_HEADER) :][: argon2id.SALTBYTES], data[len(_HEADER) + argon2id.SALTBYTES :]
    try:
        gallery: Gallery = decode(_box(passphrase, salt).decrypt(sealed), Gallery)
    except CryptoError:
        raise RefusedError("the passphrase is wrong, or the backup is damaged; nothing was changed") from None
    return gallery


class Restored(NamedTuple):
    name: str
    change: Change  # Adopt, or for a person Restore, RestoreRule or AllowLogin
    outcomes: list[Outcome[Changed]]


def restore(target: Target, backup: Gallery, rules: bool = False, logins: bool = False) -> list[Restored]:
    """Adds the backup's faces to whoever is there. Show `backup.rules()` before asking for `rules` or `logins`.

    Nobody who has been removed comes back, and no access that was taken away after the backup was made.
    """
    if backup.signature != profile_for(target.settings()).signature:
        raise RefusedError(f"the backup is of the profile {backup.signature!r}; restore it to a home of that profile")
    seen = dict.fromkeys(target.seen(), backup.ledger.reached)
    rest = Adopt(backup.removed, backup.calibration, list(backup.groups.values()))
    steps: list[tuple[str, Change]] = [(rest.about, rest)]
    for person in backup.people:
        steps.append((person.name, Restore(backup.signature, person)))
        if rules and person.door:
            limit = limit_of(backup.group(person.group))
            steps.append((person.name, RestoreRule(person.id, person.door, limit, seen=seen)))
        if logins and not person.login_held:
            steps.append((person.name, AllowLogin(person.id, seen=seen)))
    outcomes = target.change([change for _, change in steps])
    return [Restored(*step, row) for step, row in zip(steps, outcomes, strict=True)]
