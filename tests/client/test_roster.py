"""One roster for all doors, and the pairings behind it."""

import time

import pytest

from harness.commands import until
from knownface.base.errors import RefusedError
from knownface.client import align
from knownface.commands.access import Allow, DeleteGroup, SetGroup
from knownface.commands.enroll import Enroll
from knownface.door.rules import RuleChange
from knownface.mqtt.publisher import Publisher
from knownface_tools.bench.synthetic import synthetic_samples

DOOR, HALL, ALL = (("--device", device) for device in ("door", "hall", "all"))


def differences(laptop, *options):
    return [(row["device"], row["name"], row["remedy"]) for row in laptop.json("devices", "diff", *options)]


def test_a_wiped_device_is_shown_as_replaced_and_is_filled_without_enrolling_anyone(club):
    club.a.enroll("Bob", on="all")
    club.a(*ALL, "door", "group", "Staff", "--hours", "Mon 9-17")
    club.a(*ALL, "door", "allow", "Ann", "--group", "Staff", "--until", "2900-01-01")
    with club.door.off():
        club.b.fails(*DOOR, "door", "allow", "Bob")
    club.caught_up(club.b)
    club.a(*ALL, "door", "deny", "Bob")
    club.door.replace()
    row = club.a.devices()["door"]
    assert (row["status"], row["online"], row["people"]) == ("replaced", False, None)
    assert "only on this computer" in club.b.fails(*DOOR, "door", "allow", "Bob")
    club.door.device.pair(club.a.folder)
    assert "give --yes" in club.a.fails("devices", "align")
    assert club.door.ids() == {}
    assert "door: made 4 changes" in club.a("devices", "align", "--yes")
    club.door.device.pair(club.b.folder)
    assert "new pairing" in club.caught_up(club.b)["door"]["refused"][0]
    assert club.door.ids() == club.hall.ids()
    assert club.door.rules() == club.hall.rules() == {"Ann": "Mon 09:00-17:00, until 2900-01-01"}
    assert differences(club.a) == []


def test_one_person_gets_one_id_and_keeps_their_history(club):
    club.a.enroll("Cat", on="door")
    club.a.enroll("Cat", on="hall")
    assert club.door.ids() == club.hall.ids()
    club.hall("people", "remove", "Cat", "--yes")
    assert club.a.enroll("Cat", on="hall")[0].result().new
    club.door.enroll("Bob")
    club.hall.enroll("bob", "Bob", look=1)
    club.hall("door", "allow", "Bob")
    assert "need your decision" in club.a.fails("devices", "align", "--yes")
    assert club.door.ids()["Bob"] == club.hall.ids()["Bob"]
    assert differences(club.a)[-1][2].endswith("with --from")
    club.a("devices", "align", "--yes", "--from", "hall")
    assert (differences(club.a), club.door.ids(), club.door.rules()) == ([], club.hall.ids(), {"Bob": "any time"})
    assert club.hall.json("log", "--person", "Bob")[0]["what"] == "enroll"


def test_where_devices_disagree_what_admits_less_wins_unless_one_is_named(club):
    for name in ("Bob", "Cat"):
        club.a.enroll(name, on="all")
    club.door("door", "allow", "Ann", "Bob", "Cat", "--hours", "Mon-Tue 9-17")
    club.hall("door", "allow", "Ann", "--hours", "Tue-Wed 9-17")
    club.hall("door", "deny", "Bob")
    club.hall("people", "remove", "Cat", "--yes")
    assert ("hall", "Bob", "allow: Mon-Tue 09:00-17:00") in differences(club.a, "--from", "door")
    club.a("devices", "align", "--yes")
    assert club.door.rules() == club.hall.rules() == {"Ann": "Tue 09:00-17:00"}
    assert club.door.device.names() == ["Ann", "Bob"]


def test_a_door_that_has_someone_and_no_rule_for_them_gains_none_unless_a_source_is_named(club):
    club.door("door", "allow", "Ann")
    assert "need your decision" in club.a.fails("devices", "align", "--yes")
    assert (club.door.rules(), club.hall.rules()) == ({"Ann": "any time"}, {})


@pytest.mark.parametrize("where", [DOOR, HALL])
def test_a_denial_made_while_the_plan_is_being_read_wins(club, where):
    club.door("door", "allow", "Ann")
    with club.a.fleet() as fleet:
        plan = align.compare(fleet, "door")
        club.b(*where, "door", "deny", "Ann")
        with pytest.raises(RefusedError, match="has changed since it was compared"):
            align.carry_out(fleet, plan)
    assert club.hall.rules() == {}


@pytest.mark.parametrize("source", [(), ("--from", "hall")])
def test_someone_who_was_removed_under_another_id_is_not_copied_back(club, source):
    for door in (club.door, club.hall):
        door.enroll("Bob")
        door("door", "allow", "Bob")
    club.door("people", "remove", "Bob", "--yes")
    assert "was removed here" in club.a.fails("devices", "align", "--yes", *source)
    assert list(club.door.ids()) == ["Ann"]


def test_a_door_that_lost_its_gallery_is_not_given_the_hours_that_it_had_taken_away(club):
    club.a(*ALL, "door", "allow", "Ann")
    club.door("door", "allow", "Ann", "--hours", "Mon")
    with club.door.off():
        (club.door.folder / "gallery.bin").unlink()
    assert "need your decision" in club.a.fails("devices", "align", "--yes")
    assert (list(club.door.ids()), club.door.rules()) == (["Ann"], {})


def test_ending_and_renewing_everywhere_opens_no_door_at_any_time(club):
    club.a(*DOOR, "door", "allow", "Ann", "--hours", "Mon 9-17")
    assert "hall: Ann may not come in" in club.a(*ALL, "door", "allow", "Ann", "--until", "yesterday")
    club.a(*ALL, "door", "allow", "Ann", "--until", "2900-01-01")
    assert club.door.rules() == club.hall.rules() == {"Ann": "Mon 09:00-17:00, until 2900-01-01"}


@pytest.mark.parametrize("command", [("door", "deny", "Ann"), ("people", "remove", "Ann", "--yes")])
def test_a_name_that_has_passed_to_someone_else_on_one_door_is_refused_with_both_people(club, command):
    club.a(*ALL, "door", "allow", "Ann")
    club.a(*HALL, "people", "rename", "Ann", "Ann Smith")
    club.a.enroll("Ann", "Bob", on="hall")
    assert "could be 'Ann Smith' or 'Ann', as hall calls them" in club.a.fails(*ALL, *command)
    assert (len(club.hall.ids()), list(club.hall.rules()), list(club.door.rules())) == (2, ["Ann Smith"], ["Ann"])


def row_for(name, face):
    return [Enroll(name, synthetic_samples(face, 4)), Allow(name, RuleChange(), imported=True)]


def test_a_row_with_a_namesakes_photo_changes_no_door(club):
    club.hall.enroll("Sam", "Bob")
    with club.a.fleet() as fleet:
        rows = fleet.change([*row_for("Sam", 2), *row_for("Dan", 3)])
    assert [[outcome.error and outcome.error.code for outcome in row] for row in rows[1:3]] == [
        ["unlike", "unlike"],
        [None, None],
    ]
    assert (list(club.door.ids()), club.hall.rules()) == (["Ann", "Dan"], {"Dan": "any time"})


def test_a_row_that_ends_access_does_so_whatever_its_photo_shows(club):
    club.a.enroll("Sam", "Bob", on="hall")
    club.a(*HALL, "door", "allow", "Sam")
    with club.a.fleet() as fleet:
        fleet.change([row_for("Sam", 2)[0], Allow("Sam", RuleChange.typed(until="2020-01-01"), imported=True)])
    assert club.hall.rules() == {"Sam": "any time, until 2020-01-01"}


def test_a_door_that_was_off_gives_its_own_person_nothing_of_a_namesakes_row(club):
    club.a.enroll("Sam", "Bob", on="hall")
    with club.hall.off(), club.a.fleet() as fleet:
        fleet.change(row_for("Sam", 2))
    assert len(club.caught_up(club.a)["hall"]["refusals"]) == 2
    assert club.hall.rules() == {}


def test_namesakes_and_one_face_under_two_names_are_left_for_a_person_to_decide(club):
    club.door.enroll("Sam", "Bob")
    club.hall.enroll("Sam", "Cat")
    club.door.enroll("Daniel", "Dan")
    club.hall.enroll("Dan", look=1)
    club.door("door", "allow", "Sam", "Daniel")
    before = club.door.ids(), club.hall.ids()
    said = club.a.fails("devices", "align", "--yes")
    assert ("the name has another face elsewhere" in said, "is Dan elsewhere" in said) == (True, True)
    assert ((club.door.ids(), club.hall.ids()), club.hall.rules()) == (before, {})


def test_a_device_that_is_off_is_not_called_the_same(club):
    with club.door.off():
        assert "door: not compared: offline" in club.a.fails("devices", "diff")


def test_a_revoked_laptop_pairs_again_with_a_new_key_and_its_waiting_grants_do_not_act(club):
    club.a.enroll("Bob", on="door")
    club.a(*DOOR, "door", "allow", "Bob")
    (old,) = (row["key"] for row in club.a.json(*DOOR, "keys", "list") if row["this_computer"])
    club.b(*DOOR, "keys", "label", old, "Front desk")
    assert club.b(*DOOR, "keys", "revoke", "front desk") == f"door: revoked {old}\n"
    assert club.a.devices()["door"]["status"] == "revoked"
    assert "pair again" in club.a.fails(*DOOR, "door", "allow", "Ann")
    club.a.fails(*DOOR, "door", "deny", "Bob")
    club.door.device.pair(club.a.folder)
    assert [refusal["name"] for refusal in club.caught_up(club.a)["door"]["refusals"]] == ["Ann"]
    assert club.door.rules() == {}
    assert old not in club.door("keys", "list")
    club.a(*ALL, "door", "allow", "Ann")
    keys = [entry for entry in club.door.json("log") if entry["what"] in ("pair", "label", "revoke")]
    assert [entry["what"] for entry in keys] == ["pair", "pair", "label", "revoke", "pair"]
    assert keys[3]["detail"] == f"key {old} (Front desk)"


def test_unpairing_revokes_the_key_and_drops_nothing_unasked(club):
    assert club.a("unpair", "hall") == "unpaired hall\n"
    assert (list(club.a.devices()), len(club.hall.json("keys", "list"))) == (["door"], 1)
    with club.door.off():
        assert "--force" in club.a.fails("unpair", "door")
        club.a.fails(*DOOR, "door", "allow", "Ann")
        assert "still wait" in club.a.fails("unpair", "door")
        said = club.a("unpair", "door", "--force")
        assert ("allow Ann" in said, "door still trusts this computer" in said) == (True, True)
    club.b.devices()
    assert club.door.rules() == {}


def test_a_door_that_lacks_a_group_takes_the_parts_that_are_left_out_from_the_others(club):
    club.a(*DOOR, "door", "group", "Staff", "--hours", "Mon 9-17")
    club.a(*ALL, "door", "group", "Staff", "--until", "2900-01-01")
    assert [row["door"] for row in club.hall.json("door", "groups")] == ["Mon 09:00-17:00, until 2900-01-01"]


def test_the_forecast_of_a_move_and_a_deletion_is_what_the_device_does(club):
    club.a(*DOOR, "door", "group", "Staff", "--hours", "Mon 9-17")
    club.a(*DOOR, "door", "allow", "Ann", "--group", "Staff")
    with club.door.off(), club.a.fleet("door") as fleet:
        fleet.change([DeleteGroup("Staff"), SetGroup("Ann", None), DeleteGroup("Staff")])
        ((listed,), groups) = fleet.held()["door"].values(), fleet.limits()["door"].groups
    club.caught_up(club.a)
    assert (listed.rule.describe(), groups) == (club.door.rules()["Ann"], {}) == ("Mon 09:00-17:00", {})


def test_a_device_that_is_slow_to_stop_is_not_taken_for_online_again(club, monkeypatch):
    say_offline = Publisher.close
    monkeypatch.setattr(Publisher, "close", lambda publisher: (say_offline(publisher), time.sleep(0.3)))
    with club.a.fleet("door") as fleet, club.door.off():
        until(lambda: fleet.links["door"].offline)
        assert fleet.links["door"].status == "offline"
