"""Watches the camera for a moment, and judges its rate, its light and the faces that it shows."""

import statistics
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from knownface.base.errors import CameraError
from knownface.checkup.findings import Verdict, judge
from knownface.checkup.view import View
from knownface.vision.quality import GOOD_EYE_PX, TOO_SMALL

_LOOK_S = 2.0
_MIN_FPS = 10  # below this, a head turn is too few frames to prove
_BUSY = 0.6  # of the time
_DARK, _DIM, _GLARE = 40, 70, 220  # mean grey levels


def _processor_s() -> float:
    """How long our threads have run, and on Linux how long they have waited their turn behind other programs."""
    waited_ns = 0
    for counters in Path("/proc/self/task").glob("*/schedstat"):
        with suppress(OSError):  # the thread has ended
            waited_ns += int(counters.read_text().split()[1])
    return time.process_time() + waited_ns / 1e9


@dataclass(frozen=True)
class Glimpse:
    """One picture, with the running totals of the loop that looked at it."""

    view: View
    t: float
    frames: int
    busy_s: float  # spent on pictures, as against waiting for them
    cpu_s: float = field(default_factory=_processor_s)  # which also counts decoding


def check_camera(glimpses: Iterable[Glimpse], faces: bool = True) -> Iterator[Verdict]:
    seen: list[Glimpse] = []
    for glimpse in glimpses:
        seen.append(glimpse)
        if glimpse.t - seen[0].t >= _LOOK_S:
            break
    if len(seen) < 2 or seen[-1].t == seen[0].t:
        raise CameraError("stalled", "the source gave no video; check camera.source")
    view = max((glimpse.view for glimpse in seen), key=lambda view: view.light)  # infrared cameras flash
    yield _rate(seen[0], seen[-1], view)
    fix = "add light on the face" if view.light < _DARK else "turn the camera away from the light"
    yield judge(_DARK <= view.light <= _GLARE, f"light level {view.light} of 255", fix)
    if faces:
        yield from _faces([glimpse.view for glimpse in seen])


def _rate(first: Glimpse, last: Glimpse, view: View) -> Verdict:
    span_s = last.t - first.t
    fps = (last.frames - first.frames) / span_s
    if max(last.busy_s - first.busy_s, last.cpu_s - first.cpu_s) > _BUSY * span_s:
        fix = "the processor cannot keep up, so stop other programs, use a smaller stream, or use a faster board"
    elif view.light < _DIM:
        fix = "add light, as webcams slow down in the dark"
    else:
        fix = "the camera sends no more, so raise its frame rate or shorten its exposure"
    return judge(round(fps) >= _MIN_FPS, f"{fps:.0f} frames a second at {view.width}x{view.height}", fix)


def _faces(views: list[View]) -> Iterator[Verdict]:
    if not (faces := [view.faces[0] for view in views if view.faces]):
        yield "warning", "no face in view; stand where people will, or check the rotation and masks with: knownface aim"
        return
    eye_px = statistics.median(face.eye_px for face in faces)
    fix = "move the camera closer, or use a larger stream"
    yield judge(eye_px >= GOOD_EYE_PX, f"{eye_px:.0f} pixels between the eyes", fix)
    if (flaw := statistics.mode(face.flaw for face in faces)) and flaw != TOO_SMALL:
        yield "warning", f"{flaw}; look straight at the camera, with even light on your face"
    if not statistics.mode(face.near for face in faces):
        size = statistics.median(face.size for face in faces)
        yield (
            "warning",
            f"too far away for a door or a login; if people stand there, set camera.near = {0.8 * size:.3f}",
        )
