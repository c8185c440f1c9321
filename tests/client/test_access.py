"""Door rules, groups, backups and the log of changes, at one device."""

import logging

import pytest
from msgspec.structs import replace

from knownface.base.home import Home
from knownface.client.targets import Local
from knownface.commands.access import Allow, SetDoor, SetGroup
from knownface.commands.enroll import Enroll
from knownface.commands.people import Refute, Rename, Renumber
from knownface.commands.request import cause_of
from knownface.door.rules import RuleChange
from knownface.gallery import names, withdrawals
from knownface.gallery.withdrawals import ConflictError
from knownface_tools.bench.synthetic import synthetic_samples

MONDAY, SATURDAY = "2900-01-04", "2900-01-09"


def admits(home, name, moment):
    return home.run("door", "check", name, "--at", moment)[0] == 0


def test_a_second_window_belongs_to_the_days_before_it_and_ambiguous_hours_are_refused(home):
    home("door", "allow", "Ann", "--hours", "Mon-Fri 08:00-12:00, 13:00-17:00")
    assert [admits(home, "Ann", at) for at in (f"{MONDAY} 14:00", f"{MONDAY} 12:30", f"{SATURDAY} 14:00")] == [1, 0, 0]
    assert "17:00" in home.fails("door", "allow", "Bob", "--hours", "Mon-Fri 9:00-5:00")
    assert not admits(home, "Bob", f"{MONDAY} 03:35")


def test_changing_one_part_keeps_the_others_and_a_past_last_day_ends_access(home):
    home("door", "allow", "Ann", "bob", "--hours", "Mon 9-17", "--from", "2000-01-01", "--until", "2899-01-01")
    said = home("door", "allow", "Ann", "--until", "2901-01-01")
    assert said == "Ann may come in: Mon 09:00-17:00, from 2000-01-01, until 2901-01-01\n"
    assert [admits(home, name, f"{MONDAY} 10:00") for name in ("Ann", "Bob")] == [True, False]
    assert "Ann may no longer come in" in home("door", "allow", "Ann", "--until", "2020-01-01")
    assert "access has ended" in home.fails("door", "check", "Ann", "--at", f"{MONDAY} 10:00")
    assert "can never open" in home.fails("door", "allow", "Ann", "--hours", "Tue")
    assert home("door", "allow", "Ann", "--until", "never") == "Ann may come in: Mon 09:00-17:00, from 2000-01-01\n"


def test_one_unknown_name_does_not_keep_the_others_from_being_denied(home):
    home("door", "allow", "Ann", "Bob")
    assert "nobody called 'Zed'" in home.fails("door", "deny", "Ann", "Zed", "Bob")
    assert home.rules() == {}


def test_a_group_limits_its_members_and_admits_nobody(home):
    assert "no group called 'Juniors'" in home.fails("door", "allow", "Ann", "--group", "Juniors")
    home("door", "group", "Juniors", "--hours", "Mon 10-12")
    assert "made the new group Junior," in home("door", "group", "Junior", "--until", "yesterday")
    home("door", "group", "Junior", "--delete")
    assert "Mon 10:00-12:00 (group Juniors)" in home("door", "allow", "Ann", "--group", "juniors")
    assert "can never open" in home.fails("door", "allow", "Ann", "--hours", "Tue")
    local = Local(Home.open(home.folder))
    local.call(SetGroup("Bob", "Juniors"))
    home("door", "group", "Juniors", "--hours", "Sat 10-12")
    assert home.rules() == {"Ann": "Sat 10:00-12:00"}
    assert [(row["group"], row["members"]) for row in home.json("door", "groups")] == [("Juniors", 2)]
    assert "still has members" in home.fails("door", "group", "Juniors", "--delete")
    local.change([SetGroup("Ann", "Staff"), SetGroup("Bob", None)])
    home("door", "group", "Juniors", "--delete")
    assert home.rules() == {"Ann": "Sat 10:00-12:00"}


def test_leaving_a_group_or_an_empty_option_lifts_no_limit(home):
    home("door", "group", "Juniors", "--hours", "Mon", "--until", "2900-12-31")
    home("door", "allow", "Ann", "Bob", "--group", "Juniors")
    for option in ("--until", "--from", "--group"):
        assert "it is empty" in home.fails("door", "allow", "Ann", option, "")
    home("door", "allow", "Ann", "--group", "none")
    home("door", "allow", "Bob", "--group", "none", "--hours", "any time")
    assert home.rules() == {"Ann": "Mon 00:00-24:00, until 2900-12-31", "Bob": "any time, until 2900-12-31"}


def test_a_restored_rule_is_no_wider_than_was_shown_although_its_group_is_now(home, tmp_path):
    home("door", "group", "Juniors", "--hours", "Mon")
    home("door", "allow", "Ann", "--group", "Juniors")
    home("backup", tmp_path / "backup")
    for path in home.folder.glob("*.bin"):
        path.unlink()
    home("door", "group", "Juniors")
    home("restore", tmp_path / "backup", "--door-rules", "--yes")
    assert home.rules() == {"Ann": "Mon 00:00-24:00"}


@pytest.mark.parametrize(
    "meanwhile",
    [
        ("door", "deny", "Ann"),
        ("door", "allow", "Ann", "--hours", "Mon 10-18"),
        ("door", "allow", "Ann", "--until", "2020-01-01"),
        ("door", "group", "Staff", "--hours", "Tue-Wed"),
        ("door", "allow", "Ann", "--group", "Juniors"),
        ("people", "remove", "Ann", "--yes"),
    ],
)
def test_a_form_that_was_open_while_access_was_taken_away_conflicts(home, meanwhile):
    home("door", "group", "Staff")
    home("door", "group", "Juniors", "--hours", "Mon")
    home("door", "allow", "Ann", "--hours", "weekdays", "--group", "Staff")
    local = Local(Home.open(home.folder))
    seen, ann = local.seen(), home.ids()["Ann"]
    home(*meanwhile)
    before, everything = home.rules(), RuleChange.typed("any time", until="never")
    (for_ann,), (for_bob,) = local.change(
        [Allow(ann, everything, None, seen=seen), Allow("Bob", everything, seen=seen)]
    )
    assert isinstance(for_ann.error, ConflictError)
    assert for_bob.result().changed
    assert home.rules() == before | {"Bob": "any time"}
    again = local.change([Enroll("Ann", synthetic_samples(0, 4), seen=seen)])[0][0]
    assert isinstance(again.error, ConflictError) == ("remove" in meanwhile)


def test_an_ending_applies_even_if_its_author_had_not_seen_everything(home):
    home("door", "allow", "Ann")
    local = Local(Home.open(home.folder))
    seen = local.seen()
    home("door", "allow", "Ann", "--hours", "Mon")
    local.call(Allow("Ann", RuleChange.typed("Tue", until="2020-01-01"), seen=seen))
    assert home.rules()["Ann"].startswith("Mon")
    assert not admits(home, "Ann", f"{MONDAY} 10:00")


def test_a_denial_still_wins_once_the_ledger_has_had_to_drop_it(home, monkeypatch):
    monkeypatch.setattr(withdrawals, "MAX_SUBJECTS", 2)
    local = Local(Home.open(home.folder))
    seen = local.seen()
    local.change([SetDoor("Ann", None), SetDoor("Bob", None)])
    assert len(local.store.read().ledger.withdrawals) == 2
    with pytest.raises(ConflictError):
        local.call(Allow("Ann", RuleChange(), seen=seen))
    home("door", "allow", "Ann")


def test_an_older_gallery_brings_no_access_and_nobody_back(home):
    home.enroll("Cat")
    home.enroll("Dan", look=1)
    home("door", "allow", "Ann", "Bob", "Cat", "Dan")
    old = (home.folder / "gallery.bin").read_bytes()
    home("door", "deny", "Ann")
    home("people", "remove", "Bob", "--yes")
    home("people", "remove", "Dan", "--sample", home.json("people", "show", "Dan")["sample_list"][0]["id"])
    (home.folder / "gallery.bin").write_bytes(old)
    assert (list(home.ids()), home.rules()) == (["Ann", "Cat", "Dan"], {"Cat": "any time"})
    assert b"Bob" not in (home.folder / "keys.bin").read_bytes()


def test_a_restore_brings_back_faces_and_access_only_when_asked_and_shown(home, tmp_path):
    file = tmp_path / "backup"
    home.enroll("Cat")
    home("door", "group", "Staff", "--hours", "Mon")
    home("door", "allow", "Ann", "Bob", "Cat", "--group", "Staff")
    home("backup", file)
    assert home("restore", file).count("is here already") == 3
    home("door", "deny", "Ann")
    home("people", "remove", "Bob", "--yes")
    (home.folder / "gallery.bin").unlink()
    said = home("restore", file)
    assert ("restored Ann" in said, "Bob: removed since" in said, "2 of them were not restored" in said) == (True,) * 3
    assert home.rules() == {}
    assert [row["login_held"] for row in home.json("people", "list")] == [True, True]
    assert "give --yes" in home.fails("restore", file, "--door-rules")
    assert home.rules() == {}
    said = home("restore", file, "--door-rules", "--logins", "--yes")
    assert said.index("Cat   Mon") < said.index("Cat has a door rule again")
    assert "Ann: left out, as access was taken from them since" in said
    assert list(home.rules()) == ["Cat"]
    assert [row["login_held"] for row in home.json("people", "list")] == [True, False]
    for path in home.folder.glob("*.bin"):  # a new card, which knows of no denial
        path.unlink()
    home("restore", file)
    assert (list(home.ids()), home.rules()) == (["Ann", "Bob", "Cat"], {})
    assert "(group Staff)" in home("door", "allow", "Cat")


def test_each_change_is_logged_with_who_made_it_and_no_name_is_stored(home, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    home("door", "allow", "Ann")
    home("door", "allow", "Ann")
    home("door", "deny", "Ann")
    home("backup", tmp_path / "backup")
    Local(Home.open(home.folder)).call(Enroll("Ann", synthetic_samples(0, 5), replace=True))
    home("people", "rename", "Ann", 'O\'Neil; "Nan"')
    home.fails("people", "rename", "Bob", 'O\'Neil; "Nan"')
    home("calibrate")
    home("people", "remove", "Bob", "--yes")
    (home.folder / "gallery.bin").unlink()
    home("restore", tmp_path / "backup")
    log = home.json("log")
    verbs = [entry["what"] for entry in log]
    assert " ".join(verbs[:-2] + sorted(verbs[-2:], reverse=True)) == (  # a backup is in the order of its random ids
        "enroll enroll allow deny replace rename refused calibrate remove restore refused"
    )
    assert all(entry["by"].startswith("local user") for entry in log)
    stored = (home.folder / "audit.db").read_bytes() + caplog.text.encode()
    assert not any(name in stored for name in (b"Ann", b"Bob", b"Neil", b"Nan"))


@pytest.mark.parametrize("name", ["Ann", "O'Neil", 'A "B" C', "a'b\"c\\", "x; y", "李雷"])
def test_a_cause_holds_no_part_of_a_name(name):
    assert cause_of(names.unknown(name)) == "nobody called … is enrolled"


def test_a_group_that_was_narrowed_cannot_be_left_unknowingly_even_after_a_denial_by_the_same_form(home):
    home("door", "group", "Staff")
    home("door", "allow", "Ann", "--group", "Staff")
    local = Local(Home.open(home.folder))
    seen = local.seen()
    home("door", "group", "Staff", "--hours", "Mon")
    _, (outcome,) = local.change([SetDoor("Ann", None, seen=seen), Allow("Ann", RuleChange(), None, seen=seen)])
    assert isinstance(outcome.error, ConflictError)


def test_a_backup_from_before_a_new_id_and_a_new_name_does_not_undo_a_narrowing(home, tmp_path):
    home("door", "allow", "Ann")
    home("backup", tmp_path / "old")
    Local(Home.open(home.folder)).change([Renumber("Ann", "0123456789abcdef"), Rename("Ann", "Anna")])
    home("door", "allow", "Anna", "--hours", "Mon")
    (home.folder / "gallery.bin").unlink()
    assert "taken from them since" in home.run("restore", tmp_path / "old", "--door-rules", "--yes")[1]
    assert home.rules() == {}


def test_an_enrollment_that_waited_does_not_bring_back_someone_removed_under_a_new_name(home):
    local = Local(Home.open(home.folder))
    seen = local.seen()
    home("people", "rename", "Ann", "Anna")
    home("people", "remove", "Anna", "--yes")
    ((outcome,),) = local.change([Enroll("Ann", synthetic_samples(0), seen=seen)])
    assert isinstance(outcome.error, ConflictError)
    assert list(home.ids()) == ["Bob"]


def test_a_removal_takes_the_name_out_of_other_peoples_corrections(home):
    files = {"ann_lee (2).jpg": 0, "Annabel Lee.jpg": 2}
    home("people", "rename", "Ann", "Ann Lee")
    for file, face in files.items():
        Local(Home.open(home.folder)).call(Refute("Bob", replace(synthetic_samples(face, 1), origins=[file])))
    home("people", "remove", "Ann Lee", "--yes")
    assert [row["origin"] for row in home.json("people", "not", "Bob", "--list")] == ["(removed)", "Annabel Lee.jpg"]
