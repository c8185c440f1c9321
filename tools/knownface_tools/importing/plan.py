"""What each row of a sheet has yet to change, given what the devices hold."""

import difflib
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from msgspec import UNSET
from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.client.forecast import access_in, completed
from knownface.client.targets import Outcome, Target
from knownface.commands.access import Allow, SetGroup, SetGroupRule
from knownface.commands.request import Change, Changed
from knownface.door.curbs import undoes
from knownface.door.hours import describe
from knownface.door.rules import Rule, RuleChange
from knownface.gallery import names
from knownface.gallery.records import Listed
from knownface.gallery.withdrawals import Seen, named
from knownface_tools.importing.sheet import Row

_ALIKE = 0.8  # Junior and Juniors are, and Juniors and Seniors are not

Outcomes = list[list[Outcome[Changed]]]  # by change, then device


class LeftAloneError(RefusedError):
    """A row would undo what an administrator has taken away."""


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
            return Allow(self.row.name, self.row.rule, self.group or UNSET, imported=True)
        return SetGroup(self.row.name, self.group, imported=True) if self.group else None

    def describe(self) -> str:
        parts = ["be enrolled"] * self.enrolls + [f"join {self.group}"] * bool(self.group)
        return "; ".join(parts + [f"be allowed {rule}" for rule in self.rules])


def send(
    rows: Sequence[Sequence[Change]], seen: Seen, make: Callable[[Sequence[Change]], Outcomes]
) -> tuple[Outcomes, list[Outcomes]]:
    """Makes the groups that the rows name, and then each row's changes. Gives the outcomes of both.

    A group that cannot be made fails the rows that name it.
    """
    changes = [change for row in rows for change in row]
    groups = {names.key(c.group): c.group for c in changes if isinstance(c, Allow) and isinstance(c.group, str)}
    founding = [SetGroupRule(group, RuleChange()) for group in groups.values()]
    outcomes = iter(make([replace(change, seen=seen) for change in (*founding, *changes)]))
    return [next(outcomes) for _ in founding], [[next(outcomes) for _ in row] for row in rows]


class Planner:
    def __init__(self, target: Target, allow: bool, command: str = "knownface") -> None:
        """`command` is how the commands that it suggests begin."""
        held, limits = target.held(), target.limits()
        self._people = [{names.key(p.name): p for p in people.values()} for people in held.values()]
        self._limits = [limits[device] for device in held]
        self._allow, self._command = allow, command

    def step(self, row: Row) -> Step:
        """Raises RefusedError if the row cannot be trusted, or would leave a rule that can never open."""
        held = [people.get(names.key(row.name)) for people in self._people]
        self._check_spelling(row, any(held))
        if row.group:
            self._check_group(row.group)
        groups = {names.key(person.group or "") if person else "" for person in held}
        group = row.group if row.group and groups != {names.key(row.group)} else None
        rules = []
        for person, limits in zip(held, self._limits, strict=True):
            if person is None and named(row.name) in limits.departed:
                enroll = self._suggest(["enroll"], row.name, "PHOTO")
                raise LeftAloneError(
                    f"left alone, as someone of this name was removed, denied or renamed; to bring them back, run: "
                    f"{enroll}, and import again"
                )
            old = person.rule if person else None
            change = completed(Allow(row.name, row.rule), person, held).change
            if person:
                self._check_curb(row, person, change.over(old) if self._allow else old, limits.groups)
            if self._allow and not change.leaves_none(old) and ((new := change.applied_to(old)) != old or group):
                rules.append(new.describe())
        return Step(row, None in held, any(held), group, list(dict.fromkeys(rules)))

    def _check_curb(self, row: Row, person: Listed, new: Rule | None, groups: dict[str, Rule]) -> None:
        before = access_in(groups, person.rule, person.group)
        has_ended = new is not None and (new.until or date.max) < date.today()
        stays_ended = self._allow and person.curb and has_ended and row.rule.until is UNSET
        if stays_ended or undoes(person.curb, before, access_in(groups, new, row.group or person.group)):
            change, options = row.rule, ["--group", row.group] if row.group else []
            if change.hours is not UNSET:
                options += ["--hours", describe(change.hours)]
            for option, day in (("--from", change.first), ("--until", None if stays_ended else change.until)):
                if day is not UNSET:
                    options += [option, str(day or "none")]
            allow = self._suggest(["door", "allow", *options], row.name)
            raise LeftAloneError(f"left alone, as access was taken from them; to give them this row's, run: {allow}")

    def _check_spelling(self, row: Row, known: bool) -> None:
        """A photo's file name, or a name that a device has, shows that the sheet's encoding was read rightly."""
        in_photo = row.photo is None or names.key(row.name) in names.key(row.photo.replace("_", " "))
        has_group = any(names.key(row.group or "") in limits.groups for limits in self._limits)
        for text, confirmed in ((row.name, known or in_photo), (row.group, has_group)):
            if text in row.doubtful and not confirmed:
                raise RefusedError(f"the file's encoding may have changed {text!r}; save the sheet as 'CSV UTF-8'")

    def _check_group(self, group: str) -> None:
        """A group that an import makes has no limits, so it must not stand in for one that has."""
        key = names.key(group)
        if all(key in limits.groups for limits in self._limits):
            return
        limited = {name for limits in self._limits for name, rule in limits.groups.items() if rule != Rule()}
        if key in limited:
            raise RefusedError(f"not every device has the limits of the group {group!r}; run: knownface devices align")
        if close := difflib.get_close_matches(key, limited, 1, _ALIKE):
            make = self._suggest(["door", "group"], group)
            raise RefusedError(
                f"the group {group!r} would be new, without the limits of {close[0]!r}; mend its name, or run: {make}"
            )

    def _suggest(self, words: list[str], name: str, *more: str) -> str:
        return f"{self._command} {shlex.join([*words, *['--'] * name.startswith('-'), name, *more])}"
