"""Enrollment at a live camera: says what to do next, until the poses are covered."""

from collections import Counter
from typing import Any

import cv2

from knownface.base.arrays import Image
from knownface.capture.picture import Picture
from knownface.enrollment.collector import CAMERA, NO_FACE, TOO_FAR, Collector
from knownface.enrollment.subject import View
from knownface.vision import quality

# The frame is not mirrored, so the person's left is the frame's right.
_POSES = {
    "front": "Look at the camera",
    "left": "Turn your head a little to your left",
    "right": "Turn your head a little to your right",
    "up": "Lift your chin a little",
    "down": "Lower your chin a little",
}
_HINTS = {
    NO_FACE: "Face the camera",
    TOO_FAR: "Come closer",
    quality.TOO_SMALL: "Come closer",
    quality.TURNED_AWAY: "Turn back a little",
    quality.CUT_OFF: "Move to the middle of the picture",
    quality.UNCLEAR: "Hold still, with light on your face",
    quality.TILTED: "Hold your head upright",
    quality.DARK: "It is dark: add some light",
    quality.GLARE: "Move out of the bright light",
    quality.BLURRED: "Hold still",
    quality.GRAINY: "The picture is grainy: add some light, or come closer",
    quality.SIDE_COVERED: "Show both sides of your face, with light on each",
    quality.EYES_COVERED: "Take off any sunglasses, and put light on your eyes",
    quality.MOUTH_COVERED: "Uncover your nose and mouth",
}
_UNFINISHED = "Done, but with too little turning. Enroll again to add more"
_TURN, _NOD = 0.13, 0.03
_VIEWS_A_POSE = 3
_GAP_S = 0.09
_POSE_S = 3.0  # of good views; then a pose is let go, as not everyone can make it
_LIMIT_S = 30.0
_DARK = 35  # mean grey level


class Guide:
    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.done = False
        self._hint = _POSES["front"]
        self._seen: Counter[str] = Counter()
        self._waited_s = dict.fromkeys(_POSES, 0.0)
        self._level = 0.0  # the nose's height when facing the camera
        self._started_at: float | None = None
        self._last_at = 0.0

    def step(self, picture: Picture | Image, t: float) -> None:
        if self._started_at is None:
            self._started_at, self._last_at = t, t - 2 * _GAP_S
        if self.done or t - self._last_at < _GAP_S:
            return
        picture = picture if isinstance(picture, Picture) else Picture(picture)
        view = self.collector.add(picture, CAMERA, t - self._started_at, near=True)
        if isinstance(view, View):
            self._count(view)
            self._waited_s[self._wanted() or "front"] += min(t - self._last_at, 0.5)
            self._hint = _POSES.get(self._wanted() or "", "Done" if self._covered else _UNFINISHED)
        else:
            self._hint = _HINTS[view]
        if view in (NO_FACE, quality.UNCLEAR) and cv2.mean(picture.frame)[1] < _DARK:
            self._hint += f". {_HINTS[quality.DARK]}"
        self._last_at = t
        self.done = self._wanted() is None or t - self._started_at > _LIMIT_S

    def progress(self) -> dict[str, Any]:
        shares = {pose: min(1.0, self._seen[pose] / _VIEWS_A_POSE) for pose in _POSES}
        advice = _UNFINISHED if self.done and not self._covered else None
        return {"hint": self._hint, "poses": shares, "done": self.done, "advice": advice}

    @property
    def _covered(self) -> bool:
        return all(self._seen[pose] >= _VIEWS_A_POSE for pose in ("front", "left", "right"))

    def _wanted(self) -> str | None:
        return next((p for p in _POSES if self._seen[p] < _VIEWS_A_POSE and self._waited_s[p] < _POSE_S), None)

    def _count(self, view: View) -> None:
        pose = view.face.pose
        if abs(pose.real) > _TURN:
            self._seen["left" if pose.real > 0 else "right"] += 1
        elif self._seen["front"] < _VIEWS_A_POSE:
            self._seen["front"] += 1
            self._level += (pose.imag - self._level) / self._seen["front"]
        elif abs(pose.imag - self._level) > _NOD:
            self._seen["down" if pose.imag > self._level else "up"] += 1
