"""Which views of a face count as evidence, and for what. docs/views.md has the measurements."""

from dataclasses import dataclass

import cv2
import numpy as np

from knownface.base.arrays import Floats, Image
from knownface.capture.picture import Picture
from knownface.vision.face import Encoded
from knownface.vision.grain import GOOD_CLARITY, LEAST_CLARITY, MIN_CLARITY
from knownface.vision.sface import align
from knownface.vision.windows import Sighting

TOO_SMALL = "face too small"
TURNED_AWAY = "face turned away"
TILTED = "head tilted"
CUT_OFF = "face partly out of view"
UNCLEAR = "face unclear (blurred, dark or covered)"
DARK = "face too dark"
GLARE = "face washed out by glare"
BLURRED = "face blurred"
GRAINY = "face grainy or blocky"
SIDE_COVERED = "one side of the face covered"
EYES_COVERED = "eyes covered"
MOUTH_COVERED = "nose and mouth covered"

MIN_EYE_PX, GOOD_EYE_PX = 9.0, 12.0
SURELY_A_FACE = 0.7  # the detector's score; other things seldom pass it
PLAINLY_A_FACE = 0.88  # and were never seen to pass this
TURNED_YAW = 0.15  # from here on, the head has plainly begun to turn
FRONTAL_YAW = 0.35
MAX_YAW = 0.6  # about 50 degrees
_MAX_LEAN = 20.0  # degrees
_MIN_SCORE, _GOOD_SCORE = 0.78, 0.85
_MIN_ROOM = 0.33  # between the landmarks and the picture's edge, in eye distances
# These are set just outside what ordinary photos of every age reach.
_MIN_CONTRAST, _MIN_HIGHLIGHT = 24, 36  # grey levels
_MAX_BLOWN = 0.5  # of the face
_MIN_SHARPNESS, _GOOD_SHARPNESS = 0.8, 0.9
_MIN_SIDE = 0.1  # the detail of one side, against the other's
_MIN_EYES, _MIN_CHEEKS = 0.35, 0.45  # their brightness, against the skin beside them
_MIN_MOUTH = 0.3  # its detail, against that of the eyes
_MAX_TINT = 0.17  # how much bluer the nose and cheeks are than the brow


@dataclass(frozen=True)
class Grade:
    """A poor view drifts away from everyone's good samples, but towards other people's poor ones.

    So it may still name its owner, but must not be enrolled, and its failure to match shows nothing.
    """

    flaw: str | None = None  # why it must not be enrolled
    can_name: bool = False
    can_reject: bool = False  # if it fits nobody, this is a stranger
    soft: bool = False  # it is not quite blurred or grainy, but near that

    def given(self, encoded: Encoded | None) -> "Grade":
        """Once it has been encoded. Noise passes for detail in the pixels, but not with the encoder."""
        if encoded is None:
            return Grade(self.flaw or UNCLEAR)
        flaw = self.flaw or (GRAINY if encoded.clarity < MIN_CLARITY else None)
        soft = self.soft or encoded.clarity < GOOD_CLARITY
        return Grade(flaw, encoded.clarity >= LEAST_CLARITY, self.can_reject and not soft, soft)


def grade(picture: Picture, sighting: Sighting) -> Grade:
    face = sighting.face
    eye_px = min(face.eye_px, sighting.placed.eye_px * picture.detail)  # enlarging adds nothing
    left, top, right, bottom = picture.bounds
    room = min(min(p.real - left, right - p.real, p.imag - top, bottom - p.imag) for p in sighting.placed.landmarks)
    if abs(face.yaw) > MAX_YAW:
        return Grade(TURNED_AWAY)
    if eye_px < MIN_EYE_PX or (eye_px < GOOD_EYE_PX and face.score < _MIN_SCORE):
        return Grade(TOO_SMALL)
    if room < 0:
        return Grade(CUT_OFF)
    if abs(sighting.lean) > _MAX_LEAN:
        return Grade(TILTED)
    if face.score < _MIN_SCORE:
        return Grade(UNCLEAR)
    crop = align(sighting.frame, face)
    colour = cv2.resize(crop, (28, 28), interpolation=cv2.INTER_AREA).astype(np.float32)
    grey: Image = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    sharpness = _sharpness(grey)
    flaw = (
        (CUT_OFF if room < _MIN_ROOM * sighting.placed.eye_px else None)
        or _lighting(grey)
        or (BLURRED if sharpness < _MIN_SHARPNESS else None)
        or _covering(grey, colour)
    )
    soft = sharpness < _GOOD_SHARPNESS
    plain = eye_px >= GOOD_EYE_PX and not soft and abs(face.yaw) < FRONTAL_YAW
    return Grade(flaw, can_name=True, can_reject=plain and face.score >= _GOOD_SCORE and not flaw, soft=soft)


# In the 28x28 face, the eyes are on row 13, the nose's tip on row 18, and the mouth on row 23.


def _lighting(grey: Floats) -> str | None:
    """Judged by contrast more than by brightness, which would tell against dark skin."""
    face = grey[9:26, 7:21]
    shadow, highlight = _level(face, 0.05), _level(face, 0.95)
    if highlight - shadow < _MIN_CONTRAST or highlight < _MIN_HIGHLIGHT:
        return DARK if highlight < 128 else GLARE
    return GLARE if _level(face, 1 - _MAX_BLOWN) > 245 else None


def _sharpness(grey: Floats) -> float:
    """Fine detail against coarse detail, in the worse direction, as movement smears only one."""
    face = grey[8:26, 6:22]
    return min(float(np.diff(face, 2, axis).std() / (np.diff(face, 1, axis).std() + 0.1)) for axis in (0, 1))


def _covering(grey: Floats, colour: Floats) -> str | None:
    """Sunglasses are darker than the skin around them. A mask is smoother than a mouth, or unlike the brow."""
    brow, cheeks = _level(grey[7:14, 11:17], 0.75), _level(grey[17:21, 8:20], 0.75)
    eyes = max(_level(grey[12:16, 7:12], 0.75), _level(grey[12:16, 16:21], 0.75))
    if eyes < _MIN_EYES * max(brow, cheeks):
        return EYES_COVERED
    plainer, richer = sorted(_edges(side) / (side.mean() + 8) for side in (grey[9:26, 6:11], grey[9:26, 17:22]))
    if plainer < _MIN_SIDE * richer:
        return SIDE_COVERED
    smooth = _edges(grey[17:26, 10:18]) < _MIN_MOUTH * _edges(grey[9:16, 8:20])
    tinted = _redness(colour[8:15, 12:16]) - _redness(colour[17:21, 9:19]) > _MAX_TINT
    return MOUTH_COVERED if smooth or tinted or cheeks < _MIN_CHEEKS * brow else None


def _level(patch: Floats, share: float) -> float:
    """A quantile, for a tenth of what numpy's own costs on so few values."""
    return float(np.sort(patch, axis=None)[round(share * (patch.size - 1))])


def _edges(patch: Floats) -> float:
    return float(np.abs(np.diff(patch, axis=0)).mean())


def _redness(patch: Floats) -> float:
    blue, green, red = (_level(patch[..., channel], 0.5) + 8 for channel in range(3))
    return (red - blue) / (blue + green + red)
