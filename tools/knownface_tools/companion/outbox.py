"""Changes wait here, a list for each person on each device, until the device's roster acknowledges them."""

import time

import msgspec
from msgspec.structs import replace

from knownface import requests
from knownface.errors import RefusedError, RemovedError
from knownface.gallery import names
from knownface.gallery.records import new_id
from knownface.remote.envelope import MAX_BYTES
from knownface.remote.messages import Roster
from knownface.requests import Change
from knownface_tools.companion.state import Companion, Peer

_MAX_WAITING = 64


def people_of(peer: Peer) -> dict[str, str]:
    """Names by id, as they will be once the device has caught up."""
    people = {person: name for person, (name, _) in peer.roster.people.items()} if peer.roster else {}
    for person, changes in peer.pending.items():
        for _, change in changes:
            if isinstance(change, requests.Remove):
                people.pop(person, None)
            elif isinstance(change, requests.Rename):
                people[person] = change.name
            elif isinstance(change, requests.Enroll | requests.Restore):
                people.setdefault(person, change.name if isinstance(change, requests.Enroll) else change.person.name)
    return people


def post(state: Companion, device: str, change: Change, fresh_id: str | None = None) -> tuple[str, int]:
    """Address a change to one person by id, and queue it. Gives the id and the version."""
    peer = state.devices[device]
    if isinstance(change, requests.Restore):
        person = change.person.id
        if person in state.removed_from(device):
            raise RemovedError
    elif isinstance(change, requests.Enroll):
        person = find(peer, names.clean(change.name)) or fresh_id or new_id()
        change = replace(change, person=person)
    elif found := find(peer, change.who):
        person, change = found, replace(change, who=found)
    else:
        raise RefusedError(f"nobody called {change.who!r} is known to be enrolled; see: knownface people list")
    return person, _queue(state, device, person, change)


def find(peer: Peer, who: str) -> str | None:
    wanted = names.key(who)
    return next((id for id, name in people_of(peer).items() if who == id or names.key(name) == wanted), None)


def settle(state: Companion, device: str, roster: Roster) -> bool:
    """Take a roster in and drop what it acknowledges. True if that queued more, such as a removal undone by a restore."""
    peer = state.devices[device]
    peer.roster = roster
    for person, changes in list(peer.pending.items()):
        reached = roster.versions.get(person, (0, True))[0]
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
        _queue(state, device, person, requests.Remove(person))
    return bool(returned or overtaken)


def _queue(state: Companion, device: str, person: str, change: Change) -> int:
    peer = state.devices[device]
    waiting = peer.pending.get(person, [])
    if isinstance(change, requests.Remove):
        waiting = []
        state.removed.setdefault(device, set()).add(person)
    elif len(waiting) >= _MAX_WAITING or len(msgspec.msgpack.encode([waiting, change])) > MAX_BYTES - 1024:
        raise RefusedError("too many changes to this person are waiting; bring the device online first")
    # The clock keeps versions rising even if this file is put back from an old copy.
    state.version = max(state.version + 1, time.time_ns() // 1000)
    peer.pending[person] = [*waiting, (state.version, change)]
    return state.version
