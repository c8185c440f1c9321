import json
import subprocess
import sys
import threading

import pytest
from playwright.sync_api import expect

from harness.browser import visit
from harness.commands import until
from harness.pages import NAMES, alter, kiosk, running, visitor
from harness.scenes import Mistaken, Stage, daemon_on
from knownface.client.targets import Local
from knownface.commands.access import Allow, SetDoor
from knownface.commands.pause import Pause
from knownface.commands.people import Rename
from knownface.door.rules import RuleChange

WATCH_KINDS = """() => {
    window.kinds = [];
    new MutationObserver(() => kinds.push(document.body.dataset.kind)).observe(document.body, { attributes: true });
}"""


class Held:
    """An actor who holds up the camera, and so its clock, from the first arrow until `go_on` is set."""

    def __init__(self, actor):
        self._actor, self.go_on = actor, threading.Event()

    def frame(self, t, cue):
        if cue in ("left", "right"):
            self.go_on.wait(60)
            self.go_on.set()  # so that a failed test ends
        return self._actor.frame(t, cue)


def test_it_gives_out_only_the_screen_and_only_to_its_own_page(enrolled):
    with running(enrolled), kiosk(enrolled) as site:
        until(lambda: b"idle" in site.request("/screen").body)
        shown = {"number", "kind", "text", "names", "details", "language", "lost"}
        assert json.loads(site.request("/screen").body).keys() == shown
        assert site.request("/screen", Host=f"example.test:{site.port}").status == 403
        assert site.request("/screen", Origin="http://example.test").status == 403
        assert site.request("/screen").headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert site.request("/screen", "POST").status == 405
        assert site.request("/showing?kind=idle", "POST", Origin="http://example.test").status == 403
        assert site.request(f"/showing?kind={'x' * 500}", "POST").status == 200


def test_it_loads_no_vision_code():
    script = "import sys, knownface_tools.cli.web, knownface_tools.web.kiosk; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"cv2", "ai_edge_litert", "paho", "nacl"} & set(loaded)


def test_a_slip_in_its_words_names_the_key(cli, tmp_path):
    (words := tmp_path / "words.toml").write_text('helo = "Hallo"')
    assert "unknown key 'helo'" in cli.fails("kiosk", "--words", words)


def test_it_follows_the_doors_decision(browser, cli, turners, door):
    door.configure()
    with door() as stage, kiosk(cli) as site, visit(browser, site.address) as page:
        words = expect(page.locator("main"))
        words.to_have_text("Look at the camera")
        page.evaluate(WATCH_KINDS)
        stage.actor = turners.stranger
        words.to_contain_text("Your face is not recognised")
        stage.actor = None
        words.to_have_text("Look at the camera")
        alter(cli, Allow("Owner", RuleChange()))
        stage.actor = owner = Held(turners.owner)
        until(lambda: {"left", "right"} & set(page.evaluate("kinds")), 60)
        alter(cli, SetDoor("Owner", None))
        owner.go_on.set()
        words.to_have_text("Sorry, OwnerYou are not allowed in here")
        assert ("welcome" in page.evaluate("kinds"), door.board.pulses(17)) == (False, 0)
        alter(cli, Allow("Owner", RuleChange()))
        until(lambda: "welcome" in page.evaluate("kinds"), 90)
        assert door.board.pulses(17) == 1


def test_only_a_page_in_view_counts_as_a_screen(browser, cli, turners, door):
    def no_page():
        return "no kiosk page is showing" in cli("status")

    door.configure()
    alter(cli, Allow("Owner", RuleChange()))
    with daemon_on(cli.open(), stage := Stage(turners.photo, speed=1)) as daemon, kiosk(cli) as site:
        until(lambda: b"out of order" in site.request("/screen").body and no_page())
        assert "start knownface-kiosk" in cli.run("doctor").stdout
        assert not any("prompt" in event for event in daemon.events)
        stage.actor = None
        until(lambda: not daemon.state["present"])
        with visit(browser, site.address) as page:
            until(lambda: not no_page())
            page.evaluate("Object.defineProperty(document, 'visibilityState', { value: 'hidden', configurable: true })")
            until(no_page)
            page.evaluate("delete document.visibilityState")
            until(lambda: not no_page())
        stage.actor = turners.photo  # while the daemon has yet to miss the page
        until(no_page)
        assert not {"left", "right"} & {event.get("prompt") for event in daemon.events}
        assert daemon.audit.failures == {}


@pytest.mark.parametrize("at_door", [True, False])
def test_it_says_what_went_wrong_in_the_owners_words(browser, cli, turners, door, at_door):
    door.configure() if at_door else cli.configure("[prompts]\nscreen = true\non_arrival = true")
    alter(cli, Allow("Owner", RuleChange()))
    (cli.home / "kiosk.toml").write_text('wrong_way = "Andere Seite"')
    with door() as stage, kiosk(cli) as site, visit(browser, site.address) as page:
        words = expect(page.locator("main"))
        words.to_have_text("Look at the camera")
        stage.actor = Mistaken(turners.owner)
        words.to_contain_text("Sorry, OwnerAndere Seite")
        stage.actor = turners.owner
        words.to_have_text("Welcome, Owner")


def test_a_paused_door_tells_of_its_button(enrolled, door):
    door.configure("button_pin = 27")
    with door(), kiosk(enrolled) as site:
        Local(enrolled.open()).call(Pause(60))
        until(lambda: json.loads(site.request("/screen").body)["details"] == ["The camera is paused"])
        assert json.loads(site.request("/screen").body)["text"] == "Press the button"


def test_it_speaks_the_owners_words_fits_long_names_and_recovers_by_itself(browser, enrolled):
    name = f"{NAMES[0]} {'W' * 30} {'M' * 30}"
    alter(enrolled, Rename("Five", name))
    (enrolled.home / "kiosk.toml").write_text('language = "de"\nhello = "Grüß dich"\nreconnecting = "Einen Moment"')
    with kiosk(enrolled) as site, visit(browser, site.address, viewport={"width": 480, "height": 320}) as page:
        words = expect(page.get_by_role("heading"))
        words.to_have_text("Face recognition is not running")
        with running(enrolled) as stage:
            stage.actor = visitor(5)
            words.to_have_text(f"Grüß dich, {name}")
            (line,) = page.locator("bdi").evaluate("name => [...name.getClientRects()].map((box) => box.toJSON())")
            assert 0 <= line["left"] < line["right"] <= 480
            assert (page.locator("b").count(), page.locator("html").get_attribute("lang")) == (0, "de")
            Local(enrolled.open()).call(Pause(60))
            words.to_have_text("The camera is paused")
            site.process.terminate()
            words.to_have_text("Einen Moment")
            site.process.wait()
            with kiosk(enrolled, site.port):
                words.to_have_text("The camera is paused")
