"""Compare the devices of a fleet, and bring them into line."""

from dataclasses import dataclass

from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.client import backup
from knownface.client.differences import Comparison, Difference, Holding, faces_needed
from knownface.client.fleet import Fleet
from knownface.client.targets import Outcome
from knownface.commands.request import Changed
from knownface.gallery.withdrawals import Seen
from knownface.recognition.presets import profile_for


@dataclass(frozen=True)
class Plan:
    differences: list[Difference]
    left_out: dict[str, str]  # the devices that could not be compared, and why
    seen: Seen  # so that a denial that is made while the plan is being read still wins


def compare(fleet: Fleet, source: str | None = None) -> Plan:
    devices, seen, left_out = fleet.administered(), fleet.seen(), {}
    for device in devices:
        if trouble := fleet.links[device].trouble:
            left_out[device] = trouble
        elif fleet.state.devices[device].pending or not fleet.links[device].is_current:
            left_out[device] = "it is still catching up; try again in a moment"
    if source is not None and (source not in devices or source in left_out):
        raise RefusedError(f"cannot copy from {source}: {left_out.get(source, 'it is not among these devices')}")
    people = {d: r.people for d in devices if d not in left_out and (r := fleet.state.devices[d].roster)}
    fetched = {device: backup.fetch(fleet.links[device].call, ids) for device, ids in faces_needed(people).items()}
    faces = {(person.id, person.checksum): person for gallery in fetched.values() for person in gallery.people}
    holdings = {device: Holding(people[device], gallery) for device, gallery in fetched.items()}
    removed = set[str]().union(*map(fleet.state.removed_from, devices))
    return Plan(Comparison(holdings, faces, removed, profile_for(fleet.settings()), source).differences, left_out, seen)


def carry_out(fleet: Fleet, plan: Plan) -> list[tuple[Difference, Outcome[Changed]]]:
    steps = [(one, replace(one.change, seen=plan.seen)) for one in plan.differences if one.change]
    rows = fleet.change_each([(change, [one.device]) for one, change in steps])
    return [(one, outcome) for (one, _), (outcome,) in zip(steps, rows, strict=True)]
