"""Requests that read a gallery out, and put one back."""

from typing import Annotated

import msgspec
from msgspec import Meta

from knownface.base.errors import RefusedError
from knownface.base.messages import PersonId, Text
from knownface.commands.request import Change, Changed, ChangeTo, Context, Request
from knownface.door.rules import Rule
from knownface.gallery import access, changes, names
from knownface.gallery.records import Calibration, Gallery, Group, Ledger, Person, Withdrawal
from knownface.gallery.withdrawals import ConflictError

_PAGE_BYTES = 600_000  # a third more once it is in an answer


class Backup(Request[Gallery], frozen=True):
    """A page of people, in the order of their ids. The last page has no people, and everything else."""

    after: Text = ""
    only: list[PersonId] | None = None
    one_device = "a backup is of one device"

    def run(self, context: Context) -> Gallery:
        gallery, only = context.store.read(), None if self.only is None else set(self.only)
        page, size = Gallery(gallery.signature), 0
        for person in sorted(gallery.people, key=lambda person: person.id):
            if person.id > self.after and size < _PAGE_BYTES and (only is None or person.id in only):
                page.people.append(person)
                size += len(msgspec.msgpack.encode(person))
        if not page.people:
            page.removed, page.calibration, page.groups = gallery.removed, gallery.calibration, gallery.groups
            ledger = gallery.ledger
            subjects = {subject: dict[str, Withdrawal]() for subject in ledger.withdrawals}
            page.ledger = Ledger(reached=ledger.reached, withdrawals=subjects, denied=ledger.denied)
        return page


class Restore(Change, frozen=True):
    """One person's face, from a backup or another device. Their door rule and their logins do not come with it."""

    signature: Text
    person: Person
    overwrite: bool = False  # the samples and corrections of someone who is here already

    @property
    def about(self) -> str:
        return self.person.id

    def detail(self, reply: Changed) -> str:
        return "their face" if reply.new else "their samples and corrections"

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        new = not gallery.get(self.person.id)
        if new and self.person.id not in gallery.removed:
            context.author.may_enroll(gallery.ledger, self.person.name)
        person = changes.restore(gallery, context.store, self.signature, self.person, self.overwrite)
        if new and any(subject in gallery.ledger.withdrawals for subject in access.subjects_of(person)):
            person.curb = person.curb or Rule()  # the copy may be older than that
        return Changed.of(person, new=new)


class RestoreRule(ChangeTo, frozen=True):
    """A backup's rule, for someone who has none. Its `seen` is the backup's, so that any later withdrawal wins."""

    rule: Rule
    limit: Rule = Rule()  # their group's in the backup, which was part of what was shown
    verb = "allow"

    def detail(self, reply: Changed) -> str:
        return f"{(reply.rule or self.rule).describe()}, from a backup"

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        person, ledger = gallery.find(self.who), gallery.ledger
        if not person.door:
            subjects = access.subjects_of(person)
            if ledger.denied.intersection(subjects) or not context.author.has_seen(ledger, *subjects):
                raise ConflictError("left out, as access was taken from them since; see: knownface door allow")
            group = gallery.group(person.group)
            rule = self.rule if access.limit_of(group).within(self.limit) else self.rule.limited_by(self.limit)
            access.set_access(gallery, person, rule, group, context.author)
        return Changed.of(person)


class Adopt(Change, frozen=True):
    """The rest of a backup, none of which admits anyone."""

    removed: list[PersonId]
    calibration: Calibration | None
    groups: Annotated[list[Group], Meta(max_length=access.MAX_GROUPS)]
    verb = "restore"
    about = "groups, calibration and removed ids"

    def detail(self, reply: Changed) -> str:
        return self.about

    def subject(self, gallery: Gallery) -> object:
        return gallery.removed, gallery.calibration, gallery.groups

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        new = [Group(access.new_group(gallery, g.name).name, g.rule) for g in self.groups if not gallery.group(g.name)]
        if len(gallery.groups) + len(new) > access.MAX_GROUPS:
            raise RefusedError("the backup has too many groups to add; delete some")
        gallery.groups |= {names.key(group.name): group for group in new}
        known = {person.id for person in gallery.people}.union(gallery.removed)  # some left another device only
        changes.remove(gallery, *(person for person in self.removed if person not in known))
        calibrations = filter(None, (gallery.calibration, self.calibration))
        gallery.calibration = min(calibrations, key=lambda calibration: calibration.cap, default=None)
        return Changed(None, "", 0)
