"""Clips, photos and folders of them, read at their own size."""

import logging
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from knownface.base.arrays import Image
from knownface.base.errors import FootageError
from knownface.capture.frame import square_pixels

log = logging.getLogger(__name__)

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
_CLIP_SUFFIXES = frozenset({".avi", ".mkv", ".mov", ".mp4", ".webm"})
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_THREADS_FROM_PX, _MOST_THREADS = 640 * 480, 4  # decoding is most of a large clip's cost; a small one gains nothing


def is_photo(path: Path) -> bool:
    if path.suffix.lower() in PHOTO_SUFFIXES | _CLIP_SUFFIXES or not os.path.isfile(path):
        return path.suffix.lower() in PHOTO_SUFFIXES
    from knownface.capture.photo import holds_photo

    return holds_photo(path)


def visible(folder: Path) -> list[Path]:
    """A folder's entries, without those that file managers leave behind."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name.lower() not in _CLUTTER)
    except OSError as error:
        raise FootageError(f"{folder}: {error.strerror}; give a folder that you can read") from None


def given_path(text: str | os.PathLike[str]) -> Path:
    """An empty one, as a script's unset variable gives, would stand for the current folder and all who are in it."""
    if not os.fspath(text):
        raise FootageError("a path is empty; give a file or a folder")
    return Path(text)


def files_in(path: Path) -> list[Path]:
    """The file itself, or every file under a folder in name order. Links are followed, to each folder once.

    An inner folder that cannot be listed counts as a file, so that it is reported like any other that cannot be read.
    """
    files, seen = [], set()
    waiting: list[tuple[Path, tuple[Path, ...]]] = [(path, ())]  # each with the real folders that led to it
    while waiting:
        entry, way = waiting.pop()
        if not os.path.isdir(entry):
            files.append(entry)
        elif (real := entry.resolve()) not in seen:
            # It would bring in the folder's neighbours, which in an enrollment are other people.
            if entry.is_symlink() and any(folder.is_relative_to(real) for folder in way):
                log.warning("%s: not followed, as it links to a folder that holds it", entry)
                continue
            seen.add(real)
            way = (*way, real) if way else (entry.absolute().parent.resolve(), real)
            try:
                waiting += [(inner, way) for inner in reversed(visible(entry))]
            except FootageError:
                if entry is path:
                    raise
                files.append(entry)
    return files


def read_photo(path: Path) -> Image:
    """Upright, and no larger than a search for faces needs."""
    _check_readable(path)
    from knownface.capture.photo import decode_photo  # the daemon seldom sees a photo, and Pillow costs it memory

    return decode_photo(path)


class Clip:
    """A video file, on its own clock."""

    def __init__(self, path: Path) -> None:
        _check_readable(path)
        self._path = path
        self._video = self._open()
        if self._video.get(cv2.CAP_PROP_FRAME_WIDTH) * self._video.get(cv2.CAP_PROP_FRAME_HEIGHT) > _THREADS_FROM_PX:
            self._video = self._open(threads=min(os.cpu_count() or 1, _MOST_THREADS))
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

    def _open(self, *options: int, threads: int = 1) -> cv2.VideoCapture:
        with opencv_name(self._path) as name:
            video = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads, *options])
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


@contextmanager
def opencv_name(path: Path) -> Iterator[str]:
    """A name by which OpenCV can open a file: 4.11 takes only UTF-8, and a relative name with a colon for a URL."""
    name = str(path.absolute())
    if name.encode(errors="ignore").decode() == name:
        yield name
        return
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "clip.mp4")
        link.symlink_to(name)
        yield str(link)


def _check_readable(path: Path) -> None:
    try:
        if path.is_dir():
            visible(path)
        if path.exists() and not path.is_file():
            raise FootageError(f"{path}: not a regular file; give a clip, a photo or a folder")
        with path.open("rb") as file:
            if not file.read(1):
                raise FootageError(f"{path}: the file is empty; copy or export it again")
    except OSError as error:
        raise FootageError(f"{path}: {error.strerror}; check the path") from None
