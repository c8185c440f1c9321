"""Write what the booted machine's cameras will show, as raw frames: pictures.py FOOTAGE FOLDER."""

import random
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).parents[2]))

from harness.actors import shaken, stills_of
from knownface.base.arrays import Image
from knownface.base.settings import Settings
from knownface.vision.models import open_models

SIZE = 320, 240
PEOPLE = {"owner": "pose01", "stranger": "pose07"}
TAKES = 8


def in_every_format(picture: Image) -> dict[str, bytes]:
    """By V4L2's four-character code."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    luma, chroma = np.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).ravel(), [grey.size])
    frames = {
        "YUYV": cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_YUYV),
        "UYVY": cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_UYVY),
        "YU12": np.concatenate([luma, chroma]),
        "NV12": np.concatenate([luma, chroma.reshape(2, -1).T.ravel()]),
        "BGR3": picture,
        "RGB3": picture[..., ::-1],
        "GREY": grey,
        "Y16 ": grey.astype("<u2") * 257,
        "MJPG": cv2.imencode(".jpg", picture)[1],
    }
    return {code: frame.tobytes() for code, frame in frames.items()}


def write(footage: Path, folder: Path) -> None:
    models, chance = open_models(Settings()), random.Random(0)
    (folder / "formats").mkdir(parents=True)
    stills = {role: stills_of(footage / "turns" / person, models) for role, person in PEOPLE.items()}
    stills["nobody"] = {0: np.full((120, 160, 3), 110, np.uint8)}
    for role, by_angle in stills.items():
        for angle, still in by_angle.items():
            for take in range(TAKES):
                frame = cv2.cvtColor(cv2.resize(shaken(still, chance), SIZE), cv2.COLOR_BGR2YUV_YUYV)
                (folder / f"{role}_{angle}_{take}").write_bytes(frame.tobytes())
    for code, frame in in_every_format(cv2.resize(stills["owner"][0], SIZE)).items():
        (folder / "formats" / code).write_bytes(frame)
    shutil.copy(footage / "poses/enroll" / PEOPLE["owner"] / "enroll.mp4", folder / "owner.mp4")
    shutil.copy(footage / "poses/enroll/pose04/enroll.mp4", folder / "other.mp4")


if __name__ == "__main__":
    write(*map(Path, sys.argv[1:]))
