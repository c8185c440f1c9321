"""Catching up from retained records, and reporting how far that has got."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from knownface.base.errors import RefusedError
from knownface.base.messages import Caller
from knownface.commands.request import Changed, Context
from knownface.gallery import changes
from knownface.gallery.records import Gallery
from knownface.gallery.records import _Format1Ledger as Ledger
from knownface.gallery.store import Store
from knownface.gallery.withdrawals import Author
from knownface.mqtt.messages import PersonRecord, Roster

log = logging.getLogger(__name__)

_MAX_LEDGER = 4000


@dataclass(frozen=True)
class Delivery:
    key: str
    caller: Caller
    record: PersonRecord

    @property
    def removes(self) -> bool:
        return self.record.removes


class Sync:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._errors: dict[str, dict[str, str]] = {}  # not stored, as they can hold names
        self._replies: dict[str, dict[str, Changed]] = {}  # likewise
        self._people: dict[str, tuple[str, int]] = {}
        self._ledgers: dict[str, Ledger] = {}
        self._removed: set[str] = set()

    def refresh(self) -> None:
        gallery = self._store.read()
        if not self._people.keys() <= {person.id for person in gallery.people}:
            self._errors.clear()
            self._replies.clear()
        self._people = {person.id: (person.name, len(person.samples)) for person in gallery.people}
        self._ledgers, self._removed = gallery.format_1_ledgers, set(gallery.removed)

    def is_news(self, delivery: Delivery) -> bool:
        """Cheap enough to ask of every message, so that replays cause no work."""
        person = delivery.record.person
        if delivery.removes and person not in self._removed:
            return True
        return delivery.record.changes[-1][0] > _reached(self._ledgers.get(delivery.key, Ledger()), person)

    def catch_up(self, deliveries: Sequence[Delivery]) -> None:
        """One write for them all. Removals go first, to free their names and places."""
        with self._store.edit() as gallery:
            for delivery in sorted(deliveries, key=lambda d: (not d.removes, d.record.changes[0][0])):
                self._apply(gallery, delivery)
        self.refresh()

    def roster(self, key: str) -> Roster:
        ledger, settings = self._ledgers.get(key, Ledger()), self._store.home.settings
        errors, replies = self._errors.get(key, {}), self._replies.get(key, {})
        return Roster(settings.profile, settings.paper, self._people, ledger.versions, ledger.floor, errors, replies)

    def _apply(self, gallery: Gallery, delivery: Delivery) -> None:
        ledger, person = gallery.format_1_ledgers.setdefault(delivery.key, Ledger()), delivery.record.person
        errors, reached = self._errors.setdefault(delivery.key, {}), _reached(ledger, person)
        fresh = [(version, change) for version, change in delivery.record.changes if version > reached]
        replies = self._replies.setdefault(delivery.key, {})
        errors.pop(person, None)
        replies.pop(person, None)
        if delivery.removes:  # however old it is
            changes.remove(gallery, person)
        for _, change in () if delivery.removes else fresh:
            try:
                change.check()
                replies[person] = change.apply(
                    gallery, Context(self._store, delivery.caller, author=Author(seen=gallery.ledger.reached))
                )
            except RefusedError as error:
                errors[person] = str(error)
                log.warning("refused a change from %s: %s", delivery.caller.name, error)
        if fresh:
            ledger.versions[person] = max(version for version, _ in fresh), person not in errors
        if len(ledger.versions) > _MAX_LEDGER:
            oldest = min(ledger.versions, key=ledger.versions.__getitem__)
            ledger.floor = max(ledger.floor, ledger.versions.pop(oldest)[0])
            errors.pop(oldest, None)
            replies.pop(oldest, None)


def _reached(ledger: Ledger, person: str) -> int:
    return ledger.versions.get(person, (ledger.floor, True))[0]
