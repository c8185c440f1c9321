"""OpenCV 5's own YuNet and SFace, on one thread. speed.py runs this in an environment that has only OpenCV 5.

python peer_speed.py YUNET SFACE CLIP ROOM.npy
"""

import json
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

cv2.setNumThreads(1)
yunet, sface, clip, room = sys.argv[1:]
detector, encoder = cv2.FaceDetectorYN.create(yunet, "", (160, 120), 0.7), cv2.FaceRecognizerSF.create(sface, "")


def decoded() -> Iterator[np.ndarray]:
    video = cv2.VideoCapture(clip, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while video.grab():
        yield video.retrieve()[1]


def ms_a_frame(frames: Iterable[np.ndarray], stride: int = 1) -> float:
    start, count = time.process_time(), 0
    for count, frame in enumerate(frames, 1):
        faces = detector.detect(frame)[1] if count % stride == 0 else None
        for face in () if faces is None else faces:
            encoder.feature(encoder.alignCrop(frame, face))
    return 1000 * (time.process_time() - start) / count


(last,) = deque(decoded(), maxlen=1)
ms_a_frame([last] * 5)
figures = {"seated": ms_a_frame(decoded()), "seated_every_4": ms_a_frame(decoded(), 4), "face": ms_a_frame([last] * 50)}
status = Path("/proc/self/status").read_text()
figures |= {key: int(status.partition(key)[2].split()[0]) / 1024 for key in ("VmHWM:", "RssAnon:")}
figures["empty"] = ms_a_frame(np.load(room))
print(json.dumps(figures | {"opencv": cv2.__version__}))
