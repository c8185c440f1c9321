"""Changes wait here, a list for each person on each device, until the device's roster acknowledges them."""

import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from knownface.base.errors import RefusedError, RemovedError
from knownface.client.state import Companion, Peer
from knownface.commands.backup import Restore
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove, Rename
from knownface.commands.request import Change, ChangeTo
from knownface.gallery import names
from knownface.gallery.records import new_id
from knownface.keys.envelope import MAX_BYTES
from knownface.mqtt.messages import Roster

_MAX_WAITING = 64

Posted = tuple[str, int]  # a person's id, and the version of the change


def people_of(peer: Peer) -> dict[str, str]:
    """Names by id, as they will be once the device has caught up."""
    people = {person: name for person, (name, _) in peer.roster.people.items()} if peer.roster else {}
    for person, changes in peer.pending.items():
        for _, change in changes:
            if isinstance(change, Remove):
                people.pop(person, None)
            elif isinstance(change, Rename):
                people[person] = names.clean(change.name)
            elif isinstance(change, Enroll | Restore):
                people.setdefault(person, _subject(change))
    return people


def post(state: Companion, devices: Sequence[str], change: Change) -> dict[str, list[Posted] | RefusedError]:
    """Address a change by id, and queue it for each device."""
    who = _subject(change)
    found = {device: _find(state, device, who) for device in devices}
    if isinstance(change, Remove):
        # A device that does not list them may yet be sent them by another companion.
        elsewhere = sorted({person for ids in found.values() for person in ids})
        found = {device: ids or elsewhere for device, ids in found.items()}
    row: dict[str, list[Posted] | RefusedError] = {}
    fresh_id = new_id()
    for device, ids in found.items():
        try:
            if isinstance(change, Restore):
                if change.person.id in state.removed_from(device):
                    raise RemovedError
                addressed: dict[str, Change] = {change.person.id: change}
            elif isinstance(change, Enroll):
                addressed = {person: replace(change, person=person) for person in ids[:1] or [fresh_id]}
            elif ids and isinstance(change, ChangeTo):
                addressed = {person: replace(change, who=person) for person in ids}
            else:
                raise RefusedError(f"nobody called {who!r} is known to be enrolled; see: knownface people list")
            row[device] = [(person, _queue(state, device, person, own)) for person, own in addressed.items()]
        except RefusedError as error:
            row[device] = error
    return row


def _subject(change: Change) -> str:
    if isinstance(change, Restore):
        return change.person.name
    assert isinstance(change, Enroll | ChangeTo)
    return names.clean(change.name) if isinstance(change, Enroll) else change.who


def _find(state: Companion, device: str, who: str) -> list[str]:
    removed = state.removed_from(device)
    return [person for person in names.matching(people_of(state.devices[device]), who) if person not in removed]


def settle(state: Companion, device: str, roster: Roster) -> bool:
    """Take a roster in and drop what it acknowledges. True if that queued more to send."""
    peer = state.devices[device]
    if peer.roster and _newest(roster) < _newest(peer.roster):
        # An old message, or a gallery put back from an old copy: either list may be the true one.
        peer.roster = replace(peer.roster, people=roster.people | peer.roster.people)
    else:
        peer.roster = roster
    for person, changes in list(peer.pending.items()):
        reached, accepted = roster.versions.get(person, (0, True))
        if not accepted and reached >= changes[0][0]:
            peer.refused[person] = people_of(peer).get(person, person)
        peer.pending[person] = [(version, change) for version, change in changes if version > reached]
        if not peer.pending[person]:
            del peer.pending[person]
    # The device has dropped its oldest entries, and will not look at versions among them.
    overtaken = [p for p, changes in peer.pending.items() if p not in roster.versions and changes[0][0] <= roster.floor]
    for person in overtaken:
        for _, change in peer.pending.pop(person):
            _queue(state, device, person, change)
    returned = (state.removed_from(device) & roster.people.keys()) - peer.pending.keys()
    for person in returned:
        _queue(state, device, person, Remove(person))
    return bool(returned or overtaken)


def _newest(roster: Roster) -> int:
    return max((version for version, _ in roster.versions.values()), default=0)


def _queue(state: Companion, device: str, person: str, change: Change) -> int:
    peer = state.devices[device]
    waiting = peer.pending.get(person, [])
    if isinstance(change, Remove):
        waiting = []
        peer.refused.pop(person, None)
        state.removed.setdefault(device, set()).add(person)
    elif len(waiting) >= _MAX_WAITING or len(msgspec.msgpack.encode([waiting, change])) > MAX_BYTES - 1024:
        raise RefusedError("too many changes to this person are waiting; bring the device online first")
    # The clock keeps versions rising even if this file is put back from an old copy.
    state.version = max(state.version + 1, time.time_ns() // 1000)
    peer.pending[person] = [*waiting, (state.version, change)]
    return state.version
