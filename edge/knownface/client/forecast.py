"""Who will be on a device once it has taken the changes that wait for it, if it refuses none."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce

from msgspec import UNSET
from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.client.state import Peer
from knownface.commands.access import Allow, DeleteGroup, SetDoor, SetGroup, SetGroupRule
from knownface.commands.backup import Restore, RestoreRule
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove, Rename, Renumber
from knownface.commands.request import Change
from knownface.door.curbs import Access, curb_after
from knownface.door.rules import Rule, RuleChange
from knownface.gallery import names
from knownface.gallery.records import Listed
from knownface.gallery.withdrawals import named


class Forecast:
    def __init__(self, peer: Peer) -> None:
        self.people = dict(peer.roster.people) if peer.roster else {}
        self._ids = {names.key(listed.name): person for person, listed in self.people.items()}
        self.groups = {key: group.rule for key, group in peer.roster.groups.items()} if peer.roster else {}
        self.departed = set(peer.roster.departed if peer.roster else ())
        for _, change in peer.waiting:
            self.take(change)

    def find(self, who: str) -> str | None:
        """The id for an id or a name."""
        return who if who in self.people else self._ids.get(names.key(who))

    def listed(self, who: str) -> Listed | None:
        return self.people.get(self.find(who) or "")

    def take(self, change: Change) -> None:
        if isinstance(change, SetGroupRule):
            with suppress(RefusedError):
                key = names.key(change.group)
                self.groups[key] = change.change.applied_to(self.groups.get(key))
            return
        if isinstance(change, DeleteGroup):
            if all(names.key(listed.group or "") != names.key(change.group) for listed in self.people.values()):
                self.groups.pop(names.key(change.group), None)
            return
        person = change.about
        if change.denies or isinstance(change, Rename):
            self.departed.add(named(change.called))
        if listed := self.people.pop(person, None):
            self._ids.pop(names.key(listed.name), None)
        if listed := _after(change, listed, self.groups):
            person = change.id if isinstance(change, Renumber) else person
            self.people[person], self._ids[names.key(listed.name)] = listed, person


def access_in(groups: Mapping[str, Rule], rule: Rule | None, group: str | None) -> Access:
    return Access(rule, groups.get(names.key(group or "")) or Rule())


def completed(change: Allow, here: Listed | None, everywhere: Sequence[Listed | None]) -> Allow:
    """For a door where they have no rule, the parts that are not given come from the others that it goes to.

    Renewing someone on every door would otherwise let them through a new one at any time.
    """
    ruled = [(listed.rule, listed.group) for listed in everywhere if listed and listed.rule]
    if not ruled or change.denies or (here and here.rule):
        return change
    change = replace(change, change=_filled(change.change, (rule for rule, _ in ruled)))
    if change.group is UNSET and not (here and here.group):
        return replace(change, group=next((group for _, group in ruled if group), UNSET))
    return change


def completed_group(change: SetGroupRule, here: Forecast, everywhere: Iterable[Forecast]) -> SetGroupRule:
    """Likewise for a door that lacks the group."""
    key = names.key(change.group)
    rules = [forecast.groups[key] for forecast in everywhere if key in forecast.groups]
    return replace(change, change=_filled(change.change, rules)) if rules and key not in here.groups else change


def _filled(change: RuleChange, rules: Iterable[Rule]) -> RuleChange:
    kept = reduce(Rule.limited_by, rules)
    missing = [part for part in ("hours", "until", "first") if getattr(change, part) is UNSET]
    return replace(change, **{part: getattr(kept, part) for part in missing})


def _after(change: Change, listed: Listed | None, groups: Mapping[str, Rule]) -> Listed | None:
    if listed is None:
        if isinstance(change, Restore):
            return replace(Listed.of(change.person), rule=None)
        return Listed(names.clean(change.name)) if isinstance(change, Enroll) else None
    rule, group = listed.rule, listed.group
    before = access_in(groups, rule, group)
    match change:
        case Remove():
            return None
        case Rename():
            return replace(listed, name=names.clean(change.name))
        case SetDoor():
            rule = change.rule
        case RestoreRule():
            rule = rule or change.rule
        case SetGroup():
            rule, group = before.own_under(access_in(groups, rule, change.group).limit), change.group
        case Allow():
            with suppress(RefusedError):
                rule, group = change.rule_after(before), group if change.group is UNSET else change.group
        case _:
            return listed
    if isinstance(change, Allow | SetGroup) and change.imported:
        return replace(listed, rule=rule, group=group)
    curb = curb_after(listed.curb, before, access_in(groups, rule, group), change.denies)
    return replace(listed, rule=rule, group=group, curb=curb or listed.curb)  # a grant may yet be refused
