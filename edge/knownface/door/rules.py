"""When a person may come in, and how one part of that is changed."""

from datetime import date, datetime
from typing import Self

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import force_setattr

from knownface.base.errors import RefusedError
from knownface.door.dates import read_date
from knownface.door.format_1 import migrate_hours
from knownface.door.hours import ANY_TIME, Hours, describe, is_open, opens_on, shared, week_of
from knownface.door.reasons import Reason
from knownface.door.typed_hours import read_hours

NO_FIRST_DAY = ("", "none", "any", "always")  # "from never" would more likely mean no access
NO_LAST_DAY = (*NO_FIRST_DAY, "never", "forever")


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename={"first": "from"}):
    """Hours and dates are in the device's time zone.

    Text in `hours` is format 1, and is migrated as it is read from a gallery, a backup or a waiting change alike.
    What a user types goes through `RuleChange.typed`.
    """

    hours: Hours | str = ANY_TIME
    until: date | None = None  # the last day
    first: date | None = None

    def __post_init__(self) -> None:
        if isinstance(self.hours, str):
            force_setattr(self, "hours", migrate_hours(self.hours))

    @property
    def windows(self) -> Hours:
        assert not isinstance(self.hours, str)
        return self.hours

    def refusal(self, now: datetime | None) -> Reason | None:
        """`now` is None while the clock cannot be trusted."""
        if now is None:
            return None if Rule().within(self) else "clock_not_set"
        if self.until and now.date() > self.until:
            return "expired"
        if self.first and now.date() < self.first:
            return "not_started"
        return None if is_open(self.windows, now) else "out_of_hours"

    def within(self, other: "Rule | None") -> bool:
        """Whether its hours and its dates all lie inside the other's, so that it grants nothing new."""
        return (
            other is not None
            and (self.first or date.min) >= (other.first or date.min)
            and (self.until or date.max) <= (other.until or date.max)
            and not week_of(self.windows) & ~week_of(other.windows)
        )

    def limited_by(self, other: "Rule") -> "Rule":
        """The rule that admits only when both do."""
        untils, firsts = filter(None, (self.until, other.until)), filter(None, (self.first, other.first))
        return Rule(shared(self.windows, other.windows), min(untils, default=None), max(firsts, default=None))

    def check(self, today: date = date.min) -> None:
        """Refuses a rule that opens on no day from `today` on."""
        first, last = max(self.first or today, today), self.until or date.max
        days = range(min((last - first).days + 1, 7))
        if any(opens_on(self.windows, (first.weekday() + n) % 7) for n in days):
            return
        if last < today:
            why = "its last day has passed; give a later one, or 'never'"
        elif last < first:
            why = "its first day is after its last; change one of them"
        else:
            why = "none of its days falls within its dates; change the hours or the dates"
        raise RefusedError(f"the rule {self.describe()!r} can never open, as {why}")

    def describe(self) -> str:
        dates = (f", {word} {day}" for word, day in (("from", self.first), ("until", self.until)) if day)
        return describe(self.windows) + "".join(dates)


def in_words(rule: Rule | None, group: str | None) -> str:
    return (rule.describe() if rule else "no access") + (f" (group {group})" if group else "")


class RuleChange(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename={"first": "from"}):
    """The parts of a rule to set. A part that is left out stays as it is, and a date of None is lifted."""

    hours: Hours | UnsetType = UNSET
    until: date | UnsetType | None = UNSET
    first: date | UnsetType | None = UNSET
    made_on: date = msgspec.field(default_factory=date.today)  # by its author's clock, as a device's may be wrong

    @classmethod
    def typed(cls, hours: str | None = None, first: str | None = None, until: str | None = None) -> Self:
        """From what a user typed. None keeps a part; 'any time' lifts the hours, and 'none' or '' a date."""
        change = cls(UNSET if hours is None else read_hours(hours), _day(until, NO_LAST_DAY), _day(first, NO_FIRST_DAY))
        change.applied_to(None)
        return change

    @property
    def ends_access(self) -> bool:
        return isinstance(self.until, date) and self.until <= self.made_on

    @property
    def is_past(self) -> bool:
        return isinstance(self.until, date) and self.until < self.made_on

    def leaves_none(self, rule: Rule | None) -> bool:
        """Ending access that someone never had makes no rule for them, as a renewal would open that at any time."""
        return rule is None and self.is_past and self.hours is UNSET

    def over(self, rule: Rule | None) -> Rule:
        """The rule with these parts set, whether or not it can open."""
        given = {part: value for part in ("hours", "until", "first") if (value := getattr(self, part)) is not UNSET}
        return msgspec.structs.replace(rule or Rule(), **given)

    def applied_to(self, rule: Rule | None) -> Rule:
        """Refuses a result that can never open, unless ending someone's access is the very aim."""
        self.over(None).check()
        changed = self.over(rule)
        if not self.ends_access:
            changed.check(self.made_on)
        return changed


def _day(text: str | None, lifting: tuple[str, ...]) -> date | UnsetType | None:
    if text is None:
        return UNSET
    word = text.strip().lower()
    if word in ("today", "yesterday", "tomorrow"):
        return date.fromordinal(date.today().toordinal() + (word == "tomorrow") - (word == "yesterday"))
    return None if word in lifting else read_date(text)
