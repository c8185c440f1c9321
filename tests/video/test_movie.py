import os
import resource
from contextlib import contextmanager

import numpy as np
import pytest

from knownface.base.errors import StorageError
from knownface.capture.footage import Clip
from knownface_tools.video.movie import Movie

NOISE = np.random.default_rng(0).integers(0, 256, (20, 120, 160, 3), np.uint8)


def write(path, images=NOISE):
    movie = Movie(path, 20)
    try:
        for image in images:
            movie.add(image)
    finally:
        movie.close(keep=True)


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_wherever_the_disk_fills_the_earlier_file_is_all_that_is_left(tmp_path):
    path = tmp_path / "out.mp4"
    write(path)
    whole = path.read_bytes()
    index_at = whole.rindex(b"moov") - 4
    for size in (0, 30, len(whole) // 2, index_at, index_at + 6, len(whole) - 1):
        with pytest.raises(StorageError, match="full"), room_for(size):
            write(path)
        assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == whole


@pytest.mark.parametrize("name", ["a: 100%d/b%03d.mp4", os.fsdecode(b"\xe9/\xe9.mp4"), f"long/{'é' * 125}.mp4"])
def test_any_name_and_a_change_of_size_keep_every_picture(tmp_path, name):
    (tmp_path / name).parent.mkdir()
    write(tmp_path / name, [NOISE[0], NOISE[1, :60], NOISE[2]])
    assert len(list(Clip(tmp_path / name).pictures())) == 3


def test_a_folder_in_the_way_is_an_error(tmp_path):
    (tmp_path / "out.mp4").mkdir()
    with pytest.raises(StorageError, match="Is a directory"):
        write(tmp_path / "out.mp4")
    assert len(list(tmp_path.iterdir())) == 1
