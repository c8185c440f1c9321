"""Where to look for faces that the whole frame is too coarse to show, and the search of a single picture."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from knownface.capture.frame import HEIGHT, WIDTH
from knownface.capture.picture import Picture
from knownface.vision.face import Detector
from knownface.vision.places import is_masked
from knownface.vision.quality import MIN_EYE_PX, PLAINLY_A_FACE, SURELY_A_FACE, grade
from knownface.vision.windows import WHOLE, Aim, Sighting, close_up, cut

_TURNS = (180.0, 90.0, -90.0)  # the ways in which a camera gets mounted, the likeliest first
_MAX_ZOOM = 6.0  # 35 tiles of a wide picture
_ZOOM_STEP = 2.5  # a face too large for one level's tiles is large enough for the level before
_WORTHWHILE = 1.2  # a smaller zoom shows little that the whole frame does not
_OVERLAP_PX = 15  # the width of the smallest faces that tiles are for
_SAME_FACE = 0.7  # face widths; a window that shows only part of a face puts its centre elsewhere
_BYSTANDER = 0.4  # of the largest face's width
# Only a face under both of these is a speck: a share of the largest face, and eyes this far apart in the whole frame.
_BACKGROUND, _ALWAYS_EYE_PX = 0.2, 2.0


@dataclass(frozen=True)
class Tile:
    """A fixed window, and the part of the whole frame that it answers for."""

    aim: Aim
    left: float
    top: float
    right: float
    bottom: float


def zooms(picture: Picture, detector: Detector, eye_px: float) -> list[float]:
    """The closer looks that find faces down to `eye_px` source pixels between the eyes, the coarsest first."""
    finest = min(picture.detail * min(detector.smallest_eye_px / eye_px, 1.0), _MAX_ZOOM)
    return [zoom for zoom in (finest / _ZOOM_STEP, finest) if zoom > _WORTHWHILE]


def tiles(picture: Picture, zoom: float, lean: float = 0.0) -> list[Tile]:
    """Windows that cover the view. One that lies on its side shows only a square."""
    left, top, right, bottom = picture.bounds
    across = _spans(left, right, HEIGHT if lean % 180 else WIDTH, zoom)
    return [
        Tile(Aim(complex(x, y), zoom, lean), x0, y0, x1, y1)
        for (y0, y, y1), (x0, x, x1) in itertools.product(_spans(top, bottom, HEIGHT, zoom), across)
    ]


def turned_tiles(picture: Picture, closer: list[float]) -> list[Tile]:
    """The whole view each other way up, and then the same at the coarsest of the closer zooms."""
    whole = [tile for lean in _TURNS for tile in tiles(picture, HEIGHT / WIDTH if lean % 180 else 1.0, lean)]
    return whole + [tile for zoom in closer[:1] for lean in _TURNS for tile in tiles(picture, zoom, lean)]


def newcomers(picture: Picture, seen: Iterable[Sighting], known: list[Sighting], detector: Detector) -> list[Sighting]:
    """Those that are not yet known or masked, and are still faces when seen closely."""
    new: list[Sighting] = []
    for rough in seen:
        if is_new(rough, known + new) and not is_masked(picture, rough.placed):
            close = close_up(picture, rough, detector)
            if close and _is_face(picture, close, hinted=not rough.exact) and is_new(close, known + new):
                new.append(close)
    return new


def is_new(sighting: Sighting, known: Iterable[Sighting]) -> bool:
    """Whether it is not one of these faces, seen through another window."""
    return all(other.cutout is sighting.cutout or sighting.placed.apart(other.placed) > _SAME_FACE for other in known)


def find(picture: Picture, detector: Detector, everyone: bool = True) -> list[Sighting]:
    """The faces in one picture, whatever their size or way up, each ready to encode. Largest first.

    Specks behind a portrait are passed over. Unless `everyone`, any faces far smaller than the largest may be missed.
    """
    found = newcomers(picture, cut(picture, WHOLE).sightings(detector), [], detector)
    largest_px = max((sighting.placed.eye_px for sighting in found), default=0.0)
    smallest_px = max(MIN_EYE_PX, min(_BACKGROUND * largest_px, _ALWAYS_EYE_PX) * picture.detail)
    closer, searched = zooms(picture, detector, smallest_px), 1.0
    for zoom in closer:
        if not everyone and any(_BYSTANDER * s.placed.eye_px * searched > detector.smallest_eye_px for s in found):
            break
        found += newcomers(picture, _scan(picture, detector, tiles(picture, zoom)), found, detector)
        searched = zoom
    # A picture that shows no upright face may lie on its side, or upside down.
    if detector.tells_way_up and not any(s.quarter_turns == 0 and s.face.score > PLAINLY_A_FACE for s in found):
        found += newcomers(picture, _scan(picture, detector, turned_tiles(picture, closer)), found, detector)
    return sorted(found, key=lambda sighting: -sighting.placed.width)


def _is_face(picture: Picture, close: Sighting, hinted: bool) -> bool:
    """Among dozens of tiles, a knot or a shadow will pass for a poor view of a face, so a hint must come to more."""
    if not hinted:
        return close.face.score > SURELY_A_FACE
    return close.face.score > PLAINLY_A_FACE or grade(picture, close).flaw is None


def _scan(picture: Picture, detector: Detector, wanted: list[Tile]) -> Iterator[Sighting]:
    for tile in wanted:
        yield from cut(picture, tile.aim).hints(detector)


def _spans(start: float, stop: float, side_px: int, zoom: float) -> list[tuple[float, float, float]]:
    """Along one axis: where each tile's share begins, its middle, and where its share ends."""
    count = max(1, int(np.ceil(((stop - start) * zoom - _OVERLAP_PX - 1) / (side_px - _OVERLAP_PX))))
    half = side_px / zoom / 2 if count > 1 else (stop - start) / 2
    middles = np.linspace(start + half, stop - half, count).tolist()
    edges = [start, *((a + b) / 2 for a, b in itertools.pairwise(middles)), stop]
    return list(zip(edges[:-1], middles, edges[1:], strict=True))
