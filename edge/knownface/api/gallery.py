"""A gallery, and recognition against it, in the caller's own process."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Real
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace as with_changes

from knownface.base.arrays import Image
from knownface.base.errors import FootageError, RefusedError
from knownface.base.events import Event
from knownface.base.home import Home
from knownface.capture.footage import given_path, is_photo, read_photo
from knownface.capture.picture import Picture
from knownface.client.targets import Local
from knownface.commands.enroll import Enroll
from knownface.commands.people import ListPeople, Remove
from knownface.commands.request import Changed
from knownface.enrollment.collector import Collector
from knownface.gallery.reports import PersonSummary
from knownface.recognition.recogniser import Recogniser
from knownface.tracking.pipeline import Pipeline
from knownface.vision.models import FaceModels, open_models

FilePath = str | os.PathLike[str]


class Gallery:
    """The people in a home: the one that the commands use, or another folder. It is made on first use."""

    def __init__(self, home: FilePath | None = None) -> None:
        self._local = Local(Home.open(None if home is None else Path(home).expanduser().absolute()))
        self._loaded: tuple[object, Recogniser] | None = None

    def people(self) -> list[PersonSummary]:
        """Everyone who is enrolled."""
        return self._local.call(ListPeople()).people

    def enroll(self, name: str, *sources: FilePath | Image, replace: bool = False, force: bool = False) -> Changed:
        """Learn a person, or more looks of one, from clips, photos, folders or pictures."""
        if not sources:
            raise RefusedError("there is nothing to learn from; give a clip, a photo, a folder or a picture")
        if not isinstance(name, str):  # such as a member's number, or a path given first
            raise RefusedError(f"the name must be text, not {type(name).__name__}; give it first, as a str")
        self._local.check_room(name)
        collector = Collector(self._models, self._local.store.profile)
        for number, source in enumerate(sources, 1):
            if isinstance(source, str | os.PathLike):
                collector.add_paths([given_path(source)])
            elif isinstance(source, list | tuple):
                raise RefusedError("the sources are in a list; give them one by one, as in enroll(name, *sources)")
            else:
                collector.add(_checked(source), f"picture {number}")
        changed = self._local.call(Enroll(str(name), collector.finish(), replace, force))
        return with_changes(changed, notes=collector.notes() + changed.notes)

    def remove(self, name: str) -> Changed:
        """Erase a person's name and templates."""
        return self._local.call(Remove(name))

    def identify(self, picture: FilePath | Image) -> list[Event]:
        """An `arrived` or a `stranger` for each face in a photo that can be judged."""
        image = _photo(given_path(picture)) if isinstance(picture, str | os.PathLike) else _checked(picture)
        pipeline = Pipeline(self._models, self._recogniser())
        events = pipeline.photo(Picture(image)) + pipeline.finish()
        return [event for event in events if event.type in ("arrived", "stranger")]

    def follow(self, frames: Iterable[Image], fps: float | None = None) -> Iterator[Event]:
        """The events in a stream of frames. Without `fps`, each frame's time is when it comes."""
        if fps is not None and not (isinstance(fps, Real) and 0 < fps <= 1000):
            raise RefusedError(f"{fps!r} is not a frame rate; give frames a second, or None for a live camera")
        if isinstance(frames, np.ndarray) and frames.shape[2:] == (3,):  # each row would pass for a grey frame
            raise FootageError("that is one picture; give it to identify, or give a stream of frames")
        if isinstance(frames, str) or not isinstance(frames, Iterable):
            raise FootageError("that is not a stream of frames; read the clip or camera, and give its frames")
        pipeline, camera = Pipeline(self._models, self._recogniser()), self._local.settings().camera
        for number, frame in enumerate(frames):
            t = number / fps if fps else time.monotonic()
            if (recogniser := self._recogniser()) is not pipeline.recogniser:
                yield from pipeline.use(recogniser, t)
            yield from pipeline.step(Picture(_checked(frame), camera), t)
        yield from pipeline.finish()

    @cached_property
    def _models(self) -> FaceModels:
        return open_models(self._local.settings())

    def _recogniser(self) -> Recogniser:
        """As the gallery is now, whoever has changed it."""
        store = self._local.store
        version = store.file.stamp()
        if not self._loaded or self._loaded[0] != version:
            self._loaded = version, store.recogniser()
        return self._loaded[1]


def _photo(path: Path) -> Image:
    if path.is_file() and not is_photo(path):
        raise FootageError(f"{path}: not a photo; give a clip's frames to follow")
    return read_photo(path)


def _checked(picture: object) -> Image:
    if isinstance(picture, np.ndarray) and picture.dtype == np.uint8 and picture.size:
        if picture.ndim == 2:
            return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        if picture.shape[2:] == (3,):
            return picture
    raise FootageError("that is not a picture; give a uint8 array of rows, columns and BGR, or a grey one")
