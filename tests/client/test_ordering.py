"""Taking access away wins, whatever the order in which changes arrive.

Companions and devices run their real code on real files. The broker is a list, which loses, repeats and reorders.
The judge knows nothing of versions: it follows which changes each author could have known of.
"""

import os
import random
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
import pytest

from knownface.audit.database import AuditLog
from knownface.base.errors import RefusedError
from knownface.base.home import Home
from knownface.base.messages import Caller
from knownface.client import outbox
from knownface.client.backup import fetch, restore
from knownface.client.differences import Comparison, Holding
from knownface.client.state import Companion, Peer
from knownface.client.targets import Local
from knownface.commands.access import Allow, SetDoor, SetGroup, SetGroupRule
from knownface.commands.enroll import Enroll
from knownface.commands.people import Remove, Rename
from knownface.door.rules import RuleChange
from knownface.gallery.withdrawals import ConflictError
from knownface.keys.envelope import Identity, decode
from knownface.mqtt.messages import Parcel, Roster, Stamp
from knownface.mqtt.sync import Delivery, Sync
from knownface_tools.bench.synthetic import synthetic_samples

FACES = {name: synthetic_samples(n, 2) for n, name in enumerate(("Ann", "Bob"))}
WHO = {"Ann": "Ann", "Anna": "Ann", "Bob": "Bob", "Rob": "Bob"}  # whose face each name stands for
DAYS = {"Mon": datetime(2900, 1, 4, 12), "Tue": datetime(2900, 1, 5, 12), "Wed": datetime(2900, 1, 6, 12)}
HOURS = [RuleChange.typed(hours) for hours in ("any time", "Mon", "Tue", "Mon-Tue", "Tue-Wed")]
ENDED, RENEWED = RuleChange.typed(until="2001-01-01"), RuleChange.typed(until="never")


def over_the_wire(message, kind):
    return decode(msgspec.msgpack.encode(message), kind)


@dataclass(eq=False)
class Act:
    """One change to one device, and the acts there that its author could have known of."""

    change: object
    name: str | None  # None if it may be about anyone
    knew: frozenset
    done: bool | None = None


class Device:
    def __init__(self, folder, renames):
        self.renames = renames
        self.id, self.local = folder.name, Local(Home.open(folder, {"gallery": {"capacity": 2}}))
        self.path, self.boots = self.local.store.file.path, 0
        self.acts = []
        self.taken = []  # what no informed act has given back: the act, the name and the day
        self.old_galleries, self.backups = [], []
        self.restart()

    def restart(self):
        self.sync, self.boots, self.uptime = Sync(self.local.store), self.boots + 1, 0

    def roster(self, key):
        self.sync.refresh()
        self.uptime += 1
        return over_the_wire(self.sync.roster(key, Stamp(str(self.boots), self.uptime)), Roster), frozenset(self.acts)

    def admitted(self):
        gallery = self.local.store.read()
        rules = {WHO[person.name]: rule for person in gallery.people if (rule := gallery.rule_of(person))}
        return {(name, day) for name, rule in rules.items() for day, noon in DAYS.items() if not rule.refusal(noon)}

    def withheld(self):
        return {(name, day) for _, name, day in self.taken}

    def judge(self, act, before, conflict=False):
        now = self.admitted()
        assert not (conflict and act.knew >= set(self.acts)), "refused although its author knew everything"
        assert act.done or now == before, "refused, yet it changed access"
        denial = getattr(act.change, "denies", False)
        denial = denial and (act.done or not self.renames)  # "nobody is called that" says nothing of their other name
        if act.done and not denial and not isinstance(act.change, Enroll | Rename):
            self.taken = [
                (by, name, day) for by, name, day in self.taken if not (by in act.knew and act.name in (name, None))
            ]
        lost = before - now | {(act.name, day) for day in DAYS if denial}
        self.taken += [(act, *slot) for slot in lost]
        assert not now & self.withheld(), "access came back unknowingly"
        if isinstance(act.change, Remove):
            assert not self.local.store.read().get(act.change.who)
        self.acts.append(act)


@dataclass
class Laptop:
    state: Companion
    knows: dict = field(default_factory=dict)
    acts: dict = field(default_factory=dict)  # by device and version
    told: list = field(default_factory=list)  # the rosters that it has been sent
    form: tuple | None = None  # what it had seen and known when a form was opened

    @property
    def key(self):
        return Identity(self.state.seed).id


class World:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.names = list(WHO if (renames := seed % 4 > 1) else FACES)
        self.devices = {name: Device(folder / name, renames) for name in ("door", "hall")}
        self.laptops = [
            Laptop(
                Companion(bytes([n]) * 32, devices={d: Peer(b"", "admin", None) for d in self.devices}),
                dict.fromkeys(self.devices, frozenset()),
            )
            for n in range(3)
        ]
        self.retained, self.ever_sent, self.conflicts = [], [], 0

    def some(self, things):
        return self.random.choice(list(things))

    def some_change(self):
        name, hours, group = self.some(self.names), self.some(HOURS), self.some(("Staff", "Guests"))
        change = self.some(
            [Enroll(name, FACES[WHO[name]]), Allow(name, hours), SetDoor(name, None)] * 3
            + [Allow(name, hours, group), Allow(name, RENEWED, None), Allow(name, ENDED)]
            + [SetGroupRule(group, hours), SetGroup(name, group)] * 2
            + [Remove(name), Allow(name, RENEWED)]
            + [Rename(name, other) for other in self.names if other != name and WHO[other] == WHO[name]] * 2
        )
        return change, None if isinstance(change, SetGroupRule) else WHO[name]

    def companion_changes(self):
        laptop, (change, name) = self.some(self.laptops), self.some_change()
        knew, devices = dict(laptop.knows), self.some((["door"], ["hall"], ["door", "hall"], ["door", "hall"]))
        if laptop.form:
            (seen, knew), laptop.form = laptop.form, None
            change = msgspec.structs.replace(change, seen=seen)
        (row,) = outbox.post(laptop.state, [(change, devices)])
        for device, posted in row.items():
            if not isinstance(posted, RefusedError):
                act = laptop.acts[device, posted[0]] = Act(change, name, knew[device])
                laptop.knows[device] |= {act}
        self.companion_sends(laptop)

    def companion_opens_a_form(self):
        laptop = self.some(self.laptops)
        laptop.form = {device: outbox.seen_of(laptop.state, device) for device in self.devices}, dict(laptop.knows)

    def companion_sends(self, laptop=None):
        laptop = laptop or self.some(self.laptops)
        for device, peer in laptop.state.devices.items():
            for parcel in outbox.to_send(peer):
                if (message := (laptop, device, over_the_wire(parcel, Parcel))) not in self.retained:
                    self.retained.append(message)
                    self.ever_sent.append(message)

    def companion_hears(self, laptop=None, device=None):
        laptop, device = laptop or self.some(self.laptops), device or self.some(self.devices)
        laptop.told.append((device, *self.devices[device].roster(laptop.key)))
        self._settle(laptop, *laptop.told[-1])

    def companion_hears_an_old_roster(self):
        if (laptop := self.some(self.laptops)).told:
            self._settle(laptop, *self.some(laptop.told))

    def _settle(self, laptop, device, roster, acts):
        peer = laptop.state.devices[device]
        waited, peer.refusals = {version for version, _ in peer.waiting}, []
        outbox.settle(laptop.state, device, roster)
        laptop.knows[device] |= acts
        for version, change in peer.waiting:  # a removal that it sends again by itself
            laptop.acts.setdefault((device, version), Act(change, WHO.get(change.called), laptop.knows[device]))
        refused = {refusal.version for refusal in peer.refusals}
        for version in waited - {version for version, _ in peer.waiting} - refused:
            act = laptop.acts[device, version]
            assert act.done or any(isinstance(a.change, Remove) and a.name == act.name for a in laptop.acts.values())
        assert not any(laptop.acts[device, version].done for version in refused)

    def device_takes_a_parcel(self):
        if self.retained:
            self._deliver(*self.retained.pop(self.random.randrange(len(self.retained))))

    def broker_replays(self):
        if self.ever_sent:
            self._deliver(*self.some(self.ever_sent))

    def broker_loses_some(self):
        self.retained = [message for message in self.retained if self.random.random() < 0.3]

    def _deliver(self, laptop, name, parcel):
        device, delivery = self.devices[name], Delivery(laptop.key, Caller("admin", "a laptop"), parcel)
        device.sync.refresh()
        before, was_news = device.admitted(), device.sync.is_news(delivery)
        device.sync.catch_up([delivery])
        if not was_news or device.sync.is_news(delivery) or not parcel.changes:
            assert device.admitted() == before
            return
        ((version, _),) = parcel.changes
        act, receipt = laptop.acts[name, version], device.roster(laptop.key)[0].receipts[version]
        assert act.done is None, "it acted twice"
        earlier = (v for v, _ in laptop.state.devices[name].waiting if v < version)
        assert all(laptop.acts[name, v].done is not None for v in earlier), "it overtook an earlier change"
        act.done = not receipt.refusal
        self.conflicts += receipt.kind == "conflict"
        device.judge(act, before, receipt.kind == "conflict" and "have been removed" not in receipt.refusal)

    def device_is_changed_locally(self):
        device, (change, name) = self.some(self.devices.values()), self.some_change()
        before = device.admitted()
        ((outcome,),) = device.local.change([change])
        assert not isinstance(outcome.error, ConflictError)
        if not outcome.error:
            device.judge(Act(change, name, frozenset(device.acts), True), before)

    def device_restarts(self):
        self.some(self.devices.values()).restart()

    def gallery_is_copied(self):
        if (device := self.some(self.devices.values())).path.exists():
            device.old_galleries.append(device.path.read_bytes())
            device.backups.append(
                (msgspec.msgpack.encode(backup := fetch(device.local.call)), type(backup), frozenset(device.acts))
            )

    def gallery_is_lost_or_put_back(self):
        device = self.some(self.devices.values())
        old = self.some([None, *device.old_galleries])
        device.path.write_bytes(old) if old else device.path.unlink(missing_ok=True)
        assert not device.admitted() & device.withheld()
        device.restart()

    def backup_is_restored(self):
        if (device := self.some(self.devices.values())).backups:
            data, kind, knew = self.some(device.backups)
            before, rules = device.admitted(), self.random.random() < 0.5
            restore(device.local, decode(data, kind), rules)
            assert rules or device.admitted() == before
            device.judge(Act("restore", None, knew, True), before)

    def devices_are_aligned(self):
        """With no device to go by, it must give back nothing at all."""
        devices = self.devices.values()
        holdings = {d.id: Holding(d.local.held()[None], fetch(d.local.call)) for d in devices}
        faces = {(person.id, person.checksum): person for one in holdings.values() for person in one.rest.people}
        plan = Comparison(holdings, faces, set(), self.some(devices).local.store.profile, None).differences
        for device in devices:
            before, here = device.admitted(), {WHO[one.name] for one in holdings[device.id].people.values()}
            # A device keeps nothing of a removed face, so under another name and id it is a newcomer.
            device.taken = [taken for taken in device.taken if taken[1] in here or not device.renames]
            device.local.change([one.change for one in plan if one.change and one.device == device.id])
            device.judge(Act("align", None, frozenset(), True), before)

    def comes_to_rest(self):
        for _ in range(3):
            for laptop in self.laptops:
                self.retained = []
                self.companion_sends(laptop)
                for message in self.retained:
                    self._deliver(*message)
                for device in self.devices:
                    self.companion_hears(laptop, device)
        assert not any(peer.pending for laptop in self.laptops for peer in laptop.state.devices.values())


STEPS = {
    World.companion_changes: 10,
    World.device_takes_a_parcel: 16,
    World.companion_hears: 8,
    World.device_is_changed_locally: 4,
    World.companion_sends: 3,
    World.broker_replays: 2,
    World.companion_opens_a_form: 1,
    World.companion_hears_an_old_roster: 1,
    World.broker_loses_some: 1,
    World.device_restarts: 1,
    World.gallery_is_copied: 1,
    World.gallery_is_lost_or_put_back: 0.5,
    World.backup_is_restored: 1,
    World.devices_are_aligned: 1,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("KNOWNFACE_SEEDS", "20"))))
def test_no_history_gives_back_access_that_its_author_did_not_know_was_taken(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # thousands of writes, and no power cut
    monkeypatch.setattr(AuditLog, "write", lambda *_: None)
    world = World(tmp_path, seed)
    world.laptops[0].state.version = 2**60 * (seed % 2)  # a clock that is thousands of years ahead
    for device in world.devices.values():
        device.local.change([Enroll("Ann", FACES["Ann"]), Allow("Ann", HOURS[0])])
        for laptop in world.laptops:
            world.companion_hears(laptop, device.id)
    for step in world.random.choices(list(STEPS), list(STEPS.values()), k=200):
        step(world)
    world.comes_to_rest()
    assert any(act.done for device in world.devices.values() for act in device.acts)
