import re
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from harness.commands import until
from harness.mosquitto import Mosquitto
from harness.pages import NAMES, alter, device_on, make_up, pair, people_of, running, visitor
from harness.scenes import Stage, daemon_on
from knownface.base.settings import CameraSettings
from knownface.capture.picture import Picture
from knownface.commands.access import Allow, SetDoor, SetGroupRule
from knownface.door.rules import RuleChange
from knownface.gallery.store import Store
from knownface_tools.demo import faces

ONEIL, ZOE, LI = NAMES


class AimedStage(Stage):
    """Its pictures carry the aim, as a real source's do. The page shows the aim that they carry."""

    camera = CameraSettings()

    def aim(self, settings):
        self.camera = settings

    def next_picture(self, timeout_s, rest_s=0):
        return Picture(super().next_picture(timeout_s, rest_s).frame, self.camera)


@pytest.fixture
def porch(mosquitto, tmp_path):
    device = device_on(mosquitto, tmp_path)
    make_up(device, [ZOE, LI])
    return device


@contextmanager
def running_and_paired(cli, mosquitto, *devices):
    with ExitStack() as daemons:
        for device in devices:
            daemons.enter_context(running(device))
            pair(cli, device, mosquitto)
        yield


def picked(user):
    return expect(user.get_by_label("Device", exact=True).locator("option:checked"))


def rules_of(device):
    """Each person's own, and each group's."""
    gallery = Store(device.open()).read()
    rules = {one.name: one.door for one in gallery.people} | {one.name: one.rule for one in gallery.groups.values()}
    return {name: rule.describe() for name, rule in rules.items() if rule}


def edit(user, what, label, value, shown=()):
    user.button(f"Change {what}").press("Enter")
    expect(user.field("Hours")).not_to_have_value("")
    user.field(label).fill(value)
    for text in shown:
        expect(user.get_by_role("dialog")).to_contain_text(text)
    user.field(label).press("Enter")
    expect(user.locator("dialog")).to_have_count(0)


def test_pairing_over_tls_then_enrolling_at_the_device_with_one_try_cancelled(open_page, cli, tmp_path):
    with Mosquitto(tmp_path / "broker", users=("porch", "laptop")) as broker:
        device = device_on(broker, tmp_path, user="porch")
        with running(device) as stage:
            user = open_page(cli)
            user.go("Devices")
            user.press("Pair a device")
            user.field("Pairing code").fill(device("pairing-code", "--role", "admin").strip())
            user.field("Broker").fill(broker.url())
            user.field("Broker user").fill("laptop")
            user.field("Broker password").fill("wrong")
            user.press("Pair")
            user.sees("check the broker, its address and the login")
            user.field("Broker password").fill("laptop-pw")
            user.press("Pair")
            user.sees("Working", "Up to date")
            user.start_enrolling(LI)
            user.press("Use the camera of porch")
            user.sees("Face the camera")
            user.press("Cancel")
            user.sees("Cancelled, so nothing was saved")
            stage.actor, stage.speed = visitor(7), 3
            user.press("Use the camera of porch")
            user.sees(re.compile(f"Enrolled {LI} with .* on porch"))
            stage.actor, stage.speed = None, 1
            user.go("Tools")
            expect(user.get_by_role("listitem")).to_contain_text("This computer")
            user.go("Devices")
            user.press("Unpair porch", "Unpair")
            user.sees("Unpaired porch", "No device is paired yet")
    assert list(people_of(device)) == [LI]


def test_changes_for_a_device_that_is_off_are_shown_as_waiting_until_it_answers(open_page, cli, porch, mosquitto):
    with running(porch):
        pair(cli, porch, mosquitto)
        user = open_page(cli)
        user.sees("Nobody is enrolled yet")
        user.pick("porch")
        user.sees("2 people")
        user.go_back()
        user.sees("Nobody is enrolled yet")
        user.go_forward()
        user.sees("2 people")
    picked(user).to_have_text("porch (offline)")
    user.go(ZOE)
    user.press("Remove", "Remove")
    user.sees("not done yet; the change waits on the broker", "2 people", "Removal waiting; still known there")
    user.go(ZOE)
    user.sees("Removal waiting; still known there")
    user.start_enrolling(ONEIL)
    user.choose(faces.orl_photo(7, 1))
    user.sees("Enroll someone else")
    user.sees_no("Enrolled")
    user.go("People")
    user.sees("Enrollment waiting", "Not enrolled yet", "2 people")
    user.go(LI)
    user.press(f"Allow {LI}", "Allow")
    user.sees("Door rule waiting", "Not allowed")
    alter(porch, SetDoor(LI, None))
    user.go("Door")
    picked(user).to_have_text("porch (offline, changes waiting)")
    with running(porch):
        user.sees(f"{LI} (door rule): not applied, as access was taken away")
        picked(user).to_have_text("porch (refused a change)")
        user.go("Devices")
        user.sees("1 refused")
        user.sees_no("Up to date")
        user.press("Dismiss")
        user.sees("Up to date")
        picked(user).to_have_text("porch")
    assert {name: person.door for name, person in people_of(porch).items()} == {LI: None, ONEIL: None}


def test_forms_and_undo_go_on_from_the_changes_that_wait(open_page, cli, porch, mosquitto):
    alter(porch, Allow(ZOE, RuleChange()), Allow(LI, RuleChange()), SetGroupRule("Staff", RuleChange()))
    with running(porch):
        pair(cli, porch, mosquitto)
        user = open_page(cli, "porch")
        user.sees("2 people")
    picked(user).to_have_text("porch (offline)")
    user.go("Door")
    for what, hours in ((ZOE, "Mon 10:00-11:00"), ("the group Staff", "Tue 10:00-11:00")):
        edit(user, what, "Hours", hours)
        user.sees(f"After the waiting changes: {hours}")
        edit(user, what, "Last day", "2099-01-31", [f"{hours}, until 2099-01-31"])
    edit(user, LI, "Hours", "Wed 10:00-11:00")
    user.press(f"Deny {LI}")
    user.button(f"Undo denying {LI}").press("Enter")
    user.sees("After the waiting changes: Wed 10:00-11:00")
    with running(porch):
        picked(user).to_have_text("porch")
    assert rules_of(porch) == {
        ZOE: "Mon 10:00-11:00, until 2099-01-31",
        "Staff": "Tue 10:00-11:00, until 2099-01-31",
        LI: "Wed 10:00-11:00",
    }


def test_where_devices_differ_each_keeps_the_parts_that_are_not_edited(open_page, cli, porch, mosquitto, tmp_path):
    vault = device_on(mosquitto, tmp_path, "vault")
    with Store(vault.open()).edit() as gallery:
        gallery.people.append(people_of(porch)[ZOE])
    wide, narrow = "Mon-Fri 06:00-22:00", "Mon 10:00-11:00"
    for device, hours in ((porch, wide), (vault, narrow)):
        alter(device, Allow(ZOE, RuleChange.typed(hours)), SetGroupRule("Staff", RuleChange.typed(hours)))
    alter(porch, SetGroupRule("Guests", RuleChange.typed(narrow)))
    with running_and_paired(cli, mosquitto, porch, vault):
        user = open_page(cli, "all")
        user.go("Door")
        for what in (ZOE, "the group Staff"):
            shown = [f"vault · {narrow}", "is set on all of them", "On every device: last day 2099-01-31"]
            edit(user, what, "Last day", "2099-01-31", shown)
        edit(user, "the group Guests", "Last day", "2099-01-31", ["vault · no such group"])
    for device, hours in ((porch, wide), (vault, narrow)):
        expected = {ZOE: hours, "Staff": hours, "Guests": narrow}
        assert rules_of(device) == {name: f"{text}, until 2099-01-31" for name, text in expected.items()}


def test_a_broker_that_is_down_or_remembers_a_dead_device_misleads_nobody(open_page, cli, porch, mosquitto, clips):
    config = mosquitto.folder / "mosquitto.conf"
    saving = f"persistence true\npersistence_location {mosquitto.folder}/\nautosave_interval 1\n"
    config.write_text(config.read_text() + saving)
    mosquitto.stop()
    mosquitto.start()
    with porch.daemon("--source", clips.empty, "--loop") as daemon:
        pair(cli, porch, mosquitto)
        user = open_page(cli, "porch")
        user.go("Devices")
        user.sees("Online", "The camera is working")
        until(lambda: b'"online":true' in b"".join(path.read_bytes() for path in mosquitto.folder.glob("*.db")))
        mosquitto.stop()
        daemon.kill()
    user.sees("No broker")
    user.go("People", ZOE)
    user.press("Remove", "Remove")
    user.sees("the change is only on this computer", "Removal waiting, only on this computer; still known there")
    mosquitto.start()
    user.sees("Removal waiting; still known there")
    user.go("Devices")
    user.sees("Offline")
    user.sees_no(re.compile("Online|working"))


def test_devices_that_differ_are_brought_into_line(open_page, cli, porch, mosquitto, tmp_path):
    garage = device_on(mosquitto, tmp_path, "garage")
    alter(porch, Allow(ZOE, RuleChange()))
    with running_and_paired(cli, mosquitto, porch, garage):
        user = open_page(cli, "all")
        user.sees("on porch")
        user.go("Devices")
        user.press("Compare")
        user.sees(f"{ZOE} on garage", "Remedy: copy their face")
        assert not people_of(garage)
        user.press("Bring them into line", "Make them")
        user.sees("Made 3 of 3 changes")
        user.go("Door")
        user.press(f"Deny {ZOE}")
        user.sees(f"Denied {ZOE} on garage, porch")
        user.button(f"Undo denying {ZOE}").press("Enter")
        user.sees("has their rule back on garage, porch")
    assert {name: bool(person.door) for name, person in people_of(garage).items()} == {ZOE: True, LI: False}


def test_a_camera_is_aimed_checked_and_paused_from_afar_until_the_key_is_revoked(open_page, cli, porch, mosquitto):
    with daemon_on(porch.open(), stage := AimedStage(visitor(7), speed=1)):
        pair(cli, porch, mosquitto)
        user = open_page(cli, "porch")
        user.go("Devices")
        user.press("Aim the camera")
        user.sees("near enough")
        stage.actor = None
        user.field("Show the picture").click()
        user.sees("Pictures stay on the device")
        view = user.locator("canvas")
        view.drag_to(view, source_position={"x": 2, "y": 2}, target_position={"x": 100, "y": 100})
        user.sees(re.compile(r"From [01]% to \d\d% across"))
        user.field("Rotation").select_option("180")
        until(lambda: user.title() and porch.open().settings.camera.rotation == 180)
        assert len(porch.open().settings.camera.masks) == 1
        user.go("Devices")
        user.press("Run checks")
        user.sees("Checks on porch", "No face in view; stand where people will")
        expect(user.get_by_role("listitem").get_by_role("button", name="Aim the camera").first).to_be_visible()
        assert not re.search("knownface [a-z]", user.locator("main").text_content())
        user.press("Pause for an hour")
        expect(user.locator("dd").first).to_have_text(re.compile(r"Paused until .*\d:\d\d.*(UTC|GMT|[A-Z]{2}T)"))
        user.press("Resume")
        user.sees("Pause for an hour")
        user.go("Tools")
        user.get_by_role("button", name="Rename the key").click()
        user.field("Name").fill(ONEIL)
        user.press("Save", f"Revoke the key of {ONEIL}")
        user.sees("This is the computer that you are using")
        user.press("Revoke")
        picked(user).to_have_text("porch (key revoked)")
