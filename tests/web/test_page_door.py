import re
from datetime import date

import pytest
from playwright.sync_api import expect

from harness.commands import until
from harness.pages import alter, make_up, people_of, visitor
from knownface.audit.database import AuditLog
from knownface.audit.entries import Entry
from knownface.commands import survey
from knownface.commands.access import Allow, SetDoor, SetGroup, SetGroupRule
from knownface.commands.people import Remove
from knownface.door.rules import Rule, RuleChange

DOUBLE_CLICK_MS = 700  # after this, a click in the same place is a new one


def rule_of(cli, name):
    return (rule := people_of(cli)[name].door) and rule.describe()


def cell(user, name):
    return user.get_by_role("gridcell", name=name)


def test_hours_are_painted_or_typed_and_read_back(user, enrolled):
    user.go("Door")
    user.press("Allow someone")
    user.field("Person").select_option(label="Five")
    expect(user.get_by_role("gridcell", selected=True)).to_have_count(7 * 24)
    cell(user, "Monday 08:00").drag_to(cell(user, "Friday 17:00"))
    expect(user.field("Hours")).to_have_value("Mon-Fri 08:00-18:00")
    user.press("Clear")
    user.sees("No hours are chosen", re.compile(r"door's own zone \(.*UTC"))
    user.press("Allow")
    user.sees("Nothing was saved")
    user.field("Hours").fill("Mon 9-5")
    user.sees("could mean")
    user.field("Hours").fill("weekdays 8:30am-6pm")
    user.field("Last day").fill("2099-01-31")
    user.sees("Mon-Fri 08:30-18:00, until 2099-01-31")
    cell(user, "Saturday 10:00").click()
    whole = "Mon-Fri 08:30-18:00, Sat 10:00-11:00, until 2099-01-31"
    user.sees(whole)
    user.press("Allow")
    user.press("Change Five")
    assert rule_of(enrolled, "Five") == whole
    expect(user.get_by_role("gridcell", selected=True)).to_have_count(5 * 9 + 1)
    user.press("Any time", "Allow")
    user.sees("Saved the rule")
    until(lambda: rule_of(enrolled, "Five") == "any time, until 2099-01-31")


def test_a_group_limits_its_members(user, enrolled):
    user.go("Door")
    user.press("New group")
    user.field("Name").fill("Juniors")
    expect(user.field("Hours")).to_have_value("any time")
    user.field("Hours").fill("Sat 10:00-12:00")
    user.press("Save")
    user.sees("0 people")
    user.press("Allow someone")
    user.field("Person").select_option(label="Five")
    user.field("Group").select_option("Juniors")
    user.press("Allow")
    user.sees("Sat 10:00-12:00 (in Juniors)", "1 person")
    assert people_of(enrolled)["Five"].group == "Juniors"
    user.press("New group")
    user.field("Name").fill("\uff2auniors")  # a wide J, which a device reads as the same name
    user.press("Save")
    user.sees(re.compile("a group of that name already"))


def test_a_group_that_is_picked_before_the_person_is_kept_and_read_back(user, enrolled):
    alter(enrolled, SetGroupRule("Cleaners", RuleChange.typed("Sat 10:00-12:00")))
    user.go("Door")
    user.press("Allow someone")
    user.field("Group").select_option("Cleaners")
    user.field("Person").select_option(label="Five")
    expect(user.field("Group")).to_have_value("Cleaners")
    user.sees("The group Cleaners is limited to Sat 10:00-12:00")
    user.press("Allow")
    user.sees("Sat 10:00-12:00 (in Cleaners)")


def test_undo_is_withdrawn_when_the_group_changes(user, enrolled):
    alter(enrolled, SetGroupRule("Cleaners", RuleChange.typed("Sat 10:00-12:00")))
    alter(enrolled, *(Allow(name, RuleChange(), "Cleaners") for name in ("Five", "Twenty-two")))
    user.go("Five")
    user.press("Deny Five")
    user.sees("Denied Five")
    user.press("Move to a group")
    user.field("Group").fill("")
    user.press("Move")
    expect(user.button("Allow Five")).to_be_visible()
    user.route("**/pulse?*", lambda route: route.abort())  # so that the page does not hear of the next move
    user.sees("may be out of date")
    user.go("Door")
    user.press("Deny Twenty-two")
    expect(user.button("Undo denying Twenty-two")).to_be_visible()
    alter(enrolled, SetGroup("Twenty-two", None))
    user.button("Undo denying Twenty-two").press("Enter")
    user.sees("Nothing was undone")
    assert not any(person.door for person in people_of(enrolled).values())


def test_enter_on_deny_leads_to_undo_but_holding_it_does_not_undo(user, enrolled):
    alter(enrolled, Allow("Five", RuleChange()))
    user.go("Door")
    user.button("Deny Five").focus()
    user.keyboard.down("Enter")
    expect(user.button("Undo denying Five")).to_be_focused()
    user.evaluate("addEventListener('click', () => (window.clicked = true))")
    user.keyboard.down("Enter")
    assert not user.evaluate("window.clicked")
    user.keyboard.up("Enter")
    user.keyboard.press("Enter")
    expect(user.button("Change Five")).to_be_focused()


@pytest.mark.parametrize("gap_ms", [200, 450])
def test_a_double_click_denies_one_person_and_can_be_undone(user, enrolled, gap_ms):
    alter(enrolled, Allow("Five", RuleChange.typed("weekdays")), Allow("Twenty-two", RuleChange()))
    before = rule_of(enrolled, "Five")
    user.go("Door")
    user.button("Deny Five").hover()
    clicks = user.context.new_cdp_session(user.page)
    box, now = user.button("Deny Five").bounding_box(), user.evaluate("Date.now() / 1000")
    # The second click bears its own time, and comes once the page has changed, however busy this computer is.
    for at in (now, now + gap_ms / 1000):
        for kind in ("mousePressed", "mouseReleased"):
            place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + 9, "button": "left", "clickCount": 1}
            clicks.send("Input.dispatchMouseEvent", place | {"type": kind, "timestamp": at})
        user.sees("Undo")
    user.wait_for_timeout(DOUBLE_CLICK_MS)
    assert (rule_of(enrolled, "Five"), rule_of(enrolled, "Twenty-two")) == (None, "any time")
    user.press("Undo denying Five")
    user.sees("Five has their rule back")
    assert rule_of(enrolled, "Five") == before


@pytest.mark.parametrize("meanwhile", [SetDoor("Five", None), Remove("Five")])
def test_a_form_that_was_overtaken_is_a_conflict(user, enrolled, meanwhile):
    alter(enrolled, Allow("Five", RuleChange()))
    user.go("Door")
    user.press("Change Five")
    alter(enrolled, meanwhile)
    user.sees("Nobody may open the door")  # the page has followed, and the form has not
    user.press("Allow")
    user.sees("this was overtaken")
    user.press("Look again")
    expect(user.locator("dialog")).to_have_count(0)
    assert not any(person.door for person in people_of(enrolled).values())


def test_a_door_that_would_not_open_is_marked(user, enrolled, door, monkeypatch):
    alter(enrolled, SetDoor("Five", Rule(until=date(2020, 1, 1))), Allow("Twenty-two", RuleChange.typed("weekdays")))
    user.go("Door")
    user.sees("No relay is set up", "Expired")
    door.configure()
    user.reload()
    user.sees("Face recognition is not running")
    user.sees_no("is working")
    with door():
        user.sees("The door is working")
        assert not user.button("Open the door").count()
        monkeypatch.setattr(survey, "trusted_now", lambda _: None)
        user.sees("The clock is not set", "Kept out: clock not set")
        user.sees_no("is working")


def test_the_log_says_who_did_it_in_plain_words(user, enrolled):
    for by in ("key 1e4dafb1f1276e15 ()", "key 2e4dafb1f1276e15 (Desk (new))", "local user 0"):
        AuditLog(enrolled.home).record(Entry("resume", by=by))
    user.go("Door")
    user.sees("by an unnamed computer (1e4d)", "by the computer Desk (new)", "by local user root")


def test_the_log_follows_the_door_and_is_filtered(user, enrolled, door):
    make_up(enrolled, ["Other"])
    door.configure("trust_clock = true\nremote_open = true")
    user.reload()
    with door() as stage:
        user.go("Door")
        user.press("Open the door", "Open")
        user.sees("Opened the door", "On an administrator's request")
        assert door.board.pulses(17) == 1
        stage.actor = visitor(5)
        user.sees("Has no door access")
        stage.actor = None
        user.go("People", "Five")
        user.press("End a wait after failed tries")
        user.sees("Five may try again now")
        user.go("Door")
    entries = expect(user.locator("section", has=user.get_by_role("heading", name="Log")).get_by_role("listitem"))
    user.field("What").select_option("opened")
    entries.to_have_text([re.compile(r"The door.*(UTC|GMT|[A-Z]{2}T).*Opened")])
    user.field("What").select_option("")
    user.field("Who").select_option(label="Five")
    entries.to_have_text([re.compile("Five.*Wait ended"), re.compile("Five.*Kept out"), re.compile("Five.*Enrolled")])
    user.field("To").fill("2020-01-01")
    user.sees("No entries")
