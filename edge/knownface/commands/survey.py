"""Requests for what an overview of the door needs: what it is made of, and whom it keeps out at this moment."""

from datetime import datetime

import msgspec

from knownface.commands.access import GroupSummary, ListGroups
from knownface.commands.people import ListPeople
from knownface.commands.request import Context, Request
from knownface.door.clock import trusted_now
from knownface.door.reasons import Reason
from knownface.door.rules import Rule
from knownface.gallery.reports import PersonSummary


class DoorFacts(msgspec.Struct, frozen=True):
    relay: bool
    remote_open: bool
    clock_is_set: bool
    zone: str  # that its rules are read in
    kept_out: dict[str, Reason]  # by id: those who have a rule that does not admit them now


class ShowDoor(Request[DoorFacts], frozen=True):
    def run(self, context: Context) -> DoorFacts:
        door, here = context.store.home.settings.door, datetime.now().astimezone()
        now, offset = trusted_now(door.trust_clock), f"UTC{here.isoformat(timespec='seconds')[19:]}"
        rules = context.store.read().rules()
        return DoorFacts(
            relay=door.relay_pin is not None,
            remote_open=door.remote_open,
            clock_is_set=now is not None,
            zone="UTC" if here.tzname() == "UTC" else f"{here.tzname()}, {offset}",
            kept_out={person: reason for person, rule in rules.items() if (reason := _refusal(rule, now))},
        )


def _refusal(rule: Rule, now: datetime | None) -> Reason | None:
    """A clock that is not set runs behind, so a rule that has expired by it would stay shut once it was set."""
    return "expired" if rule.refusal(datetime.now()) == "expired" else rule.refusal(now)


class Surveyed(msgspec.Struct, frozen=True):
    people: list[PersonSummary]
    groups: list[GroupSummary]
    door: DoorFacts


class Survey(Request[Surveyed], frozen=True):
    """The people, the groups and the door, for one wait instead of three."""

    def run(self, context: Context) -> Surveyed:
        return Surveyed(ListPeople().run(context).people, ListGroups().run(context).groups, ShowDoor().run(context))
