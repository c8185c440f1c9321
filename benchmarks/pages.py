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

from harness.commands import Cli
from harness.pages import chromium, kiosk, visit, web
from knownface.base.arrays import unit
from knownface.base.events import Event
from knownface.base.state import DaemonEvent, State
from knownface.commands.status import News
from knownface.gallery.records import Person, Sample, new_id, pack
from knownface.gallery.store import Store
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
    cli, chance = Cli(folder / f"home{people}"), np.random.default_rng(0)
    cli.configure(f"[gallery]\ncapacity = {max(people, 100)}\n")
    with Store(cli.open()).edit() as gallery:
        for n in range(people):
            templates = pack(unit(chance.normal(size=128) + 0.4 * chance.normal(size=(SAMPLES, 128))))
            samples = [Sample(f"{k:08x}", 0, "made up") for k in range(SAMPLES)]
            gallery.people.append(Person(new_id(), f"Person {n}", 0, "benchmark", samples, templates))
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
    """From the daemon's answer to the frame that draws the prompt."""
    prompts, state = queue.SimpleQueue(), State("test", True, "ok")

    def serve(request, _caller, _progress):
        events = [Event("prompt", 1, prompt="left", text=prompts.get())] if request.boot else []
        stamped = [DaemonEvent(**asdict(event), device="test", boot="one", seq=1, time=0) for event in events]
        return News("one", 0, stamped, [], state)

    watch = """() => {
        const [words, drawn] = [document.querySelector("h1"), () => delays.push(Date.now() - words.textContent)];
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
    print(f"kiosk: a prompt shows in {statistics.median(delays):.0f} ms, and {max(delays):.0f} ms at worst")


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        for people in (1, 100, 1000):
            time_people(browser, home_of(folder, people), people)
        time_kiosk(browser, Cli(folder / "home1"))
        time_photos(browser, Cli(folder / "home1"), folder)


if __name__ == "__main__":
    main()
