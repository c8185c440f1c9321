"""Names drawn on a clip, and a table of who appears when."""

import csv
import io
import math
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.base.files import write_atomically
from knownface.capture.footage import Clip
from knownface.recognition.evidence import Verdict
from knownface_tools.text import inert
from knownface_tools.video.movie import Movie
from knownface_tools.video.replay import Moment

_MIN_WIDTH_PX = 320  # smaller clips are enlarged, to make room for the names; encoding costs by the pixel
_LONGEST_GAP_S = 10  # a recorder's times can jump by hours
_KNOWN, _STRANGER, _UNDECIDED = (90, 170, 30), (40, 110, 220), (150, 150, 150)


class Annotator:
    """Writes a copy of a clip with a box and a name on each face."""

    def __init__(self, path: Path, clip: Path) -> None:
        self._fps = Clip(clip).fps
        self._movie = Movie(path, self._fps)
        self._frames = 0
        self._last: Image | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._movie.close(keep=not failure)

    def add(self, moment: Moment) -> None:
        if moment.picture is None:
            return
        whole = moment.picture.whole(math.ceil(_MIN_WIDTH_PX / max(moment.picture.size)))
        for track in moment.pipeline.tracks:
            if track.in_view:
                stranger = track.evidence.verdict is Verdict.STRANGER and not track.evidence.suspended
                label = track.person.name if track.named and track.person else "stranger" if stranger else ""
                colour = _KNOWN if track.named else _STRANGER if stranger else _UNDECIDED
                _draw(whole.frame, track.face.moved(whole.zoom, -whole.corner * whole.zoom).box(), label, colour)
        # The copy has a steady rate, which a phone's clip has not.
        place = round(moment.t * self._fps)
        for number in range(max(self._frames, place - round(_LONGEST_GAP_S * self._fps)), place + 1):
            self._movie.add(whole.frame if number == place or self._last is None else self._last)
        self._frames, self._last = max(self._frames, place + 1), whole.frame


def _draw(picture: Image, box: tuple[slice, slice], label: str, colour: tuple[int, int, int]) -> None:
    rows, columns = box
    cv2.rectangle(picture, (columns.start, rows.start), (columns.stop, rows.stop), colour, 2)
    if label:
        tag = _tag(label, colour, max(16, picture.shape[0] // 28))
        top, left = max(0, rows.start - len(tag)), max(0, min(columns.start, picture.shape[1] - tag.shape[1]))
        place = picture[top : top + len(tag), left : left + tag.shape[1]]
        place[:] = tag[: len(place), : place.shape[1]]


@lru_cache(maxsize=64)
def _tag(label: str, colour: tuple[int, int, int], size_px: int) -> Image:
    """OpenCV draws only ASCII. Pillow draws whatever the best font on this computer has."""
    from PIL import Image as Pillow
    from PIL import ImageDraw, ImageFont

    font: ImageFont.FreeTypeFont | ImageFont.ImageFont = ImageFont.load_default(size_px)
    wide = any(ord(c) >= 0x2E80 for c in label)
    for file in ("NotoSansCJK-Regular.ttc", "msyh.ttc") * wide + ("Arial Unicode.ttf", "DejaVuSans.ttf", "arial.ttf"):
        with suppress(OSError):
            font = ImageFont.truetype(file, size_px)
            break
    tag = Pillow.new("RGB", (round(font.getlength(label)) + size_px // 2, size_px * 3 // 2), colour)
    ImageDraw.Draw(tag).text((size_px // 4, tag.height // 2), label, "white", font, anchor="lm")
    return np.asarray(tag)


class Timeline:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._spans: dict[int, tuple[float, float]] = {}  # by track: when it was first and last seen as itself
        self._has_read = False  # or a mistyped input would wipe an earlier table
        self._announced: set[int] = set()
        self._rows: list[tuple[str, float, float, str, str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._has_read and not failure:
            text = io.StringIO()
            table = csv.writer(text)
            table.writerow(("source", "start_s", "end_s", "name", "person"))
            for source, start, end, name, person in sorted(self._rows):
                table.writerow((inert(source), f"{start:.2f}", f"{end:.2f}", inert(name), person))
            # The mark lets spreadsheets see that it is UTF-8.
            write_atomically(self._path, text.getvalue().encode("utf-8-sig", "backslashreplace"))

    def add(self, source: str, moment: Moment) -> None:
        self._has_read = True
        for event in moment.events:
            if event.type in ("arrived", "stranger"):
                self._announced.add(event.track)
            elif event.type == "left" and event.track in self._announced:
                self._announced.remove(event.track)
                start, end = self._spans.get(event.track, (moment.t, moment.t))
                self._rows.append((source, start, end, event.name or "(stranger)", event.person or ""))
        spans = {}
        for track in moment.pipeline.tracks:
            start, end = self._spans.get(track.id, (moment.t, moment.t))
            spans[track.id] = start, moment.t if track.in_view and not track.evidence.suspended else end
        self._spans = spans
