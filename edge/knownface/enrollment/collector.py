"""From pictures to the samples of one person."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from knownface.base.arrays import Image
from knownface.base.errors import FootageError, RefusedError
from knownface.capture.ahead import PhotoReader, read_ahead
from knownface.capture.footage import Clip, files_in, is_photo, read_photo
from knownface.capture.picture import Picture
from knownface.enrollment.subject import View, poor_frames, subject_of
from knownface.gallery.records import MAX_LOOKS, FaceSamples, pack
from knownface.recognition.profile import Profile
from knownface.recognition.tree import thin
from knownface.tracking.mounting import rotation_fault
from knownface.tracking.schedule import BUSY_GAP_S
from knownface.vision import quality
from knownface.vision.models import FaceModels
from knownface.vision.places import place_of
from knownface.vision.search import find
from knownface.vision.windows import Sighting

CAMERA = "the camera"  # in place of a file's name
NO_FACE = "no face found"
SOMEONE_ELSE = "someone else's face"
TOO_FAR = "too far from the camera"

_PICTURES_A_CLIP = 150
_MAX_VIEWS = 1500
_EQUAL = 0.8  # of the largest face's width


class Collector:
    def __init__(self, models: FaceModels, profile: Profile) -> None:
        self._models = models
        self._profile = profile
        self._pictures = 0
        self._as_equals = 0  # frames with two faces of much the same size
        self._unjudged = 0.0  # the prominence of unusable faces that were seen beside another
        self._filmed: set[str] = set()
        self.views: list[View] = []
        self.skipped: Counter[tuple[str, str]] = Counter()  # by file and reason
        self.chosen: dict[str, str] = {}  # by photo: which of its faces `finish` took

    def add(self, picture: Picture | Image, file: str, t: float | None = None, near: bool = False) -> View | str:
        """Gives the largest face's view, or why there is none. With `near`, a passer-by's does not count."""
        picture = picture if isinstance(picture, Picture) else Picture(picture)
        self._pictures += 1
        if t is not None:
            self._filmed.add(file)
        found = find(picture, self._models.detector, everyone=False)
        if t is not None and len(found) > 1:
            self._as_equals += found[1].placed.width > _EQUAL * found[0].placed.width
        outcomes: list[View | str] = []
        if near and found and place_of(picture, found[0].placed).size < picture.camera.near:
            found, outcomes = [], [TOO_FAR]
        for sighting in found:
            prominence = (sighting.placed.width / found[0].placed.width) ** 2
            outcomes.append(self._view(picture, sighting, prominence, file, t))
            if t is None and len(found) > 1 and isinstance(outcomes[-1], View):
                outcomes[-1] = replace(outcomes[-1], where=_where(sighting, found))
            self._unjudged += prominence * (len(found) > 1 and isinstance(outcomes[-1], str))
        # While the main face is unusable, a bystander's must not stand in for it.
        if not outcomes or isinstance(outcomes[0], str):
            reason = str(outcomes[0]) if outcomes else NO_FACE
            self.skipped[file, reason] += 1
            return reason
        self.views += [view for view in outcomes if isinstance(view, View)]
        if len(self.views) > _MAX_VIEWS:
            pictures = set(sorted({view.picture for view in self.views})[::2])
            self.views = [view for view in self.views if view.picture in pictures]
        return outcomes[0]

    def _view(self, picture: Picture, sighting: Sighting, prominence: float, file: str, t: float | None) -> View | str:
        grade = quality.grade(picture, sighting)
        encoded = None if grade.flaw else self._models.encoder.encode(sighting.frame, sighting.face)
        if (grade := grade.given(encoded)).flaw or not encoded:
            return grade.flaw or quality.UNCLEAR
        turned = rotation_fault(picture.camera, sighting.quarter_turns)
        return View(
            encoded.template,
            encoded.clarity,
            grade.soft,
            sighting.face,
            self._pictures,
            prominence,
            file,
            t,
            turned,
        )

    def add_file(self, path: Path, photo: PhotoReader | None = None) -> None:
        count, skipped = self._pictures, self.skipped.copy()
        try:
            if is_photo(path):
                self.add(photo() if photo else read_photo(path), str(path))
            else:
                clip = Clip(path)
                for t, picture in clip.pictures(max(BUSY_GAP_S, clip.duration_s / _PICTURES_A_CLIP)):
                    self.add(picture, str(path), t)
        except FootageError:
            self.views, self.skipped = [view for view in self.views if view.picture <= count], skipped
            raise

    def add_paths(self, paths: Sequence[Path], progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """A file that was asked for by name must be readable. One that merely lies in a folder is skipped."""
        files = [file for path in paths for file in files_in(path)]
        for done, (file, photo) in enumerate(read_ahead(files)):
            progress(done, len(files))
            try:
                self.add_file(file, photo)
            except FootageError as error:
                if file in paths:
                    raise
                self.skipped[str(file), str(error).removeprefix(f"{file}: ")] += 1
        if not files:
            raise FootageError(f"{paths[0]}: the folder is empty; put clips or photos in it")

    def notes(self) -> list[str]:
        """What had to be turned or chosen; and what was skipped, and why."""
        turned = {view.file: view.turned for view in self.views}
        notes = [
            f"{file}: {fault}" if file == CAMERA else f"turned {file} upright"
            for file, fault in turned.items()
            if fault
        ]
        notes += [f"used the face {where} in {file}" for file, where in self.chosen.items()]
        return notes + [
            f"skipped {_part(count) if file in self._filmed else ''}{file}: {reason}"
            for (file, reason), count in self.skipped.items()
        ]

    def finish(self) -> FaceSamples:
        """The looks of the one person whom the footage is about."""
        if not self.views:
            ((file, reason), _), *others = self.skipped.most_common() or [((CAMERA, NO_FACE), 0)]
            more = ", nor in the other files" if any(other != file for (other, _), _ in others) else ""
            raise RefusedError(f"no usable face in {file} ({reason}){more}; use a clear, close view from the front")
        views = self._subject()
        self.chosen = {view.file: view.where for view in views if view.where}
        templates = np.array([view.template for view in views])
        kept = thin(self._profile.features(templates), MAX_LOOKS)
        clarities = [round(views[n].clarity, 2) for n in kept if math.isfinite(views[n].clarity)]
        return FaceSamples(self._profile.signature, pack(templates[kept]), [_origin(views[n]) for n in kept], clarities)

    def _subject(self) -> list[View]:
        profile, views, photos = self._profile, self.views, not self._filmed
        own = subject_of(views, profile, self._unjudged, photos)
        poor = set(poor_frames(views, profile))
        if own is None and poor:  # a few poor frames must not split a person in two
            own = subject_of([view for view in views if view not in poor], profile, self._unjudged, photos)
        # Someone who poses beside the subject in a clip may be meant, however soon they leave.
        if own is None or self._as_equals >= 3:
            raise RefusedError(
                "the footage shows more than one person, and it is not clear which is meant; "
                "use footage of that person alone",
                "many_people",
            )
        taken = set(own)
        self.skipped.update(
            (view.file, quality.BLURRED if view in poor else SOMEONE_ELSE) for view in views if view not in taken
        )
        return own


def _where(sighting: Sighting, found: list[Sighting]) -> str:
    to_the_left = sum(other.placed.centre.real < sighting.placed.centre.real for other in found)
    return {0: "on the left", len(found) - 1: "on the right"}.get(
        to_the_left, f"at place {to_the_left + 1} from the left"
    )


def _part(frames: int) -> str:
    return f"{frames} frames of " if frames > 1 else "1 frame of "


def _origin(view: View) -> str:
    name = "".join(c if c.isprintable() else "?" for c in Path(view.file).name)[-60:]
    return name if view.t is None else f"{name} at {view.t:.1f} s"
