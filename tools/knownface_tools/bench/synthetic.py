"""Scenes and people for timing, made from nothing. They say nothing about accuracy."""

import math

import cv2
import numpy as np

from knownface.base.arrays import Floats, Image, unit
from knownface.capture.frame import FPS, HEIGHT, WIDTH
from knownface.capture.picture import Picture
from knownface.gallery.records import FaceSamples, pack
from knownface.recognition.profile import Profile
from knownface.vision.face import similarity

# Ellipses from the face's centre: x, y, half width, half height, colour. Those off the centre line are mirrored.
_DRAWING = [
    (0, 250, 190, 130, (90, 60, 40)),
    (0, -25, 98, 110, (30, 35, 45)),
    (0, 10, 82, 112, (130, 155, 195)),
    (38, -12, 27, 17, (100, 120, 160)),
    (38, -36, 25, 5, (40, 45, 60)),
    (38, -12, 17, 8, (200, 205, 215)),
    (38, -12, 9, 9, (30, 30, 35)),
    (11, 40, 8, 4, (60, 75, 110)),
    (0, 12, 8, 24, (150, 178, 218)),
    (0, 72, 30, 9, (85, 90, 160)),
    (0, 72, 30, 2, (40, 40, 80)),
]


def drawn_visitor(seconds: float) -> list[Image]:
    """A drawing that both detectors take for a face, swaying. The networks cost the same on it as on a person."""
    picture = np.full((480, 640, 3), 110, np.uint8)
    for x, y, across, down, colour in _DRAWING:
        for side in (-1, 1):
            cv2.ellipse(picture, (320 + side * x, 230 + y), (across, down), 0, 0, 360, colour, -1)
    frame = Picture(cv2.GaussianBlur(picture, (0, 0), 2)).frame
    sways = (similarity(1, 5 * math.sin(n / 8)) for n in range(round(seconds * FPS)))
    return [cv2.warpAffine(frame, sway, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE) for sway in sways]


def still_room(seconds: float) -> list[Image]:
    """Nobody there, and the noise of a cheap sensor."""
    rng = np.random.default_rng(0)
    room = cv2.resize(rng.uniform(60, 160, (6, 8, 3)), (WIDTH, HEIGHT))
    noisy = [(room + rng.normal(0, 4, room.shape)).clip(0, 255).astype(np.uint8) for _ in range(23)]
    return [noisy[n % len(noisy)] for n in range(round(seconds * FPS))]


def synthetic_samples(seed: int, count: int = 32, profile: Profile | None = None) -> FaceSamples:
    """A person who is only a cloud of random vectors."""
    rng, size = np.random.default_rng(seed), profile.size if profile else 128
    start = profile.features_from if profile else 0
    cloud: Floats = rng.normal(size=size) + rng.normal(0, 0.35, (count, size))
    templates = np.hstack([unit(cloud[:, :start]), unit(cloud[:, start:])])
    return FaceSamples(profile.signature if profile else "standard", pack(templates), ["synthetic"] * count)
