"""The request that reads the audit log."""

from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.audit.journal import journal_file
from knownface.base.times import when
from knownface.commands.request import Context, Request
from knownface.gallery.records import Gallery
from knownface.gallery.store import Store


class LogEntry(msgspec.Struct, frozen=True):
    time: str
    what: str
    person: str | None
    detail: str
    name: str | None


class Log(msgspec.Struct, frozen=True):
    entries: list[LogEntry]


class ReadLog(Request[Log], frozen=True):
    count: Annotated[int, Meta(ge=1)] = 50

    def run(self, context: Context) -> Log:
        return Log(log_entries(context.store, context.store.read())[-self.count :])


def log_entries(store: Store, gallery: Gallery) -> list[LogEntry]:
    names = {None: None} | {person.id: person.name for person in gallery.people}
    return [
        LogEntry(when(entry.time), entry.what, entry.person, entry.detail, names.get(entry.person, "(removed)"))
        for entry in journal_file(store.home.folder).read().entries
    ]
