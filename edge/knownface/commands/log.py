"""The request that reads the audit log, a page at a time."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface.base.messages import Text
from knownface.base.times import when
from knownface.commands.request import Context, Request
from knownface.gallery.records import Gallery, Person

_PAGE_ENTRIES = 3000
_PAGE_BYTES = 700_000  # a message may have 1 MiB

_Number = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class LogEntry(msgspec.Struct, frozen=True, gc=False):
    time: str
    what: str
    person: str | None
    detail: str
    name: str | None
    by: str | None
    reason: str | None
    nearest: str | None  # a name
    distance: float | None
    clock_set: bool  # else `time` may be wrong


class Log(msgspec.Struct, frozen=True):
    entries: list[LogEntry]  # oldest first
    before: int | None  # what to ask with for older entries, if there are any


class ReadLog(Request[Log], frozen=True):
    """The latest entries that pass every filter: `count` of them, or as many as fit in a reply."""

    count: Annotated[int, Meta(ge=1)] = 50
    since: _Number | None = None  # Unix time
    until: _Number | None = None  # the first second that is left out
    who: Text | None = None  # a name, or an id, which may be a removed person's
    what: Annotated[list[Text], Meta(max_length=32)] = msgspec.field(default_factory=list)
    before: _Number | None = None

    def run(self, context: Context) -> Log:
        log, gallery = AuditLog(context.store.home.folder), context.store.read()
        people = [] if self.who is None else [self.who] if self.who in gallery.removed else _ids(gallery.find(self.who))
        count = min(self.count, _PAGE_ENTRIES)
        found = log.latest(
            count + 1, before=self.before, since=self.since, until=self.until, people=people, what=self.what
        )
        page = _named([entry for _, entry in found[:count]], gallery, context.store.home.settings.door.trust_clock)
        while len(msgspec.msgpack.encode(page)) > _PAGE_BYTES:
            del page[len(page) * 2 // 3 :]
        return Log(page[::-1], found[len(page) - 1][0] if len(found) > len(page) else None)


def _ids(person: Person) -> list[str]:
    return [person.id, *person.former_ids]


def _named(entries: Sequence[Entry], gallery: Gallery, trust_clock: bool) -> list[LogEntry]:
    names = {None: None} | {id: person.name for person in gallery.people for id in _ids(person)}
    return [
        LogEntry(
            when(entry.time),
            entry.what,
            entry.person,
            entry.detail,
            names.get(entry.person, "(removed)"),
            entry.by,
            entry.reason,
            names.get(entry.nearest, "(removed)"),
            entry.distance,
            trust_clock or bool(entry.clock_set),
        )
        for entry in entries
    ]
