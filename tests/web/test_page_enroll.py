import re
import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from harness.commands import until
from harness.pages import NAMES, alter, people_of, running
from knownface.commands.access import SetDoor
from knownface.commands.people import Remove
from knownface_tools.demo import faces

ONEIL, ZOE, LI = NAMES


def photos(subject, numbers=range(1, 7)):
    return [faces.orl_photo(subject, number) for number in numbers]


def folder_of(folder, subject, numbers=range(1, 4)):
    folder.mkdir(parents=True)
    for photo in photos(subject, numbers):
        shutil.copy(photo, folder)
    return folder


@pytest.fixture
def stalled(user):
    """The uploads that have been held back. Each goes on when it is told to."""
    routes = []
    user.route("**/file?*", lambda route: routes.append(route))
    return routes


def test_the_browsers_camera_can_be_cancelled_and_then_enrolls(user, enrolled):
    user.start_enrolling(ONEIL)
    user.press("Use this browser's camera", "Cancel")
    user.sees("Cancelled, so nothing was saved")
    assert ONEIL not in people_of(enrolled)
    user.press("Use this browser's camera")
    expect(user.get_by_role("progressbar")).to_have_attribute("aria-valuenow", re.compile("[1-9]"))
    expect(user.locator("video")).to_have_css("transform", "matrix(-1, 0, 0, 1, 0, 0)")
    stream = user.locator("video").evaluate_handle("video => video.srcObject")
    user.sees(f"Enrolled {ONEIL} with", "too little turning")  # the clip only sways
    assert not stream.evaluate("stream => stream.active")
    user.go("Live")
    with running(enrolled, 30):
        user.sees(re.compile(r"Differs by 0\.\d\d, where [01]\.\d\d is allowed"))
        user.go("their nearest sample")
    user.sees(ONEIL, "nearest to that match")


def test_it_says_what_each_enrollment_added_and_keeps_the_advice(user):
    for given, words in (
        ([1], [f"Enrolled {LI} with 1 sample.", "few samples; add a clip"]),
        ([2, 3], [f"Added 2 samples, so {LI} now has 3 samples"]),
        ([2, 3], ["Nothing new was added"]),
    ):
        user.start_enrolling(LI)
        user.choose(*photos(7, given))
        user.sees(*words)
        assert user.locator(".note.good").count() == (words != ["Nothing new was added"])
        user.press("Enroll someone else")


def test_files_wait_for_a_name_and_each_remark_has_its_folder(user, enrolled, tmp_path):
    folder = folder_of(tmp_path / "summer", 7, range(1, 6))
    for junk in ("broken & old.jpg", ".DS_Store"):
        (folder / junk).write_text("junk")
    both = [faces.orl_frames(subject, [6], 1)[0] for subject in (30, 7)]
    cv2.imwrite(str(folder / "two.png"), cv2.resize(np.hstack(both), None, fx=2, fy=2))
    user.go("Enroll")
    user.drop(folder)
    user.sees("7 files are ready")
    user.choose(*photos(7, [7]))
    user.sees("8 files are ready")
    user.keyboard.type(f"{LI}\n")
    user.sees(f"Enrolled {LI} with 7 samples")
    remarks = ["summer/two.png.*the face on the right was used", "summer/broken & old.jpgNot a photo"]
    expect(user.get_by_role("listitem")).to_have_text([re.compile(remark) for remark in remarks])
    assert LI in people_of(enrolled)


def test_waiting_files_outlast_a_failed_camera_and_a_refused_name_and_join_later_ones(user):
    user.go("Enroll")
    user.choose(*photos(7, [1, 2]))
    user.sees("2 files are ready")
    user.field("Name").fill("W" * 81)
    user.press("Enroll")
    user.sees("A name needs 1 to 80 characters", "2 files are ready")
    user.field("Name").fill(LI)
    user.press("Use knownface's own camera")
    user.sees("Face recognition is not running", "2 files are ready")
    user.choose(*photos(7, [3]))
    user.sees(f"Enrolled {LI} with 3 samples")
    user.sees_no("are ready")


def test_a_lone_subfolder_is_offered_as_a_person_and_can_be_read_otherwise(user, enrolled, tmp_path):
    club = folder_of(tmp_path / "club" / "Mia", 7).parent
    user.start_enrolling("Typed")
    user.drop(club)
    user.press("Each file bears a person's name")
    user.sees("This would change 3 people")
    user.drop(club)
    user.sees("They are all the person named above")
    user.press("Save 1 person")
    user.sees("Saved 1 of 1 person")
    assert sorted(people_of(enrolled)) == ["Five", "Mia", "Twenty-two"]


def test_a_folder_of_people_is_shown_first_and_never_takes_the_typed_name(user, enrolled, tmp_path):
    club = tmp_path / "club"
    for name, subject in (("Zoë", 7), ("Thirty", 30), ("Five", 5), ("Double", 22)):
        folder_of(club / name, subject)
    (folder_of(club / "Nobody", 7, ()) / "blank.jpg").write_text("junk")
    user.start_enrolling("Typed")
    before = enrolled.gallery_bytes()
    user.drop(club)
    user.sees("This would change 5 people", "Will get another look")
    user.field("Name").press("Enter")
    assert enrolled.gallery_bytes() == before
    user.press("Save 5 people")
    user.sees("Saved 3 of 5 people; 2 failed", "already enrolled as 'Twenty-two'", "club/Nobody/blank.jpg")
    assert sorted(people_of(enrolled)) == ["Five", "Thirty", "Twenty-two", "Zoë"]


def test_a_sheet_is_planned_and_a_denial_made_meanwhile_wins(user, enrolled, tmp_path):
    (pictures := tmp_path / "pictures").mkdir()
    shutil.copy(faces.orl_photo(7, 1), pictures / "Zoë.pgm")
    rows = ["Name;Group;Until;Hours", "Zoë;Juniors;01/02/2099;weekdays 9am-5pm", "Five;;;", "Absent;;;"]
    (sheet := tmp_path / "members.csv").write_text("\r\n".join(rows), "cp1252")
    user.go("Import a sheet")
    user.drop(pictures)
    user.sees("There is no sheet yet, with 1 photo")
    user.choose(sheet)
    user.sees("is ambiguous", "Line 4: 'Absent': there is no photo", "There is nothing to change")
    user.sees_no("--")
    user.field("Dates").select_option("day-first")
    user.sees("This would change 1 person")
    user.field("Give door access").check()
    user.sees("Will be enrolled; join Juniors; be allowed Mon-Fri 09:00-17:00, until 2099-02-01")
    alter(enrolled, SetDoor("Five", None))
    user.press("Save 2 people")
    user.sees("Saved 1 of 2 people; 1 failed", "this was overtaken")
    people = people_of(enrolled)
    assert (people["Zoë"].group, str(people["Zoë"].door.until), people["Five"].door) == ("Juniors", "2099-02-01", None)


def test_a_refusal_offers_its_remedies_without_new_pictures(user, enrolled):
    user.start_enrolling("Twin")
    user.choose(*photos(5, (9, 10)))
    user.sees("already enrolled as 'Five'")
    user.sees_no("--force")
    user.press("Add it as a look of Five")
    user.sees("Added 2 samples")
    assert "Twin" not in people_of(enrolled)
    user.press("Enroll someone else")
    user.field("Name").fill("Twin")
    user.choose(*photos(5, (1, 2)))
    user.press("It is a twin: enroll anyway")
    user.sees("Enrolled Twin with", "Looks like Five")


def test_a_look_for_someone_who_was_removed_meanwhile_enrolls_nobody(user, enrolled):
    user.go("Five", "Add a look")
    user.sees("From a camera")
    alter(enrolled, Remove("Five"))
    user.choose(*photos(5, [9]))
    user.sees("this was overtaken", "Enroll them afresh")
    assert "Five" not in people_of(enrolled)


def test_a_long_read_goes_on_when_the_page_is_left_and_can_be_cancelled(user, enrolled, stalled):
    user.start_enrolling(LI)
    user.choose(*photos(7, [1]))
    user.press("Cancel")
    user.sees("nothing was saved")
    user.choose(*photos(7, [2]))
    user.go("People")
    user.sees("2 people", "Reading 1 file")
    assert not user.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    until(lambda: user.title() and stalled and "2.pgm" in stalled[-1].request.url)
    stalled[-1].continue_()
    user.sees("3 people", "The work that you left has ended")
    user.press("Go back to it")
    user.sees(f"Enrolled {LI} with 1 sample")
    assert user.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    assert [sample.origin for sample in people_of(enrolled)[LI].samples] == ["2.pgm"]


def test_with_no_daemon_its_camera_offers_the_browsers_and_keeps_the_name(user):
    user.start_enrolling(LI)
    user.press("Use knownface's own camera")
    user.sees("Face recognition is not running", "Use this browser's camera instead")
    user.sees_no(".sock")
    expect(user.field("Name")).to_have_value(LI)
