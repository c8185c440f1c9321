"""Photos and folders as people really keep them."""

import logging
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image as Pillow

from knownface.base.errors import FootageError
from knownface.base.settings import CameraSettings
from knownface.capture import playback
from knownface.capture.footage import files_in, read_photo


def write_png(path, width, height, row):
    """An RGBA picture whose rows are all alike, made without holding it."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    packer = zlib.compressobj(wbits=-15)
    hundred = packer.compress((b"\0" + row) * 100) + packer.flush(zlib.Z_FULL_FLUSH)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    pixels = chunk(b"IDAT", b"\x78\x9c" + hundred * (height // 100 + 1))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))


READ_UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from knownface.base.errors import FootageError
from knownface.capture import photo
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
for mib in (1000, 500):
    resource.setrlimit(resource.RLIMIT_AS, (used + (mib << 20),) * 2)
    try:
        print(photo.decode_photo(Path(sys.argv[1]))[0, [0, -1]].tolist())
    except FootageError as error:
        print(error)
"""


def test_200_transparent_megapixels_fit_in_a_gigabyte_and_less_is_an_error(tmp_path):
    write_png(tmp_path / "huge.png", 16000, 12500, b"\xff\0\0\xff" * 8000 + b"\xff\0\0\0" * 8000)
    done = subprocess.run([sys.executable, "-c", READ_UNDER_A_CAP, tmp_path / "huge.png"], capture_output=True)
    roomy, cramped = done.stdout.decode().splitlines()
    assert roomy == "[[0, 0, 255], [128, 128, 128]]"
    assert "too large for the memory" in cramped


@pytest.mark.parametrize(("width", "height", "cause"), [(16000, 14000, "220 megapixels"), (1, 70000, "pixels long")])
def test_a_photo_past_a_limit_is_refused_whatever_its_name(tmp_path, width, height, cause):
    write_png(tmp_path / "photo", width, height, bytes(4 * width))
    assert playback.is_photo(tmp_path / "photo")
    with pytest.raises(FootageError, match=cause):
        read_photo(tmp_path / "photo")


KINDS = [("png", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")]
KINDS += [("jpg", "CMYK"), ("jpg", "L"), ("tif", "RGBA"), ("tif", "CMYK"), ("webp", "RGBA"), ("heic", "RGB")]


@pytest.mark.parametrize(("suffix", "mode"), KINDS)
@pytest.mark.parametrize("width", [600, 2000, 4000])
def test_every_kind_of_photo_comes_out_upright_at_any_size(tmp_path, suffix, mode, width):
    from knownface.capture import photo  # noqa: F401 - it teaches Pillow HEIC

    levels = np.zeros((64, width), np.uint8)
    levels[:, : width // 2] = 255
    image = Pillow.fromarray(levels.astype(np.uint16) * 257 if mode == "I;16" else levels).convert(mode)
    exif = Pillow.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    image.save(tmp_path / f"photo.{suffix}", exif=exif.tobytes())
    upright = read_photo(tmp_path / f"photo.{suffix}")
    half = len(upright) // 2
    assert len(upright) == min(width, 1000) and upright.shape[2] == 3
    assert upright[: half - 9].min() > 240 and upright[half + 9 :].max() < 15


def test_linked_folders_are_followed_once_and_never_upwards(tmp_path, caplog):
    for file in ("people/ann/a.jpg", "people/bob/b.jpg", "elsewhere/deep/c.jpg"):
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).touch()
    ann = tmp_path / "people/ann"
    links = {"more": "../../elsewhere", "same": "../../elsewhere", "up": "..", "gone": "nowhere", "self": "self"}
    for name, target in links.items():
        (ann / name).symlink_to(target)
    (tmp_path / "elsewhere/deep/back").symlink_to(tmp_path / "people")
    assert [str(file.relative_to(ann)) for file in files_in(ann)] == ["a.jpg", "gone", "more/deep/c.jpg", "self"]
    assert "ann/up: not followed" in caplog.text and "deep/back: not followed" in caplog.text
    assert ann / "../bob/b.jpg" in files_in(ann / "..") and ann / "../ann/a.jpg" in files_in(ann / "..")


def levels_played(folder, count, loop):
    source, levels = playback.Playback(CameraSettings(str(folder)), loop), []
    while len(levels) < count and not source.ended:
        if picture := source.next_picture(1):
            levels.append(int(picture.frame[60, 80, 0]))
    return levels


def test_bad_files_in_a_folder_are_skipped_and_named_once(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(playback, "_PHOTO_S", 0.05)
    bad = {"a.txt": b"notes\n" * 99, "c.jpg": b"\xff\xd8\xff", "d.mp4": b"", "f.mp4": b"junk" * 99}
    for name, data in bad.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(FootageError, match="nothing in the folder can be played"):
        levels_played(tmp_path, 1, loop=True)
    with pytest.raises(FootageError, match="not a video"):
        levels_played(tmp_path / "a.txt", 1, loop=True)
    caplog.clear()
    for name, level in (("b.png", 10), ("e.png", 20)):
        cv2.imwrite(str(tmp_path / name), np.full((120, 160, 3), level, np.uint8))
    assert levels_played(tmp_path, 5, loop=True) == [10, 20, 10, 20, 10]
    warned = [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]
    assert len(warned) == len(bad) and all(name in line for name, line in zip(bad, warned, strict=True))
    assert levels_played(tmp_path, 5, loop=False) == [10, 20]
