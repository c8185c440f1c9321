import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from harness.commands import Cli, named, until
from harness.pages import NAMES, as_camera, chromium, device_on, pair, visit, web
from knownface_tools.demo import faces

ONEIL, ZOE, LI = NAMES
PHONE = {"width": 320, "height": 640}


@pytest.fixture(scope="module")
def browser(clips):
    with chromium(as_camera(clips.enroll[30])) as browser:
        yield browser


@pytest.fixture
def page(browser, enrolled):
    with web(enrolled) as site, visit(browser, site.address) as page:
        yield page


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def start_enrolling(page, name):
    go(page, "Enroll")
    page.get_by_label("Name", exact=True).fill(name)


def choose(page, files):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose files")
    chooser.value.set_files(files)


def test_the_browsers_camera_enrolls_someone_who_is_then_named(page, enrolled, clips):
    start_enrolling(page, ONEIL)
    press(page, "Use this browser's camera")
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", re.compile("[1-9]"))
    expect(page.locator("video")).to_have_css("transform", "matrix(-1, 0, 0, 1, 0, 0)")
    stream = page.locator("video").evaluate_handle("video => video.srcObject")
    sees(page, f"Enrolled {ONEIL} with")
    assert not stream.evaluate("stream => stream.active")
    assert named(enrolled.identify(clips.visit[30])) == [ONEIL]


def test_cancelling_saves_nothing(page, enrolled):
    start_enrolling(page, LI)
    press(page, "Use this browser's camera")
    press(page, "Cancel")
    expect(page.get_by_label("Name", exact=True)).to_have_value(LI)
    sees(page, "From a camera")
    assert LI not in enrolled.names()


def test_pairing_enrolling_watching_and_removing_on_a_device(browser, cli, mosquitto, clips, tmp_path):
    device = device_on(mosquitto, tmp_path)
    with web(cli) as site, visit(browser, site.address) as page:
        with device.daemon("--source", clips.visit[30], "--loop"):
            go(page, "Devices")
            press(page, "Pair a device")
            page.get_by_label("Pairing code").fill(device("pairing-code", "--role", "admin").strip())
            page.get_by_label("Broker", exact=True).fill(mosquitto.url())
            press(page, "Pair")
            sees(page, "Working")
            start_enrolling(page, ZOE)
            press(page, "Use this browser's camera")
            sees(page, re.compile(r"Enrolled Zoë.* on porch"))
            go(page, "Live")
            sees(page, re.compile(r"distance 0\.\d\d, within radius 0\.\d\d of sample \w{8}"))
            page.locator("a code").first.click()
            sees(page, "nearest to that match")
        go(page, "People")
        sees(page, "No answer from porch")
        go(page, ZOE)
        press(page, "Remove")
        press(page, "Remove")
        sees(page, "not done yet")
        go(page, "Devices")
        sees(page, "Behind on 1 person")
        with device.daemon("--source", clips.empty, "--loop"):
            sees(page, "Up to date")
    assert device.names() == cli.names() == []


def test_a_devices_own_camera_shows_progress(browser, cli, mosquitto, clips, tmp_path):
    device = device_on(mosquitto, tmp_path)
    with device.daemon("--source", clips.enroll[7], "--loop"):
        pair(cli, device, mosquitto)
        with web(cli, "--device", "porch") as site, visit(browser, site.address) as page:
            start_enrolling(page, LI)
            press(page, "Use the camera of porch")
            expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", re.compile("[1-9]"))
            sees(page, f"Enrolled {LI} with")
    assert device.names() == [LI]


def test_a_dropped_folder_enrolls_and_each_skipped_file_has_its_reason(page, enrolled, tmp_path):
    folder, broken = tmp_path / "album" / "summer", tmp_path / "broken & old.jpg"
    folder.mkdir(parents=True)
    for number in range(1, 7):
        shutil.copy(faces.orl_photo(7, number), folder)
    for junk in (broken, folder / ".DS_Store"):
        junk.write_text("junk")
    start_enrolling(page, LI)
    zone, session = page.locator(".drop").bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(folder.parent), str(broken)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": zone["x"] + 20, "y": zone["y"] + 20, "data": data})
    sees(page, f"Enrolled {LI} with 6 samples")
    expect(page.get_by_role("listitem")).to_have_text([re.compile(f"{broken.name}Not a photo")])
    assert LI in enrolled.names()


def test_a_refused_enrollment_can_be_saved_again_without_new_pictures(page, enrolled, clips):
    start_enrolling(page, "Twin")
    choose(page, clips.enroll[5])
    sees(page, "already enrolled as 'Five'")
    assert "Twin" not in enrolled.names()
    page.get_by_label("Force").check()
    press(page, "Try these pictures again")
    sees(page, "Enrolled Twin with")


def test_a_person_is_renamed_corrected_exported_and_removed(page, enrolled, clips):
    go(page, "Five")
    press(page, "Rename")
    page.keyboard.type(f"{ONEIL}\n")
    expect(page.get_by_role("heading", level=1)).to_have_text(ONEIL)
    before = enrolled.json("people", "show", ONEIL)["samples"]
    page.locator("summary").click()
    page.get_by_role("button", name="Delete sample").first.click()
    press(page, "Delete")
    expect(page.locator("summary")).to_have_text(f"{before - 1} samples")
    choose(page, clips.visit[7])
    sees(page, f"That face no longer matches {ONEIL}")
    with page.expect_download() as download:
        press(page, "Export")
    exported = json.loads(download.value.path().read_text())
    assert (exported["name"], len(exported["sample_list"])) == (ONEIL, before - 1)
    assert exported["refuted_faces"]
    press(page, "Remove")
    press(page, "Remove")
    sees(page, "1 person")
    assert enrolled.names() == ["Twenty-two"]


def test_door_rules_are_set_edited_and_dropped(page, enrolled):
    go(page, "Door")
    press(page, "Allow someone")
    page.get_by_label("Person").select_option(label="Five")
    page.get_by_label("Hours").fill("weekdays")
    press(page, "Allow")
    sees(page, "Cannot read the hours")
    page.get_by_label("Hours").fill("Mon-Fri 08:00-18:00, Sat 10:00-12:00")
    page.get_by_label("Last day").fill("2099-01-31")
    press(page, "Allow")
    press(page, "Change")
    expect(page.get_by_label("Hours")).to_have_value("Mon-Fri 08:00-18:00, Sat 10:00-12:00")
    page.get_by_label("Hours").fill("")
    press(page, "Allow")
    sees(page, "Any time, until 2099-01-31")
    assert [row["door"] for row in enrolled.json("door", "list")] == ["any time, until 2099-01-31"]
    press(page, "Deny")
    sees(page, "Nobody may open the door")
    assert enrolled.json("door", "list") == []


def test_calibration_takes_a_stranger_a_file(page, enrolled, clips):
    go(page, "Tools")
    choose(page, [clips.visit[7], clips.visit[30], clips.empty])
    sees(page, "on 2 strangers, for 1%")
    sees(page, "Skipped empty.mp4: no usable face")
    press(page, "Forget the strangers")
    press(page, "Forget")
    sees(page, "not on strangers")
    assert enrolled.json("calibrate")["calibration"] is None


def test_a_backup_moves_the_gallery_to_another_home(page, browser, tmp_path):
    go(page, "Tools")
    press(page, "Back up")
    for field in page.get_by_label("Passphrase").all():
        field.fill("pässe 李雷 100%")
    with page.expect_download() as download:
        press(page, "Download")
    other = Cli(tmp_path / "other")
    with web(other) as site, visit(browser, site.address) as second:
        go(second, "Tools")
        press(second, "Restore")
        second.get_by_label("Backup file").set_input_files(download.value.path())
        second.get_by_label("Passphrase").fill("pässe 李雷 100%")
        press(second, "Restore")
        sees(second, "Restored 2 of 2 people")
    assert other.names() == ["Five", "Twenty-two"]


def test_names_stay_text_and_every_screen_fits_a_phone(page, enrolled, clips):
    enrolled("people", "rename", "Five", ONEIL)
    enrolled("people", "rename", "Twenty-two", "W" * 80)
    for name in (ONEIL, "W" * 80):
        enrolled("door", "allow", name)
    page.set_viewport_size(PHONE)
    screens = {"Live": ONEIL, "People": ONEIL, ONEIL: "Radius", "Door": ONEIL, "Devices": "Working", "Tools": "No keys"}
    with enrolled.daemon("--source", clips.visit[5], "--loop"):
        for link, text in (screens | {"Enroll": "From a camera"}).items():
            go(page, link)
            sees(page, text)
            assert page.locator("b").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], link


def test_it_says_when_a_daemon_is_needed_and_notices_one_start(page, enrolled, clips):
    go(page, "Live")
    sees(page, "No daemon is running")
    with enrolled.daemon("--source", clips.visit[7], "--loop"):
        sees(page, "fits nobody")
        expect(page.get_by_text("No daemon is running")).to_have_count(0)


def test_the_token_leaves_the_address_and_stays_in_its_tab(page):
    sees(page, "2 people")
    page.reload()
    sees(page, "2 people")
    assert "token" not in page.url
    assert page.context.cookies() == []
    other = page.context.new_page()
    other.goto(page.url)
    sees(other, "no valid token")


def test_the_browser_is_given_a_private_file_and_not_the_token(browser, cli, tmp_path, monkeypatch):
    monkeypatch.delenv("SUDO_USER", raising=False)
    opener = tmp_path / "opener"
    opener.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/draft && mv {tmp_path}/draft {tmp_path}/opened\n')
    opener.chmod(0o700)
    cli.env = {"BROWSER": str(opener), "DISPLAY": "none"}
    with cli.background("web") as process:
        until((tmp_path / "opened").exists)
        argument = (tmp_path / "opened").read_text().strip()
        assert process.out().partition("#token=")[2].strip() not in argument
        with visit(browser, argument) as page:
            sees(page, "Nobody is enrolled yet")
