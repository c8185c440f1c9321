"""OpenCV 5's YuNet and SFace, at the smallest size at which they name one distant person. reach.py runs this.

python peer_reach.py YUNET SFACE ENROLLED.npy PICTURES.npy
"""

import json
import sys
import time

import cv2
import numpy as np

BEST_THRESHOLD = 0.932  # see docs/accuracy.md

cv2.setNumThreads(1)
yunet, sface, enrolled, pictures = sys.argv[1:]
encoder = cv2.FaceRecognizerSF.create(sface, "")


def loop(frames: np.ndarray, width: int) -> tuple[list[list[np.ndarray]], float]:
    """Each frame's templates, and the milliseconds that a frame took."""
    size = width, width * frames.shape[1] // frames.shape[2]
    detector, templates = cv2.FaceDetectorYN.create(yunet, "", size, 0.7), []
    small = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]  # a camera could do this
    detector.detect(small[0])
    start = time.process_time()
    for frame in small:
        faces = detector.detect(frame)[1]
        vectors = [encoder.feature(encoder.alignCrop(frame, face))[0] for face in (() if faces is None else faces)]
        templates.append([vector / np.linalg.norm(vector) for vector in vectors])
    return templates, 1000 * (time.process_time() - start) / len(frames)


gallery = np.array([template for own in loop(np.load(enrolled), 160)[0] for template in own])
frames = np.load(pictures)
for eighths in range(2, 9):
    width = frames.shape[2] * eighths // 8
    seen, ms = loop(frames, width)
    named = sum(any(np.linalg.norm(gallery - one, axis=1).min() < BEST_THRESHOLD for one in own) for own in seen)
    if named >= len(frames) / 2:
        break
print(json.dumps({"width": width, "ms": ms, "opencv": cv2.__version__}))
