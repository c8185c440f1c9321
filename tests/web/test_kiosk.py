import json
import subprocess
import sys
import time

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from harness.commands import until
from harness.pages import NAMES, chromium, kiosk, visit
from knownface.base.events import Event
from knownface.base.state import DaemonEvent, State
from knownface.commands.status import News
from knownface.ipc.server import SocketServer
from knownface_tools.web.screen import IDLE, Screen, Sight

EMPTY = State("test", True, "ok")
KNOWN = replace(EMPTY, present=[NAMES[2]])


def prompt(kind, track=1):
    return Event("prompt", track, NAMES[2], prompt=kind, text=f"words for {kind}")


def event(kind, track=1):
    return DaemonEvent(kind, track, NAMES[2], device="test", boot="one", seq=1, time=0)


def test_a_stranger_sees_what_an_empty_room_does():
    assert Screen().step([Event("stranger", 1)], replace(EMPTY, strangers=1), 0) == IDLE


def test_no_name_is_shown_while_a_stranger_could_read_it():
    assert Screen().step([], KNOWN, 0).text == f"Hello, {NAMES[2]}"
    assert Screen().step([], replace(KNOWN, strangers=1), 0).text == "Hello"
    assert Screen().step([event("verified")], replace(KNOWN, strangers=1), 0) == Sight("verified", "Welcome")


def test_a_challenge_from_start_to_end():
    screen = Screen()
    for t, kind in enumerate(("front", "left", "failed", "front", "right")):
        assert (
            screen.step([prompt(kind)], KNOWN, t) == screen.step([], KNOWN, t + 0.9) == Sight(kind, f"words for {kind}")
        )
    assert screen.step([event("verified")], KNOWN, 5).kind == "verified"
    assert screen.step([], KNOWN, 10).kind == "greeting"
    assert screen.step([event("left")], EMPTY, 11) == IDLE


def test_nothing_about_a_bystander_hides_a_cue():
    screen, others = Screen(), [prompt("closer", 2), prompt("wait", 3), event("left", 2), event("arrived", 4)]
    assert screen.step([prompt("right"), *others], KNOWN, 0).kind == "right"


@pytest.mark.parametrize(("kind", "ending"), [("front", "left"), ("closer", "stranger"), ("closer", "arrived")])
def test_a_prompt_goes_when_it_no_longer_applies(kind, ending):
    assert Screen().step([prompt(kind), event(ending)], EMPTY, 0) == IDLE


def test_camera_trouble_replaces_a_prompt_for_good():
    screen = Screen()
    assert screen.step([prompt("left")], replace(KNOWN, camera="missing"), 0).kind == "trouble"
    assert screen.step([], EMPTY, 1) == IDLE


def test_it_gives_out_only_the_screen_and_only_to_its_own_page(cli):
    def serve(request, _caller, _progress):
        time.sleep(0.05)  # as the daemon waits for an event
        history = [] if request.boot else [event("verified")]
        return News("one", 1, history, [], replace(EMPTY, faults=["private"]))

    cli.home.mkdir()
    server = SocketServer(str(cli.home / "daemon.sock"), serve)
    server.start()
    try:
        with kiosk(cli) as site:
            until(lambda: b"idle" in site.request("/screen").body)
            assert json.loads(site.request("/screen").body) == {"number": 1, "kind": "idle", "text": IDLE.text}
            assert site.request("/screen", Host=f"example.test:{site.port}").status == 403
            assert site.request("/screen", Origin="http://example.test").status == 403
            assert site.request("/screen").headers["Cross-Origin-Resource-Policy"] == "same-origin"
            assert site.request("/screen", "POST").status == 405
    finally:
        server.close()


def test_it_loads_no_vision_code():
    script = "import sys, knownface_tools.cli.web, knownface_tools.web.kiosk; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"cv2", "ai_edge_litert", "paho", "nacl"} & set(loaded)


def test_the_page_greets_prompts_and_recovers_by_itself(enrolled, clips):
    enrolled("people", "rename", "Five", NAMES[0])
    with chromium() as browser, kiosk(enrolled) as site, visit(browser, site.address) as page:
        words = expect(page.get_by_role("heading"))
        words.to_have_text("Face recognition is not running")
        with enrolled.daemon("--source", clips.visit[5], "--loop"):
            words.to_have_text(f"Hello, {NAMES[0]}")
            page.evaluate("""() => {
                window.kinds = [];
                const note = () => kinds.push(document.body.dataset.kind);
                new MutationObserver(note).observe(document.body, { attributes: true });
            }""")
            until(lambda: enrolled.run("verify", NAMES[0]).returncode and "front" in page.evaluate("kinds"), 60)
            enrolled("pause")
            words.to_have_text("The camera is paused")
            site.process.terminate()
            words.to_have_text("The screen is reconnecting")
            site.process.wait()
            with kiosk(enrolled, site.port):
                enrolled("resume")
                words.to_have_text(f"Hello, {NAMES[0]}")
        assert page.locator("b").count() == 0
