"""Faces that the page has sent, as templates in memory, until it says whose they are."""

import secrets
import shutil
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

import cv2
import numpy as np

from knownface.base.errors import FootageError, RefusedError
from knownface.base.settings import Settings
from knownface.capture.footage import is_photo, read_photo
from knownface.enrollment.collector import Collector
from knownface.enrollment.guide import Guide
from knownface.gallery.records import FaceSamples
from knownface.recognition.presets import profile_for
from knownface.vision.models import FaceModels, open_models
from knownface_tools.web.wire import Json

FRAME_WIDTH, FRAME_HEIGHT = 320, 240
FRAME_BYTES = FRAME_WIDTH * FRAME_HEIGHT * 4
_MAX_DRAFTS = 8


class Draft:
    def __init__(self, collector: Collector, model_lock: threading.Lock) -> None:
        self._collector = collector
        self._guide = Guide(collector)
        self._model_lock = model_lock
        self._looks: FaceSamples | None = None

    def add_frame(self, rgba: bytes) -> Json:
        """A canvas's pixels, not mirrored."""
        if len(rgba) != FRAME_BYTES:
            raise RefusedError(f"a frame is {FRAME_WIDTH}x{FRAME_HEIGHT} RGBA pixels; reload the page")
        pixels = np.frombuffer(rgba, np.uint8).reshape(FRAME_HEIGHT, FRAME_WIDTH, 4)
        with self._model_lock:
            self._looks = None
            self._guide.step(cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR), time.monotonic())
            return self._guide.progress()

    def add_file(self, name: str, content: IO[bytes], size: int | None) -> None:
        """The decoders need a file, so there is one, in a private folder, for as long as they read it."""
        with tempfile.TemporaryDirectory(prefix="knownface-") as folder:
            path = Path(folder, file_name(name))
            with path.open("wb") as file:
                shutil.copyfileobj(content, file, 1 << 20)
                if file.tell() != size:
                    raise RefusedError("the upload broke off; send the file again")
            try:
                self._read(path)
            except FootageError as error:
                with self._model_lock:
                    self._collector.skipped[str(path), str(error).removeprefix(f"{path}: ")] += 1

    def _read(self, path: Path) -> None:
        photo = read_photo(path) if is_photo(path) else None  # half of the work, and it need not wait its turn
        with self._model_lock:
            self._looks = None
            if photo is None:
                self._collector.add_file(path)
            else:
                self._collector.add(photo, str(path))

    def looks(self) -> FaceSamples:
        with self._model_lock:
            if not self._collector.views and self._collector.skipped:  # the page lists the reasons
                raise RefusedError("no usable face was found; use a clear, close view from the front")
            self._looks = self._looks or self._collector.finish()
            return self._looks

    def skipped(self) -> list[Json]:
        with self._model_lock:
            skipped = self._collector.skipped.items()
            return [{"file": Path(file).name, "reason": reason, "count": count} for (file, reason), count in skipped]


class Drafts:
    def __init__(self) -> None:
        self._model_lock = threading.Lock()  # they are not made for two threads
        self._models: dict[object, FaceModels] = {}
        self._drafts: dict[str, Draft] = {}

    def start(self, settings: Settings) -> str:
        """A tab that was closed leaves its draft behind, so the oldest makes way."""
        id, kind = secrets.token_hex(8), (settings.profile, settings.paper)
        with self._model_lock:
            if kind not in self._models:
                self._models[kind] = open_models(settings)
            self._drafts[id] = Draft(Collector(self._models[kind], profile_for(settings)), self._model_lock)
            for old in list(self._drafts)[:-_MAX_DRAFTS]:
                self.discard(old)
        return id

    def __getitem__(self, id: str) -> Draft:
        if draft := self._drafts.get(id):
            return draft
        raise RefusedError("those pictures are no longer held; start again")

    def discard(self, id: str) -> None:
        self._drafts.pop(id, None)


def file_name(name: str) -> str:
    """Its end, which any file system takes. The suffix tells a photo from a clip, and the rest names the samples."""
    plain = "".join(c if c.isprintable() and c not in '/\\:*?"<>|' else "_" for c in name[-60:])
    return plain.strip(". ") or "file"
