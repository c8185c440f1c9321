"""Who will be on a device once it has taken the changes that wait for it, if it refuses none."""

from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from knownface.base.errors import RefusedError
from knownface.client.state import Peer
from knownface.commands.access import Allow, SetDoor, SetGroup
from knownface.commands.backup import Restore, RestoreRule
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove, Rename, Renumber
from knownface.commands.request import Change
from knownface.gallery import names
from knownface.gallery.records import Listed


class Forecast:
    def __init__(self, peer: Peer) -> None:
        self.people = dict(peer.roster.people) if peer.roster else {}
        self._ids = {names.key(listed.name): person for person, listed in self.people.items()}
        for _, change in peer.waiting:
            self.take(change)

    def find(self, who: str) -> str | None:
        """The id for an id or a name."""
        return who if who in self.people else self._ids.get(names.key(who))

    def take(self, change: Change) -> None:
        person = change.about
        if listed := self.people.pop(person, None):
            self._ids.pop(names.key(listed.name), None)
        if listed := _after(change, listed):
            person = change.id if isinstance(change, Renumber) else person
            self.people[person], self._ids[names.key(listed.name)] = listed, person


def _after(change: Change, listed: Listed | None) -> Listed | None:
    if listed is None:
        if isinstance(change, Restore):
            return replace(Listed.of(change.person), rule=None)
        return Listed(names.clean(change.name)) if isinstance(change, Enroll) else None
    match change:
        case Remove():
            return None
        case Rename():
            return replace(listed, name=names.clean(change.name))
        case SetDoor():
            return replace(listed, rule=change.rule)
        case RestoreRule():
            return replace(listed, rule=listed.rule or change.rule)
        case SetGroup():
            return replace(listed, group=change.group)
        case Allow():
            with suppress(RefusedError):
                group = listed.group if change.group is UNSET else change.group
                return replace(listed, rule=change.change.applied_to(listed.rule), group=group)
    return listed
