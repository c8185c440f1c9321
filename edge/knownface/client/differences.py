"""Where devices differ, and the changes that would give them one roster. Where they disagree, what admits less wins."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import reduce

from msgspec.structs import replace

from knownface.base.arrays import Floats
from knownface.base.errors import RefusedError
from knownface.commands.access import Allow, SetDoor, SetGroup, SetGroupRule
from knownface.commands.backup import Adopt, Restore
from knownface.commands.people import Remove, Rename, Renumber
from knownface.commands.request import Change
from knownface.door.rules import Rule, RuleChange, in_words
from knownface.gallery import likeness, names, withdrawals
from knownface.gallery.records import Gallery, Listed, Person, unpack
from knownface.gallery.withdrawals import named
from knownface.recognition.profile import Profile

_CHOOSE = "say which device is right, with --from"
_ENROLL_OR_REMOVE = "remove them from the others, or enroll them here again"


@dataclass
class Holding:
    """What one device has."""

    people: dict[str, Listed]
    rest: Gallery  # its groups, calibration, removed ids and ledger


@dataclass(frozen=True)
class Difference:
    device: str
    name: str  # of a person or a group
    difference: str
    remedy: str
    change: Change | None = field(default=None, repr=False)  # None where an administrator must decide


Faces = Mapping[tuple[str, int], Person]  # by id and checksum
_Copies = dict[str, tuple[str, Listed]]  # of one person, by device: their id there, and their entry


def faces_needed(rosters: Mapping[str, Mapping[str, Listed]]) -> dict[str, list[str]]:
    """By device, the ids to fetch: one copy of each face that is not the same everywhere."""
    holders = defaultdict[tuple[str, int], list[str]](list)
    for device, people in rosters.items():
        for person, listed in people.items():
            holders[person, listed.checksum].append(device)
    needed: dict[str, list[str]] = {device: [] for device in rosters}
    for (person, _), devices in holders.items():
        if len(devices) < len(rosters):
            needed[devices[0]].append(person)
    return needed


class Comparison:
    """With a `source`, that device's names, samples and access win, even where they admit more. Removals always win."""

    def __init__(
        self, holdings: Mapping[str, Holding], faces: Faces, removed: set[str], profile: Profile, source: str | None
    ) -> None:
        self._holdings, self._faces, self._profile, self._source = holdings, faces, profile, source
        self.differences: list[Difference] = []
        self._start_empty_devices()
        self._compare_groups()
        removed = removed.union(*(holding.rest.removed for holding in holdings.values()))
        people = defaultdict[str, _Copies](dict)
        for device, holding in holdings.items():
            for person, listed in holding.people.items():
                if person in removed:
                    self._note(device, listed.name, "was removed from another device", "remove", Remove(person))
                else:
                    people[person][device] = person, listed
        for copies in self._matched(list(people.values())):
            self._compare_person(copies)

    def _note(self, device: str, name: str, difference: str, remedy: str, change: Change | None = None) -> None:
        self.differences.append(Difference(device, name, difference, remedy, change))

    def _start_empty_devices(self) -> None:
        rests = [holding.rest for holding in self._holdings.values()]
        removed = list(dict.fromkeys(person for rest in rests for person in rest.removed))
        tightest = min(filter(None, (rest.calibration for rest in rests)), key=lambda one: one.cap, default=None)
        for device, holding in self._holdings.items():
            is_behind = len(holding.rest.removed) < len(removed) or (tightest and not holding.rest.calibration)
            if is_behind and not holding.people:
                self._note(device, "calibration and removed ids", "missing", "copy", Adopt(removed, tightest, []))

    def _compare_groups(self) -> None:
        everywhere = {device: holding.rest.groups for device, holding in self._holdings.items()}
        for key in sorted(set().union(*everywhere.values())):
            copies = {device: groups[key] for device, groups in everywhere.items() if key in groups}
            deciding = [copies[self._source]] if self._source in copies else list(copies.values())
            name, rule = deciding[0].name, reduce(Rule.limited_by, (group.rule for group in deciding))
            for device in everywhere:
                if (group := copies.get(device)) and _same(group.rule, rule):
                    continue
                difference = group.rule.describe() if group else "missing"
                if _can_open(rule):
                    change = SetGroupRule(name, _whole(rule))
                    self._note(device, f"group {name}", difference, f"set to {rule.describe()}", change)
                else:
                    self._note(device, f"group {name}", difference, _CHOOSE)

    def _matched(self, people: list[_Copies]) -> list[_Copies]:
        """Join those who were enrolled separately under one name, and hold back those who may or may not be one."""
        by_name = defaultdict[str, list[_Copies]](list)
        for copies in people:
            namesakes = by_name[names.key(self._main(copies)[1].name)]
            if joined := next((o for o in namesakes if not o.keys() & copies.keys() and self._alike(o, copies)), None):
                joined.update(copies)
            else:
                namesakes.append(copies)
        clear = []
        for namesakes in by_name.values():
            if len(namesakes) == 1 and self._alike(namesakes[0], namesakes[0]):
                clear += namesakes
            else:
                for device, (_, listed) in (copy for copies in namesakes for copy in copies.items()):
                    self._note(device, listed.name, "the name has another face elsewhere", "rename or remove one")
        return self._without_doubles(clear)

    def _without_doubles(self, people: list[_Copies]) -> list[_Copies]:
        """One face under two names, which no device has both of, is either one person or twins."""
        by_holders = defaultdict[frozenset[str], list[Person]](list)
        for copies in people:
            if len(copies) < len(self._holdings):
                by_holders[frozenset(copies)].append(self._face(self._main(copies)))
        apart = {own: [p for o, faces in by_holders.items() if not o & own for p in faces] for own in by_holders}
        kept = []
        for copies in people:
            others, main = apart.get(frozenset(copies)), self._main(copies)
            if others and (double := likeness.duplicate_of(self._templates(main), others, self._profile)):
                for device, (_, listed) in copies.items():
                    self._note(device, listed.name, f"is {double.name} elsewhere", "give both one name, or remove one")
            else:
                kept.append(copies)
        return kept

    def _compare_person(self, copies: _Copies) -> None:
        person, main = self._main(copies)
        access = self._access(copies, main.name)
        for device, holding in self._holdings.items():
            old_id, listed = copies.get(device) or (person, replace(main, rule=None, group=None))
            ledger = holding.rest.ledger
            if device not in copies:
                if withdrawals.removed(main.name) in ledger.withdrawals and named(main.name) in ledger.denied:
                    self._note(device, main.name, "someone of this name was removed here", _ENROLL_OR_REMOVE)
                    continue
                self._note(device, main.name, "missing", "copy their face", self._copy((person, main), False))
            if old_id != person:
                remedy = "give them the others' id; map their login again"
                self._note(device, listed.name, "enrolled separately", remedy, Renumber(old_id, person))
            if listed.name != main.name:
                settled = self._source in copies or names.key(listed.name) == names.key(main.name)
                rename = ("rename", Rename(person, main.name)) if settled else (_CHOOSE, None)
                self._note(device, listed.name, f"is called {main.name} elsewhere", *rename)
            if listed.checksum != main.checksum:
                if self._source in copies:
                    copy = self._copy((person, main), True)
                    self._note(device, main.name, "other samples or corrections", "replace them", copy)
                else:
                    self._note(device, main.name, "other samples or corrections", _CHOOSE)
            # A door that has their face, or has lost it after limiting them, may be meant to keep them out.
            knows = device in copies or not ledger.withdrawals.keys().isdisjoint({person, named(main.name)})
            gains = knows and not listed.rule and self._source not in copies
            if access is None or (gains and access[0]):
                self._note(device, main.name, in_words(listed.rule, listed.group), _CHOOSE)
            else:
                self._compare_access(device, person, listed, *access)

    def _compare_access(self, device: str, person: str, listed: Listed, rule: Rule | None, group: str | None) -> None:
        same_group = names.key(listed.group or "") == names.key(group or "")
        now, wanted = in_words(listed.rule, listed.group), in_words(rule, group)
        if rule and not (same_group and _same(listed.rule, rule)):
            self._note(device, listed.name, now, f"allow: {wanted}", Allow(person, _whole(rule), group))
        if not rule and listed.rule:
            self._note(device, listed.name, now, "deny", SetDoor(person, None))
        if not rule and not same_group:
            self._note(device, listed.name, now, f"move to {group or 'no group'}", SetGroup(person, group))

    def _access(self, copies: _Copies, name: str) -> tuple[Rule | None, str | None] | None:
        """A device that has denied them counts, and one that has never had a rule for them does not."""
        if self._source in copies:
            return copies[self._source][1].rule, copies[self._source][1].group
        groups = {names.key(listed.group): listed.group for _, listed in copies.values() if listed.group}
        if len(groups) > 1:
            return None
        rules = [listed.rule for _, listed in copies.values() if listed.rule]
        subjects = {named(name), *(person for person, _ in copies.values())}
        without = (h for d, h in self._holdings.items() if d not in copies or not copies[d][1].rule)
        denied = any(not holding.rest.ledger.denied.isdisjoint(subjects) for holding in without)
        rule = reduce(Rule.limited_by, rules) if rules and not denied else None
        return rule if rule and _can_open(rule) else None, next(iter(groups.values()), None)

    def _main(self, copies: _Copies) -> tuple[str, Listed]:
        """The source's copy, or else one with the id that most devices have."""
        if self._source in copies:
            return copies[self._source]
        ids = [person for person, _ in copies.values()]
        return max(copies.values(), key=lambda copy: ids.count(copy[0]))

    def _face(self, copy: tuple[str, Listed]) -> Person:
        if face := self._faces.get((copy[0], copy[1].checksum)):
            return face
        raise RefusedError("a device changed while it was being compared, so nothing was done; try again")

    def _templates(self, copy: tuple[str, Listed]) -> Floats:
        return unpack(self._face(copy).templates, self._profile.size)

    def _copy(self, copy: tuple[str, Listed], overwrite: bool) -> Restore:
        return Restore(self._profile.signature, replace(self._face(copy), name=copy[1].name, group=None), overwrite)

    def _alike(self, some: _Copies, others: _Copies) -> bool:
        main = self._main(some)
        differing = (copy for copy in others.values() if copy[1].checksum != main[1].checksum)
        return all(likeness.could_be(self._templates(copy), self._face(main), self._profile) for copy in differing)


def _same(rule: Rule | None, other: Rule) -> bool:
    return rule == other or (rule is not None and rule.within(other) and other.within(rule))


def _can_open(rule: Rule) -> bool:
    try:
        rule.check()
    except RefusedError:
        return False
    return True


def _whole(rule: Rule) -> RuleChange:
    """It is a copy, so it is not judged by today's date."""
    return RuleChange(rule.windows, rule.until, rule.first, made_on=date.min)
