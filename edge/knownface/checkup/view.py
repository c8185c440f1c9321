"""What the camera sees, as numbers that a diagram can be drawn from."""

from typing import TYPE_CHECKING, Self

import msgspec

from knownface.base.settings import CameraSettings, Mask

if TYPE_CHECKING:  # these load OpenCV, which a companion has no use for
    from knownface.capture.picture import Picture
    from knownface.tracking.tracks import Track

_ENLARGED = 4  # a picture's size against the frame's
_QUALITY = 80


class Aim(msgspec.Struct, frozen=True):
    """The camera settings that can change while a daemon runs."""

    rotation: int
    zoom: float
    mirrored: bool
    near: float
    masks: tuple[Mask, ...]

    @classmethod
    def of(cls, camera: CameraSettings) -> Self:
        return cls(*(getattr(camera, key) for key in cls.__struct_fields__))


class ViewedFace(msgspec.Struct, frozen=True):
    x: float  # its centre, as shares of the view from the top left
    y: float
    size: float  # its width, against the view's longer side
    eye_px: float  # source pixels between the eyes
    light: int  # of 255
    near: bool
    flaw: str | None
    name: str | None


class View(msgspec.Struct, frozen=True):
    aim: Aim
    width: int  # in source pixels, after rotation and zoom
    height: int
    light: int  # of 255
    faces: list[ViewedFace]  # the largest first
    jpeg: bytes | None = None


def view_of(picture: "Picture", tracks: "list[Track]", with_jpeg: bool = False) -> View:
    import cv2

    left, top, right, bottom = picture.bounds
    lit = picture.frame[int(top) : round(bottom) + 1, int(left) : round(right) + 1]
    faces = [_face(track, picture) for track in tracks if track.in_view]
    options = cv2.IMWRITE_JPEG_QUALITY, _QUALITY
    return View(
        Aim.of(picture.camera),
        width=round((right - left) * picture.detail),
        height=round((bottom - top) * picture.detail),
        light=round(cv2.mean(lit)[1]),
        faces=sorted(faces, key=lambda face: -face.size),
        jpeg=cv2.imencode(".jpg", picture.view(_ENLARGED), options)[1].tobytes() if with_jpeg else None,
    )


def _face(track: "Track", picture: "Picture") -> ViewedFace:
    x, y, size = (round(float(share), 3) for share in track.place)
    eye_px = round(float(track.face.eye_px * picture.detail), 1)
    name = track.person.name if track.named and track.person else None
    return ViewedFace(x, y, size, eye_px, round(track.light), bool(track.near), track.flaw, name)
