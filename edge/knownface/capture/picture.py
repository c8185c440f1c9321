"""What a source saw at one moment: the whole view at 160x120, and closer windows cut from its own pixels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2

from knownface.base.arrays import Image
from knownface.base.settings import CameraSettings
from knownface.capture.frame import HEIGHT, WIDTH, resize, turn

MIDDLE = complex(WIDTH, HEIGHT) / 2


@dataclass(frozen=True)
class Pixels:
    """A source's picture as it came, decoded no further than somebody needs it."""

    width: int
    height: int
    decode: Callable[[float], Image]  # all of it, at no less than this share of its size; not to be written to

    @classmethod
    def of(cls, image: Image) -> "Pixels":
        return cls(image.shape[1], image.shape[0], lambda _share: image)


@dataclass(frozen=True)
class Window:
    """A 160x120 look at part of the view. Its point p is the whole frame's `corner + p / zoom`."""

    frame: Image
    zoom: float
    corner: complex


class Picture:
    """Places are x + yj in the whole frame, which is upright, unmirrored, and cropped to the camera's zoom.

    Nothing is decoded or scaled until it is asked for. A live camera takes its pixels back when the next picture is
    read, so keep frames, and not pictures.
    """

    def __init__(self, pixels: Pixels | Image, camera: CameraSettings = CameraSettings()) -> None:
        self._pixels = pixels if isinstance(pixels, Pixels) else Pixels.of(pixels)
        self.camera = camera
        self._shape = (HEIGHT, WIDTH) if camera.rotation % 180 else (WIDTH, HEIGHT)  # of a frame before it is turned
        self.size = self._pixels.width, self._pixels.height
        self.detail = max(size / side for size, side in zip(self.size, self._shape, strict=True)) / camera.zoom
        """Source pixels to each of the whole frame's: the zoom beyond which a window is only enlarged."""

    @cached_property
    def frame(self) -> Image:
        """The whole view at 160x120, with black bars where the source has another shape."""
        if self.size == self._shape and self.detail == 1:
            return self._upright(self._pixels.decode(1.0).copy())
        return self.window(MIDDLE, 1.0).frame

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the whole frame without its bars."""
        reach = self._turn(complex(*self.size)) / self.detail / 2
        x, y = min(abs(reach.real), MIDDLE.real), min(abs(reach.imag), MIDDLE.imag)
        return MIDDLE.real - x, MIDDLE.imag - y, MIDDLE.real + x, MIDDLE.imag + y

    def window(self, centre: complex, zoom: float) -> Window:
        """The view around `centre`, `zoom` times as large as in the whole frame. It slides to stay inside the view."""
        step = self.detail / zoom
        wanted = self._unturn(centre - MIDDLE) * self.detail
        spans = []
        axes = zip(self.size, self._shape, self._in_view, (wanted.real, wanted.imag), strict=True)
        for size, side, in_view, off_centre in axes:
            first, length = (size - in_view) // 2, min(in_view, round(side * step) or 1)
            start = max(first, min(round((size - length) / 2 + off_centre), first + in_view - length))
            spans.append((start, length, min(side, round(length / step) or 1)))
        (left, columns, width), (top, rows, height) = spans
        frame = resize(self._cut(left, top, columns, rows, 1 / step), width, height)
        bar_x, bar_y = self._shape[0] - width, self._shape[1] - height
        if bar_x or bar_y:
            bars = bar_y // 2, bar_y - bar_y // 2, bar_x // 2, bar_x - bar_x // 2
            frame = cv2.copyMakeBorder(frame, *bars, cv2.BORDER_CONSTANT)
        middle = complex(left + (columns - self.size[0]) / 2, top + (rows - self.size[1]) / 2)
        middle += complex(bar_x % 2, bar_y % 2) * step / 2
        return Window(self._upright(frame), zoom, MIDDLE + self._turn(middle) / self.detail - MIDDLE / zoom)

    def view(self, zoom: float) -> Image:
        """The whole frame without its bars, `zoom` times as large, for people to see."""
        (columns, rows), share = self._in_view, zoom / self.detail
        image = self._cut((self.size[0] - columns) // 2, (self.size[1] - rows) // 2, columns, rows, share)
        return self._upright(resize(image, round(columns * share) or 1, round(rows * share) or 1))

    def whole(self, scale: float = 1.0) -> Window:
        """A copy of all the source's pixels, upright and uncropped, at `scale` times their size, for people to see."""
        width, height = (round(size * scale) or 1 for size in self.size)
        image = self._upright(resize(self._pixels.decode(scale), width, height))
        zoom = self.detail * scale
        return Window(image, zoom, MIDDLE - complex(image.shape[1], image.shape[0]) / 2 / zoom)

    @cached_property
    def _in_view(self) -> list[int]:
        """How many of the source's columns and rows the camera's zoom leaves."""
        return [min(size, round(side * self.detail) or 1) for size, side in zip(self.size, self._shape, strict=True)]

    def _cut(self, left: int, top: int, columns: int, rows: int, share: float) -> Image:
        image = self._pixels.decode(share)
        across, down = image.shape[1] / self.size[0], image.shape[0] / self.size[1]
        x, y = min(round(left * across), image.shape[1] - 1), min(round(top * down), image.shape[0] - 1)
        return image[y : y + (round(rows * down) or 1), x : x + (round(columns * across) or 1)]

    def _upright(self, image: Image) -> Image:
        image = turn(image, self.camera.rotation)
        return cv2.flip(image, 1) if self.camera.mirrored else image

    def _turn(self, offset: complex) -> complex:
        offset *= 1j ** (self.camera.rotation // 90)
        return -offset.conjugate() if self.camera.mirrored else offset

    def _unturn(self, offset: complex) -> complex:
        return (-offset.conjugate() if self.camera.mirrored else offset) / 1j ** (self.camera.rotation // 90)
