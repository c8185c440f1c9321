"""The moving frame: a 160x120 window that is aimed at a face, as closely as it needs and as level as it leans."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2

from knownface.base.arrays import Image
from knownface.capture.frame import HEIGHT, WIDTH
from knownface.capture.picture import MIDDLE, Picture
from knownface.vision.face import Detector, Face, similarity

_EYE_PX = 24.0  # a window makes a face this large: that of someone at a desk
_SLACK = 1.3  # how far a face may grow before its window zooms; it may shrink to the square of this
_ADRIFT_PX = 24  # how far a face may stray from the middle before its window moves
_LEANING, _LEVEL = 10.0, 5.0  # degrees: where levelling starts, and where it stops
_LEVELLINGS = 3


@dataclass(frozen=True, slots=True)
class Aim:
    """Where a window looks, in the whole frame's pixels."""

    centre: complex = MIDDLE
    zoom: float = 1.0
    lean: float = 0.0  # degrees clockwise, as a head would lean to look level in it


WHOLE = Aim()


@dataclass(frozen=True, eq=False)
class Cutout:
    """What a window showed in one picture. Its point p is the whole frame's `p * gain + offset`."""

    aim: Aim
    frame: Image
    gain: complex = 1
    offset: complex = 0

    def sightings(self, detector: Detector) -> list["Sighting"]:
        return [Sighting(self, face) for face in detector.detect(self.frame)]

    def hints(self, detector: Detector) -> list["Sighting"]:
        """Possible faces, for `close_up` to confirm."""
        return [Sighting(self, face, exact=False) for face in detector.hints(self.frame)]

    def within(self, placed: Face) -> Face:
        """A face of the whole frame, in this one's pixels."""
        return placed.moved(1 / self.gain, -self.offset / self.gain)


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face, and the 160x120 frame in which it was found."""

    cutout: Cutout
    face: Face  # in that frame's pixels
    exact: bool = True  # its landmarks are good enough to encode from
    lean: float = 0.0  # degrees that levelling could not take out

    @property
    def frame(self) -> Image:
        return self.cutout.frame

    @cached_property
    def placed(self) -> Face:
        """The face in the whole frame's pixels."""
        return self.face.moved(self.cutout.gain, self.cutout.offset)

    @property
    def quarter_turns(self) -> int:
        """How far clockwise from upright the face lies in the picture: 0 to 3."""
        return round(self.cutout.aim.lean / 90) % 4

    def frame_like(self, other: "Sighting") -> Image:
        """This frame as the other's window would have shown it, so that the two can be compared pixel by pixel."""
        mine, theirs = self.cutout, other.cutout
        return _warp(self.frame, mine.gain / theirs.gain, (mine.offset - theirs.offset) / theirs.gain)


def cut(picture: Picture, aim: Aim, rough: bool = False) -> Cutout:
    """A `rough` one will do for following a face, but is too soft to encode from."""
    cutout = Cutout(aim, picture.frame)
    if aim.zoom != 1:
        window = picture.window(aim.centre, aim.zoom)
        cutout = Cutout(aim, window.frame, 1 / window.zoom, window.corner)
    if not aim.lean:
        return cutout
    turn = cmath.rect(1, -math.radians(aim.lean))
    shift = MIDDLE - turn * (aim.centre - cutout.offset) / cutout.gain
    shift = complex(round(shift.real), round(shift.imag))  # so that quarter turns blur nothing
    gain = cutout.gain / turn
    return Cutout(aim, _warp(cutout.frame, turn, shift, rough), gain, cutout.offset - gain * shift)


def aim_at(picture: Picture, placed: Face, last: Aim) -> Aim:
    """The window for a face. It stays put for as long as that will do, as a steady frame gives steady landmarks."""
    # Never enlarged: that would pass a tiny face off as a usable one.
    zoom = min(_EYE_PX / max(placed.eye_px, 0.4 * placed.width), max(picture.detail, 1.0))
    if 1 / _SLACK < last.zoom / zoom < _SLACK**2 and (
        last == WHOLE or abs(placed.centre - last.centre) * last.zoom < _ADRIFT_PX
    ):
        return last
    return _aim(placed.centre, 1.0 if 1 / _SLACK**2 < zoom < _SLACK else zoom, last.lean)


def close_up(picture: Picture, sighting: Sighting, detector: Detector) -> Sighting | None:
    """The same face, seen closely and level enough to encode. None if it is no face when seen closely."""
    aim = aim_at(picture, sighting.placed, sighting.cutout.aim)
    best = sighting if sighting.exact and aim == sighting.cutout.aim else _again(picture, aim, sighting, detector)
    if best is None:
        return None
    lean = detector.lean(best.frame, best.face)
    for attempt in range(_LEVELLINGS):
        if abs(lean) < (_LEVEL if attempt else _LEANING):
            break
        aim = _aim(best.placed.centre, aim.zoom, math.remainder(aim.lean + lean, 360))
        if (levelled := _again(picture, aim, best, detector)) is None:
            break
        best, lean = levelled, detector.lean(levelled.frame, levelled.face)
    return replace(best, lean=lean)


def _aim(centre: complex, zoom: float, lean: float) -> Aim:
    lean = lean if abs(lean) >= _LEVEL else 0.0
    return Aim(centre, zoom, lean) if lean or zoom != 1 else WHOLE


def _again(picture: Picture, aim: Aim, sighting: Sighting, detector: Detector) -> Sighting | None:
    found = [other for other in cut(picture, aim).sightings(detector) if other.placed.apart(sighting.placed) < 0.6]
    return min(found, key=lambda other: other.placed.apart(sighting.placed), default=None)


def _warp(frame: Image, gain: complex, offset: complex, rough: bool = False) -> Image:
    matrix, flags = similarity(gain, offset), cv2.INTER_LINEAR if rough else cv2.INTER_CUBIC
    return cv2.warpAffine(frame, matrix, (WIDTH, HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE)
