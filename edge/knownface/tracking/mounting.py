"""Notice, from the faces that it sees, a camera that is mounted sideways or upside down."""

import math

from knownface.base.settings import CameraSettings
from knownface.capture.picture import Picture

_VIEWS = 3  # in a row, all the same way up
_TRUSTED_S = 600.0  # after an upright face, one that is not says more about its owner than about the camera


class Mounting:
    def __init__(self) -> None:
        self._camera = CameraSettings()
        self._quarter_turns = self._views = 0
        self._upright_at = -math.inf

    def note(self, quarter_turns: int, t: float) -> None:
        """A good view of a face, which lay this far clockwise."""
        self._upright_at = self._upright_at if quarter_turns else t
        if not quarter_turns or t - self._upright_at > _TRUSTED_S:
            self._views = self._views + 1 if quarter_turns == self._quarter_turns else 1
            self._quarter_turns = quarter_turns

    def in_doubt(self, picture: Picture, t: float) -> bool:
        """Whether faces are worth looking for every way up. New settings start the question afresh."""
        if picture.camera != self._camera:
            self._camera, self._views, self._upright_at = picture.camera, 0, -math.inf
        return t - self._upright_at > _TRUSTED_S

    @property
    def fault(self) -> str | None:
        return rotation_fault(self._camera, self._quarter_turns) if self._views >= _VIEWS else None


def rotation_fault(camera: CameraSettings, quarter_turns: int) -> str | None:
    """What to change, if faces lie this far clockwise in the picture that these settings give."""
    if not quarter_turns:
        return None
    rotation = (camera.rotation + 90 * (quarter_turns if camera.mirrored else -quarter_turns)) % 360
    return f"the picture is {'upside down' if quarter_turns == 2 else 'sideways'}; set camera.rotation = {rotation}"
