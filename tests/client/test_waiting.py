"""Changes that wait for a device, and what a companion says of them."""

import logging
import shutil
from pathlib import Path

import msgspec
import pytest

from harness.commands import until
from harness.mosquitto import Listener
from knownface.base.files import Record
from knownface.base.home import Home
from knownface.base.messages import Caller
from knownface.base.state import State
from knownface.client import outbox
from knownface.client.state import companion_file
from knownface.commands.access import Allow
from knownface.door.rules import RuleChange
from knownface.gallery.store import Store
from knownface.gallery.withdrawals import ConflictError
from knownface.keys.envelope import decode
from knownface.mqtt.messages import PersonRecord
from knownface.mqtt.sync import Delivery, Sync

DOOR, ALL = ("--device", "door"), ("--device", "all")


def test_of_two_allows_and_a_denial_made_while_a_device_is_off_the_denial_wins(club):
    with club.door.off():
        said = club.a.fails(*DOOR, "door", "allow", "Ann", "--hours", "weekdays 8am-6pm")
        assert "offline, so not done yet" in said
        assert "read as: Mon-Fri 08:00-18:00" in said
        club.b.fails(*DOOR, "door", "allow", "Ann")
        club.a.fails(*DOOR, "door", "deny", "Ann")
    club.caught_up(club.a)
    club.caught_up(club.b)
    assert club.door.rules() == {}


def test_a_denial_at_the_device_beats_a_waiting_allow_which_is_reported_even_after_a_restart(club, caplog):
    caplog.set_level(logging.INFO)
    with club.door.off():
        club.a.fails(*DOOR, "door", "allow", "Ann")
        club.door("door", "deny", "Ann")
    until(lambda: club.door.json("log")[-1]["what"] == "refused")
    with club.door.off():
        assert club.door.rules() == {}
    assert "door: refused: Ann (allow: not applied, as access was taken away" in club.a("devices")
    assert "refused:" not in club.a("devices")
    assert "refused a change" in caplog.text
    assert "Ann" not in caplog.text
    assert club.a(*DOOR, "door", "allow", "Ann") == "door: Ann may come in: any time\n"


def test_an_allow_that_the_broker_lost_does_not_undo_a_later_denial(club):
    with club.door.off():
        club.a.fails(*DOOR, "door", "allow", "Ann")
        club.lose_the_brokers_data()
    assert club.b(*DOOR, "door", "deny", "Ann") == "door: Ann may not come in\n"
    (refusal,) = club.caught_up(club.a)["door"]["refusals"]
    assert (refusal["name"], refusal["conflict"], club.door.rules()) == ("Ann", True, {})


def test_a_form_conflicts_with_its_own_companions_later_denial(club):
    with club.a.fleet("door") as page:
        seen = page.seen()
        club.a(*DOOR, "door", "deny", "Ann")
        assert isinstance(page.change([Allow("Ann", RuleChange(), seen=seen)])[0][0].error, ConflictError)
        assert page.change([Allow("Ann", RuleChange(), seen=page.seen())])[0][0].result().changed


def test_one_companions_changes_keep_their_order_across_people(club):
    with club.door.off():
        club.a.fails(*DOOR, "people", "rename", "Ann", "Anne")
        club.a.enroll("Ann", "Bob", on="door")
        club.a.fails(*DOOR, "door", "group", "Staff", "--hours", "Mon 09:00-10:00")
        club.a.fails(*DOOR, "door", "deny", "Ann")
        club.a.fails(*DOOR, "door", "allow", "Ann", "--group", "Staff")
        club.a.fails(*DOOR, "people", "remove", "Anne", "--yes")
    assert club.caught_up(club.a)["door"]["refused"] == []
    assert (club.door.device.names(), club.door.rules()) == (["Ann"], {"Ann": "Mon 09:00-10:00"})


def test_a_removal_finds_someone_who_was_enrolled_separately_or_while_their_device_was_offline(club):
    club.door.enroll("Bob")
    club.hall.enroll("bob", "Bob")
    assert club.a(*ALL, "people", "remove", "BOB", "--yes") == "door: removed Bob\nhall: removed bob\n"
    club.door.enroll("Cat")
    with club.hall.off():
        club.hall.enroll("Cat")
        said = club.a.fails(*ALL, "people", "remove", "Cat", "--yes")
        assert ("door: removed Cat" in said, "hall: removed" in said) == (True, False)
    club.caught_up(club.a)
    assert club.door.device.names() == club.hall.device.names() == ["Ann"]
    assert b"Cat" not in (club.a.folder / "companion.bin").read_bytes()


def test_a_removal_is_not_claimed_where_they_have_another_spelling(club):
    club.door.enroll("Zoë", "Bob")
    club.hall.enroll("Zoe", "Bob")
    said = club.a.fails(*ALL, "people", "remove", "Zoë", "--yes")
    assert ("door: removed Zoë" in said, "hall: removed" in said) == (True, False)
    assert "hall: nobody called 'Zoë' is enrolled" in said
    assert "may still be there as 'Zoe'" in said
    club.hall("people", "rename", "Ann", "Anne")
    assert club.a(*ALL, "people", "remove", "Ann", "--yes") == "door: removed Ann\nhall: removed Anne\n"


def test_a_removal_that_overtakes_anothers_enrollment_still_wins(club):
    with club.door.off():
        club.a.enroll("Bob", on="door")
        club.a.fails(*DOOR, "door", "allow", "Bob")
        club.lose_the_brokers_data()
    club.b.fails(*DOOR, "people", "remove", "Bob", "--yes")
    assert len(club.caught_up(club.a)["door"]["refused"]) == 2
    assert club.door.device.names() == ["Ann"]


def test_used_messages_do_not_act_again_once_the_gallery_is_deleted(club):
    with Listener(club.broker) as spy:
        club.a.enroll("Bob", on="door")
        club.a(*DOOR, "door", "allow", "Bob")
        with club.door.off():
            (club.door.folder / "gallery.bin").unlink()
        used = [(topic, payload) for topic, payload in spy.heard if "/door/in/record/" in topic and payload]
    assert len(used) == 2
    with Listener(club.broker) as spy:  # it has not heard the first wipes, which both ends may make
        for topic, payload in used:
            spy.broker.publish(topic, payload, retain=True)
        until(lambda: all((topic, b"") in spy.heard for topic, _ in used))
    assert club.door.device.names() == []


def test_a_change_that_is_only_on_this_laptop_says_so_and_goes_out_later(club):
    club.a(*DOOR, "door", "allow", "Ann")
    with club.door.off():
        club.broker.stop()
        assert "only on this computer" in club.a.fails(*DOOR, "door", "deny", "Ann")
        row = club.a.devices()["door"]
        assert (row["status"], row["online"], row["behind"], row["only_here"]) == ("no broker", False, 1, 1)
        club.hall.device.stop()
        club.broker.start()
        club.hall.device.start()
        assert "door: waiting, on the broker: deny Ann" in club.a("devices")
    until(lambda: club.door.rules() == {})


def test_a_stale_online_is_not_believed_and_a_dead_or_lesser_pairing_does_not_block_all(club, caplog):
    with club.door.off(), Listener(club.broker) as other:
        stale = State("door", online=True, camera="ok", present=["Ann"])
        other.broker.publish("knownface/door/state", msgspec.json.encode(stale), retain=True)
        until(lambda: any(state["present"] for state in other.json("door/state")))
        row = club.a.devices()["door"]
        assert (row["status"], row["online"], row["camera"], row["present"]) == ("not answering", False, None, [])
        assert "hall: Ann may come in" in club.a.fails(*ALL, "door", "allow", "Ann")
    club.door.device.pair(club.b.folder, "workstation")
    assert club.b(*ALL, "door", "deny", "Ann").endswith("hall: Ann may not come in\n")
    assert "door: passed over" in caplog.text
    assert "--role admin" in club.b.fails(*DOOR, "door", "deny", "Ann")


def format_1(kind, who, **fields):
    return {"type": kind, "who": who, **fields}


def wait_in_format_1(laptop, person, *changes):
    state = (file := Record(laptop.folder / "companion.bin", dict, 2)).read()
    old = {key: state["devices"]["door"][key] for key in ("key", "role", "route")}
    waited = list(enumerate(changes, state["version"] + 1))
    state |= {"version": waited[-1][0], "devices": {"door": old | {"pending": {person: waited}}}}
    Record(file.path, dict, 1).write(state)


def test_a_removal_of_format_1_that_has_happened_is_not_called_refused(club):
    ann = club.door.ids()["Ann"]
    club.door("people", "remove", "Ann", "--yes")
    wait_in_format_1(club.a, ann, format_1("Remove", ann))
    assert club.caught_up(club.a)["door"]["refused"] == []


@pytest.mark.parametrize(
    ("before", "rule", "after", "refused"),
    [
        (None, {"hours": "", "until": None}, {}, 1),
        ("any time", {"hours": "Mon 09:00-10:00", "until": None}, {"Anne": "Mon 09:00-10:00"}, 0),
        ("any time", None, {}, 0),
    ],
)
def test_changes_that_waited_in_format_1_apply_only_if_they_admit_no_more(club, before, rule, after, refused):
    if before:
        club.door("door", "allow", "Ann", "--hours", before)
    ann = club.door.ids()["Ann"]
    wait_in_format_1(club.a, ann, format_1("Rename", ann, name="Anne"), format_1("SetDoor", ann, rule=rule))
    assert len(club.caught_up(club.a)["door"]["refused"]) == refused
    assert (club.door.device.names(), club.door.rules()) == (["Anne"], after)


def test_the_first_releases_companion_keeps_its_roster_and_its_waiting_change(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "released/format-1/companion.bin", tmp_path)
    peer = companion_file(tmp_path).read().devices["released"]
    assert [(change.verb, outbox.whom(peer, change)[1]) for _, change in peer.waiting] == [("rename", "Zoë")]


def test_of_a_format_1_record_on_the_broker_only_a_denial_acts_and_only_once(home):
    ann, store = home.ids()["Ann"], Store(Home.open(home.folder))

    def deliver(version, rule):
        record = {"type": "PersonRecord", "person": ann, "changes": [[version, format_1("SetDoor", ann, rule=rule)]]}
        (sync := Sync(store)).refresh()
        sync.catch_up(
            [Delivery("key", Caller("admin", "a laptop"), decode(msgspec.msgpack.encode(record), PersonRecord))]
        )
        return list(home.rules())

    assert deliver(1, {"hours": "", "until": None}) == []
    home("door", "allow", "Ann")
    assert deliver(2, None) == []
    home("door", "allow", "Ann")
    assert deliver(2, None) == ["Ann"]


def test_a_refusal_that_has_not_been_told_yet_loses_a_removed_persons_name(club):
    with club.door.off():
        club.a.enroll("Alias", "Ann", on="door")
    assert "already enrolled as 'Ann'" in club.caught_up(club.a)["door"]["refused"][0]
    club.a(*ALL, "people", "remove", "Ann", "--yes")
    assert b"Ann" not in (club.a.folder / "companion.bin").read_bytes()


def test_a_refusal_that_has_yet_to_be_told_loses_the_name_of_someone_who_is_removed(club):
    with club.door.off():
        club.a.enroll("Double", "Ann", on="door")
        club.a.fails("--device", "door", "door", "allow", "Ann")
        club.door("door", "deny", "Ann")
    assert str(club.caught_up(club.a)["door"]["refused"]).count("Ann") == 2
    club.b("--device", "all", "people", "remove", "Ann", "--yes")
    assert len(club.caught_up(club.a)["door"]["refused"]) == 2
    assert b"Ann" not in (club.a.folder / "companion.bin").read_bytes()
