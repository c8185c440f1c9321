"""An import never gives back what an administrator has taken away, nor more than the sheet meant."""

import re
import shlex

import pytest

ALL = ("--device", "all")
ROW = "Ann,Staff,2900-12-31,Mon-Tue"
GIVEN = "Mon-Tue 00:00-24:00, until 2900-12-31"


@pytest.fixture
def sheet(tmp_path):
    def command(*rows, allow=True, columns="name,group,until,hours", encoding="utf-8"):
        (file := tmp_path / "club.csv").write_bytes("\n".join([columns, *rows]).encode(encoding))
        return "people", "import", file, *["--allow"] * allow

    return command


@pytest.mark.parametrize(
    ("taking", "renews"),
    [
        (("deny", "Ann"), False),
        (("allow", "Ann", "--until", "yesterday"), True),
        (("allow", "Ann", "--until", "2899-01-01"), True),
        (("allow", "Ann", "--hours", "Mon"), False),
        (("allow", "Ann", "--hours", "Tue-Wed"), False),
        (("allow", "Ann", "--group", "Juniors"), False),
    ],
)
def test_an_old_row_is_left_alone_and_only_a_real_renewal_gets_by(home, sheet, taking, renews):
    home("door", "group", "Juniors", "--hours", "Mon")
    home(*sheet(ROW))
    home("door", *taking)
    before = home.rules()
    assert "left alone" in home(*sheet(ROW), "--dry-run")
    said = home(*sheet(ROW, "Bob,,,"))
    assert said.endswith("1 changed, 0 unchanged, 0 failed, 1 left alone\n")
    assert home.rules() == before | {"Bob": "any time"}
    home(*sheet("Ann,Staff,never,Mon-Tue"))
    home(*sheet("Ann,Staff,,Mon-Tue"))
    assert home.rules().get("Ann") == before.get("Ann")
    home(*sheet(ROW.replace("2900", "2901")))
    assert home.rules().get("Ann") == (GIVEN.replace("2900", "2901") if renews else before.get("Ann"))
    home(*shlex.split(re.search("run: knownface (.*)", said)[1]))
    assert home.rules()["Ann"] == GIVEN
    assert home(*sheet(ROW)) == "0 changed, 1 unchanged, 0 failed\n"


def test_a_renewal_that_was_ended_in_turn_stays_ended(home, sheet):
    for year in ("2900", "2901"):
        home(*sheet(ROW.replace("2900", year)))
        assert year in home.rules()["Ann"]
        home("door", "allow", "Ann", "--until", "2020-01-01")
        assert "1 left alone" in home(*sheet(ROW.replace("2900", year)))


def test_a_sheet_gives_back_what_a_sheet_took_and_once_all_is_given_back_it_has_its_say_again(home, sheet):
    home(*sheet(ROW))
    home("door", "deny", "Ann")
    home("door", "allow", "Ann")
    for until, hours in (("2020-01-01", "Mon"), ("2900-12-31", "Tue"), ("2900-12-31", "Wed")):
        home(*sheet(f"Ann,,{until},{hours}"))
        assert home.rules()["Ann"] == f"{hours} 00:00-24:00, until {until}"


@pytest.mark.parametrize("renamed", [False, True])
def test_someone_who_was_removed_is_not_enrolled_again(home, sheet, renamed):
    if renamed:
        home("people", "rename", "Ann", "Nan")
    home("people", "remove", "Nan" if renamed else "Ann", "--yes")
    for allow in (False, True):
        assert "run: knownface enroll Ann PHOTO" in home(*sheet(ROW, allow=allow))
    home.enroll("Ann")
    home(*sheet(ROW))
    assert home.rules() == {"Ann": GIVEN}


def test_a_denial_outlasts_an_older_gallery_and_a_restore(home, sheet, tmp_path):
    home(*sheet(ROW))
    home("backup", tmp_path / "backup")
    old = (gallery := home.folder / "gallery.bin").read_bytes()
    home("door", "deny", "Ann")
    gallery.write_bytes(old)
    assert "1 left alone" in home(*sheet(ROW))
    gallery.unlink()
    assert "1 left alone" in home(*sheet(ROW))
    home("restore", tmp_path / "backup")
    assert "1 left alone" in home(*sheet(ROW))


def test_what_was_taken_at_one_door_by_another_laptop_or_still_waits_holds_everywhere(club, sheet):
    for name in ("Bob", "Cat", "Dan"):
        club.a.enroll(name, on="all")
    command = (*ALL, *sheet("Ann,,,", "Bob,,,", "Cat,,,", "Dan,,,"))
    club.a(*command)
    club.hall("door", "deny", "Ann")
    club.b(*ALL, "people", "remove", "Bob", "--yes")
    with club.door.off():
        club.a.fails("--device", "door", "door", "allow", "Cat", "--until", "yesterday")
        club.a.fails("--device", "door", "people", "remove", "Dan", "--yes")
        said = club.a.fails(*command)
    assert "4 left alone" in said and "run: knownface --device all door allow Ann" in said


def test_a_renewal_does_not_open_a_door_that_had_no_rule_at_any_time(club, sheet):
    club.a.enroll("Bob", on="all")
    club.door("door", "group", "Juniors", "--hours", "Mon")
    club.door("door", "allow", "Ann", "--hours", "Tue")
    club.door("door", "allow", "Bob", "--group", "Juniors")
    assert "devices align" in club.a.fails(*ALL, *sheet("Bob,Juniors,,"))
    assert "there is no group" in club.a.fails(*ALL, *sheet("Bob,,2901-12-31,"))
    said = club.a.fails(*ALL, "door", "allow", "Ann", "Bob", "--until", "2900-12-31")
    assert "hall: 'Bob': there is no group" in said
    assert club.hall.rules() == {"Ann": "Tue 00:00-24:00, until 2900-12-31"}


def test_a_misspelt_group_does_not_lift_its_limits(home, sheet):
    home("door", "group", "Juniors", "--hours", "Mon")
    assert "without the limits of 'juniors'" in home.fails(*sheet("Ann,Junior,,", "Bob,Seniors,,"))
    assert home.rules() == {"Bob": "any time"}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[("Łukasz", "cp1250"), ("Dvořák", "cp1250"), ("Иван", "cp1251"), ("Ян", "cp1251"), ("Ayşe", "cp1254")],
        *[("José", "mac_roman"), ("José", "cp850"), ("李雷", "gbk"), ("?ukasz", "ascii"), ("Jos\ufffd", "utf-8")],
    ],
)
def test_a_name_or_group_in_another_code_page_is_never_taken_wrongly(home, sheet, name, encoding):
    said = home.fails(*sheet(f"{name},,1.jpg", f"Ann,{name},", columns="name,group,photo", encoding=encoding))
    assert said.count("save the sheet as 'CSV UTF-8'") == 2


def test_windows_1252_is_taken_where_nothing_else_fits_or_a_device_has_the_name(home, sheet):
    home("people", "rename", "Ann", "Søren")
    home(*sheet("Søren,Équipe Müller,,", encoding="cp1252"))
    assert [(row["name"], row["group"]) for row in home.json("door", "list")] == [("Søren", "Équipe Müller")]


def test_a_row_that_has_ended_gives_no_rule_and_then_changes_nothing(home, sheet):
    home(*sheet("Ann,Staff,2020-01-01,"))
    assert home(*sheet("Ann,Staff,2020-01-01,")) == "0 changed, 1 unchanged, 0 failed\n"
    assert home.rules() == {}
