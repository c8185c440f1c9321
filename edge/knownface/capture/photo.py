"""Decodes photos of any size, making no copy of their pixels until they are small."""

import warnings
from contextlib import suppress
from pathlib import Path

import pillow_heif
from PIL import Image as Pillow
from PIL import ImageOps

from knownface.base.arrays import Image
from knownface.base.errors import FootageError
from knownface.capture.jpeg import bgr

_MAX_MEGAPIXELS = 220
_MAX_MEGAPIXELS_OF = {"WEBP": 70, "AVIF": 120}  # their decoders hold several copies: 15 and 9 bytes a pixel
_MAX_SIDE_PX = 65535
_WHOLE_PX = 1920  # a video frame keeps all its pixels, as it would in a clip
_SIDE_PX = 960  # of anything larger, at least this is kept: six frames across, which is enough for a group photo
_TAPS = 3  # across and down, averaged into each pixel that is kept
_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)

pillow_heif.register_heif_opener()
Pillow.MAX_IMAGE_PIXELS = max(Pillow.MAX_IMAGE_PIXELS or 0, _MAX_MEGAPIXELS * 10**6 // 2)  # it refuses at twice this


def holds_photo(path: Path) -> bool:
    """By its content, whatever its name."""
    with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
        try:
            with Pillow.open(path) as photo:
                return photo.format != "MPEG" and not (photo.format == "GIF" and getattr(photo, "is_animated", False))
        except Pillow.DecompressionBombError:
            return True
    return False


def decode_photo(path: Path) -> Image:
    try:
        # Given a name, Pillow maps an uncompressed TIFF into memory, and then garbles it if it lies on its side.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file, Pillow.open(file) as photo:
            limit = _MAX_MEGAPIXELS_OF.get(photo.format or "", _MAX_MEGAPIXELS)
            if photo.width * photo.height > limit * 10**6:
                raise FootageError(f"{path}: over {limit} megapixels; scale it down")
            if max(photo.size) > _MAX_SIDE_PX:
                raise FootageError(f"{path}: over {_MAX_SIDE_PX} pixels long; scale it down")
            return bgr(_shrunk(photo)).copy()  # which its caller may draw on
    except Pillow.DecompressionBombError:
        raise FootageError(f"{path}: over {_MAX_MEGAPIXELS} megapixels; scale it down") from None
    except MemoryError:
        raise FootageError(f"{path}: too large for the memory that is free; scale it down") from None
    except _UNREADABLE:
        raise FootageError(f"{path}: not a photo, or cut short; copy or export it again") from None


def _shrunk(photo: Pillow.Image) -> Pillow.Image:
    """Thinned out first, as every conversion after that makes a copy."""
    large = max(photo.size) > _WHOLE_PX
    if large:
        photo.draft("RGB", (_SIDE_PX // 2, _SIDE_PX // 2))
    photo.load()
    factor = max(photo.size) // _SIDE_PX if large else 1
    if factor > _TAPS:
        width, height = (-(-side // factor) * _TAPS for side in photo.size)
        photo, factor = photo.resize((width, height), Pillow.Resampling.NEAREST), _TAPS
    if photo.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white
        photo = photo.convert("I").point(lambda level: level / 256)
    if photo.has_transparency_data:
        flat, clear = Pillow.new("RGB", photo.size, "grey"), photo.convert("RGBA")
        flat.paste(clear, mask=clear)
        flat.info, photo = photo.info, flat
    if factor > 1:
        photo = (photo if photo.mode in ("RGB", "L") else photo.convert("RGB")).reduce(factor)
    ImageOps.exif_transpose(photo, in_place=True)
    return photo
