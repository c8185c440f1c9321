"""Faces that the page has sent, as templates in memory, until it says whose they are."""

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
from knownface_tools.web.held import Held
from knownface_tools.web.wire import Json
from knownface_tools.web.wording import for_the_page

FRAME_WIDTH, FRAME_HEIGHT = 320, 240
FRAME_BYTES = FRAME_WIDTH * FRAME_HEIGHT * 4


class Draft:
    def __init__(self, collector: Collector, model_lock: threading.Lock) -> None:
        self._collector = collector
        self._guide = Guide(collector)
        self._model_lock = model_lock
        self._looks: FaceSamples | None = None
        self._names: dict[str, str] = {}  # what the page calls each file, by the path at which it was read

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
            path = Path(folder, _file_name(name.rpartition("/")[2]))
            self._names[str(path)] = name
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

    def remarks(self) -> Json:
        """What was skipped, and which face was taken from a photo of several. A `file` of None is the camera."""
        with self._model_lock:
            skipped = [
                {"file": self._names.get(file), "reason": for_the_page(reason), "count": count}
                for (file, reason), count in self._collector.skipped.items()
            ]
            chosen = [{"file": self._names[file], "where": where} for file, where in self._collector.chosen.items()]
            return {"skipped": skipped, "chosen": chosen}


class Drafts(Held[Draft]):
    def __init__(self) -> None:
        super().__init__()
        self._model_lock = threading.Lock()  # they are not made for two threads
        self._models: dict[object, FaceModels] = {}

    def start(self, settings: Settings) -> str:
        kind = settings.profile, settings.paper
        with self._model_lock:
            if kind not in self._models:
                self._models[kind] = open_models(settings)
            return self.add(Draft(Collector(self._models[kind], profile_for(settings)), self._model_lock))


def _file_name(name: str) -> str:
    """Its end, which any file system takes. The suffix tells a photo from a clip, and the rest names the samples."""
    plain = "".join(c if c.isprintable() and c not in '/\\:*?"<>|' else "_" for c in name[-60:])
    return plain.strip(". ") or "file"
