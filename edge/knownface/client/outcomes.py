"""What a companion can truthfully say of a change: only what its device has said, or else where it waits."""

import difflib
from collections.abc import Iterable
from typing import Any

import msgspec

from knownface.base.errors import KnownfaceError, RefusedError, RemovedError, UnreachableError
from knownface.client.contact import Contact
from knownface.client.outbox import NO_RECEIPT, Posted, whom
from knownface.client.state import Peer
from knownface.client.targets import WaitingError
from knownface.commands.people import Remove
from knownface.commands.request import Change, Changed
from knownface.gallery import names
from knownface.gallery.records import Listed
from knownface.gallery.withdrawals import ConflictError
from knownface.mqtt.messages import Roster

_SUGGESTED = 3


class Waiting(msgspec.Struct, frozen=True):
    """A change that its device has not acknowledged."""

    person: str  # empty if it is about a group, or about a name that the companion has no id for
    name: str
    what: str  # its verb
    on_broker: bool  # else it is only on this computer


def is_acknowledged(contact: Contact, version: int) -> bool:
    return contact.roster is not None and contact.roster.reached.get(contact.identity.id, 0) >= version


def waiting(peer: Peer) -> list[Waiting]:
    """Oldest first. It needs no connection."""
    return [Waiting(*whom(peer, change), change.verb, version <= peer.on_broker) for version, change in peer.waiting]


def overview(contact: Contact, peer: Peer) -> dict[str, Any]:
    """A device that does not answer has no camera and nobody present, whatever the broker remembers."""
    status, changes = contact.status, waiting(peer)
    state = contact.state if contact.state and status in ("online", "offline") else {}
    return {
        "device": contact.device,
        "role": peer.role,
        "online": status == "online",
        "status": status,
        "trouble": contact.trouble,
        "camera": state.get("camera"),
        "present": state.get("present", []),
        "people": len(peer.roster.people) if peer.roster and status != "replaced" else None,
        "behind": len({change.person or change.name for change in changes}),
        "only_here": len({change.person or change.name for change in changes if not change.on_broker}),
        "refused": [f"{refusal.name} ({refusal.what}: {refusal.reason})" for refusal in peer.refusals],
        "waiting": msgspec.to_builtins(changes),
        "refusals": msgspec.to_builtins(peer.refusals),
    }


def still_waiting(contact: Contact, version: int) -> WaitingError:
    trouble = contact.trouble
    if contact.on_broker < version:
        where = "the change is only on this computer, and goes out with its next remote command"
        return WaitingError(f"not done yet: {where} ({trouble or 'the broker has not confirmed it'})", False)
    why = "offline, so not done yet" if contact.offline else "no acknowledgement, so it may not be done yet"
    where = "the change waits on the broker until the device takes it"
    return WaitingError(f"{why}; {where}; see: knownface devices", True)


def result_of(roster: Roster, posted: Posted, others: Iterable[Roster] = ()) -> Changed | KnownfaceError:
    """For a change that the roster acknowledges. `others` are of the other devices that it went to."""
    version, change = posted
    receipt, detail = roster.receipts.get(version), roster.details.get(version)
    if receipt is None:
        return UnreachableError(NO_RECEIPT)
    if not receipt.refusal:
        return detail if isinstance(detail, Changed) else _reply_from(roster, receipt.person, change)
    reason = detail if isinstance(detail, str) else receipt.refusal
    if receipt.kind:
        return RemovedError() if receipt.kind == "removed" else ConflictError(reason)
    if change.denies and change.about not in roster.people:
        return RefusedError(reason + _other_spellings(change.called, roster, others))
    return RefusedError(reason, receipt.code)


def _reply_from(roster: Roster, person: str, change: Change) -> Changed:
    """The device keeps no reply through a restart, and none that would hold a removed person's name."""
    if not person:
        group = roster.groups.get(names.key(change.about))
        return Changed(change.about, "", 0, rule=group.rule if group else None, group=group.name if group else None)
    listed = (None if isinstance(change, Remove) else roster.people.get(person)) or Listed(change.called)
    group = roster.groups.get(names.key(listed.group or ""))
    rule = listed.rule.limited_by(group.rule) if listed.rule and group else listed.rule
    return Changed(listed.name, person, listed.samples, rule=rule, group=listed.group)


def _other_spellings(name: str, roster: Roster, others: Iterable[Roster]) -> str:
    """Whoever is on this device and on none of the others may be the same person, enrolled separately."""
    rosters = [other for other in others if other is not roster]
    elsewhere = {names.key(listed.name) for other in rosters for listed in other.people.values()}
    only_here = [listed.name for listed in roster.people.values() if names.key(listed.name) not in elsewhere]
    close = difflib.get_close_matches(name, only_here, _SUGGESTED, cutoff=0 if rosters else 0.7)
    return f" (they may still be there as {' or '.join(map(repr, close))})" if close else ""
