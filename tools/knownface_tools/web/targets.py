"""The targets that the page can pick, kept open between its requests."""

import threading
from typing import Any

import msgspec

from knownface.base.address import Address
from knownface.base.errors import UnreachableError
from knownface.base.home import Home, companion_folder
from knownface.client import outbox, pairing
from knownface.client.fleet import Fleet
from knownface.client.state import companion_file
from knownface.client.targets import Local, Outcome, Target
from knownface.commands.people import ListPeople
from knownface.commands.request import Change, Changed
from knownface_tools.web.wire import Json


class _Remembered(msgspec.Struct):
    people: list[dict[str, str]]


class OpenTargets:
    """A place is "" for this computer, or what --device takes."""

    def __init__(self) -> None:
        self.changing = threading.Lock()  # a Fleet makes one change at a time
        self._opening = threading.Lock()
        self._fleets: dict[str, Fleet] = {}
        self._file = companion_file(companion_folder())
        self._pairings: object = None

    def open(self, place: str) -> Target:
        return self._fleet(place) if place else Local(Home.open())

    def change(self, place: str, change: Change) -> list[Outcome[Changed]]:
        target = self.open(place)
        with self.changing:
            return target.change([change])[0]

    def people(self, place: str) -> list[Outcome[Any]]:
        """A device that is off answers with whom it last reported, so that they can still be removed."""
        outcomes = self.open(place).ask(ListPeople())
        return [self._remembered(o) if isinstance(o.error, UnreachableError) else o for o in outcomes]

    def paired(self) -> list[Json]:
        """Needs no broker."""
        peers = sorted(self._file.read().devices.items())
        return [{"device": device, "role": peer.role, "behind": len(peer.pending)} for device, peer in peers]

    def overview(self) -> list[Json]:
        if not self.paired():
            return []
        fleet = self._fleet("all")
        saved = self._file.read()
        news = any(link.roster not in (None, saved.devices[device].roster) for device, link in fleet.links.items())
        if (news or saved != fleet.state) and self.changing.acquire(blocking=False):
            try:
                fleet.settle()
            finally:
                self.changing.release()
        return fleet.overview()

    def pair(self, code: pairing.Code, address: Address) -> Json:
        peer = pairing.pair(companion_folder(), code, address)
        self._fleet(code.device)  # takes in its roster, for the day that it is off
        return {"device": code.device, "role": peer.role}

    def close(self) -> None:
        while self._fleets:
            self._fleets.popitem()[1].close()

    def _fleet(self, place: str) -> Fleet:
        with self._opening:
            pairings = {device: (peer.key, peer.role, peer.route) for device, peer in self._file.read().devices.items()}
            if pairings != self._pairings:
                self.close()
                self._pairings = pairings
            if place not in self._fleets:
                self._fleets[place] = Fleet(companion_folder(), place.split(","))
            return self._fleets[place]

    def _remembered(self, outcome: Outcome[Any]) -> Outcome[Any]:
        people = outbox.people_of(self._file.read().devices[outcome.device or ""])
        rows = [{"person": person, "name": name} for person, name in people.items()]
        return Outcome(outcome.device, _Remembered(rows), outcome.error)
