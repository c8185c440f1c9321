"""Where the faces are in each picture of a video, for as little looking as will do."""

import math

from knownface.capture.picture import Picture
from knownface.tracking.schedule import Schedule
from knownface.tracking.sweep import Sweep
from knownface.tracking.tracks import Track
from knownface.vision.change import CELL_PX, Scene
from knownface.vision.face import Detector
from knownface.vision.places import is_masked, unmasked_cells
from knownface.vision.quality import MIN_EYE_PX, PLAINLY_A_FACE
from knownface.vision.search import is_new, newcomers
from knownface.vision.windows import WHOLE, Aim, Sighting, aim_at, cut

_STILL_GAP_S = 2.0  # between searches of the whole frame while only the tracked faces change
_DESERTED_GAP_S = 5.0  # and while nothing changes at all
_CLOSE_UP = 3  # about how many searches a closer look at a doubtful face costs


class Finder:
    """Each tracked face in its own window, newcomers in the whole frame, and distant ones in the sweep's tiles."""

    def __init__(self, picture: Picture, detector: Detector, scene: Scene, schedule: Schedule) -> None:
        self._made_for = picture.detail, picture.bounds, picture.camera
        self._detector = detector
        self._scene = scene
        self._schedule = schedule
        self._sweep = Sweep(picture, detector)
        self.searched_at = -math.inf  # the whole frame
        scene.unmasked = unmasked_cells(picture, CELL_PX)

    def suits(self, picture: Picture) -> bool:
        return self._made_for == (picture.detail, picture.bounds, picture.camera)

    @property
    def behind(self) -> bool:
        return self._sweep.behind

    def find(self, picture: Picture, tracks: list[Track], t: float, any_way_up: bool) -> list[Sighting]:
        found = self._followed(picture, tracks, t)
        self._sweep.notice(self._scene, beside=(sighting.placed for sighting in found))
        if any(track.watched for track in tracks):
            return found  # a proof needs every frame that a slow board can give
        for aim in self._sweep.due(t, turned=any_way_up and not found):
            seen = [sighting for sighting in cut(picture, aim).hints(self._detector) if is_new(sighting, found)]
            self._sweep.spend(_CLOSE_UP * len(seen))
            found += [s for s in newcomers(picture, seen, found, self._detector) if s.face.eye_px >= MIN_EYE_PX]
        return found

    def _followed(self, picture: Picture, tracks: list[Track], t: float) -> list[Sighting]:
        windows: dict[Aim, list[Track]] = {}
        for track in tracks:
            windows.setdefault(aim_at(picture, track.expected(t), track.sighting.cutout.aim), []).append(track)
        if search := self._must_search(tracks, t):
            windows.setdefault(WHOLE, [])
        own: list[Sighting] = []
        others: list[Sighting] = []
        for aim, followed in windows.items():
            seen = None if search and aim == WHOLE else self._refind(picture, aim, followed, t)
            if seen is None:
                seen = cut(picture, aim).sightings(self._detector)
                self.searched_at = t if aim == WHOLE else self.searched_at
            for sighting in seen:
                if any(track.apart(sighting.placed, t) < 0.5 for track in followed):
                    own.append(sighting)
                elif aim == WHOLE or sighting.face.score > PLAINLY_A_FACE:  # the sweep looks into the rest
                    others.append(sighting)
        found: list[Sighting] = []
        for sighting in own + others:  # a face that several windows show is best seen in its own
            if is_new(sighting, found) and not is_masked(picture, sighting.placed):
                found.append(sighting)
        return found

    def _must_search(self, tracks: list[Track], t: float) -> bool:
        since_s = t - self.searched_at
        if not tracks:
            return since_s >= _DESERTED_GAP_S or self._scene.changed()
        if since_s >= _STILL_GAP_S or not all(track.in_view for track in tracks):
            return True
        return since_s >= self._detector.newcomer_gap_s and self._scene.changed(beside=(n.face for n in tracks))

    def _refind(self, picture: Picture, aim: Aim, tracks: list[Track], t: float) -> list[Sighting] | None:
        """These tracks' faces, each found for a fraction of the cost; or None if the window must be searched."""
        exact = self._detector.precise_near
        # Rough landmarks would do for neither an encoding nor the short memory, which misses twice as often on them.
        precise = not exact and any(track.memory.familiar or self._schedule.is_due(track, t) for track in tracks)
        if precise or not all(track.in_view for track in tracks):
            return None
        cutout = cut(picture, aim, rough=not exact)
        seen: list[Sighting] = []
        for track in tracks:
            face = self._detector.near(cutout.frame, cutout.within(track.face))
            if face is None or any(face.apart(other.face) < 1 for other in seen):
                return None
            seen.append(Sighting(cutout, face, exact))
        return seen
