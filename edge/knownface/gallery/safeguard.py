"""gallery.bin, with a copy of its ledger and rules in keys.bin, so that losing or reverting it undoes nothing."""

import logging
from pathlib import Path

import msgspec

from knownface.base.errors import StorageError
from knownface.base.files import Record
from knownface.door.rules import Rule
from knownface.gallery.records import FORMAT, Calibration, Gallery, Group, Ledger, new_id
from knownface.keys.records import keys_file

log = logging.getLogger(__name__)


class _Access(msgspec.Struct, frozen=True, array_like=True):
    checksum: int
    door: Rule | None
    group: str | None
    login_held: bool
    former_ids: list[str]
    curb: Rule | None = None


class _Edition(msgspec.Struct):
    """The start of a ledger, which is all that most reads need."""

    lineage: str
    edition: int


class _Heading(msgspec.Struct):
    ledger: _Edition


class _Copy(msgspec.Struct):
    """It holds no person's name, and no template."""

    ledger: Ledger
    removed: list[str]
    groups: dict[str, Group]
    calibration: Calibration | None
    people: dict[str, _Access]


class GalleryFile(Record[Gallery]):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "gallery.bin", Gallery, FORMAT)
        self._keys = keys_file(folder)

    def read(self) -> Gallery:
        # In this order, a write between the two makes the gallery the newer, which is how it is anyway.
        saved, gallery = self._keys.read().safeguard, super().read()
        if saved:
            latest, ledger = msgspec.msgpack.decode(saved, type=_Heading).ledger, gallery.ledger
            if latest.lineage != ledger.lineage or latest.edition > ledger.edition:
                _bring_up_to_date(gallery, msgspec.msgpack.decode(saved, type=_Copy))
        return gallery

    def write(self, value: Gallery) -> None:
        """Under `edit`, whose lock covers both files."""
        keys, ledger = self._keys.read(), value.ledger
        people = {p.id: _Access(p.checksum, p.door, p.group, p.login_held, p.former_ids, p.curb) for p in value.people}
        copy = _Copy(ledger, value.removed, value.groups, value.calibration, people)
        if keys.safeguard and msgspec.msgpack.decode(keys.safeguard, type=_Copy) == copy:
            super().write(value)
            return
        ledger.lineage, ledger.edition = ledger.lineage or new_id(), ledger.edition + 1
        super().write(value)
        keys.safeguard = msgspec.msgpack.encode(copy)
        try:
            self._keys.write(keys)
        except StorageError as error:  # the change has happened all the same, and the next one tries again
            log.warning("an older gallery could undo this change: %s", error)


def _bring_up_to_date(gallery: Gallery, copy: _Copy) -> None:
    """Whoever's face is not as it last was gets no access, as a sample of someone else may have come back with it."""
    removed, renumbered = set(copy.removed), {old: new for new, its in copy.people.items() for old in its.former_ids}
    gallery.ledger, gallery.groups, gallery.trained = copy.ledger, copy.groups, None
    gallery.calibration = copy.calibration or gallery.calibration
    gallery.removed = list(dict.fromkeys([*gallery.removed, *copy.removed]))
    gallery.people = [person for person in gallery.people if person.id not in removed]
    for person in gallery.people:
        person.id = renumbered.get(person.id, person.id)
        last = copy.people.get(person.id) or _Access(-1, None, None, True, [])
        same = last.checksum == person.checksum
        person.door, person.login_held = (last.door, last.login_held) if same else (None, True)
        person.group, person.former_ids, person.learned = last.group, last.former_ids, []
        person.curb = last.curb or person.curb
