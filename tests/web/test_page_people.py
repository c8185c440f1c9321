import json
import re

from playwright.sync_api import expect

from harness.commands import Cli
from harness.pages import NAMES, alter, make_up, people_of
from knownface.commands.access import Allow, SetGroup
from knownface.door.rules import RuleChange
from knownface_tools.demo import faces

ONEIL, ZOE, LI = NAMES


def test_a_person_is_renamed_trimmed_exported_and_removed(user, enrolled):
    user.go("Five")
    user.press("Rename")
    user.keyboard.type(f"{ONEIL}\n")
    expect(user.get_by_role("heading", level=1)).to_have_text(ONEIL)
    before = len(people_of(enrolled)[ONEIL].samples)
    user.locator("summary").click()
    user.get_by_role("button", name="Delete sample").first.click()
    user.press("Delete")
    expect(user.locator("summary")).to_have_text(f"{before - 1} samples")
    with user.expect_download() as download:
        user.press("Export")
    exported = json.loads(download.value.path().read_text())
    assert (exported["name"], len(exported["sample_list"])) == (ONEIL, before - 1)
    user.press("Remove", "Remove")
    user.sees("1 person")
    assert list(people_of(enrolled)) == ["Twenty-two"]


def test_photos_on_a_persons_page_do_nothing_until_it_is_said_whose_they_are(user, enrolled):
    before = enrolled.gallery_bytes()
    user.go("Five")
    user.choose(faces.orl_photo(5, 9))
    user.sees("Who is in 9.pgm?")
    assert enrolled.gallery_bytes() == before
    user.press("Someone else, who was taken for them")  # a slip
    user.press("Add them as a look instead")
    user.sees("Added 1 sample")
    assert not people_of(enrolled)["Five"].corrections
    user.choose(faces.orl_photo(7, 9))
    user.press("Five: add a look")  # and the opposite one
    user.sees("does not look like the 'Five'")
    user.choose(faces.orl_photo(7, 9))
    user.press("Someone else, who was taken for them")
    user.sees("That face no longer matches Five")
    assert len(people_of(enrolled)["Five"].corrections) == 1
    user.get_by_text("1 correction").click()
    user.press("Take back", "Take back")
    user.sees("Took the correction back")
    assert not people_of(enrolled)["Five"].corrections


def test_people_are_found_and_back_keeps_the_search_and_the_place(open_page, cli):
    make_up(cli, [f"Søren Müller {n:02}" for n in range(60)] + [LI, "Gone"])
    make_up(cli, ["Sparse"], samples=2)
    ended = RuleChange.typed(until="yesterday")
    alter(
        cli, Allow(LI, RuleChange()), Allow("Gone", RuleChange()), Allow("Gone", ended), SetGroup("Sparse", "Juniors")
    )
    user = open_page(cli)
    names = expect(user.locator(".rows a"))
    for label, value, found in (
        ("Show", "weak", "Sparse"),
        ("Show", "allowed", LI),
        ("Show", "expired", "Gone"),
        ("Group", "Juniors", "Sparse"),
    ):
        user.field(label).select_option(value)
        names.to_have_text([found])
        user.field(label).select_option("")
    user.field("Find a name").fill("soren muller")
    names.to_have_count(60)
    user.go("Søren Müller 50")
    user.sees("Tolerance")
    user.go_back()
    expect(user.field("Find a name")).to_have_value("soren muller")
    link = expect(user.get_by_role("link", name="Søren Müller 50"))
    link.to_be_in_viewport()
    link.to_be_focused()


def test_calibration_skips_a_broken_clip_by_name(user, clips, tmp_path):
    (broken := tmp_path / "cut.mp4").write_bytes(clips.visit[30].read_bytes()[:999])
    user.go("Tools")
    user.choose(faces.orl_photo(7, 1), faces.orl_photo(30, 2), broken)
    user.sees("On 2 strangers in all, for 1%", "Skipped cut.mp4: ")
    user.sees_no(re.compile(r"\bcap\b|radius|/tmp", re.IGNORECASE))
    user.press("Forget the strangers", "Forget")
    user.sees("Not on strangers")


def test_a_backup_is_shown_before_it_is_restored_and_gives_access_only_when_asked(user, enrolled, open_page, tmp_path):
    alter(enrolled, Allow("Five", RuleChange()))
    user.go("Tools")
    user.press("Back up")
    for field in user.get_by_label("Passphrase").all():
        field.fill("pässe 李雷 100%")
    with user.expect_download() as download:
        user.press("Download")
    second = open_page(other := Cli(tmp_path / "other"))
    second.go("Tools")
    for with_rules, words in (
        (False, "Restored 2 of 2 people, and 0 door rules"),
        (True, "and 1 door rule. Already there: 2"),
    ):
        second.press("Restore a backup")
        second.field("Backup file").set_input_files(download.value.path())
        second.field("Passphrase").fill("pässe 李雷 100%")
        second.press("Show what is in it")
        second.sees("Door: any time")
        second.field("Bring back these door rules").set_checked(with_rules)
        second.press("Restore")
        second.sees(words)
        assert bool(people_of(other)["Five"].door) == with_rules
    second.go("People", "Five")
    second.press("Let it log in")
    second.sees("Five may log in again")
    assert [name for name, person in people_of(other).items() if person.login_held] == ["Twenty-two"]
