"""Changes wait here, in one queue for each device, until the device's roster acknowledges them."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from knownface.base.errors import RefusedError, RemovedError
from knownface.client.forecast import Forecast, completed, completed_group
from knownface.client.state import PARCEL_BYTES, Companion, Peer, Refusal, in_parcels
from knownface.commands.access import Allow, SetGroupRule
from knownface.commands.backup import Restore
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove, Rename
from knownface.commands.request import Change, ChangeTo
from knownface.gallery import names
from knownface.gallery.records import is_id, new_id
from knownface.gallery.withdrawals import HERE
from knownface.keys.envelope import Identity
from knownface.mqtt.messages import MAX_WAITING, Parcel, Roster

NO_RECEIPT = "the device has gone past this change without saying what became of it; check, and make it again"

Posted = tuple[int, Change]  # its version, and the change as it was addressed


class _Who(NamedTuple):
    id: str
    name: str


def seen_of(state: Companion, device: str) -> dict[str, int]:
    """All that the device has reported, and all of this companion's own changes, as they will reach it first."""
    roster = state.devices[device].roster
    return (roster.reached if roster else {}) | {Identity(state.seed_for(device)).id: state.version}


def post(state: Companion, orders: Sequence[tuple[Change, Sequence[str]]]) -> list[dict[str, Posted | RefusedError]]:
    """Address each change by id, and queue it for its devices."""
    forecasts = {device: Forecast(peer) for device, peer in state.devices.items()}
    queues = {device: _Queue(state, device, forecasts[device]) for device in {d for _, to in orders for d in to}}
    rows = []
    for change, devices in orders:
        meant, known = (
            _find(change.about, [forecasts[device] for device in devices]),
            _find(change.about, forecasts.values()),
        )
        fresh, doubt = new_id(), _two_people(change, {device: forecasts[device] for device in devices})
        # The clock keeps versions rising even if this file is put back from an old copy.
        state.version = max(state.version + 1, time.time_ns() // 1000)
        row: dict[str, Posted | RefusedError] = {}
        held = [forecasts[d].listed(change.about) or (meant and forecasts[d].listed(meant.id)) for d in devices]
        for device, here in zip(devices, held, strict=True):
            whole = completed(change, here, held) if isinstance(change, Allow) else change
            if isinstance(change, SetGroupRule):
                whole = completed_group(change, forecasts[device], (forecasts[d] for d in devices))
            try:
                if doubt:
                    raise doubt
                row[device] = queues[device].add(
                    state.version, queues[device].address(whole, meant, meant or known, fresh)
                )
            except RefusedError as error:
                row[device] = error
        rows.append(row)
    for queue in queues.values():
        queue.close()
    return rows


def _find(who: str, forecasts: Iterable[Forecast]) -> _Who | None:
    found = (_Who(person, forecast.people[person].name) for forecast in forecasts if (person := forecast.find(who)))
    return next(found, None)


def _two_people(change: Change, forecasts: Mapping[str, Forecast]) -> RefusedError | None:
    """After a rename on one device, the name may be somebody else's there."""
    ids = {forecast.find(change.about) for forecast in forecasts.values()}
    for device, forecast in forecasts.items() if isinstance(change, ChangeTo | Enroll) else ():
        if len(both := sorted(repr(forecast.people[one].name) for one in ids if one in forecast.people)) > 1:
            return RefusedError(
                f"{change.about!r} could be {' or '.join(both)}, as {device} calls them; "
                "give them one name on every device, or change one device at a time"
            )
    return None


class _Queue:
    """The changes that are made together for one device."""

    def __init__(self, state: Companion, device: str, forecast: Forecast) -> None:
        self._state, self._device, self._forecast = state, device, forecast
        self._peer, self._removed = state.devices[device], state.removed_from(device)
        self._seen = seen_of(state, device)
        self._room = MAX_WAITING - len(self._peer.waiting)
        self._added: list[Posted] = []

    def address(self, change: Change, meant: _Who | None, known: _Who | None, fresh: str) -> Change:
        """Its person as one of the change's devices has them, as any device has, and the id for one who is on none."""
        people = self._forecast.people
        here = self._forecast.find(change.about) or (meant.id if meant and meant.id in people else None)
        if known and (known.id in people or known.id in self._removed):  # here, that id is not of this name
            known = None
        if isinstance(change, Restore) and change.person.id in self._removed:
            raise RemovedError
        if isinstance(change, Enroll) and not change.person:
            return replace(change, person=here or (known.id if known else fresh), borrowed=bool(known and not here))
        if isinstance(change, ChangeTo):
            if here:
                return replace(change, who=here, called=people[here].name)
            if not change.denies:  # a denial goes all the same: the device may have enrolled them since it was heard
                raise change.missing(is_id(change.who) and change.seen is not None)
            return replace(change, who=known.id if known else change.who, called=known.name if known else change.who)
        return change

    def add(self, version: int, change: Change) -> Posted:
        if len(msgspec.msgpack.encode(change)) > PARCEL_BYTES - 8192:
            raise RefusedError("the change is too large to send; make it at the device")
        if len(self._added) >= (MAX_WAITING if change.denies else self._room):
            raise RefusedError(f"{MAX_WAITING} changes are waiting already; bring the device online first")
        seen = self._seen if change.seen is None else change.seen.get(self._device, {})
        self._added.append(posted := (version, replace(change, seen={HERE: seen})))
        self._forecast.take(change)
        if isinstance(change, Remove) and is_id(change.who):
            self._removed.add(change.who)
            self._state.removed.setdefault(self._device, set()).add(change.who)
        return posted

    def close(self) -> None:
        if gone := {change.about for _, change in self._added if isinstance(change, Remove)}:
            _forget(self._peer, gone)
        self._peer.pending += in_parcels(self._added)


def _forget(peer: Peer, gone: set[str]) -> None:
    """Drop what waits for those who are removed. A new name stays, as someone may have taken their old one."""
    there = peer.roster.people if peer.roster else {}

    def matters(change: Change) -> bool:
        return change.about not in gone or change.denies or (isinstance(change, Rename) and change.about in there)

    peer.pending = [replace(parcel, changes=[e for e in parcel.changes if matters(e[1])]) for parcel in peer.pending]
    peer.refusals = [refusal for refusal in peer.refusals if refusal.person not in gone]


def to_send(peer: Peer) -> list[Parcel]:
    lasts = [0, *(parcel.last for parcel in peer.pending)]
    return [replace(parcel, after=after) for parcel, after in zip(peer.pending, lasts, strict=False)]


def whom(peer: Peer, change: Change) -> tuple[str, str]:
    """The id, if there is one, and the name of what a waiting change is about."""
    person, listed = change.about if is_id(change.about) else "", peer.roster and peer.roster.people.get(change.about)
    if isinstance(change, Enroll | Restore):
        return person, names.clean(change.name) if isinstance(change, Enroll) else change.person.name
    return person, change.called or (listed.name if listed else change.about)


def settle(state: Companion, device: str, roster: Roster, live: bool = False) -> list[str]:
    """Take a roster in, and drop what it acknowledges. Gives the ids that the device says it has removed.

    A `live` roster is known to be the present one, so it counts even if the whole device has been put back in time.
    """
    peer, gone = state.devices[device], []
    reached = roster.reached.get(Identity(state.seed_for(device)).id, 0)
    state.version = max(state.version, reached)
    for version, change in (entry for parcel in peer.pending if parcel.last <= reached for entry in parcel.changes):
        receipt, detail = roster.receipts.get(version), roster.details.get(version)
        if receipt is None or receipt.refusal:
            if isinstance(change, Remove) and not change.called and change.who not in roster.people:
                continue  # one of format 1, which the device has had from the broker already
            reason = detail if isinstance(detail, str) else receipt.refusal if receipt else NO_RECEIPT
            conflict = bool(receipt and receipt.kind == "conflict")
            peer.refusals.append(Refusal(version, *whom(peer, change), change.verb, reason, conflict))
        elif isinstance(change, Remove):
            gone.append(receipt.person)
            peer.refusals = [replace(r, reason=r.reason.replace(repr(change.called), "…")) for r in peer.refusals]
    peer.pending = [parcel for parcel in peer.pending if parcel.last > reached]
    peer.refusals = [refusal for refusal in peer.refusals if refusal.person not in gone][-MAX_WAITING:]
    if roster.follows(peer.roster) or (live and peer.roster and peer.roster.stamp.boot != roster.stamp.boot):
        _forget_names(peer, roster)
        peer.roster = replace(roster, receipts={}, details={})
    if gone:
        state.removed.setdefault(device, set()).update(gone)
    if peer.roster and (back := state.removed_from(device) & peer.roster.people.keys()):
        post(state, [(Remove(person), [device]) for person in sorted(back & Forecast(peer).people.keys())])
    return gone


def _forget_names(peer: Peer, roster: Roster) -> None:
    """Take whoever has left the roster, by anyone's doing, out of the refusals that have yet to be told."""
    if peer.roster and peer.refusals:
        left = {listed.name for person, listed in peer.roster.people.items() if person not in roster.people}
        left -= {listed.name for listed in roster.people.values()}
        peer.refusals = [
            replace(
                refusal,
                name="(removed)" if refusal.name in left else refusal.name,
                reason=reduce(lambda text, name: text.replace(repr(name), "(removed)"), left, refusal.reason),
            )
            for refusal in peer.refusals
        ]
