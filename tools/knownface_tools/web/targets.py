"""The targets that the page can pick, kept open between its requests."""

import threading
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from knownface.base.address import Address
from knownface.base.errors import RefusedError
from knownface.base.home import Home, companion_folder, home_folder
from knownface.client import pairing
from knownface.client.fleet import Fleet
from knownface.client.state import companion_file
from knownface.client.targets import Local, Outcome, Target
from knownface.commands.request import Change, Changed
from knownface_tools.web.wire import Json


class OpenTargets:
    """A place is "" for this computer, or what --device takes."""

    def __init__(self) -> None:
        self.changing = threading.Lock()  # a Fleet makes one change at a time
        self._opening = threading.Lock()
        self._fleets: dict[str, Fleet] = {}
        self._file = companion_file(companion_folder())
        self._pairings: object = None

    def open(self, place: str) -> Target:
        return self.fleet(place) if place else Local(Home.open())

    def fleet(self, place: str) -> Fleet:
        with self._opening:
            peers = self._file.read().devices
            pairings = {device: (peer.key, peer.seed, peer.role, peer.route) for device, peer in peers.items()}
            if pairings != self._pairings:
                self.close()
                self._pairings = pairings
            if place not in self._fleets:
                self._fleets[place] = Fleet(companion_folder(), place.split(","))
            return self._fleets[place]

    def change(self, place: str, changes: Sequence[Change]) -> list[list[Outcome[Changed]]]:
        target = self.open(place)
        with self.changing:
            return target.change(changes)

    def paired(self) -> list[Json]:
        """Needs no broker."""
        return [{"device": device, "role": peer.role} for device, peer in sorted(self._file.read().devices.items())]

    def overview(self, place: str = "all") -> list[Json]:
        """Asking for it also keeps a connection to every broker, over which what waits goes out."""
        if not self.paired():
            return []
        fleet = self.fleet(place)
        if self.changing.acquire(blocking=False):  # or a refusal that is about to be told would be listed as well
            try:
                fleet.settle()
            finally:
                self.changing.release()
        return fleet.overview()

    def edition(self, place: str) -> str:
        """Cheap to get, and different whenever the place's people may read differently."""
        with suppress(OSError, RefusedError):
            if not place:
                return " ".join(
                    str((home_folder() / name).stat().st_mtime_ns) for name in ("config.toml", "gallery.bin")
                )
            rows = [(row["status"], row["waiting"], row["refusals"]) for row in self.overview(place)]
            editions = [link.roster and link.roster.edition for link in self.fleet(place).links.values()]
            return str(hash(msgspec.msgpack.encode([rows, editions])))
        return ""

    def pair(self, code: pairing.Code, address: Address) -> Json:
        peer = pairing.pair(companion_folder(), code, address)
        self.fleet(code.device)  # takes in its roster, for the day that it is off
        return {"device": code.device, "role": peer.role}

    def close(self) -> None:
        while self._fleets:
            self._fleets.popitem()[1].close()
