"""Time the management page in Chromium with 1, 100 and 1,000 people and with 500 photos, and the kiosk's delay.

python -m benchmarks.pages
"""

import queue
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import asdict

from harness.browser import chromium, visit
from harness.commands import Cli
from harness.pages import alter, kiosk, make_up, people_of, web
from knownface.base.events import Event
from knownface.base.state import DaemonEvent, State
from knownface.commands.access import Allow
from knownface.commands.status import Health, News, Status
from knownface.door.rules import RuleChange
from knownface.ipc.server import SocketServer
from knownface_tools.demo import faces

SAMPLES = 32
PHOTOS = 500


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what:40} {time.perf_counter() - start:6.2f} s", flush=True)


def home_of(folder, people):
    cli = Cli(folder / f"home{people}")
    cli.configure(f"[gallery]\ncapacity = {max(people, 100)}\n")
    make_up(cli, [f"Person {n}" for n in range(people)], SAMPLES)
    alter(cli, *(Allow(person.id, RuleChange()) for person in people_of(cli).values()))
    return cli


def appears(page, selector):
    page.locator(selector).first.wait_for(timeout=0)


def time_people(browser, cli, people):
    with web(cli) as site, visit(browser, "about:blank") as page:
        with timed(f"{people} people: open the list"):
            page.goto(site.address)
            appears(page, ".rows a")
        with timed(f"{people} people: open a person"):
            page.locator(".rows a").first.dispatch_event("click")
            appears(page, ".facts")
        page.get_by_role("button", name="Remove").click()
        with timed(f"{people} people: remove, back to the list"):
            page.locator("dialog .danger").dispatch_event("click")
            appears(page, "a.primary[href='#enroll']")
        with timed(f"{people} people: open the door's rules and log"):
            page.locator("nav a[href='#door']").dispatch_event("click")
            appears(page, ".filters + * li")


def time_photos(browser, cli, folder):
    """Twelve megapixels each, with a sensor's noise, as from a phone."""
    noise = np.random.default_rng(0).integers(0, 10, (3000, 4000, 3), np.uint8)
    for n, frame in enumerate(faces.carphone_frames()[:100:10]):
        cv2.imwrite(str(folder / f"{n}.jpg"), cv2.add(cv2.resize(frame, (4000, 3000)), noise))
    for n in range(10, PHOTOS):
        (folder / f"{n}.jpg").hardlink_to(folder / f"{n % 10}.jpg")
    with web(cli) as site, visit(browser, site.address) as page:
        page.get_by_role("link", name="Enroll", exact=True).click()
        page.get_by_label("Name", exact=True).fill("Photographed")
        with timed(f"{PHOTOS} photos of {(folder / '0.jpg').stat().st_size / 1e6:.1f} MB"):
            page.locator("input[multiple]").set_input_files(sorted(folder.glob("*.jpg")))
            appears(page, ".note")
        print(page.locator(".note").first.text_content())


def time_kiosk(browser, cli):
    """From the daemon's answer to the frame that draws it. Each answer has its own time for a name."""
    prompts, state = queue.SimpleQueue(), State("test", True, "ok")
    blank = dict.fromkeys(("people", "capacity", "uptime_s", "frames", "cpu_s"), 0) | {"door": False, "broker": None}
    health = Health(**asdict(state), **blank, version="", profile="standard", proof="challenge", public_key="")

    def serve(request, _caller, _progress):
        if isinstance(request, Status):
            return health
        events = [Event("verified", 1, name=prompts.get())] if request.boot else []
        stamped = [DaemonEvent(**asdict(event), device="test", boot="one", seq=1, time=0) for event in events]
        return News("one", 0, stamped, [], state)

    watch = """() => {
        const words = document.querySelector("main");
        const drawn = () => delays.push(Date.now() - words.querySelector("bdi")?.textContent);
        window.delays = [];
        new MutationObserver(() => requestAnimationFrame(drawn)).observe(words, { childList: true });
    }"""
    server = SocketServer(cli.open().socket, serve)
    server.start()
    with closing(server), kiosk(cli) as site, visit(browser, site.address) as page:
        page.evaluate(watch)
        for _ in range(100):
            prompts.put(str(time.time() * 1000))
            time.sleep(0.1)
        delays = page.evaluate("delays.filter(Number.isFinite)")
    print(f"kiosk: an event shows in {statistics.median(delays):.0f} ms, and {max(delays):.0f} ms at worst")


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        for people in (1, 100, 1000):
            time_people(browser, home_of(folder, people), people)
        time_kiosk(browser, Cli(folder / "home1"))
        time_photos(browser, Cli(folder / "home1"), folder)


if __name__ == "__main__":
    main()
