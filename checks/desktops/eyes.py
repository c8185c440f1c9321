"""The simulated person's eyes: they read the screen's pixels, and know nothing else of the challenge."""

import ctypes
import threading
import time
from pathlib import Path

import cv2
import numpy as np

WIDTH, HEIGHT = 1024, 768
FRAMEBUFFERS = Path("/run/screens")  # Xvfb's, in a folder for each user
_MEANINGS = {"left": "left", "right": "right", "look": "front", "verified": "failed", "failed": "failed"}


def screenshot(user):
    with (FRAMEBUFFERS / user / "Xvfb_screen0").open("rb") as file:
        file.seek(-WIDTH * HEIGHT * 4, 2)
        return np.frombuffer(file.read(), np.uint8).reshape(HEIGHT, WIDTH, 4)[..., :3]


class Reader:
    """Tesseract, kept loaded: starting its program takes longer than a person's glance."""

    def __init__(self):
        self._library = library = ctypes.CDLL("libtesseract.so.5")
        library.TessBaseAPICreate.restype, library.TessBaseAPIGetUTF8Text.restype = ctypes.c_void_p, ctypes.c_char_p
        self._api = ctypes.c_void_p(library.TessBaseAPICreate())
        assert library.TessBaseAPIInit3(self._api, None, b"eng") == 0

    def __call__(self, grey):
        page = cv2.normalize(cv2.resize(grey, None, fx=2, fy=2), None, 0, 255, cv2.NORM_MINMAX)
        page = page if np.median(page) > 200 else 255 - page  # it reads dark on light
        self._library.TessBaseAPISetImage(self._api, page.tobytes(), page.shape[1], page.shape[0], 1, page.shape[1])
        return (self._library.TessBaseAPIGetUTF8Text(self._api) or b"").decode().lower()


class Eyes:
    def __init__(self):
        self.place = None  # whose screen, and the rows of it where prompts appear
        self.cue = None
        self.seen = []  # each new prompt, with the time at which the screen held it
        threading.Thread(target=self._watch, daemon=True).start()

    def forget(self):
        self.cue, self.seen = None, []

    def take_in(self, text, t):
        meant = {meaning for word, meaning in _MEANINGS.items() if word in text}
        if len(meant) == 1 and (cue := meant.pop()) != self.cue:
            self.cue = cue
            self.seen.append((cue, t))

    def _watch(self):
        read, last = Reader(), None
        while True:
            time.sleep(0.02)
            if not (place := self.place):
                continue
            try:
                t, grey = time.monotonic(), screenshot(place[0])[place[1], 310:710, 1]
            except (OSError, ValueError):  # the X server has ended
                continue
            if last is None or last.shape != grey.shape or np.count_nonzero(cv2.absdiff(grey, last) > 40) > 30:
                last = grey
                self.take_in(read(grey), t)
