"""The standard profile's encoder."""

import cmath
import math
import os
import time
from pathlib import Path

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.base.errors import ModelError
from knownface.vision.face import Encoded, Face, similarity
from knownface.vision.grain import clarity_of
from knownface.vision.network import QUICK_S, THREADS_PAY, Network

MODEL = "sface.tflite"
SIDE_PX = 112

# Where SFace was trained to see the five landmarks.
_LANDMARKS = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)
# On small faces a little more of the head in the crop parts people better; past a tenth it does worse again.
_WIDER = 1.05
# The vector shrinks as a face loses detail, and short vectors of different people look alike.
_MIN_LENGTH = 7.0
_MIN_LIGHT = 60  # grey levels; a darker face is brightened to this
_MOST_THREADS = 3  # of a Pi's four cores, the frame loop needs one


class SFace:
    def __init__(self, models: Path, live: bool = False) -> None:
        """`live`: people will wait on it, so on a slow board it uses the spare cores. That costs CPU time."""
        self._network, start = Network(models / MODEL), time.thread_time()
        # A runtime that misreads the weights can give every picture one vector, and so every face one name.
        dark, light = (self._network.run(np.full((SIDE_PX, SIDE_PX, 3), level, np.uint8)) for level in (0, 255))
        if not np.linalg.norm(dark - light) > 0:
            raise ModelError(f"the model {models / MODEL} does not work on this runtime; run: knownface models pull")
        threads = min((os.cpu_count() or 1) - 1, _MOST_THREADS)
        if live and THREADS_PAY and threads > 1 and (time.thread_time() - start) / 2 > QUICK_S:
            del self._network  # or both would be in memory
            self._network = Network(models / MODEL, threads)

    def encode(self, frame: Image, face: Face) -> Encoded | None:
        # Grey parts people better than colour does across changes of light, and matches infrared cameras.
        crop = align(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), face)
        if (light := cv2.mean(crop[32:104, 24:88])[0]) < _MIN_LIGHT:
            crop = cv2.convertScaleAbs(crop, alpha=_MIN_LIGHT / max(light, 1))
        vector = self._network.run(cv2.cvtColor(crop, cv2.COLOR_GRAY2RGB))[0]
        if (length := float(np.linalg.norm(vector))) < _MIN_LENGTH:
            return None
        return Encoded(template := vector / length, clarity_of(template, length))


def align(picture: Image, face: Face) -> Image:
    """Cut the face out by the turn, scale and shift that best carry its landmarks to the expected ones."""
    gain = _fit(face) / _WIDER
    matrix = similarity(gain, _LANDMARKS.mean() - gain * sum(face.landmarks) / len(face.landmarks))
    return cv2.warpAffine(picture, matrix, (SIDE_PX, SIDE_PX), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def landmark_lean(face: Face) -> float:
    """Degrees clockwise."""
    return -math.degrees(cmath.phase(_fit(face)))


def _fit(face: Face) -> complex:
    spread = np.array(face.landmarks) - sum(face.landmarks) / len(face.landmarks)
    return complex(np.vdot(spread, _LANDMARKS - _LANDMARKS.mean()) / np.vdot(spread, spread))
