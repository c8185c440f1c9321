"""What each row of a sheet has yet to change, given what the devices hold."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import UNSET

from knownface.commands.access import Allow, SetGroup, SetGroupRule
from knownface.commands.request import Change
from knownface.door.rules import RuleChange
from knownface.gallery import names
from knownface.gallery.records import Listed
from knownface_tools.importing.sheet import Row


@dataclass(frozen=True)
class Step:
    row: Row
    enrolls: bool  # some device lacks them
    known: bool  # some device has them
    group: str | None  # to move them to
    rules: list[str]  # the rule that they get, in words; devices that differ in what it keeps give several

    @property
    def changes_nothing(self) -> bool:
        return not (self.enrolls or self.group or self.rules)

    def access(self) -> Change | None:
        if self.rules:
            return Allow(self.row.name, self.row.rule, self.group or UNSET)
        return SetGroup(self.row.name, self.group) if self.group else None

    def describe(self) -> str:
        parts = ["be enrolled"] * self.enrolls + [f"join {self.group}"] * bool(self.group)
        return "; ".join(parts + [f"be allowed {rule}" for rule in self.rules])


def groups_for(changes: Iterable[Change]) -> list[Change]:
    """What must go first, so that each group that these changes name is there."""
    groups = {names.key(c.group): c.group for c in changes if isinstance(c, Allow) and isinstance(c.group, str)}
    return [SetGroupRule(group, RuleChange()) for group in groups.values()]


class Planner:
    def __init__(self, devices: Iterable[Iterable[Listed]], allow: bool) -> None:
        self._devices = [{names.key(p.name): p for p in people} for people in devices]
        self._allow = allow

    def step(self, row: Row) -> Step:
        """Raises RefusedError if the row would leave a rule that can never open."""
        held = [people.get(names.key(row.name)) for people in self._devices]
        groups = {names.key(person.group or "") if person else "" for person in held}
        group = row.group if row.group and groups != {names.key(row.group)} else None
        before = dict.fromkeys(person.rule if person else None for person in held) if self._allow else {}
        after = {rule: row.rule.applied_to(rule) for rule in before}
        rules = [new.describe() for old, new in after.items() if new != old or group]
        return Step(row, None in held, any(held), group, list(dict.fromkeys(rules)))
