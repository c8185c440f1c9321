"""Network cameras, played by a server on loopback."""

import base64
import hashlib
import http.server
import io
import itertools
import threading
import time
import urllib.request
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow

from knownface.base.errors import CameraError
from knownface.base.settings import CameraSettings
from knownface.capture.camera import open_camera
from knownface.capture.jpeg import pixels_of
from knownface.capture.picture import Picture
from knownface.capture.url import Url

PASSWORD = "p#s@s/w?r d+:!"
FRAMINGS = {
    "mjpeg": b"--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n",
    "gappy": b"--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n",  # and an empty part after each
    "loose": b"b\nLength: %d\n\n",
}


def encoded(level, kind="JPEG", size=(640, 480), **options):
    file = io.BytesIO()
    Pillow.new("RGB", size, (level, 0, 0)).save(file, kind, **options)
    return file.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        _, auth, kind = self.path.split("/")
        if not self.admits(auth):
            return self.answer(401, {"WWW-Authenticate": f'{auth} realm="cam", nonce="n", qop="auth"'})
        number = next(self.server.counter)
        if kind in FRAMINGS:
            self.answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=b"})
            with suppress(OSError):
                for level in range(0, 250, 10):
                    picture = encoded(level, comment=encoded(255, size=(8, 8)))  # a thumbnail has an end mark too
                    self.wfile.write(FRAMINGS[kind] % len(picture) + picture + b"\r\n")
                    self.wfile.write((FRAMINGS[kind] % 0 + b"\r\n") * (kind == "gappy" and level > 0))
                    time.sleep(0.01)
            return None
        if kind == "page" or (kind == "flaky" and number % 3 == 2):
            return self.answer(200 if kind == "page" else 503, {"Content-Type": "text/html"}, b"<p>Hello")
        picture = encoded(10 * number, "PNG" if kind == "png" else "JPEG")
        return self.answer(200, {"Content-Type": "image/jpeg", "Content-Length": len(picture)}, picture)

    def admits(self, auth):
        scheme, _, given = self.headers.get("Authorization", "").partition(" ")
        if scheme == auth == "Basic":
            return base64.b64decode(given).decode() == f"me@home:{PASSWORD}"
        if scheme == auth == "Digest":
            field = urllib.request.parse_keqv_list(urllib.request.parse_http_list(given))
            secret, asked = md5(f"me@home:cam:{PASSWORD}"), md5(f"GET:{field['uri']}")
            return field["response"] == md5(f"{secret}:n:{field['nc']}:{field['cnonce']}:auth:{asked}")
        return auth == "open"

    def answer(self, code, headers, body=b""):
        self.send_response(code)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.counter = itertools.count()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def camera_at(server, path, password=PASSWORD):
    return closing(open_camera(CameraSettings(f"http://me@home:{password}@127.0.0.1:{server.server_port}/{path}")))


@pytest.mark.parametrize(
    "path",
    [
        "open/snap.jpg",
        "open/png",
        "open/flaky",
        "open/loose",
        "open/gappy",
        "Basic/snap",
        "Basic/mjpeg",
        "Digest/snap",
        "Digest/mjpeg",
    ],
)
def test_snapshots_and_mjpeg_give_new_pictures_without_a_fault(server, path):
    with camera_at(server, path) as camera:
        pictures = [Picture(camera.read()) for _ in range(4)]
    reds = [int(picture.frame[60, 80, 2]) for picture in pictures]
    assert all(5 < after - before < 25 for before, after in itertools.pairwise(reds))
    assert pictures[-1].detail == 4 and abs(int(pictures[-1].window(0j, 4).frame[0, 0, 2]) - reds[-1]) < 3


def test_a_resting_reader_asks_for_no_snapshots(server):
    with camera_at(server, "open/snap") as camera:
        asked = next(server.counter)
        camera.skip()
        assert next(server.counter) == asked + 1


@pytest.mark.parametrize(
    ("path", "cause"), [("Basic/snap", "password"), ("Digest/snap", "password"), ("open/page", "no pictures")]
)
def test_a_refusal_names_its_cause_and_not_the_password(server, path, cause):
    with pytest.raises(CameraError, match=cause) as refusal:
        camera_at(server, path, "hunter#2@x")
    assert "hunter" not in str(refusal.value) and "127.0.0.1" in str(refusal.value)


@given(st.text("aZ9#@/?:&=+ \\[é", max_size=12).map("p".__add__), st.sampled_from(["", "/", "/live?key=a@b&x=1"]))
def test_any_password_survives_an_address(password, rest):
    url = Url.of(f"rtsp://admin:{password}@cam.local:554{rest}")
    assert (urllib.request.unquote(url.login), url.host, url.rest) == (f"admin:{password}", "cam.local:554", rest)
    assert Url.of(url.text()) == url


@pytest.mark.parametrize(
    "text",
    [
        "rtsp://a:b%23c@[::1]:554/x",
        "rtsp://a:b@10.0.0.2/x@2.sdp",
        "rtsp://a:b@cam/x@hd",
        "http://cam:81/snap?user=a@b.org",
        "udp://@:1234",
        "tcp://cam:9?listen=1",
    ],
)
def test_an_address_that_was_right_is_left_alone(text):
    assert Url.of(text).text() == text


def test_a_jpeg_is_decoded_in_full_only_for_a_window_and_a_damaged_one_is_dropped():
    data = encoded(90, size=(1280, 720))
    pixels = pixels_of(data, 1.0)
    assert pixels.decode(1 / 8).shape == (90, 160, 3)
    assert pixels.decode(1 / 2) is pixels.decode(1) and np.shape(pixels.decode(1)) == (720, 1280, 3)
    assert pixels_of(data[: len(data) // 2], 1.0) is None and pixels_of(b"", 1.0) is None
