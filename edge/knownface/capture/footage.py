"""Clips, photos and folders of them, read at their own size."""

import math
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.base.errors import FootageError
from knownface.capture.frame import square_pixels

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
_CLIP_SUFFIXES = frozenset({".avi", ".mkv", ".mov", ".mp4", ".webm"})
MAX_MEGAPIXELS = 220
_PHOTO_SIDE_PX = 960  # at least this is kept: six frames across, which is enough for a group photo
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def is_photo(path: Path) -> bool:
    if path.suffix.lower() in PHOTO_SUFFIXES | _CLIP_SUFFIXES or not path.is_file():
        return path.suffix.lower() in PHOTO_SUFFIXES
    from PIL import Image as Pillow

    with suppress(OSError, ValueError, Pillow.DecompressionBombError), Pillow.open(path) as picture:
        return picture.format != "MPEG" and not (picture.format == "GIF" and getattr(picture, "is_animated", False))
    return False


def visible(folder: Path) -> list[Path]:
    """A folder's entries, without those that file managers leave behind."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name.lower() not in _CLUTTER)
    except OSError as error:
        raise FootageError(f"{folder}: {error.strerror}; give a folder that you can read") from None


def files_in(path: Path) -> list[Path]:
    """The file itself, or every file under a folder."""
    if not path.is_dir():
        return [path]
    entries = [entry for entry in visible(path) if not (entry.is_symlink() and entry.is_dir())]
    return [file for entry in entries for file in files_in(entry)]


def read_photo(path: Path) -> Image:
    # The daemon seldom sees a photo, and Pillow costs it memory.
    import pillow_heif
    from PIL import Image as Pillow
    from PIL import ImageOps

    _check_readable(path)
    pillow_heif.register_heif_opener()
    Pillow.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6 // 2  # Pillow refuses at twice this
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(path) as photo:
            photo.draft("RGB", (_PHOTO_SIDE_PX // 2, _PHOTO_SIDE_PX // 2))
            ImageOps.exif_transpose(photo, in_place=True)
            flat: Pillow.Image = photo
            if flat.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white
                flat = flat.convert("I").point(lambda level: level / 256)
            if flat.has_transparency_data:
                flat = Pillow.alpha_composite(Pillow.new("RGBA", flat.size, "grey"), flat.convert("RGBA"))
            flat = flat.convert("RGB").reduce(max(1, max(flat.size) // _PHOTO_SIDE_PX))
    except Pillow.DecompressionBombError:
        raise FootageError(f"{path}: over {MAX_MEGAPIXELS} megapixels; scale it down") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise FootageError(f"{path}: not a photo, or cut short; copy or export it again") from None
    return cv2.cvtColor(np.asarray(flat), cv2.COLOR_RGB2BGR)


class Clip:
    """A video file, on its own clock."""

    def __init__(self, path: Path) -> None:
        _check_readable(path)
        self._path = path
        self._video = self._open()
        fps = self._video.get(cv2.CAP_PROP_FPS)
        self.fps = fps if 0 < fps < math.inf else 25.0
        self._declared = int(self._video.get(cv2.CAP_PROP_FRAME_COUNT))
        self.end_s = 0.0  # of what has been read
        self.duration_s = max(self._declared, 0) / self.fps

    def pictures(
        self, gap_s: float = 0.0, rest_s: Callable[[float], float] = lambda _: 0.0
    ) -> Iterator[tuple[float, Image]]:
        """Pictures at least `gap_s` apart, with their times, but for those at which the reader still rests.

        A clip is read once.
        """
        count, t, due = 0, -math.inf, 0.0
        try:
            while self._video.grab():
                stamp = self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
                t = 0.0 if count == 0 else stamp if stamp > t else t + 1 / self.fps
                count, self.end_s = count + 1, t + 1 / self.fps
                if t >= due and not rest_s(t) and (read := self._video.retrieve())[0]:
                    due = t + gap_s
                    yield t, square_pixels(self._video, read[1])
        finally:
            self._video.release()
        if count == 0 or self._cut_short(count, t):
            raise FootageError(f"{self._path}: the video is cut short or damaged; copy or export it again")

    def _open(self, *options: int) -> cv2.VideoCapture:
        # Made absolute, a name with a colon is not taken for a URL. OpenCV 4.11 takes only names that are UTF-8.
        name = str(self._path.absolute())
        with self._path.open("rb") as file:
            name = name if name.encode(errors="ignore").decode() == name else f"/dev/fd/{file.fileno()}"
            video = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1, *options])
        # FFmpeg would play a text file as a scrolling terminal.
        if not video.isOpened() or video.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi"):
            raise FootageError(f"{self._path}: not a video or photo, or cut short; copy or export it again")
        return video

    def _cut_short(self, count: int, last_t: float) -> bool:
        expected = 0.95 * self._declared - 1
        if count >= expected or last_t * self.fps >= expected:
            return False
        # Only MP4 and AVI count their frames. The others give a length, which may be that of their sound.
        with self._path.open("rb") as file:
            head = file.read(128)
        if matroska := re.search(rb"\x18\x53\x80\x67\x01\0(.{6})", head, re.DOTALL):  # the size of its one segment
            return matroska.end() + int.from_bytes(matroska[1]) > self._path.stat().st_size
        if head[4:8] not in (b"ftyp", b"moov") and not head.startswith(b"RIFF"):
            return False
        # A clip trimmed on a phone declares frames that it holds but does not show.
        packets = self._open(cv2.CAP_PROP_FORMAT, -1)
        return sum(1 for _ in iter(packets.grab, False)) < expected


def _check_readable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise FootageError(f"{path}: not a regular file; give a clip, a photo or a folder")
        with path.open("rb") as file:
            if not file.read(1):
                raise FootageError(f"{path}: the file is empty; copy or export it again")
    except OSError as error:
        raise FootageError(f"{path}: {error.strerror}; check the path") from None
