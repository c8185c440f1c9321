"""The papers score every frame on its own, with no tracking."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from knownface.base.arrays import Floats
from knownface.base.settings import PaperSettings
from knownface.capture.footage import Clip, files_in, is_photo, read_photo
from knownface.capture.picture import Picture
from knownface.tracking.schedule import BUSY_GAP_S
from knownface.vision.haar import Haar
from knownface.vision.pixels import Pixels
from knownface.vision.search import find
from knownface.vision.windows import Sighting
from knownface_tools.evaluation.dataset import Dataset

DIFFERENT_FOOTAGE = "The footage differs from the paper's, so compare the rows' order and not their values."

_MAX_FRAMES = 300  # a file; the first paper's clips were this long


class Frames:
    """Finds each file's faces once for all the variants that find them alike."""

    def __init__(self) -> None:
        self._found: dict[tuple[Path, bool], list[Sighting]] = {}

    def of(self, part: Dataset, variant: PaperSettings) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Each person's templates, in order: those to learn from, and those to test on."""
        probes = [(visit.person, visit.path) for visit in part.visits]
        return self._by_person(part.enrollments, variant), self._by_person(probes, variant)

    def _by_person(self, footage: Iterable[tuple[str, Path]], variant: PaperSettings) -> dict[str, Floats]:
        encoder = Pixels(variant)
        templates: dict[str, list[Floats]] = {}
        for name, path in footage:
            for seen in (seen for file in files_in(path) for seen in self._faces(file, variant)):
                if encoded := encoder.encode(seen.frame, seen.face):
                    templates.setdefault(name, []).append(encoded.template)
        return {name: np.array(own) for name, own in templates.items()}

    def _faces(self, file: Path, variant: PaperSettings) -> list[Sighting]:
        key = file, variant.undo_rotation
        if key not in self._found:
            detector = Haar(PaperSettings(undo_rotation=variant.undo_rotation))
            if is_photo(file):
                pictures = iter([(0.0, read_photo(file))])
            else:
                clip = Clip(file)
                pictures = clip.pictures(max(BUSY_GAP_S, clip.duration_s / _MAX_FRAMES))
            self._found[key] = [
                face for _, picture in pictures for face in find(Picture(picture), detector, everyone=False)[:1]
            ]
        return self._found[key]
