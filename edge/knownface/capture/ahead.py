"""Decode the next photos on the other cores while one is being looked at, as decoding is most of a photo's cost."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from knownface.base.arrays import Image
from knownface.capture.footage import read_photo

_MOST_THREADS = 3
_AHEAD = 6
_LEAN = (".jpg", ".jpeg")  # these shrink as they are decoded; several of any other kind could fill a Pi's memory

PhotoReader = Callable[[], Image]


def read_ahead(files: Iterable[Path]) -> Iterator[tuple[Path, PhotoReader]]:
    """Each file in order, with what gives its picture, or raises FootageError, if it is a photo."""
    waiting: deque[tuple[Path, PhotoReader]] = deque()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "photos") as pool:
        for file in files:
            early = file.suffix.lower() in _LEAN
            waiting.append((file, pool.submit(read_photo, file).result if early else partial(read_photo, file)))
            if len(waiting) > _AHEAD:
                yield waiting.popleft()
        yield from waiting
