"""Find the faces in a picture of any size, and give each a 160x120 frame of its own."""

from dataclasses import dataclass

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH, fit, resize
from knownface.vision.face import Detector, Face
from knownface.vision.quality import SURELY_A_FACE

_SMALLEST_PX = 24  # the width of a face that the detectors still find
_EYE_PX = 22.0  # a portrait's size: that of someone at a desk


@dataclass(frozen=True)
class Portrait:
    frame: Image
    face: Face
    original: Face  # in the picture's own pixels


def portraits(picture: Image, detector: Detector, everyone: bool = True) -> list[Portrait]:
    """Largest first. Each frame hides the other faces. Unless `everyone`, far smaller faces may be missed."""
    if picture.shape[:2] == (HEIGHT, WIDTH):
        found = [Portrait(picture, face, face) for face in detector.detect(picture) if face.score > SURELY_A_FACE]
        if len(found) < 2:
            return found
    faces = _search(picture, detector, everyone)
    made = (_portrait(picture, face, faces, detector) for face in sorted(faces, key=lambda face: -face.width))
    return [portrait for portrait in made if portrait]


def _search(picture: Image, detector: Detector, everyone: bool) -> list[Face]:
    """Look at the whole picture, then at overlapping tiles of it, until its own pixels run out."""
    rows, columns = picture.shape[:2]
    whole = min(WIDTH / columns, HEIGHT / rows)
    faces: list[Face] = []
    for scale in sorted({min(whole * zoom, max(whole, 1.0)) for zoom in (1, 2, 4)}):
        if faces and not everyone and faces[0].width * scale > 4 * _SMALLEST_PX:
            break
        scaled = resize(picture, round(columns * scale) or 1, round(rows * scale) or 1)
        for top in _starts(scaled.shape[0], HEIGHT):
            for left in _starts(scaled.shape[1], WIDTH):
                for seen in detector.detect(_window(scaled, left, top)):
                    face = seen.moved(1 / scale, complex(left, top) / scale)
                    if face.score > SURELY_A_FACE and all(face.apart(other) > 0.7 for other in faces):
                        faces.append(face)
    return faces


def _starts(length: int, tile: int) -> list[int]:
    if length <= tile:
        return [(length - tile) // 2]
    return [round(start) for start in np.linspace(0, length - tile, -(-(length - tile) // (tile * 2 // 3)) + 1)]


def _window(picture: Image, left: int, top: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """A part of the picture, black where it overhangs."""
    shift = np.array([[1.0, 0, -left], [0, 1, -top]])
    return cv2.warpAffine(picture, shift, (width, height), flags=cv2.INTER_NEAREST)


def _portrait(picture: Image, face: Face, faces: list[Face], detector: Detector) -> Portrait | None:
    # Never enlarged: that would pass a tiny face off as a usable one.
    scale = min(1.0, _EYE_PX / max(face.eye_px, 0.4 * face.width))
    width, height = round(WIDTH / scale), round(HEIGHT / scale)
    corner = complex(round(face.centre.real - width / 2), round(face.centre.imag - height / 2))
    window = _window(picture, int(corner.real), int(corner.imag), width, height)
    own_box = face.moved(1, -corner).box()
    own = window[own_box].copy()
    for other in faces:
        if other is not face:
            window[other.moved(1, -corner).box()] = 128
    window[own_box] = own
    frame = fit(window)
    expected = face.moved(scale, -corner * scale)
    again = [found for found in detector.detect(frame) if found.apart(expected) < 0.5 and found.score > SURELY_A_FACE]
    return Portrait(frame, again[0], face) if again else None
