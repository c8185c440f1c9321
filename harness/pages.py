"""The web and kiosk commands, asked over HTTP or driven in Debian's Chromium."""

import http.client
import json
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from harness.commands import Cli, need, until
from knownface_tools.demo.broker import free_port

NAMES = ("<b>O'Neil</b>", "Zoë/#+", "李雷")
_QUIET = ("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync")
_PATIENCE_MS = 60_000


class Site:
    def __init__(self, process):
        self.process = process
        until(lambda: process.out().endswith("\n") or process.poll() is not None)
        assert process.poll() is None, process.err()
        self.address = process.out().strip()
        self.port, self.token = urlsplit(self.address).port, self.address.partition("#token=")[2]

    def request(self, path, method="GET", body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, {key.replace("_", "-"): value for key, value in headers.items()})
            response = connection.getresponse()
            response.body = response.read()
            return response

    def post(self, path, body=None, query=None, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body or {})
        headers.setdefault("Authorization", f"Bearer {self.token}")
        return self.request(f"/api/{path}?{urlencode(query or {})}", "POST", data, **headers)

    def __call__(self, path, body=None, **query):
        response = self.post(path, body, query)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def refuses(self, path, body=None, **query):
        response = self.post(path, body, query)
        assert response.status == 400, response.body
        return json.loads(response.body)["error"]


@contextmanager
def web(cli, *options):
    with cli.background(*options, "web", "--no-browser") as process:
        yield Site(process)


@contextmanager
def kiosk(cli, port=None):
    with cli.background("kiosk", "--port", port or free_port()) as process:
        yield Site(process)


def device_on(mosquitto, folder, name="porch"):
    device = Cli(folder / name)
    device.configure(f'device_id = "{name}"\n{mosquitto.section()}')
    return device


def pair(laptop, device, mosquitto):
    laptop("pair", device("pairing-code", "--role", "admin").strip(), "--broker", mosquitto.url())


def as_camera(clip):
    """In the form that Chromium plays as a webcam."""
    video = clip.with_suffix(".y4m")
    subprocess.run([need("ffmpeg"), "-v", "error", "-y", "-i", clip, "-pix_fmt", "yuv420p", video], check=True)
    return video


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
