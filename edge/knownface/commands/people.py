"""Requests about people who are enrolled."""

import msgspec

from knownface.base.errors import RefusedError
from knownface.base.messages import PersonId, Text
from knownface.commands.log import ReadLog
from knownface.commands.request import Changed, ChangeTo, Context, Request
from knownface.gallery import changes, corrections, names, reports
from knownface.gallery.records import FaceSamples, Gallery, is_id
from knownface.gallery.reports import PersonDetails, PersonSummary
from knownface.gallery.withdrawals import removed, renamed

_EXPORTED = 2000  # entries of the log; `log --person` gives them all


class People(msgspec.Struct, frozen=True):
    people: list[PersonSummary]


class ListPeople(Request[People], frozen=True):
    def run(self, context: Context) -> People:
        return People(reports.people(context.store.read(), context.store.profile))


class Show(Request[PersonDetails], frozen=True):
    who: Text
    with_templates: bool = False  # and their entries in the log: all that is stored about them

    def run(self, context: Context) -> PersonDetails:
        gallery = context.store.read()
        details = reports.details(gallery, context.store.profile, gallery.find(self.who), self.with_templates)
        if self.with_templates:
            details.log = ReadLog(_EXPORTED, who=details.person).run(context).entries
        return details


class Found(msgspec.Struct, frozen=True):
    person: str


class Lookup(Request[Found], frozen=True):
    """A name's id, which is all that a workstation may learn of the gallery."""

    who: Text
    role = "workstation"

    def run(self, context: Context) -> Found:
        return Found(context.store.read().find(self.who).id)


class Rename(ChangeTo, frozen=True):
    name: Text

    def check(self) -> None:
        names.clean(self.name)

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        before = (person := gallery.find(self.who)).name
        changes.rename(gallery, person, self.name)
        if names.key(before) != names.key(person.name):
            context.author.withdraw(gallery.ledger, renamed(before))
        return Changed.of(person)


class Renumber(ChangeTo, frozen=True):
    """Give someone who was enrolled separately the id that they have on the other devices."""

    id: PersonId

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        changes.renumber(gallery, person := gallery.find(self.who), self.id)
        return Changed.of(person)


class Remove(ChangeTo, frozen=True):
    denies = True

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        try:
            person = self.denied(gallery, context)
        except RefusedError:
            context.author.withdraw(gallery.ledger, removed(self.called or self.who))
            changes.remove(gallery, *filter(is_id, [self.who]))
            raise
        context.author.withdraw(gallery.ledger, removed(person.name))
        changes.remove(gallery, *filter(is_id, [self.who] if self.called else []), *person.former_ids, person.id)
        corrections.forget_name(gallery, person.name)
        return Changed.of(person)


class RemoveSample(ChangeTo, frozen=True):
    sample: Text

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        changes.remove_sample(person := gallery.find(self.who), self.sample, context.store.profile)
        return Changed.of(person)


class Refute(ChangeTo, frozen=True):
    """This face is not that person."""

    looks: FaceSamples
    force: bool = False
    verb = "correct"

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        person, profile = gallery.find(self.who), context.store.profile
        templates = changes.templates_of(self.looks, profile)
        correction = corrections.refute(person, templates, self.looks.origins[0], profile, self.force)
        return Changed.of(person, notes=[f"this is correction {correction.id}, which --undo takes back"])


class UndoCorrection(ChangeTo, frozen=True):
    correction: Text

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        corrections.undo(person := gallery.find(self.who), self.correction)
        return Changed.of(person)
