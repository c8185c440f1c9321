"""Bring any picture to 160x120 without stretching it."""

import math

import cv2

from knownface.base.arrays import Image
from knownface.base.settings import CameraSettings

WIDTH, HEIGHT = 160, 120
FPS = 20

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def fit(picture: Image, rotation: int = 0, zoom: float = 1.0) -> Image:
    """Turn clockwise, keep the middle 1/zoom, and fill what is left of the frame with black bars."""
    width, height = (HEIGHT, WIDTH) if rotation in (90, 270) else (WIDTH, HEIGHT)
    rows, columns = picture.shape[:2]
    if (columns, rows, zoom) != (width, height, 1):
        scale = zoom * min(width / columns, height / rows)
        kept_rows, kept_columns = min(rows, round(height / scale) or 1), min(columns, round(width / scale) or 1)
        top, left = (rows - kept_rows) // 2, (columns - kept_columns) // 2
        size = min(width, round(kept_columns * scale) or 1), min(height, round(kept_rows * scale) or 1)
        picture = resize(picture[top : top + kept_rows, left : left + kept_columns], *size)
        x, y = width - size[0], height - size[1]
        picture = cv2.copyMakeBorder(picture, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_CONSTANT)
    return turn(picture, rotation)


def turn(picture: Image, rotation: int) -> Image:
    return cv2.rotate(picture, _TURNS[rotation]) if rotation else picture


def fit_camera(picture: Image, camera: CameraSettings) -> Image:
    return fit(picture, camera.rotation, camera.zoom)


def square_pixels(video: cv2.VideoCapture, picture: Image) -> Image:
    """Recorders and older cameras store pixels that are wider or narrower than they are high."""
    shape = video.get(cv2.CAP_PROP_SAR_NUM), video.get(cv2.CAP_PROP_SAR_DEN)
    if min(shape) <= 0 or not 0.02 < abs(math.log(shape[0] / shape[1])) < 1.5:
        return picture
    ratio = (shape[0] / shape[1]) ** (-1 if video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 else 1)
    return cv2.resize(picture, None, fx=max(ratio, 1), fy=max(1 / ratio, 1))


def resize(picture: Image, width: int, height: int) -> Image:
    if width >= picture.shape[1]:
        return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)
    # Averaging every pixel of a large picture costs more than recognition; 4x4 taps a pixel are as good.
    for factor in (4, 2):
        if picture.shape[1] > factor * width:
            picture = cv2.resize(picture, (factor * width, factor * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
