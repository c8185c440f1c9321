"""Fuzzing of everything that a broker can hand to a device."""

import threading

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.commands import until
from knownface.base.errors import KnownfaceError, RefusedError
from knownface.base.home import Home
from knownface.base.messages import Caller
from knownface.base.state import DaemonEvent
from knownface.commands.access import SetDoor
from knownface.commands.enroll import Enroll
from knownface.commands.people import ListPeople, Remove
from knownface.commands.request import Context
from knownface.commands.status import Status
from knownface.door.rules import Rule
from knownface.gallery.store import Store
from knownface.keys.envelope import Identity, decode
from knownface.keys.proofs import check_signature, signed
from knownface.mqtt.live import Commands
from knownface.mqtt.messages import Command, Parcel, Stamp
from knownface.mqtt.sync import Delivery, Sync
from knownface_tools.bench.synthetic import synthetic_samples

DEVICE, LAPTOP, OTHER = (Identity(bytes([n]) * 32) for n in range(3))
ADMIN = Caller("admin", "someone")
PERSON = "0123456789abcdef"
ENROLL = Enroll("Zoë", synthetic_samples(0, 1), person=PERSON)
RECORD = Parcel([(1, ENROLL), (2, SetDoor(PERSON, Rule("Mon 08:00-09:00"), seen={}))], 1, 2)
SEALED = LAPTOP.seal(DEVICE.public, RECORD)


def opened(sealed, by=DEVICE):
    return by.open(sealed, Command | Parcel, LAPTOP.public.__eq__)[1]


def mutants(data):
    edits = st.lists(
        st.tuples(st.integers(0, len(data)), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=3
    )

    def apply(changes):
        result = data
        for at, dropped, added in changes:
            result = result[:at] + added + result[at + dropped :]
        return result

    return edits.map(apply).filter(data.__ne__)


def test_only_the_addressee_opens_a_trusted_senders_message():
    assert opened(SEALED) == RECORD
    with pytest.raises(RefusedError, match="another device"):
        opened(SEALED, OTHER)
    with pytest.raises(RefusedError, match="not paired"):
        opened(OTHER.seal(DEVICE.public, RECORD))


@settings(max_examples=500)
@given(mutants(SEALED) | st.binary(max_size=300))
def test_any_other_bytes_are_refused(data):
    with pytest.raises(RefusedError):
        opened(data)


@settings(max_examples=500)
@given(mutants(msgspec.msgpack.encode(RECORD)) | st.just(b"\x81\xa1x" + b"\x91" * 100_000))
def test_a_paired_keys_garbled_record_is_refused_or_leaves_a_sound_gallery(tmp_path_factory, data):
    store = Store(Home.open(tmp_path_factory.getbasetemp() / "garbled", {"gallery": {"capacity": 2}}))
    for name in ("gallery.bin", "keys.bin"):
        (store.home.folder / name).unlink(missing_ok=True)
    try:
        record = decode(data, Command | Parcel)
    except RefusedError:
        return
    Sync(store).catch_up([Delivery("key", ADMIN, record)])
    assert len(store.recogniser().people) == len(ListPeople().run(Context(store, ADMIN)).people) <= 1


@given(st.permutations([1, 2, 3, 1, 2, 3]))
def test_no_order_of_records_brings_a_removed_person_back(tmp_path_factory, order):
    store = Store(Home.open(tmp_path_factory.mktemp("order"), {"gallery": {"capacity": 2}}))
    sync = Sync(store)
    for version in order:
        change = Remove(PERSON) if version == 2 else ENROLL
        sync.catch_up([Delivery(f"key{version % 2}", ADMIN, Parcel([(version, change)], version, version))])
    assert store.read().people == []


def test_a_command_runs_once_and_only_while_it_is_fresh():
    ran, answers = [], []
    commands = Commands("boot", lambda request, *_: ran.append(request) or {}, lambda _, answer: answers.append(answer))

    def send(number, stamp):
        commands.receive(b"key", ADMIN, Command(bytes([number]) * 16, stamp, Status()), lambda: True)

    for stamp in (
        None,
        Stamp("an earlier boot", 0),
        Stamp("boot", -31),
        Stamp("boot", 99),
        Stamp("boot", float("nan")),
    ):
        with pytest.raises(KnownfaceError, match="replayed or late"):
            send(0, stamp)
    stamp = answers[-1].stamp
    send(1, stamp)
    until(lambda: answers[-1].reply == {})
    send(1, stamp)
    assert len(ran) == 1
    assert answers[-1] == answers[-2]


def test_a_command_that_runs_for_longer_than_its_stamp_is_fresh_is_not_called_stale(monkeypatch):
    answers, finish = [], threading.Event()
    commands = Commands("boot", lambda *_: finish.wait(20) and {}, lambda _, answer: answers.append(answer))
    command = Command(bytes(16), commands.stamp(), Status())
    commands.receive(b"key", ADMIN, command, lambda: True)
    monkeypatch.setattr("knownface.mqtt.live.FRESH_S", -1)
    commands.receive(b"key", ADMIN, command, lambda: True)
    finish.set()
    assert [answer.stale for answer in until(lambda: answers)] == [False]


@pytest.mark.parametrize("field", ["type", "device", "boot", "seq", "person", "name", "proof", "nonce", "signature"])
def test_no_part_of_a_proof_can_be_changed(field):
    fields = {
        "type": "verified",
        "device": "d",
        "boot": "b",
        "seq": 1,
        "person": "p",
        "name": "Zoë",
        "proof": "turn",
        "nonce": "n",
    }
    proof = signed(DaemonEvent(track=1, time=0, **fields), DEVICE)
    check_signature(proof, DEVICE.public)
    for forged, key in ((msgspec.structs.replace(proof, **{field: "other"}), DEVICE.public), (proof, OTHER.public)):
        with pytest.raises(RefusedError, match="not signed"):
            check_signature(forged, key)
