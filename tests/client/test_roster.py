"""One roster for all doors, and the pairings behind it."""

from knownface.client import align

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


def test_a_denial_made_while_the_plan_is_being_read_wins(club):
    club.door("door", "allow", "Ann")
    with club.a.fleet() as fleet:
        plan = align.compare(fleet, "door")
        club.b(*ALL, "door", "deny", "Ann")
        ((_, outcome),) = align.carry_out(fleet, plan)
    assert "had not seen" in str(outcome.error)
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
