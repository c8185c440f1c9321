"""Paired devices as the target of a command."""

import threading
import time
from collections.abc import Callable, Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from knownface.base.errors import KnownfaceError, RefusedError, UnreachableError
from knownface.base.settings import Settings
from knownface.client import outbox
from knownface.client.link import TIMEOUT_S, Link
from knownface.client.state import Companion, companion_file
from knownface.client.targets import Outcome
from knownface.commands.people import Remove
from knownface.commands.request import Change, Changed, Progress, Reply, Request
from knownface.commands.table import validate
from knownface.gallery import names
from knownface.keys.envelope import Identity
from knownface.mqtt.messages import PersonRecord, inbox

_SEE_LOG = "refused; see the device's log"
_RETAINED_S = 1.5  # how long a broker gets to deliver what it holds


class Fleet:
    """Opening it also sends again whatever a device has not acknowledged, in case the broker has lost it."""

    def __init__(self, folder: Path, devices: Sequence[str], timeout_s: float = TIMEOUT_S) -> None:
        self._file = companion_file(folder)
        self._timeout_s = timeout_s
        self._changed = threading.Condition()
        self._everywhere = "all" in devices
        self.state = self._file.read()
        chosen = sorted(self.state.devices) if self._everywhere else list(dict.fromkeys(devices))
        if missing := [device for device in chosen or ["any device"] if device not in self.state.devices]:
            raise RefusedError(f"this computer is not paired with {missing[0]}; run: knownface pair CODE --broker URL")
        self._identity = Identity(self.state.seed)
        peers = {device: self.state.devices[device] for device in chosen}
        self.brokers = {route: route.broker() for route in {peer.route for peer in peers.values()}}
        self.links = {
            device: Link(self.brokers[peer.route], self._identity, device, peer.key, self._notify)
            for device, peer in peers.items()
        }
        self._admin = [link for device, link in self.links.items() if peers[device].role == "admin"]
        self._connect()

    def _connect(self) -> None:
        for broker in self.brokers.values():
            broker.start()
        faults = []
        for broker in self.brokers.values():
            try:
                broker.wait(self._timeout_s)
            except UnreachableError as fault:
                faults.append(fault)
        if len(faults) == len(self.brokers):
            self.close()
            raise UnreachableError(f"{faults[0]} (nothing was sent)")
        self._wait(
            lambda: all(link.state and (link.roster or link not in self._admin) for link in self.links.values()),
            _RETAINED_S,
        )
        self.settle()
        self._resend()
        for broker in self.brokers.values():
            broker.on_connect(self._resend)

    def close(self) -> None:
        for broker in self.brokers.values():
            broker.close()

    def settings(self) -> Settings:
        self._require_admin()
        rosters = [roster for device in self.links if (roster := self.state.devices[device].roster)]
        if len({(roster.profile, roster.paper) for roster in rosters}) > 1:
            raise RefusedError("these devices use different profiles; name those of one profile with --device")
        return Settings(profile=rosters[0].profile, paper=rosters[0].paper) if rosters else Settings()

    def check_room(self, name: str) -> None:
        names.clean(name)  # only a device knows how full it is, and it may be off

    def ask(self, request: Request[Reply], progress: Progress = lambda _: None) -> list[Outcome[Reply]]:
        validate(request)
        if request.one_device and len(self.links) > 1:
            raise RefusedError(f"{request.one_device}; choose one device")

        def call(link: Link) -> Outcome[Reply]:
            try:
                return Outcome(link.device, link.call(request, progress, greeting_s=self._timeout_s))
            except KnownfaceError as error:
                return Outcome(link.device, error=error)

        with ThreadPoolExecutor(64) as pool:
            return list(pool.map(call, self.links.values()))

    def change(self, changes: Sequence[Change]) -> list[list[Outcome[Changed]]]:
        for change in changes:
            validate(change)
        self._require_admin()
        with self._file.edit() as state:
            self._settle(state)
            posted = [outbox.post(state, list(self.links), change) for change in changes]
            for change, row in zip(changes, posted, strict=True):
                if self._everywhere and isinstance(change, Remove):  # also from devices that are paired later
                    ids = {person for at in row.values() if isinstance(at, list) for person, _ in at}
                    state.removed.setdefault("all", set()).update(ids)
        self.state = state
        self._resend()
        sent = [(self.links[device], at) for row in posted for device, at in row.items() if isinstance(at, list)]
        self._wait(lambda: all(link.offline or _acknowledged(link, at) for link, at in sent), self._timeout_s, True)
        self.settle()
        self.dismiss({person for _, at in sent for person, _ in at})
        return [[self._outcome(device, at) for device, at in row.items()] for row in posted]

    def dismiss(self, people: Container[str] | None = None) -> None:
        """Forget the refusals that the user has now been told of: those about these people, or all."""
        if any(self.state.devices[device].refused for device in self.links):
            with self._file.edit() as state:
                for peer in map(state.devices.__getitem__, self.links):
                    peer.refused = {
                        p: name for p, name in peer.refused.items() if people is not None and p not in people
                    }
            self.state = state

    def overview(self) -> list[dict[str, Any]]:
        rows = []
        for device, link in self.links.items():
            peer, state = self.state.devices[device], link.state or {}
            errors = peer.roster.errors if peer.roster else {}
            rows.append(
                {"device": device, "role": peer.role, "online": bool(state.get("online")) and not link.broker.fault}
                | {"camera": state.get("camera"), "present": state.get("present", [])}
                | {"people": len(peer.roster.people) if peer.roster else None, "behind": len(peer.pending)}
                | {"refused": [f"{name} ({errors.get(p, _SEE_LOG)})" for p, name in peer.refused.items()]}
            )
        return rows

    def settle(self) -> None:
        """Note what the devices have acknowledged by now."""
        with self._file.edit() as state:
            returned = self._settle(state)
        self.state = state
        if returned:
            self._resend()

    def _settle(self, state: Companion) -> bool:
        return sum(outbox.settle(state, device, link.roster) for device, link in self.links.items() if link.roster) > 0

    def _resend(self) -> None:
        state = self._file.read()  # another command may have queued a removal, which an older record must not replace
        for link in self._admin:
            for person, changes in state.devices[link.device].pending.items():
                record, place = PersonRecord(person, changes), ("record", self._identity.id, person)
                if record.removes:  # on a topic of its own, where no replay of an older record can displace it
                    link.broker.publish(inbox(link.device, *place), b"", retain=True)
                link.send(record, *place, *["gone"] * record.removes, retain=True)

    def _outcome(self, device: str, at: list[outbox.Posted] | RefusedError) -> Outcome[Changed]:
        if isinstance(at, RefusedError):
            return Outcome(device, error=at)
        link, (person, _) = self.links[device], at[0]
        if not (link.roster and _acknowledged(link, at)):
            why = "offline, so not done yet" if link.offline else "no acknowledgement, so it may not be done yet"
            advice = "the change waits on the broker until the device takes it; see: knownface devices"
            return Outcome(device, error=UnreachableError(f"{why}; {advice}"))
        if not link.roster.versions[person][1]:
            return Outcome(device, error=RefusedError(link.roster.errors.get(person, _SEE_LOG)))
        name, samples = link.roster.people.get(person, (None, 0))
        return Outcome(device, link.roster.replies.get(person) or Changed(name, person, samples))

    def _require_admin(self) -> None:
        if lesser := [link.device for link in self.links.values() if link not in self._admin]:
            raise RefusedError(f"this computer may only ask {lesser[0]} for proof; pair again with --role admin")

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _wait(self, done: Callable[[], bool], timeout_s: float, while_busy: bool = False) -> None:
        """`while_busy` starts the time again whenever a device is heard from, within a limit."""
        start = time.monotonic()
        deadline = start + timeout_s
        with self._changed:
            while not done() and (left_s := deadline - time.monotonic()) > 0:
                if self._changed.wait(left_s) and while_busy:
                    deadline = min(time.monotonic() + timeout_s, start + 10 * timeout_s)


def _acknowledged(link: Link, posted: list[outbox.Posted]) -> bool:
    versions = link.roster.versions if link.roster else {}
    return all(versions.get(person, (0, True))[0] >= version for person, version in posted)
