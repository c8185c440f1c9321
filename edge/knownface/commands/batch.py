"""The one way in which changes are applied, wherever they come from: in order, in one write, and then logged."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import msgspec

from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface.base.errors import RefusedError
from knownface.commands.request import Change, Changed, ChangeTo, Context
from knownface.gallery.records import Gallery, Person
from knownface.gallery.store import Store
from knownface.gallery.withdrawals import DEVICE, HERE, Author


class Batch:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.entries: list[Entry] = []
        self.worth_writing = False
        self._mistaken: set[str] = set()  # whom an enrollment was not of; what follows it is meant for that other face
        # The clock only keeps versions rising if the whole home is put back from an old copy.
        self._version = max(gallery.ledger.reached.get(DEVICE, 0) + 1, time.time_ns() // 1000)

    def at_device(self, seen: dict[str, int] | None) -> Author:
        return Author(DEVICE, self._version, self._version, seen)

    def apply(self, change: Change, context: Context) -> Changed | RefusedError:
        gallery, subject = self.gallery, change.subject(self.gallery)
        before, person = msgspec.msgpack.encode(subject), subject.id if isinstance(subject, Person) else None
        try:
            change.check()
            if isinstance(change, ChangeTo) and not (subject or change.denies):
                raise change.missing(change.who in gallery.removed)
            if person in self._mistaken and isinstance(change, ChangeTo) and change.is_for_new_face:
                raise RefusedError("not applied, as the face that came with it is somebody else's; use another name")
            reply = change.apply(gallery, context)
        except RefusedError as error:
            if person and error.code.startswith(("unlike", "duplicate")):
                self._mistaken.add(person)
            self.entries.append(change.entry(error, person, context.caller))
            return error
        after = gallery.get(reply.person) if reply.person else change.subject(gallery)
        reply = msgspec.structs.replace(reply, changed=msgspec.msgpack.encode(after) != before)
        if isinstance(after, Person):
            reply = msgspec.structs.replace(reply, rule=gallery.rule_of(after), group=after.group)
        if reply.changed or change.denies:  # denying someone who has no rule still stops the grants that are waiting
            self.entries.append(change.entry(reply, reply.person or None, context.caller))
            self.worth_writing = True
        return reply


class _Unchanged(Exception):
    """Leaves an edit without writing."""


@contextmanager
def open_batch(store: Store) -> Iterator[Batch]:
    with suppress(_Unchanged), store.edit() as gallery:
        yield (batch := Batch(gallery))
        if not batch.worth_writing:
            raise _Unchanged
    AuditLog(store.home.folder).record(*batch.entries)


def apply_now(changes: Sequence[Change], context: Context) -> list[Changed | RefusedError]:
    """For an author who is at the device or in touch with it, and so has seen everything unless a change says less."""
    with open_batch(context.store) as batch:
        everything = dict(batch.gallery.ledger.reached)
        authors = (batch.at_device(everything if c.seen is None else c.seen.get(HERE, {})) for c in changes)
        return [batch.apply(c, replace(context, author=author)) for c, author in zip(changes, authors, strict=True)]


def apply_one(change: Change, context: Context) -> Changed:
    (result,) = apply_now([change], context)
    if isinstance(result, RefusedError):
        raise result
    return result
