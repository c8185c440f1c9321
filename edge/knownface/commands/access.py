"""Requests about who may open the door, and log in."""

from datetime import date, datetime

import msgspec
from msgspec import UNSET, UnsetType

from knownface.base.errors import RefusedError
from knownface.base.messages import Text
from knownface.commands.request import Change, Changed, ChangeTo, Context, Request
from knownface.door.clock import trusted_now
from knownface.door.curbs import Access, curb_after
from knownface.door.reasons import Reason
from knownface.door.rules import Rule, RuleChange, in_words
from knownface.gallery import access, names
from knownface.gallery.records import Gallery, Group
from knownface.gallery.withdrawals import ConflictError


def _ended(rule: Rule, change: RuleChange) -> Rule:
    """Only the last day of a change, so that an ending applies even where the rest of it conflicts."""
    assert isinstance(change.until, date)
    return rule.limited_by(Rule(until=change.until))


class Allow(ChangeTo, frozen=True):
    """Give someone a rule, or change these parts of theirs. A last day that has passed ends their access."""

    change: RuleChange
    group: Text | UnsetType | None = UNSET  # one to move them to, or None to take them out of theirs
    imported: bool = False  # from a sheet, so a later sheet may give back what this takes away

    def rule_after(self, before: Access) -> Rule | None:
        """Whoever leaves a group for none keeps its limits, in the parts that are not given."""
        if self.change.leaves_none(before.own):
            return None
        leaves = self.group is None
        return self.change.applied_to((before.own or Rule()).limited_by(before.limit) if leaves else before.own)

    @property
    def denies(self) -> bool:
        return self.change.is_past

    @property
    def is_for_new_face(self) -> bool:
        return self.imported and not self.denies

    def detail(self, reply: Changed) -> str:
        return in_words(reply.rule, reply.group)

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        person = self.denied(gallery, context) if self.denies else gallery.find(self.who)
        present = group = gallery.group(person.group)
        if self.group is not UNSET:
            group = None if self.group is None else access.find_group(gallery, self.group)
        rule = self.rule_after(before := access.access_of(gallery, person))
        if rule and not self.change.ends_access:
            rule.limited_by(access.limit_of(group)).check(self.change.made_on)
        try:
            access.set_access(gallery, person, rule, group, context.author)
        except ConflictError:
            if not self.denies:
                raise
            access.set_access(
                gallery, person, person.door and _ended(person.door, self.change), present, context.author
            )
        if not self.imported:
            person.curb = curb_after(person.curb, before, access.access_of(gallery, person), self.denies)
        return Changed.of(person)


class SetDoor(ChangeTo, frozen=True):
    """Give someone a whole rule, or with None deny them."""

    rule: Rule | None

    @property
    def verb(self) -> str:
        return "allow" if self.rule else "deny"

    @property
    def denies(self) -> bool:
        return self.rule is None

    def detail(self, reply: Changed) -> str:
        return in_words(reply.rule, reply.group) if self.rule else ""

    def check(self) -> None:
        if self.rule:
            self.rule.check()

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        person = self.denied(gallery, context) if self.denies else gallery.find(self.who)
        before = access.access_of(gallery, person)
        access.set_access(gallery, person, self.rule, gallery.group(person.group), context.author)
        person.curb = curb_after(person.curb, before, access.access_of(gallery, person), self.denies)
        return Changed.of(person)


class SetGroup(ChangeTo, frozen=True):
    """Move someone to a group, which is made if it is new. They gain nothing: their old group's limits stay theirs."""

    group: Text | None
    imported: bool = False
    verb = "group"

    def detail(self, reply: Changed) -> str:
        return in_words(reply.rule, reply.group)

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        person = gallery.find(self.who)
        group = None if self.group is None else gallery.group(self.group) or access.new_group(gallery, self.group)
        before = access.access_of(gallery, person)
        access.set_access(gallery, person, before.own_under(access.limit_of(group)), group, context.author)
        if not self.imported:
            person.curb = curb_after(person.curb, before, access.access_of(gallery, person), denies=False)
        return Changed.of(person)


class AllowLogin(ChangeTo, frozen=True):
    """Let a face that came from a backup or another device stand for the accounts that are mapped to it."""

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        if (person := gallery.find(self.who)).login_held:
            context.author.may_grant(gallery.ledger, *access.subjects_of(person))
        person.login_held = False
        return Changed.of(person)


class GroupChange(Change, frozen=True):
    group: Text

    @property
    def about(self) -> str:
        return self.group

    def check(self) -> None:
        if names.key(names.clean(self.group)) == "none":
            raise RefusedError("'none' means no group; choose another name")

    def subject(self, gallery: Gallery) -> Group | None:
        return gallery.group(self.group)


class SetGroupRule(GroupChange, frozen=True):
    """Change these parts of a group's rule, and make the group if it is new."""

    change: RuleChange
    verb = "group"

    def detail(self, reply: Changed) -> str:
        return in_words(reply.rule, reply.group)

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        group = (earlier := gallery.group(self.group)) or access.new_group(gallery, self.group)
        only_made = self.change == RuleChange(made_on=self.change.made_on)
        rule = group.rule if only_made else self.change.applied_to(group.rule)
        try:
            access.set_group_rule(gallery, group, rule, context.author)
        except ConflictError:
            if not self.change.is_past:
                raise
            access.set_group_rule(gallery, group, _ended(group.rule, self.change), context.author)
        return Changed(group.name, "", 0, new=not earlier, rule=group.rule, group=group.name)


class DeleteGroup(GroupChange, frozen=True):
    def detail(self, reply: Changed) -> str:
        return reply.group or ""

    def apply(self, gallery: Gallery, context: Context) -> Changed:
        group = access.find_group(gallery, self.group)
        if any(gallery.group(person.group) is group for person in gallery.people):
            raise RefusedError(f"the group {group.name!r} still has members; move or remove them first")
        del gallery.groups[names.key(group.name)]
        return Changed(group.name, "", 0, group=group.name)


class GroupSummary(msgspec.Struct, frozen=True):
    group: str
    door: str  # the rule, in words
    rule: Rule
    members: int


class Groups(msgspec.Struct, frozen=True):
    groups: list[GroupSummary]


class ListGroups(Request[Groups], frozen=True):
    def run(self, context: Context) -> Groups:
        gallery = context.store.read()
        memberships = [names.key(person.group) for person in gallery.people if person.group]
        groups = sorted(gallery.groups.items())
        return Groups([GroupSummary(g.name, g.rule.describe(), g.rule, memberships.count(key)) for key, g in groups])


class Admission(msgspec.Struct, frozen=True):
    name: str
    person: str
    admitted: bool
    reason: Reason | None
    door: str | None


class CheckDoor(Request[Admission], frozen=True):
    """Whether someone's rule admits them at a moment of the device's time, or with none now."""

    who: Text
    at: datetime | None = None

    def run(self, context: Context) -> Admission:
        gallery = context.store.read()
        rule = gallery.rule_of(person := gallery.find(self.who))
        at = self.at or trusted_now(context.store.home.settings.door.trust_clock)
        reason = rule.refusal(at) if rule else "no_rule"
        return Admission(person.name, person.id, reason is None, reason, rule.describe() if rule else None)
