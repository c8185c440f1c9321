"""Compare the devices of a fleet, and bring them into line."""

from dataclasses import dataclass

from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.client import backup
from knownface.client.differences import Comparison, Difference, Holding, faces_needed
from knownface.client.fleet import Fleet
from knownface.client.targets import Outcome
from knownface.commands.backup import Backup
from knownface.commands.request import Changed
from knownface.gallery.withdrawals import Seen
from knownface.recognition.presets import profile_for


@dataclass(frozen=True)
class Plan:
    differences: list[Difference]
    left_out: dict[str, str]  # the devices that could not be compared, and why
    seen: Seen  # so that a denial that is made while the plan is being read still wins
    reached: Seen  # by each device that was compared


def compare(fleet: Fleet, source: str | None = None) -> Plan:
    devices, seen, left_out = fleet.administered(), fleet.seen(), {}
    for device in devices:
        if trouble := fleet.links[device].trouble:
            left_out[device] = trouble
        elif fleet.state.devices[device].pending or not fleet.links[device].is_current:
            left_out[device] = "it is still catching up; try again in a moment"
    if source is not None and (source not in devices or source in left_out):
        raise RefusedError(f"cannot copy from {source}: {left_out.get(source, 'it is not among these devices')}")
    rosters = {d: roster for d in devices if d not in left_out and (roster := fleet.state.devices[d].roster)}
    people = {device: roster.people for device, roster in rosters.items()}
    fetched = {device: backup.fetch(fleet.links[device].call, ids) for device, ids in faces_needed(people).items()}
    faces = {(person.id, person.checksum): person for gallery in fetched.values() for person in gallery.people}
    holdings = {device: Holding(people[device], gallery) for device, gallery in fetched.items()}
    removed = set[str]().union(*map(fleet.state.removed_from, devices))
    comparison = Comparison(holdings, faces, removed, profile_for(fleet.settings()), source)
    return Plan(comparison.differences, left_out, seen, {device: roster.reached for device, roster in rosters.items()})


def carry_out(fleet: Fleet, plan: Plan) -> list[tuple[Difference, Outcome[Changed]]]:
    """A device knows only of its own denials, so one on the device that is copied from must be looked for here."""
    for device, reached in plan.reached.items():
        if fleet.links[device].call(Backup(only=[])).ledger.reached != reached:
            raise RefusedError(f"{device} has changed since it was compared, so nothing was done; compare them again")
    steps = [(one, replace(one.change, seen=plan.seen)) for one in plan.differences if one.change]
    rows = fleet.change_each([(change, [one.device]) for one, change in steps])
    return [(one, outcome) for (one, _), (outcome,) in zip(steps, rows, strict=True)]
