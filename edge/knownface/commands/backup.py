"""Requests that read a gallery out, and put one back."""

from knownface.base.messages import PersonId, Text
from knownface.commands.request import Change, Changed, Context, Done, Request
from knownface.gallery import changes
from knownface.gallery.records import Calibration, Gallery, Person

_PAGE_BYTES = 400_000


class Backup(Request[Gallery], frozen=True):
    """A page of people, in the order of their ids. The last page has no people, and everything else."""

    after: Text = ""
    one_device = "a backup is of one device"

    def run(self, context: Context) -> Gallery:
        gallery = context.store.read()
        page, size = Gallery(gallery.signature), 0
        for person in sorted(gallery.people, key=lambda person: person.id):
            if person.id > self.after and size < _PAGE_BYTES:
                page.people.append(person)
                size += len(person.templates)
        if not page.people:
            page.removed, page.calibration = gallery.removed, gallery.calibration
        return page


class Restore(Change, frozen=True):
    """One person from a backup."""

    signature: Text
    person: Person

    @property
    def about(self) -> str:
        return self.person.id

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        return Changed.of(changes.restore(gallery, context.store, self.signature, self.person))


class Adopt(Request[Done], frozen=True):
    """The rest of a backup."""

    removed: list[PersonId]
    calibration: Calibration | None
    patience_s = 60.0

    def run(self, context: Context) -> Done:
        with context.store.edit() as gallery:
            present = {person.id for person in gallery.people}  # removed from another device only
            changes.remove(gallery, *(person for person in self.removed if person not in present))
            gallery.calibration = gallery.calibration or self.calibration
        return Done()
