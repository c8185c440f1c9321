"""Simulated people in front of the camera, played from stills of a turning head. They can see the prompts."""

import bisect
import itertools
import math
import random
from pathlib import Path

import cv2
import numpy as np

from knownface.base.arrays import Image
from knownface.capture.footage import Clip
from knownface.vision.face import Face, similarity
from knownface.vision.models import FaceModels
from knownface_tools.demo.faces import orl_frames

_SIDES = {"left": 1, "right": -1}


def frames_of(path: Path) -> list[Image]:
    return [picture for _, picture in Clip(path).pictures()]


def stills_of(folder: Path, models: FaceModels) -> dict[int, Image]:
    """By degrees towards the person's left."""
    stills = {int(path.stem.removeprefix("pan")): cv2.imread(str(path)) for path in folder.glob("pan*.png")}
    sign = 1 if models.detector.detect(stills[30])[0].yaw > 0 else -1
    return {sign * angle: still for angle, still in stills.items()}


def public_stills(subject: int, models: FaceModels) -> dict[int, Image]:
    """Like `stills_of`, from an ORL subject's photos and their mirror images.

    Those turn by about 20 degrees, so the outermost are drawn further round. That is enough to drive the door and
    login without the research footage. It says nothing about how real people fare.
    """
    photos = orl_frames(subject, range(1, 11), each=1)
    seen = [(models.detector.detect(frame)[0], frame) for photo in photos for frame in (photo, cv2.flip(photo, 1))]
    stills = {}
    for angle, yaw, further in ((0, 0.0, 0), (10, 0.08, 0), (20, 0.15, 0), (30, 0.3, 0.3), (40, 0.3, 0.55)):
        for side in (1, -1):
            face, frame = min(seen, key=lambda pair: abs(pair[0].yaw - side * yaw))
            centring = similarity(1, 80 + 60j - face.centre)
            turned = _drawn_round(frame, face, side * further)
            stills[side * angle] = cv2.warpAffine(turned, centring, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return stills


def drawn_stills(photo: Image, models: FaceModels) -> dict[int, Image]:
    """Like `stills_of`, for someone of whom there is one photo: it is drawn round, as if the head had turned."""
    face = max(models.detector.detect(photo), key=lambda face: face.width)
    return {angle: _drawn_round(photo, face, angle / 45) if angle else photo for angle in range(-45, 46, 9)}


def _drawn_round(frame: Image, face: Face, reach: float) -> Image:
    """Shift each pixel sideways by its height on the relief of a head: the nose, by about `reach` eye distances."""
    rows, columns = np.indices(frame.shape[:2], dtype=np.float32)
    places = (columns + 1j * rows) / face.eye_px
    head, nose = places - face.centre / face.eye_px, places - face.landmarks[2] / face.eye_px
    relief = 0.8 * np.exp(-((head.real / 1.1) ** 2) - (head.imag / 3) ** 2) + 0.3 * np.exp(-4 * abs(nose) ** 2)
    moved = np.maximum.accumulate(columns + face.eye_px * relief * reach, axis=1)
    sources = np.array([np.interp(columns[0], row, columns[0]) for row in moved], np.float32)
    return cv2.remap(frame, sources, rows, cv2.INTER_CUBIC)


def shaken(frame: Image, chance: random.Random) -> Image:
    """No camera gives the same frame twice."""
    shift = np.array([[1, 0, chance.gauss(0, 0.5)], [0, 1, chance.gauss(0, 0.5)]])
    return cv2.warpAffine(frame, shift, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


class Follower:
    """Does as told, after a human delay, passing through every angle that there is a picture of."""

    def __init__(self, stills: dict[int, Image], chance: random.Random, turned: dict[int, Image] | None = None) -> None:
        """With `turned`, someone else makes the turns."""
        self._stills = (turned or stills) | {0: stills[0]}
        self._chance = chance
        self._degrees_a_second = chance.uniform(80, 160)
        self._angle = self._goal = self._next_goal = self._react_at = self._t = 0.0
        self._cue: str | None = None

    def frame(self, t: float, cue: str | None) -> Image:
        if cue != self._cue:
            self._cue, self._react_at = cue, t + self._chance.uniform(0.25, 0.7)
            self._next_goal = _SIDES.get(cue or "", 0) * 45
        if t >= self._react_at:
            self._goal = self._next_goal
        reach = self._degrees_a_second * (t - self._t)
        self._angle, self._t = self._angle + max(-reach, min(reach, self._goal - self._angle)), t
        return shaken(self._picture(), self._chance)

    def _picture(self) -> Image:
        return self._stills[min(self._stills, key=lambda angle: abs(angle - self._angle))]


class Fader(Follower):
    """Fades from the front photo to a side one, as a slide show does."""

    def _picture(self) -> Image:
        side = max(self._stills) if self._angle > 0 else min(self._stills)
        share = abs(self._angle) / 45
        return cv2.addWeighted(self._stills[0], 1 - share, self._stills[side], share, 0)


def photo_swapper(stills: dict[int, Image], angle: int, chance: random.Random, fading: bool) -> Follower:
    """Has only a front, a left and a right photo."""
    return (Fader if fading else Follower)({key: stills[key] for key in (0, angle, -angle)}, chance)


class Loop:
    def __init__(self, frames: list[Image], fps: float, offset: int = 0) -> None:
        self._frames, self._fps, self._offset = frames, fps, offset

    def frame(self, t: float, cue: str | None) -> Image:
        return self._frames[(self._offset + int(t * self._fps)) % len(self._frames)]


class Alternator:
    """Cuts between the owner's photo and another person, who makes the turns. The photo returns after the second.

    `rhythm` gives the seconds of each cut, starting with the photo. After its last, the other person stays in view.
    """

    def __init__(self, photo: Image, other: Follower, rhythm: list[float], chance: random.Random) -> None:
        self._photo, self._other, self._chance = photo, other, chance
        self._cuts = list(itertools.accumulate(rhythm))
        self._turns, self._cue, self._ended_at = 0, None, math.inf
        self.photo_at = 0.0  # when the photo was last shown

    def frame(self, t: float, cue: str | None) -> Image:
        if cue != self._cue:
            self._turns = self._turns + (self._cue in _SIDES) if cue else 0
            self._cue, self._ended_at = cue, t if self._turns >= 2 else math.inf
        theirs = self._other.frame(t, cue)
        in_rhythm = t < self._cuts[-1] and bisect.bisect(self._cuts, t) % 2 == 0
        if not (in_rhythm or t > self._ended_at):
            return theirs
        self.photo_at = t
        return shaken(self._photo, self._chance)
