"""The size and rate of the frames that recognition looks at, and the ways in which a picture is reshaped."""

import math

import cv2

from knownface.base.arrays import Image

WIDTH, HEIGHT = 160, 120
FPS = 20

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def turn(picture: Image, rotation: int) -> Image:
    return cv2.rotate(picture, _TURNS[rotation]) if rotation else picture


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
