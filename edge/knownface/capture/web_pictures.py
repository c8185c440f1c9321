"""Cameras that give a picture for each HTTP request, or MJPEG that is framed too loosely for FFmpeg."""

import http.client
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Generator, Iterator
from urllib.parse import unquote

from knownface.base.errors import CameraError
from knownface.capture.jpeg import pixels_of
from knownface.capture.picture import Pixels
from knownface.capture.url import Url

_GAP_S = 1 / 15  # between requests: enough for a head turn, and easy on the camera
_TIMEOUT_S = 5.0
_MAX_BYTES = 16 << 20
_START, _END = b"\xff\xd8\xff", b"\xff\xd9"
_SEGMENT = re.compile(rb"\xff+([^\xff])(..)", re.DOTALL)


class WebPictures:
    stall_s = _TIMEOUT_S + 1

    def __init__(self, url: Url, zoom: float) -> None:
        self._url, self._zoom = url, zoom
        self._passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if url.login:  # for this host alone, wherever it may redirect us
            user, _, password = url.login.partition(":")
            self._passwords.add_password(None, f"{url.scheme}://{url.host}", unquote(user), unquote(password))
        # Cameras sign their own certificates, and FFmpeg checks none either.
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.check_hostname, self._tls.verify_mode = False, ssl.CERT_NONE
        self._asked_at, self._streaming = 0.0, False
        self._pictures = self._ask()
        self._read(patience_s=0.0)

    def read(self) -> Pixels:
        """A camera that is busy, or is rewriting its picture, fails the odd request. That is not yet a fault."""
        return self._read(patience_s=2.0)

    def skip(self) -> None:
        if self._streaming:
            self.read()
        else:
            time.sleep(_GAP_S / 2)

    def close(self) -> None:
        self._pictures.close()

    def _read(self, patience_s: float) -> Pixels:
        give_up_at = time.monotonic() + patience_s
        while True:
            problem = "it sends no pictures; give the address of its stream or snapshot"
            try:
                if (data := next(self._pictures, None)) is None:
                    self._pictures = self._ask()
                    data = next(self._pictures, b"")
                if pixels := pixels_of(data, self._zoom):
                    return pixels
            except urllib.error.HTTPError as error:
                fix = "user and password" if error.code in (401, 403) else "address"
                problem = f"it answers with error {error.code}; check its {fix}"
                error.close()
            except ValueError:
                problem = "its login is of a kind that Python lacks; set it to Basic, or to MD5 and an ASCII password"
            except (OSError, http.client.HTTPException):  # whose texts may quote the password
                problem = "it does not answer; check its address, and the network"
            if time.monotonic() >= give_up_at:
                state, verb = ("stalled", "lost") if patience_s else ("missing", "cannot open")
                raise CameraError(state, f"{verb} {self._url.name}: {problem}")

    def _ask(self) -> Generator[bytes, None, None]:
        """The pictures in the answer to one request."""
        time.sleep(max(0.0, self._asked_at + _GAP_S - time.monotonic()))
        self._asked_at = time.monotonic()
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=self._tls),
            urllib.request.HTTPDigestAuthHandler(self._passwords),
            urllib.request.HTTPBasicAuthHandler(self._passwords),
        )
        with opener.open(self._url.text(with_login=False), timeout=_TIMEOUT_S) as answer:
            self._streaming = answer.length is None and answer.headers.get_content_maintype() != "image"
            yield from _pictures_in(answer, self._streaming)


def _pictures_in(answer: http.client.HTTPResponse, streaming: bool) -> Iterator[bytes]:
    """A stream is cut at JPEG's own marks, as cameras get the boundaries and lengths between them wrong."""
    data, deadline = bytearray(), time.monotonic() + _TIMEOUT_S
    while len(data) < _MAX_BYTES and time.monotonic() < deadline:
        if not (chunk := answer.read1(1 << 20)):
            if data and not streaming:
                yield bytes(data)
            return
        searched = max(0, len(data) - 1)
        data += chunk
        while streaming and data.find(_END, searched) >= 0 and (picture := _first_jpeg(data)):
            yield bytes(data[picture])
            del data[: picture.stop]
            searched, deadline = 0, time.monotonic() + _TIMEOUT_S


def _first_jpeg(data: bytearray) -> slice | None:
    if (start := data.find(_START)) < 0:
        return None
    at = start + 2
    while (segment := _SEGMENT.match(data, at)) and segment[1] != b"\xda":  # past any thumbnail, up to the pixels
        at = segment.start(2) + int.from_bytes(segment[2])
    end = data.find(_END, at)
    return slice(start, end + len(_END)) if end >= 0 else None
