"""The page as a whole: on a phone, by keyboard, in Firefox, and how its token travels."""

import re

from playwright.sync_api import expect

from harness.browser import User, firefox, visit
from harness.commands import until
from harness.pages import NAMES, alter, kiosk, people_of, running, served
from knownface.commands.access import Allow
from knownface.commands.people import Rename
from knownface.door.rules import RuleChange
from knownface_tools.demo import faces

ONEIL, ZOE, LI = NAMES
LONG = "W" * 80
PHONE = {"width": 320, "height": 640}
JARGON = re.compile(r"--[a-z]|\bcap\b|radius|track \d|\.sock|knownfaced|\b[0-9a-f]{8,}\b|undefined|null|\[object", re.I)
OVERFLOWS = "[...document.querySelectorAll('html, dialog')].some((e) => e.scrollWidth > e.clientWidth)"


def test_every_screen_fits_a_phone_in_plain_words_and_names_stay_text(open_page, enrolled):
    alter(
        enrolled,
        Rename("Five", ONEIL),
        Rename("Twenty-two", LONG),
        Allow(ONEIL, RuleChange()),
        Allow(LONG, RuleChange()),
    )
    user = open_page(enrolled, viewport=PHONE, has_touch=True, is_mobile=True)

    def check(text):
        user.sees(text)
        assert not user.locator("b").count()
        assert not user.evaluate(OVERFLOWS), text
        assert not JARGON.search(user.locator("body").inner_text())

    with running(enrolled, 5):
        user.go("Live")
        check("Recognised")
        user.go("Devices")
        check("Working")
        user.press("Aim the camera")
        user.field("Show the picture").check()
        check("near enough")
    screens = {"People": LONG, LONG: "Tolerance", "Enroll": "From a camera", "import a sheet": "Dates"}
    for link, text in (screens | {"Tools": "No keys", "Live": "not running", "Door": "Rule set"}).items():
        user.go(link)
        check(text)
    user.press(f"Change {LONG}")
    user.get_by_role("gridcell", name="Monday 00:00", selected=True).tap()
    check("Mon 00:00-01:00")


def test_dates_have_room_for_their_year_on_a_phone(open_page, enrolled):
    user = open_page(enrolled, viewport={"width": 360, "height": 640})
    user.go("Door")
    user.press("New group")
    dates = user.locator("[type=date]")
    expect(dates).to_have_count(4)
    spare = "(e) => { const had = e.offsetWidth; e.style.width = 'max-content'; return had - e.offsetWidth; }"
    assert min(date.evaluate(spare) for date in dates.all()) >= 0


def test_the_keyboard_alone_allows_denies_and_undoes(user, enrolled):
    def tab_to(name, back=False):
        for _ in range(40):
            user.keyboard.press("Shift+Tab" if back else "Tab")
            if user.evaluate("(e = document.activeElement).ariaLabel ?? (e.labels?.[0] ?? e).textContent") == name:
                return
        raise AssertionError(f"the keyboard does not reach {name}")

    def use(name, back=False):
        tab_to(name, back)
        user.keyboard.press("Enter")

    user.sees("Five")
    use("Five")
    user.sees("Tolerance")
    use("Allow Five")
    use("Clear")
    user.sees("No hours are chosen")
    tab_to("Monday 08:00", back=True)
    for key in ("ArrowRight", "Shift+ArrowRight", "Shift+ArrowDown", "Space"):
        user.keyboard.press(key)
    user.sees("Tue-Wed 08:00-10:00")
    use("Allow")
    expect(user.locator("dialog")).to_have_count(0)
    use("Deny Five")
    user.sees("Undo")
    assert people_of(enrolled)["Five"].door is None
    expect(user.button("Undo denying Five")).to_be_focused()
    user.keyboard.press("Enter")
    user.sees("has their rule back")
    assert people_of(enrolled)["Five"].door.describe() == "Tue-Wed 08:00-10:00"


def test_a_pass_through_the_page_and_the_kiosk_in_firefox(enrolled, tmp_path):
    with served(enrolled) as site, firefox(tmp_path) as browser:

        def find(path):
            return until(lambda: browser.find_elements("xpath", path), 60)[-1]

        def click(*labels):
            for label in labels:
                find(f"//*[self::a or self::button][normalize-space()='{label}']").click()

        def sees(text):
            until(lambda: text in browser.execute_script("return document.body.innerText"), 60)

        browser.navigate(site.address)
        click("Enroll someone")
        find("//label[.='Name']/input").send_keys(ZOE)
        find("//input[@multiple]").send_keys("\n".join(str(faces.orl_photo(7, n)) for n in (1, 2)))
        sees(f"Enrolled {ZOE} with 2 samples")
        click("Open their page", "Allow")
        first, last = (
            find(f"//*[@aria-label='{at}'][@aria-selected='true']") for at in ("Monday 08:00", "Friday 17:00")
        )
        mouse = browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=first).pointer_down().pointer_move(0, 0, origin=last).pointer_up().perform()
        sees("Mon-Fri 08:00-18:00")
        click("Allow")
        until(lambda: not browser.find_elements("tag name", "dialog"), 60)
        for link, text in (("Door", "Rule set"), ("Tools", "No keys"), ("People", "3 people")):
            click(link)
            sees(text)
        with running(enrolled, 7), kiosk(enrolled) as screen:
            click("Devices", "Aim the camera")
            sees("near enough")
            browser.navigate(screen.address)
            sees(f"Hello, {ZOE}")
    assert people_of(enrolled)[ZOE].door.describe() == "Mon-Fri 08:00-18:00"


def test_the_token_leaves_the_address_and_stays_in_its_tab(user):
    user.sees("2 people")
    user.reload()
    user.sees("2 people")
    assert "token" not in user.url
    assert user.context.cookies() == []
    other = User(user.context.new_page())
    other.goto(user.url)
    other.sees("no valid token")


def test_the_browser_gets_a_private_file_and_notices_the_server_go(browser, cli, tmp_path, monkeypatch):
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
            User(page).sees("Nobody is enrolled yet")
            process.terminate()
            User(page).sees("What is shown may be out of date")
