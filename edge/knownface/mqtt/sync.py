"""Catching up from retained records, and reporting how far that has got."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from knownface.base.errors import RefusedError, RemovedError
from knownface.base.messages import Caller
from knownface.commands.access import SetDoor
from knownface.commands.batch import Batch, open_batch
from knownface.commands.people import Remove
from knownface.commands.request import Changed, Context, cause_of
from knownface.gallery import changes
from knownface.gallery.records import Group, Ledger, Listed, Receipt
from knownface.gallery.store import Store
from knownface.gallery.withdrawals import HERE, Author, ConflictError, departed
from knownface.mqtt.messages import MAX_WAITING, Parcel, PersonRecord, Roster, Stamp

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Delivery:
    key: str
    caller: Caller
    record: Parcel | PersonRecord

    @property
    def last(self) -> int:
        return self.record.last if isinstance(self.record, Parcel) else max(v for v, _ in self.record.changes)

    @property
    def place(self) -> tuple[str, int, int | str]:
        """The same for a record that comes again, unless it now has less to wait for."""
        return self.key, self.last, self.record.after if isinstance(self.record, Parcel) else self.record.person

    @property
    def removes(self) -> bool:
        return isinstance(self.record, PersonRecord) and any(isinstance(c, Remove) for _, c in self.record.changes)


class Sync:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._details: dict[str, dict[int, Changed | str]] = {}  # not stored, as they hold names
        self._people: dict[str, Listed] = {}
        self._groups: dict[str, Group] = {}
        self._ledger = Ledger()
        self._removed: set[str] = set()

    def refresh(self) -> None:
        gallery = self._store.read()
        before, self._people = self._people, {person.id: Listed.of(person) for person in gallery.people}
        self._ledger, self._groups, self._removed = gallery.ledger, gallery.groups, set(gallery.removed)
        gone = [repr(listed.name) for person, listed in before.items() if person in self._removed]

        def is_kept(detail: Changed | str) -> bool:
            if isinstance(detail, Changed):
                return detail.person not in self._removed
            return not any(name in detail for name in gone)

        for key, details in self._details.items():
            receipts = self._ledger.receipts.get(key, {})
            self._details[key] = {v: detail for v, detail in details.items() if v in receipts and is_kept(detail)}

    def is_news(self, delivery: Delivery) -> bool:
        """Cheap enough to ask of every message, so that replays cause no work."""
        if isinstance(record := delivery.record, Parcel):
            return record.last > self._ledger.reached.get(delivery.key, 0)
        if delivery.removes:
            return record.person not in self._removed
        return delivery.last > self._ledger.format_1.get(f"{delivery.key}/{record.person}", 0)

    def catch_up(self, deliveries: Sequence[Delivery]) -> None:
        """One write for them all. A parcel whose forerunner has not come is left as news."""
        if not any(self.is_news(one) and _is_due(self._ledger, one) for one in deliveries):
            return
        details: dict[str, dict[int, Changed | str]] = {}
        with open_batch(self._store) as batch:
            batch.worth_writing = True  # so that not even a refused change can come again
            for delivery in sorted(deliveries, key=lambda one: (isinstance(one.record, Parcel), one.last)):
                if isinstance(delivery.record, PersonRecord):
                    self._take_record(batch, delivery, delivery.record)
                elif _is_due(batch.gallery.ledger, delivery):
                    details.setdefault(delivery.key, {}).update(self._take_parcel(batch, delivery, delivery.record))
        for key, new in details.items():
            self._details.setdefault(key, {}).update(new)
        self.refresh()

    def roster(self, key: str, stamp: Stamp) -> Roster:
        ledger, settings = self._ledger, self._store.home.settings
        mine = ledger.receipts.get(key, {}), self._details.get(key, {})
        held = settings.profile, settings.paper, self._people, self._groups
        return Roster(*held, stamp, ledger.edition, ledger.reached, *mine, sorted(departed(ledger)))

    def _take_parcel(self, batch: Batch, delivery: Delivery, parcel: Parcel) -> dict[int, Changed | str]:
        ledger, key = batch.gallery.ledger, delivery.key
        if parcel.last <= ledger.reached.get(key, 0):
            return {}
        receipts, details = ledger.receipts.get(key, {}) if parcel.after else {}, dict[int, Changed | str]()
        for version, change in parcel.changes:
            if ledger.reached.get(key, 0) < version <= parcel.last:
                author = Author(key, version, parcel.first, None if change.seen is None else change.seen.get(HERE, {}))
                result = batch.apply(change, Context(self._store, delivery.caller, author=author))
                receipts[version], ledger.reached[key] = _receipt(result), version
                details[version] = result if isinstance(result, Changed) else str(result)
                if isinstance(result, RefusedError):
                    log.warning("refused a change from key %s: %s: %s", key, change.verb, cause_of(result))
        ledger.reached[key], ledger.receipts[key] = parcel.last, dict(list(receipts.items())[-MAX_WAITING:])
        return details

    def _take_record(self, batch: Batch, delivery: Delivery, record: PersonRecord) -> None:
        """Only what takes access away. A companion of format 1 sends the rest again once it is upgraded."""
        gallery, place = batch.gallery, f"{delivery.key}/{record.person}"
        context = Context(self._store, delivery.caller, author=batch.at_device(seen=None))
        if delivery.removes:  # however old it is
            if gallery.get(record.person):
                batch.apply(Remove(record.person), context)
            changes.remove(gallery, record.person)
            return
        for version, change in record.changes:
            if version > gallery.ledger.format_1.get(place, 0):
                gallery.ledger.format_1[place] = version
                if isinstance(change, SetDoor):
                    batch.apply(change, context)


def _is_due(ledger: Ledger, delivery: Delivery) -> bool:
    return not isinstance(delivery.record, Parcel) or delivery.record.after <= ledger.reached.get(delivery.key, 0)


def _receipt(result: Changed | RefusedError) -> Receipt:
    if isinstance(result, Changed):
        return Receipt(result.person)
    if isinstance(result, ConflictError):
        return Receipt("", cause_of(result), "conflict")
    return Receipt("", cause_of(result), "removed" if isinstance(result, RemovedError) else "", result.code)
