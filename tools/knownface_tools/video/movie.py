"""An MP4 file that appears only once it is known to be whole."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import cv2

from knownface.base.arrays import Image
from knownface.base.errors import StorageError
from knownface.capture.footage import opencv_name


class Movie:
    """Each picture is encoded on another thread, while its caller works on the next."""

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._fps = path, fps
        self._draft = path.with_name(f".{path.stem.encode(errors='ignore').decode()[:50]}.new.mp4")
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)
        self._encoder = ThreadPoolExecutor(1)
        self._last: Future[object] | None = None

    def add(self, image: Image) -> None:
        """`image` must not be changed afterwards."""
        writer = self._writer or self._open(image)
        if image.shape[1::-1] != self._size:  # OpenCV would drop it in silence
            image = cv2.resize(image, self._size)
        if self._last:
            self._last.result()
        self._last = self._encoder.submit(writer.write, image)

    def close(self, keep: bool) -> None:
        try:
            self._encoder.shutdown()
            if self._writer:
                self._writer.release()
                if keep:
                    self._check()
                    self._draft.replace(self._path)
        except OSError as error:
            raise StorageError(f"cannot write {self._path}: {error.strerror}; check its name and the disk") from None
        finally:
            with suppress(OSError):
                self._draft.unlink()

    def _open(self, first: Image) -> cv2.VideoWriter:
        self._size = first.shape[1], first.shape[0]
        with opencv_name(self._draft) as name:
            writer = cv2.VideoWriter(name, cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), self._fps, self._size)
        if not writer.isOpened():
            raise StorageError(f"cannot write {self._path}; check that its folder is yours, and its disk not full")
        self._writer = writer
        return writer

    def _check(self) -> None:
        """OpenCV reports no failed write, so see that the file's parts add up to its size, and end in the index."""
        with self._draft.open("r+b") as file:
            os.fsync(file.fileno())
            size, at, kind = os.fstat(file.fileno()).st_size, 0, b""
            while at < size:
                file.seek(at)
                head = file.read(16)
                length, kind = int.from_bytes(head[:4]), head[4:8]
                at += (int.from_bytes(head[8:]) if length == 1 else length) or size
        if (at, kind) != (size, b"moov"):
            raise StorageError(f"cannot write all of {self._path}: the disk is full, or limits its size; free space")
