"""Paired devices as the target of a command."""

import logging
from collections.abc import Container, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from knownface.base.errors import KnownfaceError, RefusedError, UnreachableError
from knownface.base.files import locked
from knownface.base.settings import Settings
from knownface.client import outbox, outcomes
from knownface.client.connections import STRAGGLER_S, Connections
from knownface.client.contact import Contact
from knownface.client.forecast import Forecast
from knownface.client.link import TIMEOUT_S
from knownface.client.namesakes import mistaken
from knownface.client.state import Companion, companion_file
from knownface.client.targets import Limits, Outcome
from knownface.commands.enroll import Enroll
from knownface.commands.keys import Unpair
from knownface.commands.people import Remove
from knownface.commands.request import Change, Changed, ChangeTo, Progress, Reply, Request
from knownface.commands.table import validate
from knownface.gallery import names
from knownface.gallery.records import Listed, is_id
from knownface.gallery.withdrawals import Seen
from knownface.recognition.presets import profile_for

log = logging.getLogger(__name__)


class Fleet:
    """Opening it greets each device, and sends again whatever one has not acknowledged. It opens with no broker too."""

    def __init__(self, folder: Path, devices: Sequence[str], timeout_s: float = TIMEOUT_S) -> None:
        self._file = companion_file(folder)
        self._timeout_s = timeout_s
        self._everywhere = "all" in devices
        self._passed_over: set[str] = set()
        self.state = self._file.read()
        chosen = sorted(self.state.devices) if self._everywhere else list(dict.fromkeys(devices))
        if missing := [device for device in chosen or ["any device"] if device not in self.state.devices]:
            raise RefusedError(f"this computer is not paired with {missing[0]}; run: knownface pair CODE --broker URL")
        self._connections = Connections(self.state, chosen)
        self.brokers, self.links = self._connections.brokers, self._connections.contacts
        patience_s = STRAGGLER_S + len(chosen) / 100 if self._everywhere or chosen[1:] else timeout_s
        self._connections.open(timeout_s, patience_s)
        for broker in self.brokers.values():
            broker.on_connect(lambda: self._send(self._file.read()))
        self.settle()
        if any(self.state.devices[device].pending for device in chosen):
            self._await_delivery(patience_s)
            self.settle()

    def close(self) -> None:
        self._connections.close()

    def settings(self) -> Settings:
        rosters = [roster for device in self.administered() if (roster := self.state.devices[device].roster)]
        if len({(roster.profile, roster.paper) for roster in rosters}) > 1:
            raise RefusedError("these devices use different profiles; name those of one profile with --device")
        return Settings(profile=rosters[0].profile, paper=rosters[0].paper) if rosters else Settings()

    def check_room(self, name: str) -> None:
        names.clean(name)  # only a device knows how full it is, and it may be off

    def administered(self) -> list[str]:
        """The devices that take changes. In `all`, those that this computer may only ask for proof are passed over."""
        devices = [device for device, link in self.links.items() if link.admin]
        lesser = [device for device in self.links if device not in devices]
        if lesser and not (self._everywhere and devices):
            raise RefusedError(f"this computer may only ask {lesser[0]} for proof; pair again with --role admin")
        for device in sorted(set(lesser) - self._passed_over):
            log.warning("%s: passed over, as this computer may only ask it for proof", device)
        self._passed_over.update(lesser)
        return devices

    def seen(self) -> Seen:
        self.settle()
        return {device: outbox.seen_of(self.state, device) for device in self.administered()}

    def held(self) -> dict[str | None, dict[str, Listed]]:
        self.settle()
        return {device: Forecast(self.state.devices[device]).people for device in self.administered()}

    def limits(self) -> dict[str | None, Limits]:
        forecasts = {device: Forecast(self.state.devices[device]) for device in self.administered()}
        return {device: Limits(forecast.groups, forecast.departed) for device, forecast in forecasts.items()}

    def ask(self, request: Request[Reply], progress: Progress = lambda _: None) -> list[Outcome[Reply]]:
        """To cancel a command that reports progress, raise from `progress`."""
        validate(request)
        links = list(self.links.values())
        if self._everywhere and request.role == "admin" and any(link.admin for link in links):
            links = [self.links[device] for device in self.administered()]
        if request.one_device and len(links) > 1:
            raise RefusedError(f"{request.one_device}; choose one device")
        self._connections.greet(links)

        def call(link: Contact) -> Outcome[Reply]:
            try:
                if trouble := link.trouble:
                    raise UnreachableError(f"the command was not sent and nothing has changed: {trouble}")
                return Outcome(link.device, link.call(request, progress, greeting_s=self._timeout_s))
            except KnownfaceError as error:
                return Outcome(link.device, error=error)

        if len(links) == 1:  # on this thread, where Ctrl-C can cancel it
            return [call(links[0])]
        with ThreadPoolExecutor(64) as pool:
            return list(pool.map(call, links))

    def change(self, changes: Sequence[Change]) -> list[list[Outcome[Changed]]]:
        """All but a denial is refused everywhere for a name whose enrollment proves to be of somebody else."""
        devices, wrong = self.administered(), dict[str, RefusedError]()
        if devices[1:] and (new := [c for c in changes if isinstance(c, Enroll) and not c.force]):
            wrong = mistaken(new, [self.links[device] for device in devices], profile_for(self.settings()))
        may_admit = (c if isinstance(c, ChangeTo | Enroll) and not c.denies else None for c in changes)
        errors = [c and wrong.get(names.key(c.about)) for c in may_admit]
        rows = iter(self.change_each([(c, devices) for c, error in zip(changes, errors, strict=True) if not error]))
        return [[Outcome(device, error=error) for device in devices] if error else next(rows) for error in errors]

    def change_each(self, orders: Sequence[tuple[Change, Sequence[str]]]) -> list[list[Outcome[Changed]]]:
        """Each change with the devices that it is for."""
        for change, _ in orders:
            validate(change)
        with self._editing() as state:
            rows = outbox.post(state, orders)
            if self._everywhere:  # also from devices that are paired later
                posted = (at[1] for row in rows for at in row.values() if isinstance(at, tuple))
                gone = {change.who for change in posted if isinstance(change, Remove) and is_id(change.who)}
                state.removed.setdefault("all", set()).update(gone)
        self._await_delivery(self._timeout_s, while_busy=True)
        results = [[self._outcome(device, at, row) for device, at in row.items()] for row in rows]
        self.settle()
        told = {
            (outcome.device, at[0])
            for row, found in zip(rows, results, strict=True)
            for at, outcome in zip(row.values(), found, strict=True)
            if isinstance(at, tuple) and isinstance(outcome.error, RefusedError)
        }
        self.dismiss(told)
        return results

    def dismiss(self, told: Container[tuple[str | None, int]] | None = None) -> None:
        """Forget the refusals that the user has now been told of: these, by device and version, or all."""
        if any(self.state.devices[device].refusals for device in self.links):
            with self._editing() as state:
                for device in self.links:
                    peer = state.devices[device]
                    peer.refusals = [r for r in peer.refusals if told is not None and (device, r.version) not in told]

    def overview(self) -> list[dict[str, Any]]:
        for link in self.links.values():
            link.greet()
        return [outcomes.overview(link, self.state.devices[device]) for device, link in self.links.items()]

    def unpair(self, device: str, force: bool = False) -> bool:
        """Forget a device, and have it revoke this computer's key. Gives whether it no longer trusts the key."""
        link, peer = self.links[device], self.state.devices[device]
        if not force and (waiting := len(peer.waiting)):
            raise RefusedError(f"{waiting} changes still wait for {device}; bring it online, or drop them with --force")
        ends_trust = link.status in ("online", "replaced", "revoked")
        if not (force or ends_trust):
            raise RefusedError(f"{device} cannot revoke this computer's key ({link.trouble}); to go on, give --force")
        if link.status == "online":
            link.call(Unpair())
        link.take_back(peer.pending)
        with self._file.edit() as state:
            state.devices.pop(device, None)
        del self.links[device]
        return ends_trust

    def settle(self) -> None:
        """Note what the devices have acknowledged by now, and send what they have not."""
        with self._editing():
            pass

    @contextmanager
    def _editing(self) -> Iterator[Companion]:
        """The state, with the latest rosters in it. It is written only if it changes, and then sent."""
        gone: list[tuple[Contact, str]] = []
        with locked(self._file.path.parent):
            state = self._file.read()
            if unpaired := self.links.keys() - state.devices.keys():
                raise RefusedError(f"this computer is no longer paired with {min(unpaired)}; try again")
            before = msgspec.msgpack.encode(state)
            for device, link in self.links.items():
                peer = state.devices[device]
                peer.on_broker = max(peer.on_broker, link.on_broker)
                if link.roster and link.key == peer.key:
                    gone += [(link, person) for person in outbox.settle(state, device, link.roster, link.is_current)]
            yield state
            if msgspec.msgpack.encode(state) != before:
                self._file.write(state)
        self.state = state
        for link, person in gone:
            link.keep_removed(person)
        self._send(state)

    def _send(self, state: Companion) -> None:
        for device, link in self.links.items():
            if link.admin and device in state.devices:
                link.deliver(outbox.to_send(state.devices[device]))

    def _await_delivery(self, timeout_s: float, while_busy: bool = False) -> None:
        """Until each device that is there has taken what waits for it, and the broker has what waits for the others."""
        pending = ((link, self.state.devices[device].pending) for device, link in self.links.items())
        lasts = [(link, parcels[-1].last) for link, parcels in pending if parcels and link.admin]

        def is_delivered(link: Contact, version: int) -> bool:
            is_parked = link.status != "online" and (link.on_broker >= version or not link.takes_parcels)
            return is_parked or outcomes.is_acknowledged(link, version)

        self._connections.wait(lambda: all(is_delivered(*last) for last in lasts), timeout_s, while_busy)

    def _outcome(self, device: str, at: outbox.Posted | RefusedError, devices: Iterable[str]) -> Outcome[Changed]:
        if isinstance(at, RefusedError):
            return Outcome(device, error=at)
        link = self.links[device]
        if not (outcomes.is_acknowledged(link, at[0]) and link.roster):
            return Outcome(device, error=outcomes.still_waiting(link, at[0]))
        others = (roster for other in devices if other != device and (roster := self.links[other].roster))
        result = outcomes.result_of(link.roster, at, others)
        return Outcome(device, result) if isinstance(result, Changed) else Outcome(device, error=result)
