"""Debian's browsers, and someone who uses the management page in it."""

import re
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from harness.commands import need
from knownface_tools.demo.broker import free_port

_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_PATIENCE_MS = 60_000


def as_camera(clip):
    """In the form that Chromium plays as a webcam."""
    video = clip.with_suffix(".y4m")
    subprocess.run([need("ffmpeg"), "-v", "error", "-y", "-i", clip, "-pix_fmt", "yuv420p", video], check=True)
    return video


@contextmanager
def firefox(folder):
    """Playwright drives only a Firefox of its own build, so Debian's is driven by Marionette."""
    from marionette_driver.marionette import Marionette

    options = {"headless": True, "port": free_port(), "workspace": str(folder), "gecko_log": str(folder / "log")}
    browser = Marionette(bin=need("firefox-esr"), **options)
    try:
        browser.start_session({"strictFileInteractability": False})
        yield browser
    finally:
        browser.cleanup()


@contextmanager
def chromium(camera=None):
    flags = list(_QUIET)
    if camera:
        flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        flags.append(f"--use-file-for-fake-video-capture={camera}")
    program = need("chromium")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=flags) as browser:
        yield browser


@contextmanager
def visit(browser, address, **options):
    """A page on which no script may fail, and nothing may break the content security policy."""
    faults = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.goto(address)
        yield page
    assert not faults


class User:
    """Someone at the management page, who finds things by their words. What else a page can do passes through."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).last

    def field(self, label):
        """A select's label has its options in it too, so only the start is matched."""
        return self.page.get_by_label(re.compile(f"^{re.escape(label)}")).locator("visible=true").first

    def go(self, *links):
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def press(self, *buttons):
        for name in buttons:
            self.button(name).click()

    def sees(self, *texts):
        for text in texts:
            expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def sees_no(self, text):
        expect(self.page.locator("main").get_by_text(text).locator("visible=true")).to_have_count(0)

    def pick(self, place):
        self.page.get_by_label("Device", exact=True).select_option(place)

    def choose(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.press("Choose files")
        chooser.value.set_files(files)

    def drop(self, *paths):
        """As from a file manager, so folders too. Only in Chromium."""
        self.page.locator(".drop").scroll_into_view_if_needed()
        zone, session = self.page.locator(".drop").bounding_box(), self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            session.send(
                "Input.dispatchDragEvent", {"type": step, "x": zone["x"] + 20, "y": zone["y"] + 20, "data": data}
            )

    def start_enrolling(self, name):
        self.go("Enroll")
        self.field("Name").fill(name)
