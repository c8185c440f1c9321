"""Changes to people's and groups' door rules. Each tells what it admits from what it takes away."""

from knownface.base.errors import RefusedError
from knownface.door.curbs import Access
from knownface.door.rules import Rule
from knownface.gallery import names
from knownface.gallery.records import Gallery, Group, Person
from knownface.gallery.withdrawals import Author, named

MAX_GROUPS = 200


def find_group(gallery: Gallery, name: str) -> Group:
    if group := gallery.group(name):
        return group
    raise RefusedError(f"there is no group called {name!r}; make it with: knownface door group NAME --hours HOURS")


def new_group(gallery: Gallery, name: str) -> Group:
    """One that is not in the gallery yet."""
    if len(gallery.groups) >= MAX_GROUPS:
        raise RefusedError(f"there are {MAX_GROUPS} groups already; delete one")
    return Group(names.clean(name))


def limit_of(group: Group | None) -> Rule:
    return group.rule if group else Rule()


def access_of(gallery: Gallery, person: Person) -> Access:
    return Access(person.door, limit_of(gallery.group(person.group)))


def subjects_of(person: Person) -> list[str]:
    """All that a waiting change or a backup may know them by."""
    return [person.id, *person.former_ids, named(person.name)]


def set_access(gallery: Gallery, person: Person, rule: Rule | None, group: Group | None, author: Author) -> None:
    """Their own rule and their group are judged apart, as either may later be all that keeps them out."""
    ledger, old_rule, old_group = gallery.ledger, person.door, gallery.group(person.group)
    if (rule and not rule.within(old_rule)) or not limit_of(group).within(limit_of(old_group)):
        author.may_grant(ledger, *subjects_of(person))
        if rule:
            ledger.denied.difference_update(subjects_of(person))
    confined = not limit_of(old_group).within(limit_of(group))
    if confined or (old_rule and not old_rule.within(rule)):
        author.withdraw(ledger, *subjects_of(person))
    if group:
        gallery.groups[names.key(group.name)] = group
        if confined and old_rule:
            author.withdraw(ledger, _members(group))
    person.door, person.group = rule, group.name if group else None


def set_group_rule(gallery: Gallery, group: Group, rule: Rule, author: Author) -> None:
    if not rule.within(group.rule):
        author.may_grant(gallery.ledger, _rule(group), _members(group))
    if not group.rule.within(rule):
        members = (person for person in gallery.people if gallery.group(person.group) is group)
        theirs = (subject for person in members for subject in subjects_of(person))
        author.withdraw(gallery.ledger, _rule(group), *theirs)  # or they could be moved out of its way
    group.rule = rule
    gallery.groups[names.key(group.name)] = group


def _rule(group: Group) -> str:
    return f"group {names.key(group.name)}"


def _members(group: Group) -> str:
    """The subject for the access that people lost by being moved into it."""
    return f"members {names.key(group.name)}"
